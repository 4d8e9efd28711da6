"""Parses the conditions of a rule: predicates, comparisons and categories, joined by `all`, `any` and `not`."""

import re
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from itertools import product
from math import prod
from typing import Any, NamedTuple

from entailbench.core.errors import UserError, suggestion
from entailbench.logic.sat.expressions import CATEGORY, CONSTANT, LIST, NAME, Expr, parse_expression, type_of

ALL, ANY_OF, HOLDS, FAILS, AMONG, OUTSIDE = "all", "any", "is", "is not", "in", "not in"
_OPPOSITES = {ALL: ANY_OF, HOLDS: FAILS, AMONG: OUTSIDE, "<=": ">", "<": ">=", "=": "!="}
_OPPOSITES |= {second: first for first, second in _OPPOSITES.items()}
_TURNED = {"<=": ">=", ">=": "<=", "<": ">", ">": "<"}
SPELLINGS = {"==": "=", "<>": "!=", "=<": "<=", "=>": ">=", "\u2264": "<=", "\u2265": ">=", "\u2260": "!="}
SIGN = re.compile(r"\s*([<>=!]=|<>|=[<>]|[<>=\u2264\u2265\u2260])\s*")
_LISTING = re.compile(r"(.+?) (not )?in ?[\[(](.*)[\])]")
_FORMULAS = (
    "A formula has names, plain figures such as 1500 or 99.5, dates such as 2026-03-01, + - * /, min, max and round."
)
DEEPEST, MOST_PARTS = 20, 2000


class Condition(NamedTuple):
    """`op` joins the `parts`, or else it is a test, and then has a `name`. A denial is always at a test.

    A test is of that predicate, or of whether that category is among the `values`, or it compares two `sides`.
    """

    op: str
    parts: tuple["Condition", ...] = ()
    name: str = ""
    sides: tuple[Expr, ...] = ()
    values: tuple[str, ...] = ()

    @property
    def is_comparison(self) -> bool:
        return bool(self.sides)

    @property
    def bound(self) -> Any:
        """The figure or date, if the test compares its one name with that. Otherwise None."""
        is_plain = self.sides and (self.sides[0].op, self.sides[1].op) == (NAME, CONSTANT)
        return self.sides[1].value if is_plain else None

    @property
    def names(self) -> list[str]:
        """The inputs, outcomes and results that its tests mention."""
        tests = [test for _, test in self.leaves()]
        return [
            one
            for test in tests
            for one in ([n for side in test.sides for n in side.names] if test.sides else [test.name])
        ]

    def denied(self) -> "Condition":
        return self._replace(op=_OPPOSITES[self.op], parts=tuple(part.denied() for part in self.parts))

    def leaves(self, path: tuple[int, ...] = ()) -> Iterator[tuple[tuple[int, ...], "Condition"]]:
        """Yields each test, with the positions that lead to it."""
        if self.name:
            yield path, self
        for at, part in enumerate(self.parts):
            yield from part.leaves((*path, at))

    def replaced(self, path: tuple[int, ...], new: "Condition") -> "Condition":
        if not path:
            return new
        at, parts = path[0], self.parts
        return self._replace(parts=(*parts[:at], parts[at].replaced(path[1:], new), *parts[at + 1 :]))

    def __str__(self) -> str:
        if self.is_comparison:
            return f"{self.sides[0]} {self.op} {self.sides[1]}"
        if self.values[1:]:
            return f"{self.name} {self.op} [{', '.join(self.values)}]"
        if self.values:
            return f"{self.name} {'=' if self.op == AMONG else '!='} {self.values[0]}"
        if self.name:
            return self.name if self.op == HOLDS else f"not {self.name}"
        texts = (f"({part})" if part.parts[1:] and self.parts[1:] else str(part) for part in self.parts)
        return (" and " if self.op == ALL else " or ").join(texts)


ALWAYS, NEVER = Condition(ALL), Condition(ANY_OF)


def comparison(left: Expr, sign: str, right: Expr) -> Condition:
    """Puts a constant on the right."""
    sign = SPELLINGS.get(sign, sign)
    if left.op == CONSTANT:
        left, sign, right = right, _TURNED.get(sign, sign), left
    return Condition(sign, name=str(left), sides=(left, right))


