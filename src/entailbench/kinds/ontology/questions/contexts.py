"""A problem's context, and how one that is over `max_context_tokens` is reduced."""

import random
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import cached_property, lru_cache
from itertools import chain

from entailbench.core import seeds
from entailbench.core.sampling import in_turn
from entailbench.kinds.ontology.questions.question import Problem, Rejected
from entailbench.kinds.ontology.wording.lengths import Length, Lengths
from entailbench.logic.owl.modules import Modules
from entailbench.logic.owl.ontology import Ontology, entities_of, mentioned
from entailbench.logic.owl.terms import Fact, Term, iris

# Each name in a question gets this many axioms, so that a false one's names are as present as a true one's.
MENTIONS = 3
RELATED = 100  # With many more axioms that bear on one class, HermiT can take minutes.
MOST_SKIPPED = 20  # A context is full when this many more distractors have not fitted.
WHOLE_TBOX_SHARE = 0.75  # A TBox that takes more of the budget is reduced too.


def entities_asked(problem: Problem) -> set[Term]:
    return mentioned(fact.axiom() for question in problem.questions for fact in question.facts)


def decoys(problem: Problem, names: Callable[[], set[Term]], rng: random.Random) -> list[Fact]:
    """As many wrong answers to an open question as it has right ones. What favours the right must favour these too."""
    if (question := problem.questions[0]).object is not None:
        return []
    wrong = sorted(set(iris(names(), question.answer_kind)) - {question.subject, *question.members})
    chosen = rng.sample(wrong, min(len(wrong), len(question.members)))
    return [Fact(question.subject, question.predicate, name) for name in chosen]


class Contexts:
    def __init__(self, ontology: Ontology, hops: int) -> None:
        self.ontology = ontology
        self.rings = lru_cache(maxsize=64)(lambda root: ontology.rings_around(root, hops))

    def assertions(self, problem: Problem) -> list[int]:
        """Of the whole subgraph, less its shortcuts."""
        removed = set(problem.removed)
        return [] if problem.is_of_class else [i for ring in self.rings(problem.root) for i in ring if i not in removed]

    def ids(self, problem: Problem) -> list[int]:
        return [*self.ontology.tbox, *self.assertions(problem)] if problem.axioms is None else problem.axioms

    def terms(self, problem: Problem) -> list[Term]:
        return self.ontology.terms(self.ids(problem)) + problem.noise


class Budget:
    def __init__(self, contexts: Contexts, lengths: Lengths, limit: int, seed: int, noise: float = 0) -> None:
        """A clean context leaves room for its twin's `noise`."""
        self._contexts, self._ontology, self._seed = contexts, contexts.ontology, seed
        self._limit, self._noisy_limit = limit / (1 + noise), limit
        self._lengths, self._tbox = lengths, Length(lengths)
        for axiom in self._ontology.terms(self._ontology.tbox):
            self._tbox.add(axiom)
        self._shuffled = lru_cache(maxsize=8)(self._nearest_first)

    def fitted(self, problem: Problem) -> Problem:
        """The problem as it is if it fits. Otherwise its proofs, and then distractors up to the limit."""
        assertions, whole = self._contexts.assertions(problem), self._tbox.copy()
        if whole.tokens <= self._limit and all(whole.add(one, self._limit) for one in self._ontology.terms(assertions)):
            return problem
        keeps_tbox = self._tbox.tokens <= WHOLE_TBOX_SHARE * self._limit
        if reduced := (keeps_tbox and self._reduced(problem, assertions, True)) or self._reduced(
            problem, assertions, False
        ):
            return reduced
        raise Rejected("their proofs alone are over `max_context_tokens`")

    def trimmed(self, twin: Problem) -> Problem:
        length = Length(self._lengths)
        for axiom in self._ontology.terms(self._contexts.ids(twin)):
            length.add(axiom)
        if noise := [axiom for axiom in twin.noise if length.add(axiom, self._noisy_limit)]:
            return replace(twin, noise=noise)
        raise Rejected("`max_context_tokens` leaves no room for noise")

    def _reduced(self, problem: Problem, assertions: list[int], keeps_tbox: bool) -> Problem | None:
        ontology, allowed = self._ontology, {*assertions, *self._ontology.tbox}
        length = self._tbox.copy() if keeps_tbox else Length(self._lengths)
        kept = set(ontology.tbox if keeps_tbox else ())

        def fit(i: int) -> bool:
            if i not in kept and length.add(ontology.axioms[i], self._limit):
                kept.add(i)
            return i in kept

        def users(entities: set[Term]) -> list[list[int]]:
            absent = sorted(entities - ontology.tbox_signature if keeps_tbox else entities)
            found = ([i for i in self._users[entity] if i in allowed] for entity in absent)
            return [rng.sample(ids, len(ids)) for ids in found]

        rng = seeds.generator("mentions", self._seed, problem.root, [q.facts[0] for q in problem.questions])
        asked = users(entities_asked(problem))
        if not (all(map(fit, problem.proof_axioms)) and all(any(map(fit, ids)) for ids in asked)):
            return None
        others = decoys(problem, lambda: mentioned(ontology.terms(allowed)), rng)
        mentions = asked + users(mentioned(fact.axiom() for fact in others) - entities_asked(problem))
        distractors = [iter(() if problem.is_of_class else self._shuffled(problem.root))]
        distractors += [] if keeps_tbox else [self._related(problem, others)]
        candidates = chain(in_turn(iter(ids[:MENTIONS]) for ids in mentions), in_turn(distractors))
        skipped = 0
        for i in candidates:
            if (skipped := skipped + (i in allowed and not fit(i))) > MOST_SKIPPED:
                break
        return replace(problem, axioms=sorted(kept))

    def _nearest_first(self, root: str) -> list[int]:
        """The same for all of a root's questions, so that their contexts are mostly alike."""
        rng = seeds.generator("distractors", self._seed, root)
        return [i for ring in self._contexts.rings(root) for i in rng.sample(ring, len(ring))]

    def _related(self, problem: Problem, others: list[Fact]) -> Iterator[int]:
        """What bears on each question in turn, then on the proofs, and then the rest of the TBox."""
        facts = [*(question.facts[0] for question in problem.questions), *others]
        yield from in_turn(iter(self._modules.around(entities_of(fact.axiom()))[:RELATED]) for fact in facts)
        yield from self._modules.around(mentioned(self._ontology.terms(problem.proof_axioms)))[:RELATED]
        tbox = self._ontology.tbox
        yield from seeds.generator("distractors", self._seed).sample(tbox, len(tbox))

    @cached_property
    def _modules(self) -> Modules:
        return Modules(self._ontology)

    @cached_property
    def _users(self) -> dict[Term, list[int]]:
        return self._ontology.users(range(len(self._ontology.axioms)))
