"""Finds the questions that each misreading would get wrong, and the answers that it would give."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache

import networkx

from entailbench.kinds.rules.policy.misreadings import Misreading, misreadings_of, misreadings_of_rows
from entailbench.logic.policy.batch import Batch, as_bits, positions_in
from entailbench.logic.policy.evaluation import decide_stratum, given_by, meets
from entailbench.logic.policy.inputs import Case, Value
from entailbench.logic.policy.policy import Policy
from entailbench.logic.policy.results import FIRST, ONE_ROW, Result, Row
from entailbench.logic.sat.written_rules import WrittenRule
from entailbench.logic.theories.policy import as_set

Exposed = list[tuple[Misreading, Value]]  # The answer is None if the misread policy would give none.
Change = tuple[tuple[str, Value], ...]  # New values of the outcomes or the result that the misread rule gives.


class _Exposure:
    """Works out again only the cases in which a misread rule would apply otherwise, and only what rests on it."""

    def __init__(self, policy: Policy, questions: Sequence[tuple[Case, str]]) -> None:
        self._policy, self._questions, self._batch = policy, questions, Batch([case for case, _ in questions])
        self._downstream = cache(lambda name: {name, *networkx.descendants(policy.needs, name)})
        self._upstream = cache(lambda name: {name, *networkx.ancestors(policy.needs, name)})
        self._asking = cache(lambda name: as_bits(asked in self._downstream(name) for _, asked in questions))
        self._answer = cache(self._answer_after)

    def _answer_after(self, at: int, change: Change) -> Value:
        (case, asked), changed = self._questions[at], dict(change)
        stale = set().union(*map(self._downstream, changed)) & self._upstream(asked) - changed.keys()
        values = {**case, **changed}
        for stratum in (stratum for stratum in self._policy.strata if stratum[0] in stale) if stale else ():
            decide_stratum(self._policy, stratum, values)
        return values[asked]

    def wrong_answers(self) -> Iterator[tuple[int, Misreading, Value]]:
        policy = self._policy
        rules = {rule.id: rule for own in policy.givers.values() for rule in own}.values()
        changes = [*(one for rule in rules for one in self._of_rule(rule))]
        changes += [one for result in policy.results.values() for one in self._of_result(result)]
        for at, misreading, change in changes:
            case, asked = self._questions[at]
            if any(case[name] != value for name, value in change):
                answer = self._answer(at, change)
                if as_set(answer) != as_set(case[asked]):
                    yield at, misreading, answer

    def _of_rule(self, rule: WrittenRule) -> Iterator[tuple[int, Misreading, Change]]:
        policy, right = self._policy, self._batch.meeting(rule.body)
        given = [one.name for one in rule.then if rule in policy.givers.get(one.name, ())]
        asking = sum(1 << at for at in {at for name in given for at in positions_in(self._asking(name))})
        between = set().union(*map(self._downstream, given)) & set().union(*map(self._upstream, given))
        strata = [stratum for stratum in policy.strata if stratum[0] in between]
        for misreading in misreadings_of(policy, rule):
            for at in positions_in((self._batch.meeting(misreading.body) ^ right) & asking):
                values = dict(self._questions[at][0])
                for stratum in strata:
                    self._decide_under(misreading, stratum, values)
                yield at, misreading, tuple((name, values[name]) for stratum in strata for name in stratum)

    def _decide_under(self, misreading: Misreading, stratum: Sequence[str], values: dict[str, Value]) -> None:
        if stratum[0] in self._policy.results:
            decide_stratum(self._policy, stratum, values)
            return
        values |= dict.fromkeys(stratum, False)
        for name in list(stratum) * len(stratum):
            bodies = (misreading.body if one is misreading.rule else one.body for one in self._policy.givers[name])
            values[name] = any(meets(values, body) for body in bodies)

    def _of_result(self, result: Result) -> Iterator[tuple[int, Misreading, Change]]:
        """Where a misread row overlaps another, the reader is taken to stop at the first."""
        batch, asking = self._batch, self._asking(result.name)
        places, applying = {row: at for at, row in enumerate(result.every_row)}, defaultdict[int, list[Row]](list)
        meeting = {row: batch.meeting(row.condition) & asking for row in result.rows}
        for row, bits in meeting.items():
            for at in positions_in(bits):
                applying[at].append(row)
        if result.default:
            meeting[result.default] = asking & ~sum(1 << at for at in applying)
        lenient = replace(result, hit=FIRST) if result.hit in ONE_ROW else result
        for misreading in misreadings_of_rows(self._policy, result):
            assert isinstance(misreading.rule, Row)
            row = misreading.rule
            if misreading.value or misreading.rival:
                touched = meeting[row] & (meeting[misreading.rival] if misreading.rival else asking)
            else:
                touched = (batch.meeting(misreading.body) & asking) ^ meeting[row]
            for at in positions_in(touched):
                rows = applying[at] or ([row] if row is result.default else [])
                if misreading.value:
                    rows = [replace(row, value=misreading.value) if one is row else one for one in rows]
                elif misreading.rival:
                    rows = [one for one in rows if one is not row]
                else:
                    rows = sorted({*rows} ^ {row}, key=places.__getitem__)
                yield at, misreading, ((result.name, given_by(self._questions[at][0], lenient, rows)),)


def exposed_by(policy: Policy, questions: Sequence[tuple[Case, str]]) -> list[Exposed]:
    """Takes decided cases, each with what is asked. Returns for each the misreadings that would get it wrong."""
    found: list[Exposed] = [[] for _ in questions]
    for at, misreading, answer in _Exposure(policy, questions).wrong_answers():
        found[at].append((misreading, answer))
    return found
