"""Draws questions as a stream that does not depend on how many are wanted, so a larger sample extends a smaller."""

import random
from collections import Counter, deque
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import islice

import numpy as np
import numpy.typing as npt

from entailbench.core import seeds
from entailbench.core.item import ENTAILED, REFUTED, UNDETERMINED
from entailbench.core.sampling import in_turn
from entailbench.kinds.ontology.part_plan import PartPlan
from entailbench.kinds.ontology.questions.catalogue import Catalogue, Pools, RootFacts
from entailbench.kinds.ontology.questions.near_misses import (
    PLAIN,
    STRICT,
    Balance,
    changes_of,
    class_changes_of,
    near,
    refutation,
)
from entailbench.kinds.ontology.questions.question import Problem, Question
from entailbench.kinds.ontology.questions.shortcuts import without_shortcuts
from entailbench.logic.owl.terms import PROPERTY, SUBCLASS, Fact, iris

FACTS_COMPARED = 2  # Of this many true facts, the one with the best near miss is asked.
PATIENCE = 300  # A stratum ends after this many facts in a row have no acceptable near miss.
REFUTATIONS_TRIED = 25
# Refuted facts are rare by chance. They are also easier to guess, so a binary suite seeks only a few.
SEEK_REFUTED_EVERY = 6


@dataclass(frozen=True)
class _Pairing:
    """A true fact's row, with its near misses and their refutations."""

    cost: float
    row: int
    misses: list[tuple[Fact, list[int] | None]]


def _rotation(pool: Mapping[str, npt.NDArray[np.int64]], rng: random.Random) -> Iterator[int]:
    """The pool's rows in random order, taking its relations in turn."""
    queue = deque(pool[relation].copy() for relation in sorted(pool))
    rng.shuffle(queue)
    while queue:
        rows = queue.popleft()
        chosen = rng.randrange(len(rows))
        rows[chosen], rows[-1] = rows[-1], rows[chosen]
        yield int(rows[-1])
        if len(rows) > 1:
            queue.append(rows[:-1])


