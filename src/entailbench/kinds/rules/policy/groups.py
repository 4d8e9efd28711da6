"""Draws the groups of cases that are asked, so that every rule, condition, exception and threshold gets its turn."""

import random
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cache
from itertools import count

import networkx

from entailbench.core import seeds
from entailbench.core.item import ENTAILED, REFUTED, UNDETERMINED
from entailbench.core.sampling import round_robin
from entailbench.kinds.rules.config import USUAL_DECISIONS
from entailbench.kinds.rules.policy.pairs import Pair, PairFinder
from entailbench.kinds.rules.policy.targets import Target, targets_of
from entailbench.logic.policy.evaluation import count_completions
from entailbench.logic.policy.inputs import Case, Value, as_decimal
from entailbench.logic.policy.policy import Policy
from entailbench.logic.policy.solver import Undecided
from entailbench.logic.theories.policy import PolicyTheory
from entailbench.logic.theory import Claim
from entailbench.problems.certify import solve
from entailbench.problems.problem import Goal

MOST_USUAL_ROUNDS = 5  # Without `sample`, each target has as many rounds as fit USUAL_DECISIONS.
PATIENCE = 8  # A target is used up when this many of its pairs in a row were drawn before.
TRIES_FOR_SPREAD, FAIR_SHARE = 3, 0.2  # So many pairs are drawn to find answers that have under this share so far.
MOST_OMITTED, OMISSIONS_TRIED = 2, 6
MOST_COMPLETIONS = 2000  # An answer without some facts is checked on each way to fill them in.


@dataclass(frozen=True)
class Asked:
    """A case as it is shown, and its answer, which is None if it is left open. `whole` has all its facts, decided."""

    case: Case
    whole: Case
    theory: PolicyTheory
    answer: Value

    @property
    def is_decided(self) -> bool:
        return self.answer is not None

    @property
    def evidence(self) -> str:
        return UNDETERMINED if self.answer is None else REFUTED if self.answer is False else ENTAILED


@dataclass(frozen=True)
class CaseGroup:
    key: str
    pair: Pair
    outcome: str
    cases: Sequence[Asked]


class GroupSampler:
    """`idle` has the targets that cannot decide a case, and `unaskable` says why each of some others gave no pair."""

    def __init__(self, policy: Policy, is_ternary: bool, seed: int) -> None:
        self._policy, self._is_ternary, self._seed, self.finder = policy, is_ternary, seed, PairFinder(policy)
        self._later = cache(lambda name: sorted(networkx.descendants(policy.needs, name) & set(policy.givers) - {name}))
        self._drawn, self._answers = set[str](), defaultdict[str, Counter[Value]](Counter)
        self.targets = list(round_robin(map(iter, targets_of(policy))))
        self.covered, self.idle, self.unaskable = set[Target](), list[Target](), dict[Target, str]()

    def groups(self, sample: int | None) -> Iterator[CaseGroup]:
        size = 3 if self._is_ternary and self._policy.outcomes else 2
        room, live = sample or USUAL_DECISIONS, self.targets
        rounds = min(MOST_USUAL_ROUNDS, max(1, USUAL_DECISIONS // max(size * len(live), 1)))
        if size * len(live) > room:  # Each rule's first target comes first, and late rules get the same chance.
            firsts = set({target.rule.id: target for target in reversed(live)}.values())
            live = sorted(live, key=lambda one: (one not in firsts, seeds.digest("target", self._seed, one.seed_name)))
        for number in count() if sample else range(rounds):
            waiting, live = live, []
            for target in waiting:
                if room >= size and (group := self._group(target, number)):
                    room -= len(group.cases)
                    self._drawn.add(group.key)
                    self._answers[group.outcome].update(asked.answer for asked in group.cases)
                    live.append(target)
                    yield group
            if not live:
                return

    def _group(self, target: Target, number: int) -> CaseGroup | None:
        """Returns the best of a few new groups."""
        key = target.seed_name, target.outcome, target.path, list(map(str, target.pins))
        rng, found = seeds.generator("decision", self._seed, key, number), []
        for _ in range(PATIENCE):
            try:
                pair = self.finder.draw(target, rng)
                group = pair and self._group_of(pair, number, rng)
            except Undecided:
                self.unaskable[target] = "the solver gave up"
                break
            if not pair:
                self.idle.append(target)
                break
            found += [group] if group and group.key not in self._drawn else []
            if found and (
                not self._flaw(found[-1]) or (target.outcome in self._policy.results and found[TRIES_FOR_SPREAD - 1 :])
            ):
                break
        return min(found, key=self._flaw, default=None)

    def _flaw(self, group: CaseGroup) -> float:
        """Is 0 if the cases have as many facts each and, for a result, neither answer is common already."""
        if group.outcome not in self._policy.results:
            return len({len(asked.case) for asked in group.cases}) - 1
        counts = self._answers[group.outcome]
        shares = (counts[asked.answer] / max(10, counts.total()) for asked in group.cases)
        return sum(max(0, share - max(FAIR_SHARE, 1 / max(1, len(counts)))) for share in shares)

    def _group_of(self, pair: Pair, number: int, rng: random.Random) -> CaseGroup | None:
        target, (first, second) = pair.target, pair.decided
        later = [name for name in self._later(target.outcome) if {first[name], second[name]} == {True, False}]
        is_result = target.outcome in self._policy.results
        outcome = rng.choice(later) if later and number % 2 and not is_result else target.outcome
        answers = self.finder.answers(pair, outcome)
        if any(isinstance(one, Fraction) and as_decimal(one) is None for one in answers):
            self.unaskable[target] = "its answer has endless decimals, and needs `round`"
            return None
        self.covered.add(target)
        wholes = [pair.first, pair.second]
        cases = self._with_facts_missing(pair, outcome, rng) if self._is_ternary and not is_result else wholes
        theories = list(map(self.finder.theory, cases))
        if cases is not wholes:
            evidence = [solve(theory, Goal([outcome])).evidence for theory in theories]
            answers = [{ENTAILED: True, REFUTED: False}.get(one) for one in evidence]
        asked = list(map(Asked, cases, (first, second, first), theories, answers))
        return CaseGroup(seeds.digest(outcome, sorted(map(repr, cases[:2])))[:16], pair, outcome, asked)

    def _is_decided(self, case: Case, outcome: str) -> bool:
        theory = self.finder.theory(case)
        can_check = count_completions(self._policy, case) <= MOST_COMPLETIONS
        return can_check and (theory.entails(Claim(outcome)) or theory.entails(Claim(outcome, holds=False)))

    def _with_facts_missing(self, pair: Pair, outcome: str, rng: random.Random) -> list[Case]:
        """Returns the pair's cases without some facts that they do not need, and one without the deciding facts.

        All three lack the same number if they can, so that the number of facts says nothing of the answer.
        """
        deciding = next(unit for unit in self.finder.units if pair.changed[0] in unit)
        others, inputs = (
            [unit for unit in self.finder.units if unit is not deciding],
            set(self._policy.inputs_of(outcome)),
        )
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
        made = (own for own in self.finder.choices if any(case[name] for name in own))
        names = sorted({name for own in made for name in own if not case[name]})
        return rng.sample(names, len(names))


def _without(case: Case, names: Sequence[str]) -> Case:
    return {name: value for name, value in case.items() if name not in names}
