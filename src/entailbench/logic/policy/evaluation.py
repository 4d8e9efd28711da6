"""Decides a case by plain evaluation. It shares nothing with the solver, whose answers it checks."""

from collections.abc import Iterator
from decimal import Decimal
from itertools import product

from entailbench.logic.policy.policy import COMPARE, Case, Policy, Value
from entailbench.logic.sat.conditions import ALL, HOLDS, Condition


def meets(values: Case, condition: Condition) -> bool:
    op, parts, name, bound = condition
    if not name:
        return (all if op == ALL else any)(meets(values, part) for part in parts)
    return bool(COMPARE[op](values[name], bound)) if op in COMPARE else values[name] == (op == HOLDS)


def decided(policy: Policy, case: Case) -> dict[str, Value]:
    """Returns a whole case with the value of each outcome added."""
    values = {**case, **dict.fromkeys(policy.outcomes, False)}
    for stratum in policy.strata:
        for outcome in stratum * len(stratum):  # Each round adds at least one outcome of a circle, or none is left.
            values[outcome] = any(meets(values, rule.body) for rule in policy.givers[outcome])
    return values


def completions(policy: Policy, case: Case) -> Iterator[dict[str, Value]]:
    """Yields, decided, each way to fill in the missing facts that the policy allows."""
    missing = [name for name in policy.inputs if name not in case]
    for choice in product(*(_telling_values(policy, name) for name in missing)):
        values = decided(policy, {**case, **dict(zip(missing, choice, strict=True))})
        if all(meets(values, head) or not meets(values, body) for _, body, head in policy.limits):
            yield values


def _telling_values(policy: Policy, name: str) -> list[Value]:
    """Returns yes and no or, for a number, its least value and those at and just above each figure in the rules."""
    if not (scale := policy.scales.get(name)):
        return [False, True]
    figures: set[Decimal] = {test.bound for rule in policy.rules for _, test in rule.body.leaves() if test.name == name}
    points = {scale.low, *figures, *(figure + scale.step for figure in figures)}
    return [point for point in sorted(points) if scale.low <= point <= scale.high]
