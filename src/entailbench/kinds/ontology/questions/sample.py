"""Draws candidates in an order that does not depend on their number, so a larger sample extends a smaller one."""

import random
from collections import Counter, deque
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache
from itertools import filterfalse, islice

import numpy as np
import numpy.typing as npt

from entailbench.core import seeds
from entailbench.core.item import ENTAILED, REFUTED, UNDETERMINED
from entailbench.core.sampling import round_robin
from entailbench.core.splits import Splits
from entailbench.kinds.ontology.part_plan import PartPlan
from entailbench.kinds.ontology.questions import near_misses
from entailbench.kinds.ontology.questions.catalogue import Catalogue, Pools, RootFacts
from entailbench.kinds.ontology.questions.filters import DrawFilter
from entailbench.kinds.ontology.questions.mirrors import MirrorFinder
from entailbench.kinds.ontology.questions.near_misses import BASIC_CAPS, STRICT_CAPS, CueBalance
from entailbench.kinds.ontology.questions.question import (
    DISJOINTNESS,
    EXISTENTIAL,
    THRESHOLD,
    Candidate,
    Question,
    family_of,
)
from entailbench.kinds.ontology.questions.restrictions import ClassQuestions
from entailbench.kinds.ontology.questions.shortcuts import without_shortcuts
from entailbench.kinds.ontology.questions.thresholds import ThresholdQuestions
from entailbench.kinds.ontology.questions.whole_source import WholeSource
from entailbench.logic.owl.terms import PROPERTY, SUBCLASS, Fact, iris

FACTS_COMPARED = 2  # Of this many true facts, the one with the best near miss is asked.
PATIENCE = 300  # A stratum ends after this many facts in a row have no acceptable near miss.
MIRROR_PATIENCE = 40  # The same, for facts that give no mirrors.
REFUTATIONS_TRIED = 25
FAMILY_WEIGHT = 0.5  # The share of each further family, where the paper's three have 1 in all.
# Refuted facts are rare by chance. They are also easier to guess, so a binary suite seeks only a few.
SEEK_REFUTED_EVERY = 6


@dataclass(frozen=True)
class _Pairing:
    """A true fact's row, with its near misses and their refutations."""

    cost: float
    row: int
    misses: list[tuple[Fact, list[int] | None]]


