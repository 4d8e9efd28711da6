"""A unit's context, and how one that is over `max_context_tokens` is reduced."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import cached_property, lru_cache

from entailbench import seeds
from entailbench.suites.ontology.owl.modules import Modules
from entailbench.suites.ontology.owl.ontology import Ontology, entities_of, mentioned
from entailbench.suites.ontology.owl.terms import Fact, Term
from entailbench.suites.ontology.questions.question import Rejected, Unit
from entailbench.suites.ontology.wording.lengths import Length, Lengths
from entailbench.suites.turns import in_turn

MENTIONS = (
    3  # Each name in a question gets this many axioms, so that a false one's names are as present as a true one's.
)
RELATED = 100  # With many more axioms that bear on one class, HermiT can take minutes.
WHOLE_TBOX_SHARE = 0.75  # A TBox that takes more of the budget is reduced too.


def entities_asked(unit: Unit) -> set[Term]:
    return mentioned(fact.axiom() for question in unit.questions for fact in question.facts)


class Contexts:
    def __init__(self, ontology: Ontology, hops: int) -> None:
        self.ontology = ontology
        self.rings = lru_cache(maxsize=64)(lambda root: ontology.rings_around(root, hops))

    def assertions(self, unit: Unit) -> list[int]:
        """Of the whole subgraph, less its shortcuts."""
        removed = set(unit.removed)
        return [] if unit.is_of_class else [i for ring in self.rings(unit.root) for i in ring if i not in removed]

    def ids(self, unit: Unit) -> list[int]:
        return [*self.ontology.tbox, *self.assertions(unit)] if unit.axioms is None else unit.axioms

    def terms(self, unit: Unit) -> list[Term]:
        return self.ontology.terms(self.ids(unit)) + unit.noise


class Budget:
    def __init__(self, contexts: Contexts, lengths: Lengths, limit: int, seed: int) -> None:
        self._contexts, self._ontology, self._limit, self._seed = contexts, contexts.ontology, limit, seed
        self._lengths, self._tbox = lengths, Length(lengths)
        for axiom in self._ontology.terms(self._ontology.tbox):
            self._tbox.add(axiom)
        self._shuffled = lru_cache(maxsize=8)(self._nearest_first)

    def fitted(self, unit: Unit) -> Unit:
        """The unit as it is if it fits. Otherwise its noise and proofs, and then distractors up to the limit."""
        assertions, whole = self._contexts.assertions(unit), self._tbox.copy()
        added = [*self._ontology.terms(assertions), *unit.noise]
        if whole.tokens <= self._limit and all(whole.add(axiom, self._limit) for axiom in added):
            return replace(unit, axioms=None)
        keeps_tbox = self._tbox.tokens <= WHOLE_TBOX_SHARE * self._limit
        if reduced := (keeps_tbox and self._reduced(unit, assertions, True)) or self._reduced(unit, assertions, False):
            return reduced
        raise Rejected("their proofs alone are over `max_context_tokens`")

    def _reduced(self, unit: Unit, assertions: list[int], keeps_tbox: bool) -> Unit | None:
        axioms, allowed = self._ontology.axioms, {*assertions, *self._ontology.tbox}
        length = self._tbox.copy() if keeps_tbox else Length(self._lengths)
        kept = set(self._ontology.tbox if keeps_tbox else ())

        def fit(ids: Iterable[int]) -> bool:
            for i in (i for i in ids if i not in kept and i in allowed):
                if not length.add(axioms[i], self._limit):
                    return False
                kept.add(i)
            return True

        rng = seeds.generator("mentions", self._seed, unit.root, [q.facts[0] for q in unit.questions])
        asked = sorted(e for e in entities_asked(unit) if not (keeps_tbox and e in self._ontology.tbox_signature))
        users = [[i for i in self._users[entity] if i in allowed] for entity in asked]
        mentions = [rng.sample(ids, min(len(ids), MENTIONS)) for ids in users]
        needed = [*unit.proof_axioms, *(ids[0] for ids in mentions if ids)]
        if not (all(length.add(axiom, self._limit) for axiom in unit.noise) and fit(needed)):
            return None
        distractors = [iter(() if unit.is_of_class else self._shuffled(unit.root))]
        distractors += [] if keeps_tbox else [self._related(unit, needed)]
        if fit(in_turn(map(iter, mentions))):
            fit(in_turn(distractors))
        return replace(unit, axioms=sorted(kept))

    def _nearest_first(self, root: str) -> list[int]:
        """The same for all of a root's questions, so that their contexts are mostly alike."""
        rng = seeds.generator("distractors", self._seed, root)
        return [i for ring in self._contexts.rings(root) for i in rng.sample(ring, len(ring))]

    def _related(self, unit: Unit, needed: list[int]) -> Iterator[int]:
        """What bears on each question in turn, then on the proofs, and then the rest of the TBox."""
        facts: list[Fact] = [question.facts[0] for question in unit.questions]
        yield from in_turn(iter(self._modules.around(entities_of(fact.axiom()))[:RELATED]) for fact in facts)
        yield from self._modules.around(mentioned(self._ontology.terms(needed)))[:RELATED]
        tbox = self._ontology.tbox
        yield from seeds.generator("distractors", self._seed).sample(tbox, len(tbox))

    @cached_property
    def _modules(self) -> Modules:
        return Modules(self._ontology)

    @cached_property
    def _users(self) -> dict[Term, list[int]]:
        users = defaultdict(list)
        for i, axiom in enumerate(self._ontology.axioms):
            for entity in entities_of(axiom):
                users[entity].append(i)
        return users
