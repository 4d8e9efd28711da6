"""A candidate's context, and how one that is over `max_context_tokens` is reduced."""

import random
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property, lru_cache
from itertools import chain

from entailbench.core import seeds
from entailbench.core.sampling import round_robin
from entailbench.english.made_up import WORD_COUNT, as_verb, numbered_word
from entailbench.kinds.ontology.questions.lengths import ContextLength, TokenCosts
from entailbench.kinds.ontology.questions.question import DECOY, Candidate, Rejected
from entailbench.logic.owl.modules import Modules
from entailbench.logic.owl.ontology import Ontology, among_members, entities_of, mentioned
from entailbench.logic.owl.terms import ALL_DIFFERENT, ASSERTION_KINDS, CLASS, PROPERTY, Fact, Term, iris, split_iri
from entailbench.problems.masks import Mask, masked_axioms
from entailbench.problems.mirrors import Switches

# Each name in a question gets this many axioms, so that a false one's names are as present as a true one's.
MENTIONS = 3
RELATED = 100  # With many more axioms that bear on one class, HermiT can take minutes.
MOST_SKIPPED = 20  # A context is full when this many more distractors have not fitted.
WHOLE_TBOX_SHARE = 0.75  # A TBox that takes more of the budget is reduced too.


def entities_asked(candidate: Candidate) -> set[Term]:
    return mentioned(fact.axiom() for question in candidate.questions for fact in question.facts)


def decoys(candidate: Candidate, names: Callable[[], set[Term]], rng: random.Random) -> list[Fact]:
    """Draws as many wrong answers to an open question as it has right ones, and none for any other question.

    A context treats these like the right answers, so that how often a name occurs does not give the answer away.
    """
    if (question := candidate.questions[0]).object is not None:
        return []
    wrong = sorted(set(iris(names(), question.answer_kind)) - {question.subject, *question.members})
    chosen = rng.sample(wrong, min(len(wrong), len(question.members)))
    return [Fact(question.subject, question.predicate, name) for name in chosen]


def as_shown(proof: list[Term], context: Callable[[], Sequence[Term]]) -> list[Term]:
    """Returns the proof's axioms as the context states them, which matters only for a list of different individuals."""
    return list(among_members(proof, context())) if any(axiom.kind == ALL_DIFFERENT for axiom in proof) else proof


class Contexts:
    def __init__(self, ontology: Ontology, hops: int) -> None:
        self.ontology = ontology
        self.rings = lru_cache(maxsize=64)(lambda root: ontology.rings_around(root, hops))

    def subgraph_ids(self, candidate: Candidate) -> list[int]:
        """Returns the ids of the assertions in the root's whole subgraph, without the candidate's `removed` ones."""
        rings, removed = [] if candidate.is_about_class else self.rings(candidate.root), set(candidate.removed)
        rings = [*rings, *self.rings(candidate.rival)] if candidate.rival else rings
        return list(dict.fromkeys(i for ring in rings for i in ring if i not in removed))

    def axiom_ids(self, candidate: Candidate) -> list[int]:
        """Returns the ids of the axioms in the candidate's context. Noise has no ids, so only `terms` includes it."""
        if candidate.axioms is not None:
            return candidate.axioms
        removed = set(candidate.removed)
        return [*(i for i in self.ontology.tbox if i not in removed), *self.subgraph_ids(candidate)]

    def assertion_ids(self, candidate: Candidate) -> list[int]:
        return [i for i in self.axiom_ids(candidate) if self.ontology.axioms[i].kind in ASSERTION_KINDS]

    def terms(self, candidate: Candidate) -> list[Term]:
        return list(among_members(self._uncut_terms(candidate)))

    def _uncut_terms(self, candidate: Candidate) -> list[Term]:
        return self.ontology.terms(self.axiom_ids(candidate)) + candidate.noise

    def mask(self, candidate: Candidate) -> Mask:
        """Returns a mirrored candidate's mask. Its new names are made-up words, in the namespace of the subject."""
        assert candidate.masked is not None and candidate.decoy
        hidden = self.ontology.axioms[candidate.masked]
        kind = hidden.args[0].kind if hidden.kind.endswith("PropertyAssertion") else CLASS
        namespace = split_iri(candidate.questions[0].subject)[0]
        rng = seeds.generator("mask", candidate.root, hidden, candidate.decoy, candidate.questions[0].facts)
        words = map(numbered_word, rng.sample(range(WORD_COUNT), 9))
        words = map(as_verb, words) if kind == PROPERTY else words
        first, second, *_ = (Term(kind, (), namespace + word) for word in words if word not in self._local_names)
        return Mask(hidden, candidate.decoy, (first, second), rng.random() < 0.5)

    @cached_property
    def _local_names(self) -> set[str]:
        labels = self.ontology.labels.items()
        return {name.lower() for entity, label in labels for name in (split_iri(entity.value)[1], label or "")}

    def mirror_terms(self, candidate: Candidate, mirror: Switches) -> list[Term]:
        mask = self.mask(candidate)
        others = [one for one in self._uncut_terms(candidate) if one != mask.first]
        return list(among_members(masked_axioms(others, [mask]).statements(mirror)))

    def mirror_proofs(self, candidate: Candidate, mirror: Switches) -> list[list[Term]]:
        """Returns the proofs of the mirror's answer, with the fact and the rule that stand for the masked axiom."""
        mask, side = self.mask(candidate), sum(mirror) % 2
        unmasking = [mask.facts(mirror[0])[side], mask.rules(mirror[1])[0]]
        hidden = (candidate.masked, DECOY)[side]
        proofs = [
            [one for i in proof for one in (unmasking if i == hidden else [self.ontology.axioms[i]])]
            for proof in candidate.questions[side].proofs
        ]
        return [as_shown(proof, lambda: self.mirror_terms(candidate, mirror)) for proof in proofs]


