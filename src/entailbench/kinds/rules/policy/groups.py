"""Draws the groups of cases that are asked, so that every rule, condition, exception and threshold gets its turn."""

import random
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import count

import networkx

from entailbench.core import seeds
from entailbench.core.item import UNDETERMINED
from entailbench.core.sampling import round_robin
from entailbench.kinds.rules.config import USUAL_DECISIONS
from entailbench.kinds.rules.policy.pairs import Pair, PairFinder, Target, targets_of
from entailbench.logic.policy import evaluation
from entailbench.logic.policy.policy import Case, Policy
from entailbench.logic.theories.policy import PolicyTheory
from entailbench.logic.theory import Claim
from entailbench.problems.certify import solve
from entailbench.problems.problem import Answer, Goal

MOST_USUAL_ROUNDS = 5  # Without `sample`, each target has as many rounds as fit USUAL_DECISIONS.
PATIENCE = 8  # A target is used up when this many of its pairs in a row were drawn before.
MOST_OMITTED, OMISSIONS_TRIED = 2, 6


@dataclass(frozen=True)
class Asked:
    """A case as it is shown, and its answer. `whole` is the same with all of its facts, decided."""

    case: Case
    whole: Case
    theory: PolicyTheory
    answer: Answer

    @property
    def is_decided(self) -> bool:
        return self.answer.evidence != UNDETERMINED


@dataclass(frozen=True)
class CaseGroup:
    key: str
    pair: Pair
    outcome: str
    cases: Sequence[Asked]


class GroupSampler:
    def __init__(self, policy: Policy, is_ternary: bool, seed: int) -> None:
        self._policy, self._is_ternary, self._seed, self._finder = policy, is_ternary, seed, PairFinder(policy)
        self._later = cache(lambda outcome: sorted(networkx.descendants(policy.needs, outcome) - {outcome}))
        self._inputs_of = cache(self._find_inputs)
        self._drawn: set[str] = set()
        self.targets = list(round_robin(map(iter, targets_of(policy))))
        self.covered: set[Target] = set()
        self.idle: list[Target] = []  # Those that cannot decide a case.

    def groups(self, sample: int | None) -> Iterator[CaseGroup]:
        size, live = 3 if self._is_ternary else 2, self.targets
        rounds = min(MOST_USUAL_ROUNDS, max(1, USUAL_DECISIONS // max(size * len(live), 1)))
        room = (sample or USUAL_DECISIONS) // size
        if not sample and len(live) > room:  # The rules at the end of a long policy get the same chance.
            live = sorted(live, key=lambda target: seeds.digest("target", self._seed, target.name))
        for number in count() if sample else range(rounds):
            waiting, live = live, []
            for target in waiting:
                if room and (group := self._group(target, number)):
                    room -= 1
                    self._drawn.add(group.key)
                    live.append(target)
                    yield group
            if not live:
                return

    def _group(self, target: Target, number: int) -> CaseGroup | None:
        rng = seeds.generator("decision", self._seed, target.name, target.outcome, target.path, str(target.cut), number)
        uneven = None
        for _ in range(PATIENCE):
            if not (pair := self._finder.draw(target, rng)):
                self.idle.append(target)
                return None
            self.covered.add(target)
            first, second = (evaluation.decided(self._policy, case) for case in (pair.first, pair.second))
            later = [name for name in self._later(target.outcome) if first[name] != second[name]]
            outcome = rng.choice(later) if later and number % 2 else target.outcome
            cases = self._with_facts_missing(pair, outcome, rng) if self._is_ternary else [pair.first, pair.second]
            key = seeds.digest(outcome, sorted(map(repr, cases[:2])))[:16]
            if key not in self._drawn:
                asked = [
                    self._asked(case, whole, outcome)
                    for case, whole in zip(cases, (first, second, first), strict=False)
                ]
                if len(set(map(len, cases))) == 1:
                    return CaseGroup(key, pair, outcome, asked)
                uneven = uneven or CaseGroup(key, pair, outcome, asked)
        return uneven

    def _asked(self, case: Case, whole: Case, outcome: str) -> Asked:
        theory = self._finder.theory(case)
        return Asked(case, whole, theory, solve(theory, Goal([outcome])))

    def _is_decided(self, case: Case, outcome: str) -> bool:
        theory = self._finder.theory(case)
        return theory.entails(Claim(outcome)) or theory.entails(Claim(outcome, holds=False))

    def _find_inputs(self, outcome: str) -> set[str]:
        names = {outcome, *networkx.ancestors(self._policy.needs, outcome)}
        return {test.name for name in names for rule in self._policy.givers[name] for _, test in rule.body.leaves()}

    def _with_facts_missing(self, pair: Pair, outcome: str, rng: random.Random) -> list[Case]:
        """Returns the pair's cases without some facts that they do not need, and one without the deciding facts.

        All three lack the same number if they can, so that the number of facts says nothing of the answer.
        """
        deciding = next(unit for unit in self._finder.units if pair.changed[0] in unit)
        others, inputs = [unit for unit in self._finder.units if unit is not deciding], self._inputs_of(outcome)
        others = sorted(rng.sample(others, len(others)), key=inputs.isdisjoint)
        tried = others[:OMISSIONS_TRIED] + others[OMISSIONS_TRIED:][-len(deciding) - 1 :]  # The last matter least.

        def idle(case: Case, count: int) -> list[str]:
            """Returns up to `count` facts that the answer does not need. A choice is omitted whole, or not at all."""
            found: list[str] = []
            for unit in tried:
                more = [*found, *unit]
                if len(more) <= count and self._is_decided(_without(case, more), outcome):
                    found = more
            return found

        for spare in range(rng.randrange(MOST_OMITTED), -1, -1):
            size = len(deciding) + spare
            omitted = idle(pair.first, size), idle(pair.second, size), [*deciding, *idle(pair.first, spare)]
            if {len(names) for names in omitted} == {size}:
                return list(map(_without, (pair.first, pair.second, pair.first), omitted))
        # Both answers need the rest, as in a table. They can still spare the denials that their choices imply.
        spared = [self._implied_denials(case, rng)[: len(deciding)] for case in (pair.first, pair.second)]
        return list(map(_without, (pair.first, pair.second, pair.first), [*spared, deciding]))

    def _implied_denials(self, case: Case, rng: random.Random) -> list[str]:
        made = (own for own in self._finder.choices if any(case[name] for name in own))
        names = sorted({name for own in made for name in own if not case[name]})
        return rng.sample(names, len(names))


def _without(case: Case, names: Sequence[str]) -> Case:
    return {name: value for name, value in case.items() if name not in names}
