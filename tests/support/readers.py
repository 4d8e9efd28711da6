"""Reads a policy's YAML by turning it into Python, and plants misreadings in its text. It shares no product code."""

import copy
import math
import re
from datetime import date
from fractions import Fraction
from functools import cache
from itertools import pairwise

FUNCTIONS = {"min": min, "max": max, "round": lambda x: math.floor(x + Fraction(1, 2)), "F": Fraction}


class Reader:
    def __init__(self, policy):
        self.policy, self.results = policy, policy.get("results", {})
        self.names = [
            *(name for key in ("categories", "numbers", "dates") for name in policy.get(key, {})),
            *self.results,
        ]

    def answer(self, case, name):
        """Returns the answer as `gold` has it, or None if the policy gives none."""
        value = self.value(case, name)
        return (
            str(value).lower()
            if isinstance(value, bool)
            else value
            if value is None or isinstance(value, str)
            else f"{float(value):.6f}".rstrip("0").rstrip(".")
        )

    def value(self, case, name):
        if name in case:
            own = case[name]
            return date.fromisoformat(own).toordinal() if name in self.policy.get("dates", ()) else own
        if name not in self.results:
            rules = (rule for rule in self.policy["rules"] if rule["then"] == name)
            return any(
                self.holds(case, one["if"]) and not self.holds(case, one.get("unless", {"any": []})) for one in rules
            )
        rows = self.results[name].get("first", [self.results[name]])
        text = next((str(row["is"]) for row in rows if self.holds(case, row.get("if", []))), None)
        return text if text is None or (text.isalpha() and text not in self.names) else self.compute(case, text)

    def compute(self, case, text):
        code, names = compiled(text, tuple(self.names))
        values = [self.value(case, name) for name in names]
        return None if None in values else eval(code, FUNCTIONS | {"v": values})

    def holds(self, case, condition):
        if not isinstance(condition, str):
            word, parts = ("all", condition) if isinstance(condition, list) else next(iter(condition.items()))
            return {"all": all, "any": any}[word](self.holds(case, part) for part in parts)
        if found := category_test(self.policy, condition):
            return (case[found[0]] in found[2]) == found[1]
        if re.search("[<=>]", condition):
            return bool(self.compute(case, condition.replace(" = ", " == ")))
        return self.value(case, condition.removeprefix("not ")) != condition.startswith("not ")


@cache
def compiled(text, known):
    names = []

    def replace(found):
        if found[0] in known:
            names.append(found[0])
            return f"v[{len(names) - 1}]"
        return f"F('{found[0]}')"

    pattern = "|".join([*(rf"\b{name}\b" for name in sorted(known, key=len, reverse=True)), r"\d[\d.]*"])
    return compile(re.sub(pattern, replace, text), text, "eval"), names


def category_test(policy, text):
    """Returns the category, whether the test is positive, and its values."""
    found = re.fullmatch(r"(\w+) (=|!=|in) \[?(.*?)\]?", text)
    return found and found[1] in policy["categories"] and (found[1], found[2] != "!=", found[3].split(", "))


def _misread_conditions(policy, tree):
    if isinstance(tree, str):
        yield "dropped condition", {"all": []}
        if found := category_test(policy, tree):
            name, is_positive, values = found
            for other in (one for one in policy["categories"][name]["values"] if one not in values and is_positive):
                yield "neighbouring category", f"{name} in [{', '.join([*values, other])}]"
            if values[1:]:
                yield from (("neighbouring category", f"{name} = {one}") for one in values)
        for sign, other in {" <= ": " < ", " < ": " <= ", " >= ": " > ", " > ": " >= "}.items():
            yield from [("boundary", tree.replace(sign, other))] if sign in tree else ()
        return
    word, parts = ("all", tree) if isinstance(tree, list) else next(iter(tree.items()))
    for at, part in enumerate(parts):
        for kind, changed in _misread_conditions(policy, part):
            is_option = word == "any" and changed == {"all": []}
            yield kind, {word: [*parts[:at], *([] if is_option else [changed]), *parts[at + 1 :]]}


_DROPPED_TERMS = [r" \+ [a-z]+", r" \* people", r" - fare(?=\))", r"^\d+ \* ", r"^Nights \* ", r"^round"]


def misreadings(policy):
    """Yields the kind, the ids of the rules that could be blamed, and the policy as it is misread."""

    def changed(path, **keys):
        other = node = copy.deepcopy(policy)
        for step in path:
            node = node[step]
        node.update(keys)
        return other

    entries = [(("rules", at), rule) for at, rule in enumerate(policy["rules"])]
    for name, result in policy["results"].items():
        rows = result.get("first", [])
        entries += [(("results", name, "first", at), row) for at, row in enumerate(rows)]
        entries += [] if rows else [(("results", name), result | {"id": name})]
        for at, (row, other) in enumerate(pairwise(rows)):
            yield "wrong row", [row["id"]], changed(("results", name, "first", at), **{"is": other["is"]})
            swapped = [*rows[:at], other, row, *rows[at + 2 :]]
            yield from [("wrong order", [row["id"], other["id"]], changed(("results", name), first=swapped))] * (
                "if" in other
            )
    for path, entry in entries:
        for kind, condition in _misread_conditions(policy, entry.get("if", [])):
            yield kind, [entry["id"]], changed(path, **{"if": condition})
        if "unless" in entry:
            yield "dropped exception", [entry["id"]], changed(path, unless={"any": []})
        for pattern in _DROPPED_TERMS:
            for found in re.finditer(pattern, text := str(entry.get("is", ""))):
                yield (
                    "dropped term",
                    [entry["id"]],
                    changed(path, **{"is": text[: found.start()] + text[found.end() :]}),
                )
