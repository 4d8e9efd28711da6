"""Decides a case by plain evaluation, in exact numbers. It shares nothing with the solver, whose answers it checks.

A result that no row gives, or that divides by zero, is None. So is whatever cannot be decided without it.
"""

import math
import operator
from collections.abc import Iterable, Iterator, Sequence
from datetime import date
from fractions import Fraction
from itertools import product
from typing import Any

from entailbench.logic.policy.decisions import Decisions
from entailbench.logic.policy.inputs import Case, Input, Value
from entailbench.logic.policy.results import COLLECT, COUNT, FIRST, MAX, MIN, SUM, Result, Row
from entailbench.logic.sat.conditions import ALL, AMONG, HOLDS, Condition
from entailbench.logic.sat.expressions import DATE, NAME, NUMBER, Expr

COMPARE = {"<=": operator.le, "<": operator.lt, ">=": operator.ge, ">": operator.gt}
COMPARE |= {"=": operator.eq, "!=": operator.ne}


def _rounded(number: Fraction, places: Fraction = Fraction(0)) -> Fraction:
    """A half goes away from zero."""
    unit = Fraction(10) ** -int(places)
    return (-1 if number < 0 else 1) * math.floor(abs(number) / unit + Fraction(1, 2)) * unit


_OPERATIONS: dict[str, Any] = {"+": operator.add, "-": operator.sub, "*": operator.mul, "/": operator.truediv}
_OPERATIONS |= {"round": _rounded, "floor": math.floor, "ceiling": math.ceil, "abs": abs}
_OPERATIONS |= {"min": lambda *all: min(all), "max": lambda *all: max(all)}


def exact(value: Value) -> Value:
    """Returns a number, or a date as its day's number, as a Fraction."""
    if value is None or isinstance(value, str):
        return value
    return Fraction(value.toordinal() if isinstance(value, date) else value)


def worked_out(values: Case, formula: Expr) -> Value:
    op, parts, own = formula
    if not parts:
        return exact(values[own] if op == NAME else own)
    operands = [worked_out(values, part) for part in parts]
    return None if None in operands or (op == "/" and not operands[1]) else Fraction(_OPERATIONS[op](*operands))


def _any_is(wanted: bool, truths: Iterable[bool | None]) -> bool | None:
    found: bool | None = not wanted
    for truth in truths:
        if truth is wanted:
            return wanted
        found = None if truth is None else found
    return found


def meets(values: Case, condition: Condition) -> bool | None:
    op, parts, name, sides, listed = condition
    if not name:
        return _any_is(op != ALL, (meets(values, part) for part in parts))
    if sides:
        left, right = values.get(name), sides[1].value
        if sides[0].op != NAME or type(left) is not type(right) or sides[1].op == NAME:
            left, right = (worked_out(values, side) for side in sides)
        return None if left is None or right is None else bool(COMPARE[op](left, right))
    if values[name] is None:
        return None
    return (values[name] in listed) == (op == AMONG) if listed else bool(values[name] == (op == HOLDS))


def applying(values: Case, result: Result) -> list[Row] | None:
    """Returns the rows whose conditions hold. Under FIRST, that is only the first."""
    rows = []
    for row in result.rows:
        if (truth := meets(values, row.condition)) is None:
            return None
        rows += [row] if truth else []
        if rows and result.hit == FIRST:
            break
    return rows


def given_by(values: Case, result: Result, rows: Sequence[Row] | None) -> Value:
    """Returns the result's value if just these rows apply."""
    if rows is None or (result.hit == COUNT and (rows or not result.default)):
        return None if rows is None else Fraction(len(rows))
    rows = (rows[:1] if result.hit == FIRST else rows) or ([result.default] if result.default else [])
    given = [worked_out(values, row.value) for row in rows]
    if result.hit == COLLECT:
        return tuple(given)
    if not given or None in given:
        return None
    if result.hit in (SUM, MIN, MAX):
        return sum(given) if result.hit == SUM else _OPERATIONS[result.hit](*given)
    return given[0] if len(set(given)) == 1 else None


def decide_stratum(policy: Decisions, stratum: Sequence[str], values: dict[str, Value]) -> None:
    if result := policy.results.get(stratum[0]):
        values[result.name] = given_by(values, result, applying(values, result))
        return
    values |= dict.fromkeys(stratum, False)
    for outcome in list(stratum) * len(stratum):  # Each round adds at least one outcome of a circle, or none is left.
        values[outcome] = _any_is(True, (meets(values, rule.body) for rule in policy.givers[outcome]))


def decided(policy: Decisions, case: Case) -> dict[str, Value]:
    """Returns a whole case with the value of each outcome and result added."""
    values = dict(case)
    for stratum in policy.strata:
        decide_stratum(policy, stratum, values)
    return values


def is_allowed(policy: Decisions, values: Case) -> bool:
    return all(meets(values, head) or meets(values, body) is False for _, body, head in policy.limits)


def telling_codes(own: Input) -> Sequence[int]:
    """Returns codes that between them do all that the input's values can."""
    is_plain = own.type in (NUMBER, DATE) and not own.is_in_formulas
    return [span[0] for span in own.spans] if is_plain else own.codes


def count_completions(policy: Decisions, case: Case) -> int:
    return math.prod(len(telling_codes(own)) for name, own in policy.inputs.items() if name not in case)


def completions(policy: Decisions, case: Case) -> Iterator[dict[str, Value]]:
    """Yields, decided, each telling way to fill in the missing facts that the policy allows."""
    missing = {
        name: list(map(own.value, telling_codes(own))) for name, own in policy.inputs.items() if name not in case
    }
    for choice in product(*missing.values()):
        values = decided(policy, {**case, **dict(zip(missing, choice, strict=True))})
        if is_allowed(policy, values):
            yield values
