"""Adds statements to a context that, as far as the rules can tell, change no answer and shorten no proof."""

import random
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from itertools import islice

from entailbench.core import seeds
from entailbench.core.item import UNDETERMINED
from entailbench.core.sampling import round_robin
from entailbench.kinds.ontology.questions.contexts import Contexts, decoys, entities_asked
from entailbench.kinds.ontology.questions.question import Candidate, Rejected
from entailbench.logic.datalog.engine import Engine, TooLarge
from entailbench.logic.datalog.justify import justify
from entailbench.logic.datalog.rules import atom_of
from entailbench.logic.owl.ontology import mentioned, stated
from entailbench.logic.owl.terms import ASSERTION_KINDS, CLASS, INDIVIDUAL, PROPERTY, SUBCLASS, TYPE, Fact, Term, iris

DRAWS_PER_STATEMENT, MOST_CHECKS = 30, 60


class NoiseGenerator:
    def __init__(self, contexts: Contexts, engine: Engine, rate: float, kinds: Collection[str], seed: int) -> None:
        self._contexts, self._ontology, self._engine = contexts, contexts.ontology, engine
        self._rate, self._kinds, self._seed = rate, sorted(kinds), seed

    def wanted(self, candidate: Candidate) -> int:
        """Returns how many statements the candidate's twin should gain."""
        ids = (
            self._contexts.axiom_ids(candidate) if candidate.is_about_class else self._contexts.assertion_ids(candidate)
        )
        return max(1, round(self._rate * len(ids)))

    def twin(self, candidate: Candidate) -> Candidate:
        """Returns a copy of the candidate with `noise`. Raises Rejected if no statement can be added."""
        rng = seeds.generator(
            "noise", self._seed, candidate.root, [question.facts[0] for question in candidate.questions]
        )
        context, wanted = self._contexts.terms(candidate), self.wanted(candidate)
        draw = self._draw_subsumptions if candidate.is_about_class else self._draw_assertions
        streams = [
            _unseen(draw(candidate, context, kind == "misleading", rng), context, wanted) for kind in self._kinds
        ]
        drawn = _unseen(round_robin(streams), context, wanted)
        if candidate.is_about_class:
            noise = list(islice(drawn, wanted))
        else:
            noise = self._pick_harmless(candidate, drawn, wanted)
        if not noise:
            raise Rejected("no statement could be added without changing an answer")
        return replace(candidate, noise=sorted(noise))

    def _draw_assertions(
        self, candidate: Candidate, context: Sequence[Term], misleads: bool, rng: random.Random
    ) -> Iterator[Term | None]:
        """Yields random assertions without end, and None for each draw that is of no use.

        A misleading one alters a fact of the proofs or questions. Any other is real, and about individuals elsewhere.
        """
        names, axioms = mentioned(context), self._ontology.axioms
        while not misleads:
            axiom = rng.choice(axioms)
            is_unrelated = not iris(names & mentioned([axiom]), INDIVIDUAL)
            yield axiom if axiom.kind in ASSERTION_KINDS and is_unrelated else None
        asked = [fact for question in candidate.questions for fact in question.facts]
        asked += decoys(candidate, lambda: names, rng)
        premises = stated(self._ontology.terms(candidate.proof_axioms))
        originals = sorted(fact for fact in premises if fact.predicate != SUBCLASS) + asked
        involved = iris(mentioned(fact.axiom() for fact in originals), INDIVIDUAL)
        classes, links, everyone = (iris(names, kind) for kind in (CLASS, PROPERTY, INDIVIDUAL))
        while True:
            subject, link, target = rng.choice(originals)
            other = rng.choice(rng.choice([involved, involved, everyone]))
            changes = [Fact(other, link, target), Fact(subject, link, rng.choice(classes) if link == TYPE else other)]
            changes += [] if link == TYPE else [Fact(subject, rng.choice(links), target), Fact(target, link, subject)]
            yield fact.axiom() if (fact := rng.choice(changes)).subject != fact.object and fact not in asked else None

    def _draw_subsumptions(
        self, candidate: Candidate, context: Sequence[Term], misleads: bool, rng: random.Random
    ) -> Iterator[Term | None]:
        """Yields random subsumptions whose subclass is not above any asked subject, or None for a useless draw.

        Such an axiom never applies to the questions. A misleading one has an asked class as its superclass.
        """
        closures = [self._engine.saturate_class(question.subject) for question in candidate.questions]
        reached = {closure.predicates[atom[0]].value for closure in closures for atom in closure.atoms}
        names = mentioned(context)
        classes = iris(names, CLASS)
        asked = iris(entities_asked(candidate), CLASS) + [fact.object for fact in decoys(candidate, lambda: names, rng)]
        unreached = [name for name in classes if name not in reached]
        ends = asked if misleads else [name for name in unreached if name not in asked]
        while unreached and ends:
            fact = Fact(rng.choice(unreached), SUBCLASS, rng.choice(ends))
            yield fact.axiom() if fact.subject != fact.object else None

    def _pick_harmless(self, candidate: Candidate, drawn: Iterator[Term], wanted: int) -> list[Term]:
        """Returns up to `wanted` drawn that keep the answers. They are tried in batches, halved on failure."""
        kept: list[Term] = []
        batches: list[list[Term]] = []
        for _ in range(MOST_CHECKS):
            if not (batch := batches.pop() if batches else list(islice(drawn, wanted - len(kept)))):
                break
            if self._keeps_answers(candidate, kept + batch):
                kept += batch
            elif len(batch) > 1:
                batches += [batch[: len(batch) // 2], batch[len(batch) // 2 :]]
        return kept

    def _keeps_answers(self, candidate: Candidate, noise: list[Term]) -> bool:
        """Whether the rules find that the noise causes no conflict, changes no answer and shortens no proof."""
        (true, *misses), atoms = candidate.questions, list(map(atom_of, noise))
        if candidate.decoy:
            # The other mirror has the decoy in place of the masked axiom, and must keep its answer too.
            others = [i for i in self._contexts.axiom_ids(candidate) if i != candidate.masked]
            unproved = replace(true, proofs=[[] for _ in true.proofs])
            other = replace(misses[0], proofs=[[] for _ in misses[0].facts])
            sides = [true], [unproved, other] if true.object else [other]
            first = replace(candidate, questions=sides[0], decoy=None)
            second = replace(candidate, questions=sides[1], decoy=None, axioms=others)
            return self._keeps_answers(first, noise) and self._keeps_answers(second, [*noise, candidate.decoy])
        subgraph = self._ontology.fragment(candidate.root, self._contexts.assertion_ids(candidate))
        try:
            closure = self._engine.saturate(subgraph, atoms, counted=True)
            if closure.clashes or any(miss.facts[0] in closure.facts for miss in misses):
                return False
            answers = {fact.object for fact in closure.facts if fact[:2] == (true.subject, true.predicate)}
            if true.object is None and not answers <= set(true.members):
                return False
            proofs = zip(true.facts, true.proofs, strict=True)
            sizes = {closure.facts[fact]: len(proof) for fact, proof in proofs if fact in closure.facts}
            found = justify(closure, 2, sizes, max(sizes.values(), default=0))  # Noise has ids below 0.
            if any(proof[0] < 0 and len(proof) < size for at, size in sizes.items() for proof in found[at]):
                return False
            undetermined = (atom_of(miss.facts[0].axiom()) for miss in misses if miss.evidence == UNDETERMINED)
            return not any(self._engine.saturate(subgraph, [*atoms, atom]).clashes for atom in undetermined)
        except TooLarge:
            return False


def _unseen(draws: Iterator[Term | None], context: Sequence[Term], wanted: int) -> Iterator[Term]:
    """Yields each drawn axiom once, unless the context has it. The number of draws is limited by `wanted`."""
    seen = set(context)
    for axiom in islice(draws, DRAWS_PER_STATEMENT * (wanted + 2)):
        if axiom and axiom not in seen:
            seen.add(axiom)
            yield axiom
