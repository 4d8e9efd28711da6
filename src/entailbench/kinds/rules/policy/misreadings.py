"""Lists the simple ways to misread each rule and row."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from entailbench.kinds.rules.policy.targets import neighbours, rivals, test_name, with_each_side_cut, without_each_term
from entailbench.logic.policy.policy import Giver, Policy
from entailbench.logic.policy.results import Result, Row
from entailbench.logic.sat.conditions import ALWAYS, ANY_OF, NEVER, Condition
from entailbench.logic.sat.expressions import Expr, Path

EXCEPTION, THRESHOLD = "exception", "threshold"
_OFF_BY_ONE = {"<=": "<", "<": "<=", ">=": ">", ">": ">="}


class Misreading(NamedTuple):
    """Gives the rule another `body` or `value`, or lets a later row, the `rival`, go before it.

    `words` follow "as if". `slice` names the exception or threshold that it is about, if any.
    """

    rule: Giver
    body: Condition
    words: str
    slice: str | None = None
    value: Expr | None = None
    rival: Row | None = None


def _has_alternative(body: Condition, path: Sequence[int]) -> bool:
    return bool(path) and (body.op == ANY_OF or _has_alternative(body.parts[path[0]], path[1:]))


def misreadings_of(policy: Policy, rule: Giver) -> Iterator[Misreading]:
    body = rule.body
    if body.names:
        yield Misreading(rule, NEVER, f"the {'row' if isinstance(rule, Row) else 'rule'} were not there")
    if rule.exception and rule.exception.op == ANY_OF:
        yield Misreading(rule, rule.condition, "it had no exceptions")
    for path, test in body.leaves():
        name, written = test_name(rule, path, test), test.denied() if path[0] else test
        if path[0]:
            label, is_part = f"{EXCEPTION}={name}", _has_alternative(body, path)
            whole = rule.exception if is_part else written
            yield Misreading(rule, body.replaced(path, ALWAYS), f"it lacked the exception “{whole}”", label)
            if is_part:
                yield Misreading(rule, body.replaced(path, NEVER), f"its exception did not need “{written}”", label)
        else:
            label = f"{THRESHOLD}={name}" if test.sides and test.op not in _OFF_BY_ONE else ""
            yield Misreading(rule, body.replaced(path, ALWAYS), f"“{written}” were always met", label or None)
            if _has_alternative(body, path):
                yield Misreading(rule, body.replaced(path, NEVER), f"“{written}” were not one of its options")
        yield from _of_test(policy, rule, path, test)


def _of_test(policy: Policy, rule: Giver, path: Path, test: Condition) -> Iterator[Misreading]:
    """Yields a boundary on the wrong side, a neighbouring category, and a term that is left out."""
    others = [test._replace(op=_OFF_BY_ONE[test.op])] if test.op in _OFF_BY_ONE else []
    if test.values:
        near = neighbours(test, policy.values[test.name])
        lists = [(*test.values, one) for one in near] if len(test.values) + 1 < len(policy.values[test.name]) else []
        fewer = [tuple(other for other in test.values if other != one) for one in test.values]
        lists += fewer if test.values[1:] else [(one,) for one in near]
        others += [test._replace(values=values) for values in lists]
    others += [cut for _, cut in with_each_side_cut(policy, test)]
    for other in others:
        written, misread = (one.denied() if path[0] else one for one in (test, other))
        label = f"{THRESHOLD}={test_name(rule, path, test)}" if other.op != test.op else None
        yield Misreading(rule, rule.body.replaced(path, other), f"“{written}” were “{misread}”", label)


def misreadings_of_rows(policy: Policy, result: Result) -> Iterator[Misreading]:
    """Yields those of each row's condition, and a wrong row, a term that is left out, and a wrong order of rows."""
    rows = result.every_row
    for at, row in enumerate(rows):
        yield from misreadings_of(policy, row)
        for other in (one for one in rows[max(0, at - 1) : at + 2] if one.value != row.value):
            yield Misreading(row, row.body, f"it gave what {other.id} gives", value=other.value)
        for words, smaller in without_each_term(policy, row.value):
            yield Misreading(row, row.body, f"“{row.value}” lacked {words}", value=smaller)
        for rival in (one for one in rivals(result, at) if one.value != row.value and one.condition.names):
            yield Misreading(row, row.body, f"it came after {rival.id}", rival=rival)
