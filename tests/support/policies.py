"""Random policies, and a brute-force reading of a policy's YAML that shares no code with the product."""

import operator
import re
from itertools import product

import yaml
from support.builds import saved, whole

from entailbench.kinds.registry import build_suite, kinds
from entailbench.kinds.rules.config import Settings
from entailbench.sources.files import SourceReader

SIGNS = {"<=": operator.le, "<": operator.lt, ">=": operator.ge, ">": operator.gt, "=": operator.eq, "!=": operator.ne}


def suite(policy, **keys):
    path = saved("policy.yaml", policy if isinstance(policy, str) else yaml.safe_dump(policy)) / "policy.yaml"
    return Settings(**{"kind": "rules", "source": str(path), "settings": ["open_book"]} | keys)


def build(policy, seed=0, **keys):
    (part,) = map(whole, build_suite("p", suite(policy, **keys), seed, SourceReader()))
    return part


def check(policy, **keys):
    return kinds()["rules"].check(suite(policy, **keys), SourceReader())


def holds(condition, values):
    if isinstance(condition, list):
        return all(holds(part, values) for part in condition)
    if isinstance(condition, dict):
        ((word, parts),) = condition.items()
        return {"any": any, "all": all}[word](holds(part, values) for part in parts)
    if condition.startswith("not "):
        return not holds(condition[4:], values)
    if found := re.fullmatch(r"(\w+) (\S+) (\d+)", condition):
        return SIGNS[found[2]](values[found[1]], int(found[3]))
    return values[condition]


def decide(policy, case):
    """The outcomes must be listed so that a denied one comes before those that depend on it."""
    values = case | dict.fromkeys(policy["outcomes"], False)
    for count in range(1, len(policy["outcomes"]) + 1):
        rules = [rule for rule in policy["rules"] if rule["then"] in policy["outcomes"][:count]]
        for rule in rules * count:
            if holds(rule["if"], values) and not ("unless" in rule and holds(rule["unless"], values)):
                values[rule["then"]] = True
    return values


def every_case(policy):
    domains = {name: range(entry["range"][0], entry["range"][1] + 1) for name, entry in policy["numbers"].items()}
    domains |= {name: (False, True) for name in policy["predicates"] if name not in policy["outcomes"]}
    return [dict(zip(domains, choice, strict=True)) for choice in product(*domains.values())]


def random_policy(rng):
    """D and E may depend on each other, and on C or its denial. No input is tested twice in one rule."""
    flags, outcomes = ["P", "Q", "R", "S"], ["C", "D", "E"]

    def test(unused):
        name = unused.pop(rng.randrange(len(unused)))
        if name in ("m", "n"):
            return f"{name} {rng.choice(list(SIGNS))} {rng.randrange(5)}"
        return f"not {name}" if name not in ("D", "E") and rng.random() < 0.3 else name

    def condition(unused, depth):
        if not depth or rng.random() < 0.4:
            return test(unused)
        return {rng.choice(["any", "all"]): [test(unused), condition(unused, depth - 1)]}

    rules = []
    for number in range(6):
        then, unused = outcomes[number % 3], [*flags, "m", "n"]
        exception = {"unless": condition(unused, 1)} if rng.random() < 0.5 else {}
        unused += [name for name in outcomes if then not in ("C", name)]
        rules.append({"id": f"r{number}", "if": [test(unused), condition(unused, 2)], "then": then, **exception})
    return {
        "numbers": {name: {"says": f"has {{}} {name}arks", "range": [0, 4]} for name in "mn"},
        "predicates": {name: f"is of type {name}" for name in flags + outcomes},
        "outcomes": outcomes,
        "rules": rules,
    }