class Sampler:
    def __init__(self, plan: PartPlan, catalogue: Catalogue) -> None:
        ontology, self._suite, self._catalogue = plan.ontology, plan.suite, catalogue
        self._ontology, self._engine = ontology, plan.engine()
        self._rng = seeds.generator("sample", (plan.seed, plan.hops))
        self._tbox_properties = set(iris(ontology.tbox_signature, PROPERTY))
        self._asked: set[tuple[str, ...]] = set()
        self._pairs = 0
        self.shallow = 0  # Facts whose shortcuts could not be taken out.

    def problems(self) -> Iterator[Problem]:
        """Always the sort of question that is furthest behind its share."""
        suite = self._suite
        controls = 0 if suite.min_depth else suite.asserted_share
        shares = {
            (is_open, asserted): share
            for asserted in (False, True)
            for is_open in (False, True)
            if (
                share := (suite.open_share if is_open else 1 - suite.open_share)
                * (controls if asserted else 1 - controls)
            )
        }
        streams = {sort: self._stream(self._catalogue.pools(*sort), sort[0]) for sort in shares}
        drawn: Counter[tuple[bool, bool]] = Counter()
        number = 0
        # Controls must stay a small share, so the stream ends with the inferred questions.
        while any(not asserted for _, asserted in streams):
            sort = min(streams, key=lambda sort: (drawn[sort] + 1) / shares[sort])
            if problem := next(streams[sort], None):
                drawn[sort] += len(problem.questions)
                number += 1
                yield replace(problem, number=number)
            else:
                del streams[sort]

    def _stream(self, pools: Pools, is_open: bool) -> Iterator[Problem]:
        strata = sorted(pools)
        self._rng.shuffle(strata)
        if is_open:
            yield from in_turn([self._open(name, _rotation(pools[name], self._rng)) for name in strata])
            return
        balance = Balance(self._catalogue)  # Its own, so that inferred questions are balanced by themselves.
        for capped in (STRICT, PLAIN):
            yield from in_turn(
                [self._closed(name, _rotation(pools[name], self._rng), balance, capped) for name in strata]
            )

    def _problem(self, stratum: str, rows: list[int], misses: list[Question] | None) -> Problem | None:
        """With no `misses`, it is an open question."""
        catalogue, least, facts = self._catalogue, self._suite.min_depth, list(map(self._catalogue.fact, rows))
        known = list(map(catalogue.proofs, rows))
        proofs = [own[0] for own in known]
        if catalogue.hardest("depth", rows) < least:
            deep = ((at, one) for at, own in enumerate(known) for one in own if len(one) > least)
            at, proofs[at] = next(deep)
        target, members = (None, [fact.object for fact in facts]) if misses is None else (facts[0].object, [])
        questions = [Question(*facts[0][:2], target, ENTAILED, members, proofs), *(misses or ())]
        problem = Problem(0, catalogue.root(rows[0]), questions, 0, catalogue.hardest("complexity", rows), stratum)
        if not least:
            return problem
        hard = without_shortcuts(self._ontology, self._engine, catalogue.root_facts(rows[0]).subgraph, problem, least)
        self.shallow += not hard
        return hard

    def _open(self, stratum: str, rows: Iterator[int]) -> Iterator[Problem]:
        failures = 0
        for row in rows:
            if (key := self._catalogue.fact(row)[:2]) not in self._asked:
                self._asked.add(key)
                if problem := self._problem(stratum, self._catalogue.rows_like(row), None):
                    yield problem
                if (failures := 0 if problem else failures + 1) >= PATIENCE:
                    return

    def _closed(self, stratum: str, rows: Iterator[int], balance: Balance, capped: Sequence[str]) -> Iterator[Problem]:
        catalogue, failures = self._catalogue, 0
        fresh = (row for row in rows if catalogue.fact(row) not in self._asked)
        while failures < PATIENCE:
            self._pairs += 1
            seek = self._pairs % SEEK_REFUTED_EVERY == 0
            pairings = filter(None, (self._pairing(row, balance, capped, seek) for row in islice(fresh, PATIENCE)))
            best = min(islice(pairings, FACTS_COMPARED), key=lambda pairing: pairing.cost, default=None)
            if best is None:
                return
            misses = [
                Question(*miss, UNDETERMINED) if proof is None else Question(*miss, REFUTED, proofs=[proof])
                for miss, proof in best.misses
            ]
            failures += 1
            if problem := self._problem(stratum, [best.row], misses):
                for miss, _ in best.misses:
                    balance.add(catalogue.root_facts(best.row), catalogue.fact(best.row), miss)
                self._asked.update(question.facts[0] for question in problem.questions)
                failures = 0
                yield problem

    def _pairing(self, row: int, balance: Balance, capped: Sequence[str], seek_refuted: bool) -> _Pairing | None:
        true, root_facts = self._catalogue.fact(row), self._catalogue.root_facts(row)
        if true.predicate == SUBCLASS:
            changes = class_changes_of(true, root_facts, self._catalogue, self._rng)
        else:
            changes = changes_of(true, root_facts, self._properties(root_facts), self._rng)
        changes = [fact for fact in changes if fact not in self._asked]
        self._rng.shuffle(changes)

        def ranked(caps: Sequence[str]) -> list[tuple[float, Fact]]:
            costs = ((balance.cost(root_facts, true, fact, caps), fact) for fact in changes)
            return sorted(((cost, fact) for cost, fact in costs if cost is not None), key=lambda pair: pair[0])

        def first(order: list[tuple[float, Fact]], refuted: bool) -> _Pairing | None:
            everything = set(root_facts.subgraph.assertions)
            for cost, fact in order[:REFUTATIONS_TRIED]:
                ids = near(self._ontology, everything, fact) if refuted else root_facts.subgraph.assertions
                proof = refutation(self._ontology, self._engine, ids, fact)
                if (proof is not None) == refuted:
                    return _Pairing(cost, row, [(fact, proof)])
            return None

        if self._suite.is_ternary:
            # A refuted fact nearly always puts an individual in a role that is not its own, so roles go uncapped.
            order = ranked(PLAIN)
            no = first(order, refuted=True)
            unknown = no and first(order, refuted=False)
            return _Pairing(no.cost + unknown.cost, row, no.misses + unknown.misses) if no and unknown else None
        order = ranked(capped)
        if seek_refuted and (no := first(order, refuted=True)):
            return replace(no, cost=no.cost - 1e6)
        return _Pairing(order[0][0], row, [(order[0][1], None)]) if order else None

    def _properties(self, root_facts: RootFacts) -> list[str]:
        """Those that the context mentions and that hold somewhere, as any other would give the answer away."""
        used = self._tbox_properties | root_facts.predicates
        return [predicate for predicate in self._catalogue.predicates if predicate in used]