class TokenBudget:
    def __init__(
        self, contexts: Contexts, costs: TokenCosts, limit: int, seed: int, noise: float, class_limit: int | None = None
    ) -> None:
        """Keeps contexts within `limit` tokens. A clean context gets less, to leave room for its twin's `noise`.

        A context about classes is kept within `class_limit`, which is doubled until the proofs fit.
        """
        self._class_limit = class_limit
        self._contexts, self._ontology, self._seed = contexts, contexts.ontology, seed
        self._limit, self._noisy_limit = limit / (1 + noise), limit
        self._costs, self._tbox = costs, ContextLength(costs)
        for axiom in self._ontology.terms(self._ontology.tbox):
            self._tbox.add(axiom)
        self._cached_nearest_first = lru_cache(maxsize=8)(self._nearest_first)

    def fit_context(self, candidate: Candidate) -> Candidate:
        """Returns the candidate unchanged if its context fits, and otherwise with a reduced one. May raise Rejected."""
        assertions, whole = self._contexts.subgraph_ids(candidate), self._tbox.copy()
        limit = self._class_limit if candidate.is_about_class else None
        while limit and limit < min(self._limit, whole.tokens):
            if module := self._reduced(candidate, assertions, limit, keeps_tbox=False):
                return module
            limit *= 2
        if whole.tokens <= self._limit and all(whole.add(one, self._limit) for one in self._ontology.terms(assertions)):
            return candidate
        keeps_tbox = self._tbox.tokens <= WHOLE_TBOX_SHARE * self._limit
        reduced = self._reduced(candidate, assertions, self._limit, keeps_tbox=True) if keeps_tbox else None
        if reduced := reduced or self._reduced(candidate, assertions, self._limit, keeps_tbox=False):
            return reduced
        raise Rejected("their proofs alone are over `max_context_tokens`")

    def trim_noise(self, twin: Candidate) -> Candidate:
        length = ContextLength(self._costs)
        for axiom in self._ontology.terms(self._contexts.axiom_ids(twin)):
            length.add(axiom)
        if noise := [axiom for axiom in twin.noise if length.add(axiom, self._noisy_limit)]:
            return replace(twin, noise=noise)
        raise Rejected("`max_context_tokens` leaves no room for noise")

    def _reduced(self, candidate: Candidate, assertions: list[int], limit: float, keeps_tbox: bool) -> Candidate | None:
        """Builds a context of the proofs, an axiom for each asked name, then distractors. None if it is too long."""
        ontology, allowed = self._ontology, {*assertions, *self._ontology.tbox}.difference(candidate.removed)
        length = self._tbox.copy() if keeps_tbox else ContextLength(self._costs)
        kept = allowed.intersection(ontology.tbox if keeps_tbox else ())

        def try_keep(i: int) -> bool:
            if i not in kept and length.add(ontology.axioms[i], limit):
                kept.add(i)
            return i in kept

        def axioms_mentioning(entities: set[Term]) -> list[list[int]]:
            absent = sorted(entities - ontology.tbox_signature if keeps_tbox else entities)
            found = ([i for i in self._axioms_by_entity[entity] if i in allowed] for entity in absent)
            return [rng.sample(ids, len(ids)) for ids in found]

        rng = seeds.generator("mentions", self._seed, candidate.root, [q.facts[0] for q in candidate.questions])
        asked = axioms_mentioning(entities_asked(candidate))
        if not (all(map(try_keep, candidate.proof_axioms)) and all(any(map(try_keep, ids)) for ids in asked)):
            return None
        others = decoys(candidate, lambda: mentioned(ontology.terms(allowed)), rng)
        mentions = asked + axioms_mentioning(mentioned(fact.axiom() for fact in others) - entities_asked(candidate))
        distractors = [iter(() if candidate.is_about_class else self._cached_nearest_first(candidate.root))]
        distractors += [iter(self._cached_nearest_first(candidate.rival))] if candidate.rival else []
        distractors += [] if keeps_tbox else [self._related_axioms(candidate, others)]
        options = chain(round_robin(iter(ids[:MENTIONS]) for ids in mentions), round_robin(distractors))
        skipped = 0
        for i in options:
            if (skipped := skipped + (i in allowed and not try_keep(i))) > MOST_SKIPPED:
                break
        return replace(candidate, axioms=sorted(kept))

    def _nearest_first(self, root: str) -> list[int]:
        """Shuffles the root's assertions within each hop. All its questions share the order, so contexts are alike."""
        rng = seeds.generator("distractors", self._seed, root)
        return [i for ring in self._contexts.rings(root) for i in rng.sample(ring, len(ring))]

    def _related_axioms(self, candidate: Candidate, others: list[Fact]) -> Iterator[int]:
        """Yields the ids of axioms that bear on the questions, then on the proofs, and then all of the TBox."""
        facts = [*(question.facts[0] for question in candidate.questions), *others]
        yield from round_robin(iter(self._modules.around(entities_of(fact.axiom()))[:RELATED]) for fact in facts)
        yield from self._modules.around(mentioned(self._ontology.terms(candidate.proof_axioms)))[:RELATED]
        tbox = self._ontology.tbox
        yield from seeds.generator("distractors", self._seed).sample(tbox, len(tbox))

    @cached_property
    def _modules(self) -> Modules:
        return Modules(self._ontology)

    @cached_property
    def _axioms_by_entity(self) -> dict[Term, list[int]]:
        return self._ontology.users(i for i, axiom in enumerate(self._ontology.axioms) if axiom.kind != ALL_DIFFERENT)
