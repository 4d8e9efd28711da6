"""Turns a group of cases into inquiries, whose facts must be looked up. In some, one fact cannot be had."""

import random
from collections.abc import Iterator
from typing import NamedTuple

from entailbench.core import seeds
from entailbench.kinds.rules.policy.groups import CaseGroup
from entailbench.logic.policy.evaluation import completions, telling_codes
from entailbench.logic.policy.inputs import Case
from entailbench.logic.policy.inquiries import MOST_HIDDEN_VALUES, Judge, Question
from entailbench.logic.policy.policy import Policy
from entailbench.logic.subsets import without_spares
from entailbench.logic.theories.policy import as_set
from entailbench.logic.theory import NotConfirmed
from entailbench.problems.problem import Withheld

HIDING_SHARE = 1 / 3  # Of the groups.


class Inquiry(NamedTuple):
    """`needed` has the facts that can be had, and without which the others do not force the right answer."""

    withheld: Withheld
    needed: list[str]


class InquiryMaker:
    def __init__(self, policy: Policy, seed: int) -> None:
        self._policy, self._seed, self._judge, self._rules = policy, seed, Judge(policy), policy.packed()
        limited = {name for _, body, head in policy.limits for name in (*body.names, *head.names)}
        self._limited = {one for name in limited for one in policy.inputs_of(name)}

    def inquiries(self, group: CaseGroup) -> Iterator[Inquiry]:
        """Yields one for each case of the pair. If the fact in which they differ is hidden, that is only the first."""
        pair, asked = group.pair, group.outcome
        hidden = self._hidden(group, seeds.generator("inquiry", self._seed, group.key))
        relevant = [name for name in self._policy.inputs if name in (*self._policy.inputs_of(asked), *self._limited)]
        for case in [pair.first] if (hidden,) == pair.changed else [pair.first, pair.second]:
            question = Question(self._judge, case, asked, hidden)
            if hidden and question.is_decidable != (len(self._answers_without(hidden, case, asked)) == 1):
                raise NotConfirmed(
                    f"The solver and plain evaluation differ on whether {asked} needs {hidden} in {case}"
                )
            needed = [name for name in relevant if name != hidden and not question.is_forced({*relevant} - {name})]
            enough = without_spares(relevant, question.is_forced, needed)
            codes = {name: own.code(case[name]) for name, own in self._policy.inputs.items()}
            yield Inquiry(Withheld(self._rules, asked, codes, hidden, question.is_decidable, enough), needed)

    def _answers_without(self, hidden: str, case: Case, asked: str) -> list[object]:
        rest = {name: value for name, value in case.items() if name != hidden}
        answers = [as_set(values[asked]) for values in completions(self._policy, rest)]
        return [one for at, one in enumerate(answers) if one not in answers[:at]]

    def _hidden(self, group: CaseGroup, rng: random.Random) -> str | None:
        """Prefers a fact that just one of the two cases needs, so that its name does not give the answer."""
        if rng.random() >= HIDING_SHARE:
            return None
        pair, found = group.pair, {}
        names = self._policy.inputs_of(group.outcome)
        for name in rng.sample(names, len(names)):
            if len(telling_codes(self._policy.inputs[name])) <= MOST_HIDDEN_VALUES:
                answers = [self._answers_without(name, case, group.outcome) for case in (pair.first, pair.second)]
                if not any(None in own for own in answers):
                    found[name] = sum(len(own) > 1 for own in answers)
            if found.get(name) == 1:
                return name
        wants_needed = rng.random() < 0.5
        return min(found, key=lambda name: bool(found[name]) != wants_needed, default=None)
