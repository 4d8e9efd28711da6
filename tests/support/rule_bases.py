"""Rule bases for tests, and a brute-force reasoner over them that shares no code with the product."""

import json
import re
from itertools import combinations, product

import yaml
from support.builds import saved
from support.projects import ROOT

import entailbench
from entailbench.logic.sat.rulebase import RuleBase
from entailbench.sources.files import SourceReader

CHAOS = sorted((ROOT / "resources/chaos").glob("*.yaml"))


def manual_example():
    return re.findall(r"```yaml\n(.*?)```", (ROOT / "docs/rules.md").read_text(), re.S)[1]


def rule_base(text):
    return rule_base_in([saved("base.yaml", text) / "base.yaml"])


def rule_base_in(files):
    base = RuleBase(SourceReader().read(list(map(str, files))))
    base.files = files
    return base


def build(base, seed=0, **keys):
    return entailbench.prepare({"kind": "rules", "source": base.files, "mirrors": False} | keys, "s", seed).items()


def merged(files):
    """Reads a rule base's YAML files into one dict."""
    tree = {}
    for path in files:
        for key, value in yaml.safe_load(path.read_text()).items():
            tree[key] = tree.get(key, {}) | value if isinstance(value, dict) else value
    return tree


def _listed(value):
    return value if isinstance(value, list) else [value]


def _is_so(text, world):
    return not world[text[4:]] if text.startswith("not ") else world[text]


def obeys(world, rules):
    return all(
        sum(_is_so(name, world) for name in rule["exclusive"]) <= 1
        if "exclusive" in rule
        else not all(_is_so(name, world) for name in _listed(rule["if"]))
        or all(_is_so(name, world) for name in _listed(rule["then"]))
        for rule in rules
    )


def worlds(names):
    return [dict(zip(names, values, strict=True)) for values in product([False, True], repeat=len(names))]


def holds(formula, world_of):
    operator, *parts = formula
    if operator == "is":
        return world_of[parts[0]][parts[1]]
    values = [holds(part, world_of) for part in parts]
    first, last = values[0], values[-1]
    return {"not": not first, "and": all(values), "if": not first or last, "iff": first == last}[operator]


def atoms(formula):
    return [formula] if formula[0] == "is" else [atom for part in formula[1:] for atom in atoms(part)]


def outcomes(claim, possible):
    """Returns the truth values that the claim can take. `possible(case)` lists the worlds that a case may be in."""
    names = {case: sorted({atom[2] for atom in atoms(claim) if atom[1] == case}) for _, case, _ in atoms(claim)}
    views = [{tuple(world[name] for name in own) for world in possible(case)} for case, own in names.items()]
    return {
        holds(claim, {case: dict(zip(names[case], view, strict=True)) for case, view in zip(names, views, strict=True)})
        for views in product(*views)
    }


class BruteForce:
    def __init__(self, tree):
        self.rules = tree["rules"]
        self.lawful = [world for world in worlds(list(tree["predicates"])) if obeys(world, self.rules)]
        self._cues, self.tables = list(tree.get("cues", ())), {}
        for name, entity in tree["entities"].items():
            for key, regime in entity.get("regimes", {"": {}}).items():
                table = {}
                for layer in (entity, regime):
                    table |= tree.get("tables", {}).get(layer.get("table"), {})
                for layer in (entity, regime):
                    facts = layer.get("facts", {})
                    table |= facts if isinstance(facts, dict) else {f.split()[-1]: " " not in f for f in facts}
                self.tables[f"{name}/{key}".rstrip("/")] = table

    def possible(self, case):
        table = {name: value for name, value in self.tables[case].items() if value != "disputed"}
        return [world for world in self.lawful if table.items() <= world.items()]

    def gold(self, item):
        """Returns the item's answer. Unless it is an inference, all worlds that fit the tables must give the same."""
        form = json.loads(item.form)
        if not form["is_inference"]:
            (answer,) = outcomes(form["claim"], self.possible)
            return answer

        def supposed(case):
            given = [fact for fact in form["given"] if atoms(fact)[0][1] == case]
            named = sorted({atom[2] for fact in given for atom in atoms(fact)} & set(self._cues))
            every = [world | cues for world in self.lawful for cues in worlds(named)]
            return [world for world in every if all(holds(fact, {case: world}) for fact in given)]

        found = outcomes(form["claim"], supposed)
        assert found, "The premises contradict the rules."
        return found == {True}


def random_tree(rng):
    """Draws a rule base with conjunction, negation, exclusion, partial tables, regimes and a misconception."""
    names = [f"P{number}" for number in range(rng.randint(4, 8))]

    def some(count):
        return [("not " if rng.random() < 0.3 else "") + name for name in rng.sample(names, count)]

    rules, lawful = [], worlds(names)
    for _ in range(rng.randint(3, 10)):
        first, *rest = some(rng.randint(2, 3))
        rule = rng.choice([{"if": rest, "then": first}, {"if": first, "then": rest}, {"exclusive": [first, *rest]}])
        left = [world for world in lawful if obeys(world, [rule])]
        if all(len({world[name] for world in left}) == 2 for name in names):
            rules, lawful = [*rules, rule], left

    def facts():
        world = rng.choice(lawful)
        return {name: "disputed" if rng.random() < 0.05 else world[name] for name in names if rng.random() < 0.85}

    entities = {
        f"Item {number}": {"cues": ["Shiny"] * (number % 2)}
        | (
            {"facts": facts()}
            if number % 3
            else {"regimes": {key: {"when": f"in {key}", "facts": facts()} for key in "xyz"}}
        )
        for number in range(rng.randint(6, 12))
    }
    return {
        "predicates": {name: f"is {name.lower()}-like" for name in names},
        "cues": {"Shiny": "is shiny"},
        "rules": rules,
        "entities": entities,
        "misconceptions": {"glitter": {"cues": "Shiny", "suggests": names[0]}},
    }


def subsets(things):
    return (set(chosen) for size in range(len(things) + 1) for chosen in combinations(things, size))
