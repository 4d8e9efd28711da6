"""Statements that are added to a context, and by the rules change neither an answer nor the length of its proof."""

import random
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from itertools import islice

from entailbench.core import seeds
from entailbench.core.item import UNDETERMINED
from entailbench.core.sampling import in_turn
from entailbench.kinds.ontology.questions.contexts import Contexts, decoys, entities_asked
from entailbench.kinds.ontology.questions.question import Problem, Rejected
from entailbench.logic.datalog.engine import Engine, TooLarge
from entailbench.logic.datalog.justify import justify
from entailbench.logic.datalog.rules import atom_of
from entailbench.logic.owl.ontology import mentioned, stated
from entailbench.logic.owl.terms import (
    ASSERTION_KINDS,
    CLASS,
    INDIVIDUAL,
    PROPERTY,
    SUBCLASS,
    TYPE,
    Fact,
    Term,
    iris,
    walk,
)

DRAWS_PER_STATEMENT, MOST_CHECKS = 30, 60


class Noise:
    def __init__(self, contexts: Contexts, engine: Engine, rate: float, kinds: Collection[str], seed: int) -> None:
        self._contexts, self._ontology, self._engine = contexts, contexts.ontology, engine
        self._rate, self._kinds, self._seed = rate, sorted(kinds), seed

    def wanted(self, problem: Problem) -> int:
        ids = self._contexts.ids(problem)
        count = len(ids) if problem.is_of_class else sum(a.kind in ASSERTION_KINDS for a in self._ontology.terms(ids))
        return max(1, round(self._rate * count))

    def twin(self, problem: Problem) -> Problem:
        rng = seeds.generator("noise", self._seed, problem.root, [question.facts[0] for question in problem.questions])
        context, wanted = self._contexts.terms(problem), self.wanted(problem)
        draw = self._subsumptions if problem.is_of_class else self._assertions
        streams = [_new(draw(problem, context, kind == "misleading", rng), context, wanted) for kind in self._kinds]
        candidates = _new(in_turn(streams), context, wanted)
        noise = list(islice(candidates, wanted)) if problem.is_of_class else self._harmless(problem, candidates, wanted)
        if not noise:
            raise Rejected("no statement could be added without changing an answer")
        return replace(problem, noise=sorted(noise))

    def _assertions(
        self, problem: Problem, context: Sequence[Term], misleads: bool, rng: random.Random
    ) -> Iterator[Term | None]:
        """Near copies of the proof's facts, about those who are asked about; or real ones about strangers."""
        names, axioms = mentioned(context), self._ontology.axioms
        while not misleads:
            axiom = rng.choice(axioms)
            is_apart = not any(part.kind == INDIVIDUAL and part in names for part in walk(axiom))
            yield axiom if axiom.kind in ASSERTION_KINDS and is_apart else None
        asked = [fact for question in problem.questions for fact in question.facts] + decoys(
            problem, lambda: names, rng
        )
        models = [
            *sorted(fact for fact in stated(self._ontology.terms(problem.proof_axioms)) if fact[1] != SUBCLASS),
            *asked,
        ]
        people = iris(mentioned(fact.axiom() for fact in models), INDIVIDUAL)
        classes, links, everyone = (iris(names, kind) for kind in (CLASS, PROPERTY, INDIVIDUAL))
        while True:
            subject, link, target = rng.choice(models)
            other = rng.choice(rng.choice([people, people, everyone]))
            changes = [Fact(other, link, target), Fact(subject, link, rng.choice(classes) if link == TYPE else other)]
            changes += [] if link == TYPE else [Fact(subject, rng.choice(links), target), Fact(target, link, subject)]
            yield fact.axiom() if (fact := rng.choice(changes)).subject != fact.object and fact not in asked else None

    def _subsumptions(
        self, problem: Problem, context: Sequence[Term], misleads: bool, rng: random.Random
    ) -> Iterator[Term | None]:
        """About classes that no asked class leads to, so they never apply. A misleading one ends in an asked class."""
        closures = [self._engine.about_class(question.subject) for question in problem.questions]
        reached = {closure.predicates[atom[0]].value for closure in closures for atom in closure.atoms}
        names = mentioned(context)
        classes = iris(names, CLASS)
        asked = iris(entities_asked(problem), CLASS) + [fact.object for fact in decoys(problem, lambda: names, rng)]
        idle = [name for name in classes if name not in reached]
        ends = asked if misleads else [name for name in idle if name not in asked]
        while idle and ends:
            fact = Fact(rng.choice(idle), SUBCLASS, rng.choice(ends))
            yield fact.axiom() if fact.subject != fact.object else None

    def _harmless(self, problem: Problem, candidates: Iterator[Term], wanted: int) -> list[Term]:
        """Many are tried at once, and a batch that does harm is halved."""
        kept: list[Term] = []
        batches: list[list[Term]] = []
        for _ in range(MOST_CHECKS):
            if not (batch := batches.pop() if batches else list(islice(candidates, wanted - len(kept)))):
                break
            if self._keeps_answers(problem, kept + batch):
                kept += batch
            elif len(batch) > 1:
                batches += [batch[: len(batch) // 2], batch[len(batch) // 2 :]]
        return kept

    def _keeps_answers(self, problem: Problem, noise: list[Term]) -> bool:
        ontology, (true, *misses), atoms = self._ontology, problem.questions, list(map(atom_of, noise))
        ids = [i for i in self._contexts.ids(problem) if ontology.axioms[i].kind in ASSERTION_KINDS]
        subgraph = ontology.fragment(problem.root, ids)
        try:
            closure = self._engine.saturate(subgraph, atoms, counted=True)
            if closure.clashes or any(miss.facts[0] in closure.facts for miss in misses):
                return False
            answers = {fact.object for fact in closure.facts if fact[:2] == (true.subject, true.predicate)}
            if true.object is None and not answers <= set(true.members):
                return False
            sizes = {
                closure.facts[f]: len(p) for f, p in zip(true.facts, true.proofs, strict=True) if f in closure.facts
            }
            found = justify(closure, 2, sizes, max(sizes.values(), default=0))
            if any(proof[0] < 0 and len(proof) < size for at, size in sizes.items() for proof in found[at]):
                return False
            open_ones = (atom_of(miss.facts[0].axiom()) for miss in misses if miss.evidence == UNDETERMINED)
            return not any(self._engine.saturate(subgraph, [*atoms, atom]).clashes for atom in open_ones)
        except TooLarge:
            return False


def _new(draws: Iterator[Term | None], context: Sequence[Term], wanted: int) -> Iterator[Term]:
    seen = set(context)
    for axiom in islice(draws, DRAWS_PER_STATEMENT * (wanted + 2)):
        if axiom and axiom not in seen:
            seen.add(axiom)
            yield axiom