def joined(op: str, parts: Sequence[Condition]) -> Condition:
    own = tuple(dict.fromkeys(parts))
    return own[0] if len(own) == 1 else Condition(op, own)


def conjuncts(condition: Condition) -> list[Condition]:
    return [one for part in condition.parts for one in conjuncts(part)] if condition.op == ALL else [condition]


def without_separators(text: str) -> str:
    """Takes the commas out of `total >= 1,000` in a file's text. Inside brackets, YAML would split the test there."""
    figure, sign = r"[1-9]\d{0,2}(?:,\d{3})+(?!\d)", r"[<>=\u2264\u2265\u2260]"
    pattern = rf"{sign} *[-+]?{figure}(?! *{sign})|(?<![\w.,]){figure}(?:\.\d+)? *(?=!?{sign})"
    return re.sub(pattern, lambda found: found[0].replace(",", ""), text)


class ConditionParser:
    """`types` has the type of each name that is no predicate, and `values` returns a category's."""

    def __init__(
        self,
        predicates: Collection[str],
        types: Mapping[str, str] | None = None,
        values: Callable[[str], Sequence[str]] = lambda name: (),
    ) -> None:
        self._predicates, self._types, self._values, self._parts = predicates, types or {}, values, 0

    def parse(self, tree: object, place: str) -> Condition:
        """`place` starts any error message."""
        self._parts = 0
        return self._node(tree, place, 0)

    def _node(self, tree: object, place: str, depth: int) -> Condition:
        self._parts += 1
        if depth > DEEPEST or self._parts > MOST_PARTS:
            raise UserError(f"{place} is over {DEEPEST} levels deep, or has over {MOST_PARTS:,} parts. Split the rule.")
        if isinstance(tree, str) and tree.strip():
            return self.leaf(" ".join(tree.split()), place)
        if isinstance(tree, dict) and len(tree) > 1:
            raise UserError(f"{place} has both `{'` and `'.join(map(str, tree))}`. Make each an entry of one list.")
        key, inner = next(iter(tree.items())) if isinstance(tree, dict) and tree else (ALL, tree)
        if key == "not" and not isinstance(inner, list):
            return self._node(inner, f"{place}.not", depth + 1).denied()
        if key not in (ALL, ANY_OF):
            fix = {"or": "any", "and": "all"}.get(key)
            hint = (
                f"Write `{fix}`."
                if fix
                else "Write `any: [...]`, `all: [...]`, `not Name` or a test like `days <= 14`."
            )
            raise UserError(f"{place} has `{key}:`, which is no condition. {hint}")
        if not inner:
            raise UserError(f"{place} is empty. Give a condition.")
        place += f".{key}" if isinstance(tree, dict) else ""
        return joined(
            key, [self._node(one, place, depth + 1) for one in (inner if isinstance(inner, list) else [inner])]
        )

    def leaf(self, text: str, place: str) -> Condition:
        first, _, rest = text.partition(" ")
        if first.lower() == "not" and rest:
            return self.leaf(rest, place).denied()
        if text in self._predicates:
            return Condition(HOLDS, name=text)
        if text in self._types:
            example = f"= {self._values(text)[0]}" if self._types[text] == CATEGORY else "<= 10"
            raise UserError(
                f"{place} names the {self._types[text]} {text} alone. Compare it, as in `{text} {example}`."
            )
        if found := _LISTING.fullmatch(text):
            test = self._listed(found[1], [one.strip(" \"'") for one in found[3].split(",")], text, place)
            return test.denied() if found[2] else test
        if len(parts := SIGN.split(text)) == 1:
            hint = suggestion(text, self._predicates)
            if re.match(r"[!~¬-]", text):
                hint = ". To deny a condition, write `not` before it."
            elif re.search(r" (or|and) ", text):
                hint = ". To join conditions, write `{any: [A, B]}` or `{all: [A, B]}`."
            elif " in [" in text:
                hint = ". Put the whole test in quotes."
            raise UserError(f"{place} names {text}, which is not known{hint}")
        return joined(ALL, [self._compared(*parts[at : at + 3], place=place) for at in range(0, len(parts) - 2, 2)])

    def _listed(self, name: str, values: Sequence[str], text: str, place: str) -> Condition:
        if self._types.get(name) == CATEGORY:
            return self.checked(Condition(AMONG, name=name, values=tuple(values)), place)
        if name not in self._types:
            raise UserError(f"{place} has `{text}`, but {name} is not known{suggestion(name, self._types)}")
        return joined(ANY_OF, [self._compared(name, "=", value, place=place) for value in values])

    def _compared(self, *words: str, place: str) -> Condition:
        (left, sign, right), text = words, " ".join(words)
        sign = SPELLINGS.get(sign, sign)
        is_value = self._types.get(left) == CATEGORY and (right in self._values(left) or right not in self._types)
        if is_value and sign in ("=", "!="):
            test = self._listed(left, [right.strip("\"'")], text, place)
            return test if sign == "=" else test.denied()
        if re.search(r" (or|and) ", right) and right not in self._types:
            raise UserError(f"{place} has `{text}`. To join conditions, write `{{any: [A, B]}}` or `{{all: [A, B]}}`.")
        if not self._types:
            raise UserError(f"{place} has `{text}`, but there are no `numbers`. Add them, with `says` and `range`.")
        return self.checked(comparison(self.formula(left, text, place), sign, self.formula(right, text, place)), place)

    def formula(self, text: str, whole: str, place: str) -> Expr:
        try:
            return parse_expression(text, {name: name for name in self._types})
        except ValueError as fault:
            raise UserError(
                f"{place} has `{whole}`, but {str(fault).rstrip('.')}. {_FORMULAS}".replace("?.", "?")
            ) from None

    def checked(self, condition: Condition, place: str) -> Condition:
        """Returns the condition with each category's value as it was declared. Raises UserError if types do not fit."""
        op, parts, name, sides, values = condition
        if not name:
            return condition._replace(parts=tuple(self.checked(part, place) for part in parts))
        if op in (HOLDS, FAILS) and self._types.get(name) == CATEGORY:
            return self.checked(Condition(AMONG, name=name, values=("yes" if op == HOLDS else "no",)), place)
        if sides:
            self._check_sides(condition, place)
            return condition
        wanted, actual = CATEGORY if values else "predicate", self._types.get(name, "predicate")
        if wanted != actual:
            raise UserError(f"{place} has `{condition}`, but {name} is a {actual}, and no {wanted}. Mend one.")
        known = (
            {one.casefold(): one for one in self._values(name)} | {one: one for one in self._values(name)}
            if values
            else {}
        )
        for value in (one for one in values if one not in known and one.casefold() not in known):
            raise UserError(
                f"{place} has `{condition}`, but {name} has no {value}{suggestion(value, self._values(name))}"
            )
        return condition._replace(
            values=tuple(dict.fromkeys(known.get(one) or known[one.casefold()] for one in values))
        )

    def _check_sides(self, test: Condition, place: str) -> None:
        try:
            left, right = (type_of(side, lambda name: self._types.get(name, "predicate")) for side in test.sides)
            if left != right or left in (LIST, "predicate") or (left == CATEGORY and test.op not in ("=", "!=")):
                raise ValueError(f"a {left} cannot be compared so with a {right}")
        except ValueError as fault:
            raise UserError(f"{place} has `{test}`, but {fault}. Mend it.") from None


def count_ways(condition: Condition) -> int:
    counts = list(map(count_ways, condition.parts))
    return sum(counts) if condition.op == ANY_OF else prod(counts)


def ways(condition: Condition) -> Iterator[list[Condition]]:
    """Yields each list of tests that together meet the condition."""
    if condition.name:
        yield [condition]
    elif condition.op == ANY_OF:
        yield from (way for part in condition.parts for way in ways(part))
    else:
        for choice in product(*(list(ways(part)) for part in condition.parts)):
            yield list(dict.fromkeys(test for way in choice for test in way))