def _shuffled_rows(pool: Mapping[str, npt.NDArray[np.int64]], rng: random.Random) -> Iterator[int]:
    """Yields the pool's rows in random order, taking one from each relation in turn."""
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
        self._plan, self._ontology, self._engine = plan, ontology, plan.engine()
        self._rng = seeds.generator("sample", (plan.seed, plan.hops))
        self._tbox_properties = set(iris(ontology.tbox_signature, PROPERTY))
        self._asked: set[tuple[str, ...]] = set()
        self._pairs = 0
        self.too_shallow = 0  # Counts the facts whose proofs of less than `min_depth` could not be removed.
        self.unmirrored: list[str] = []
        self.filter, self._mirrors = DrawFilter(plan.suite, ontology), MirrorFinder(ontology, self._engine, catalogue)
        self._whole = WholeSource(plan) if plan.suite.skip_true_in_source else None
        self._split_of = cache(Splits(plan.suite.splits, plan.seed).of)
        self._depths = catalogue.frame["depth"].to_numpy()

    def candidates(self) -> Iterator[Candidate]:
        """Yields numbered candidates. Each is of the group (open or not, stated or not) furthest behind its share."""
        suite = self._suite
        controls = 0 if suite.min_depth or suite.mirrors else suite.asserted_share
        shares: dict[tuple[bool | str, bool], float] = {
            (is_open, asserted): share
            for asserted, asserted_share in {False: 1 - controls, True: controls}.items()
            for is_open, open_share in {False: 1 - suite.open_share, True: suite.open_share}.items()
            if (share := open_share * asserted_share)
        }
        streams = {
            group: self._stream(self._catalogue.pools(bool(group[0]), group[1]), bool(group[0])) for group in shares
        }
        for family, stream in self._further_families().items():
            streams[family, False], shares[family, False] = filter(self._suits_filters, stream), FAMILY_WEIGHT
        drawn: Counter[tuple[bool | str, bool]] = Counter()
        number = 0
        while True:
            # A further family can have far more facts than the rest, so it is not drawn on after they have run out.
            fair = [one for one in streams if not (isinstance(one[0], str) and self.filter.is_crowding(one[0], True))]
            if all(asserted for _, asserted in fair):  # Controls must stay a small share.
                return
            group = min(fair, key=lambda group: (drawn[group] + 1) / shares[group])
            if candidate := next(streams[group], None):
                drawn[group] += candidate.size
                self.filter.add(candidate)
                number += 1
                yield replace(candidate, number=number)
            else:
                del streams[group]

    def _further_families(self) -> dict[str, Iterator[Candidate]]:
        """Returns a stream of pairs for each listed family that is not drawn from the entailments."""
        plan, suite = self._plan, self._suite
        if suite.is_ternary:  # Their near misses are never refuted.
            return {}
        rng = seeds.generator("further families", plan.seed, plan.hops)
        about_individuals, about_classes = (
            not suite.about or sort in suite.about for sort in ("individuals", "classes")
        )
        classes, streams = ClassQuestions(plan, self._engine, rng), {}
        if about_classes and plan.is_first:
            streams = {EXISTENTIAL: classes.existential(), DISJOINTNESS: classes.disjointness()}
            if suite.mirrors:
                streams = {family: self._mirrors_of(pairs, classes) for family, pairs in streams.items()}
        if THRESHOLD in suite.families:
            thresholds = ThresholdQuestions(plan, classes, self._asked, rng)
            streams[THRESHOLD] = thresholds.candidates(about_individuals, about_classes and plan.is_first)
        return {family: stream for family, stream in streams.items() if family in suite.families}

    def _mirrors_of(self, pairs: Iterator[Candidate], classes: ClassQuestions) -> Iterator[Candidate]:
        failures = 0
        for pair in pairs:
            mirrors = classes.mirrored(pair)
            failures = 0 if mirrors else failures + 1
            if mirrors:
                yield mirrors
            else:
                self.unmirrored.append(str(pair))
            if failures >= MIRROR_PATIENCE:
                return

    def _suits_filters(self, candidate: Candidate) -> bool:
        if not self.filter.wants_names(fact for question in candidate.questions for fact in question.facts):
            return False
        is_deep_enough = candidate.depth >= self._suite.min_depth and self.filter.has_room(candidate.depth)
        return is_deep_enough and self.filter.wants_proof(self._ontology.terms(candidate.proof_axioms))

    def _stream(self, pools: Pools, is_open: bool) -> Iterator[Candidate]:
        """Yields from each stratum in turn. Closed questions are drawn under strict caps first, then basic ones."""
        strata = sorted(pools)
        self._rng.shuffle(strata)
        if is_open:
            yield from round_robin(
                [self._open_candidates(name, _shuffled_rows(pools[name], self._rng)) for name in strata]
            )
            return
        balance = CueBalance(self._catalogue)  # Stated and inferred questions are balanced separately.
        if self._suite.mirrors:
            for is_fair in (True, False):  # A family gets more than half only once the others have run out.
                rows = {name: _shuffled_rows(pools[name], self._rng) for name in strata}
                rows = {name: filterfalse(self._is_crowding, own) for name, own in rows.items()} if is_fair else rows
                yield from round_robin([self._mirrored_candidates(name, rows[name], balance) for name in strata])
            return
        for capped in (STRICT_CAPS, BASIC_CAPS):
            rows = {name: _shuffled_rows(pools[name], self._rng) for name in strata}
            yield from round_robin([self._closed_candidates(name, rows[name], balance, capped) for name in strata])

    def _candidate(self, stratum: str, rows: list[int], misses: list[Question] | None) -> Candidate | None:
        """Builds a candidate, which is open if `misses` is None. Returns None if it cannot reach `min_depth`."""
        catalogue, min_depth, facts = (
            self._catalogue,
            self._suite.min_depth_in_source,
            list(map(self._catalogue.fact, rows)),
        )
        known = list(map(catalogue.proofs, rows))
        proofs = [own[0] for own in known]
        if catalogue.highest("depth", rows) < min_depth:
            deep = ((at, one) for at, own in enumerate(known) for one in own if len(one) > min_depth)
            at, proofs[at] = next(deep)
        target, members = (None, [fact.object for fact in facts]) if misses is None else (facts[0].object, [])
        questions = [Question(*facts[0][:2], target, ENTAILED, members, proofs), *(misses or ())]
        candidate = Candidate(0, catalogue.root(rows[0]), questions, 0, catalogue.highest("complexity", rows), stratum)
        subgraph = catalogue.root_facts(rows[0]).subgraph if min_depth or self._suite.mirrors else self._engine.empty
        if min_depth:
            if not (hard := without_shortcuts(self._ontology, self._engine, subgraph, candidate, min_depth)):
                self.too_shallow += 1
                return None
            candidate = hard
        if not self._suite.mirrors:
            return replace(candidate, depth=max(catalogue.highest("depth", rows), max(map(len, proofs)) - 1))
        candidate = replace(candidate, questions=misses or candidate.questions)  # A refuted near miss is asked instead.
        if not (mirrored := self._mirrors.mirrored(candidate, subgraph, self._rng)):
            self.unmirrored.append(str(candidate))
            return None
        return replace(mirrored, depth=max(map(len, mirrored.questions[0].proofs)))

    def _is_crowding(self, row: int) -> bool:
        return self.filter.is_crowding(family_of(self._catalogue.fact(row).predicate))

    def _is_wanted(self, rows: list[int]) -> bool:
        """Applies the suite's filters to the question that has these rows as its answer."""
        if not self.filter.wants_names(map(self._catalogue.fact, rows)):
            return False
        depth, row = max((self._depths[row], row) for row in rows)
        depth = max(depth, self._suite.min_depth)
        if self._suite.mirrors or self._suite.tags:
            proof = self._ontology.terms(self._catalogue.proofs(row)[0])
            depth = max(depth, len(proof)) if self._suite.mirrors else depth  # The mask adds one axiom.
            if not self.filter.wants_proof(proof):
                return False
        return self.filter.wants(self._catalogue.fact(row).predicate, int(depth))

    def _open_candidates(self, stratum: str, rows: Iterator[int]) -> Iterator[Candidate]:
        failures, patience = 0, MIRROR_PATIENCE if self._suite.mirrors else PATIENCE
        for row in rows:
            key = self._catalogue.fact(row)[:2]
            if key not in self._asked and self._is_wanted(answer := self._catalogue.rows_of_open_question(row)):
                self._asked.add(key)
                if candidate := self._candidate(stratum, answer, None):
                    yield candidate
                if (failures := 0 if candidate else failures + 1) >= patience:
                    return

    def _mirrored_candidates(self, stratum: str, rows: Iterator[int], balance: CueBalance) -> Iterator[Candidate]:
        """Yields mirrors of true facts. In a ternary suite they take turns with mirrors of refuted near misses."""
        failures = 0
        for row in (row for row in rows if self._catalogue.fact(row) not in self._asked and self._is_wanted([row])):
            misses = []
            if self._suite.is_ternary and self._pairs % 2 and failures < MIRROR_PATIENCE / 2:
                if not (pairing := self._pairing(row, balance, BASIC_CAPS, True)):
                    failures += 1
                    continue
                misses = [Question(*miss, REFUTED, proofs=[proof]) for miss, proof in pairing.misses if proof]
            self._asked.add(misses[0].facts[0] if misses else self._catalogue.fact(row))
            if candidate := self._candidate(stratum, [row], misses):
                self._pairs += 1
                yield candidate
            if (failures := 0 if candidate else failures + 1) >= MIRROR_PATIENCE:
                return

    def _closed_candidates(
        self, stratum: str, rows: Iterator[int], balance: CueBalance, capped: Sequence[str]
    ) -> Iterator[Candidate]:
        """Yields candidates that each have a true fact and its near misses, until the rows or the patience run out."""
        catalogue, failures = self._catalogue, 0
        fresh = (row for row in rows if catalogue.fact(row) not in self._asked and self._is_wanted([row]))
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
            if candidate := self._candidate(stratum, [best.row], misses):
                for miss, _ in best.misses:
                    balance.add(catalogue.root_facts(best.row), catalogue.fact(best.row), miss)
                self._asked.update(question.facts[0] for question in candidate.questions)
                failures = 0
                yield candidate

    def _pairing(self, row: int, balance: CueBalance, capped: Sequence[str], seek_refuted: bool) -> _Pairing | None:
        """Finds the row's near miss of lowest cost, or for a ternary suite a refuted and an undetermined one."""
        true, root_facts = self._catalogue.fact(row), self._catalogue.root_facts(row)
        if true.predicate == SUBCLASS:
            changes = near_misses.of_subsumption(true, root_facts, self._catalogue, self._rng)
        else:
            changes = near_misses.of_assertion(true, root_facts, self._usable_properties(root_facts), self._rng)
        split = self._split_of(true.subject)
        changes = [fact for fact in changes if fact not in self._asked and self._split_of(fact.subject) == split]
        changes = [fact for fact in changes if self.filter.wants_names([fact])]
        if self._whole:
            changes = [fact for fact in changes if not self._whole.by_rules(fact)]
        self._rng.shuffle(changes)

        def ranked(caps: Sequence[str]) -> list[tuple[float, Fact]]:
            return sorted(balance.costs(root_facts, true, changes, caps), key=lambda pair: pair[0])

        def cheapest(order: list[tuple[float, Fact]], refuted: bool) -> _Pairing | None:
            assertions = root_facts.subgraph.assertions
            in_subgraph = set(assertions)
            for cost, fact in order[:REFUTATIONS_TRIED]:
                ids = near_misses.assertions_near(self._ontology, in_subgraph, fact) if refuted else assertions
                proof = near_misses.refutation(self._ontology, self._engine, ids, fact)
                if (proof is not None) == refuted:
                    return _Pairing(cost, row, [(fact, proof)])
            return None

        if self._suite.is_ternary:
            # A refuted fact nearly always has an individual of the wrong class, so only the basic caps can be kept.
            order = ranked(BASIC_CAPS)
            no = cheapest(order, refuted=True)
            unknown = no and cheapest(order, refuted=False)
            return _Pairing(no.cost + unknown.cost, row, no.misses + unknown.misses) if no and unknown else None
        order = ranked(capped)
        if seek_refuted and (no := cheapest(order, refuted=True)):
            return replace(no, cost=no.cost - 1e6)  # This beats every pairing without a refutation.
        return _Pairing(order[0][0], row, [(order[0][1], None)]) if order else None

    def _usable_properties(self, root_facts: RootFacts) -> list[str]:
        """Returns the properties that the context mentions and that hold somewhere. Any other is plainly false."""
        used = self._tbox_properties | root_facts.predicates
        return [predicate for predicate in self._catalogue.predicates if predicate in used]
