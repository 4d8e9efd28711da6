"""Lists the simple ways to misread each rule, and finds the cases whose answer each would change.

All cases are evaluated at once: a truth value is a whole number, with one bit for each case.
"""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from functools import reduce
from operator import and_, or_
from typing import NamedTuple

from entailbench.kinds.rules.policy.pairs import test_name
from entailbench.logic.policy.evaluation import meets
from entailbench.logic.policy.policy import Case, Policy
from entailbench.logic.sat.conditions import ALL, ALWAYS, ANY_OF, HOLDS, NEVER, Condition
from entailbench.logic.sat.written_rules import WrittenRule

EXCEPTION, THRESHOLD = "exception", "threshold"
_OFF_BY_ONE = {"<=": "<", "<": "<=", ">=": ">", ">": ">="}


class Misreading(NamedTuple):
    """`words` follow "as if". `slice` names the exception or threshold that it is about, if any."""

    rule: WrittenRule
    body: Condition
    words: str
    slice: str | None = None


def _has_alternative(body: Condition, path: Sequence[int]) -> bool:
    return bool(path) and (body.op == ANY_OF or _has_alternative(body.parts[path[0]], path[1:]))


def misreadings_of(rule: WrittenRule) -> Iterator[Misreading]:
    body = rule.body
    yield Misreading(rule, NEVER, "the rule were not there")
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
            yield Misreading(rule, body.replaced(path, ALWAYS), f"“{written}” were always met")
            if _has_alternative(body, path):
                yield Misreading(rule, body.replaced(path, NEVER), f"“{written}” were not one of its options")
        if test.op in _OFF_BY_ONE:
            misread = test._replace(op=_OFF_BY_ONE[test.op])
            words = f"“{written}” were “{misread.denied() if path[0] else misread}”"
            yield Misreading(rule, body.replaced(path, misread), words, f"{THRESHOLD}={name}")
        elif test.is_comparison:
            yield Misreading(rule, body.replaced(path, ALWAYS), f"“{written}” were always met", f"{THRESHOLD}={name}")


class _Evaluator:
    def __init__(self, policy: Policy, cases: Sequence[Case]) -> None:
        self._policy, self._cases, self._every = policy, cases, (1 << len(cases)) - 1
        self._tests: dict[Condition, int] = {}

    def bits(self, flags: Iterator[bool]) -> int:
        return int("".join("01"[flag] for flag in flags)[::-1] or "0", 2)

    def _meets(self, condition: Condition, outcomes: Mapping[str, int]) -> int:
        if not condition.name:
            parts = (self._meets(part, outcomes) for part in condition.parts)
            return reduce(and_, parts, self._every) if condition.op == ALL else reduce(or_, parts, 0)
        if condition.name in outcomes:
            return outcomes[condition.name] if condition.op == HOLDS else self._every ^ outcomes[condition.name]
        if condition not in self._tests:
            self._tests[condition] = self.bits(meets(case, condition) for case in self._cases)
        return self._tests[condition]

    def outcomes_under(self, misreading: Misreading, right: Mapping[str, int]) -> dict[str, int]:
        """Decides again the outcomes that the misread rule gives, and those that rest on one that changes."""
        outcomes, stale = dict(right), {one.name for one in misreading.rule.then}
        for stratum in (stratum for stratum in self._policy.strata if not stale.isdisjoint(stratum)):
            outcomes |= dict.fromkeys(stratum, 0)
            for name in stratum * len(stratum):
                bodies = (misreading.body if one is misreading.rule else one.body for one in self._policy.givers[name])
                outcomes[name] = reduce(or_, (self._meets(body, outcomes) for body in bodies), 0)
            stale.update(
                later for name in stratum if outcomes[name] != right[name] for later in self._policy.needs[name]
            )
        return outcomes


def exposed_by(policy: Policy, questions: Sequence[tuple[Case, str]]) -> list[list[Misreading]]:
    """Takes decided cases, each with an outcome. Returns for each the misreadings that would give the wrong answer."""
    evaluator, found = _Evaluator(policy, [case for case, _ in questions]), [list[Misreading]() for _ in questions]
    right = {name: evaluator.bits(bool(case[name]) for case, _ in questions) for name in policy.outcomes}
    asking: dict[str, int] = defaultdict(int)
    for at, (_, outcome) in enumerate(questions):
        asking[outcome] |= 1 << at
    for rule in {rule.id: rule for rules in policy.givers.values() for rule in rules}.values():
        for misreading in misreadings_of(rule):
            outcomes = evaluator.outcomes_under(misreading, right)
            wrong = reduce(or_, ((outcomes[name] ^ right[name]) & bits for name, bits in asking.items()), 0)
            while wrong:
                found[at := wrong.bit_length() - 1].append(misreading)
                wrong ^= 1 << at
    return found
