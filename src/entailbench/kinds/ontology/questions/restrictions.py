"""Draws questions on what a class's members must be linked to, and on which classes exclude each other.

Each is a subsumption whose object is a class expression. A true question and its near miss differ only in their
subject, so the rest of a question says nothing of its answer.
"""

import random
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cache, cached_property, lru_cache
from itertools import islice, product

from entailbench.core.item import ENTAILED, UNDETERMINED
from entailbench.core.splits import Splits
from entailbench.kinds.ontology.part_plan import PartPlan
from entailbench.kinds.ontology.questions.mirrors import class_mirrors
from entailbench.kinds.ontology.questions.question import DISJOINTNESS, EXISTENTIAL, Candidate, Question
from entailbench.kinds.ontology.reasoning.roots import choose_roots
from entailbench.logic.datalog.engine import PROTOTYPE, Closure, Engine, TooLarge
from entailbench.logic.datalog.justify import justify
from entailbench.logic.datalog.rules import atom_of, member
from entailbench.logic.owl.ontology import mentioned
from entailbench.logic.owl.terms import (
    CLASS,
    PROPERTY,
    SUBCLASS,
    TYPE,
    Term,
    class_of,
    expression_iri,
    individual,
    iris,
    is_builtin,
    make,
    walk,
)
from entailbench.wording.names import natural_names

REACH = 4  # How many links away from a class's member the rules look.
RIVALS_TRIED = 12
PAIRS_PER_CLASS = 6
PROOFS_KEPT = 6
_TARGET = "urn:entailbench:target"


class ClassQuestions:
    def __init__(self, plan: PartPlan, engine: Engine, rng: random.Random) -> None:
        self._plan, self._ontology, self._engine, self._rng = plan, plan.ontology, engine, rng
        self._split_of = Splits(plan.suite.splits, plan.seed).of
        self._surplus = Counter[tuple[str, str]]()  # How many more true questions than false ones a subject has.
        self._asked: set[frozenset[Term]] = set()
        self._range = cache(self._range_of)
        self.closure = lru_cache(maxsize=2000)(self._closure)

    def _closure(self, iri: str) -> Closure:
        try:
            return self._engine.saturate_class(iri, REACH)
        except TooLarge:
            return self._engine.saturate(self._engine.empty)

    @cached_property
    def above(self) -> dict[str, set[str]]:
        """Maps each class that can be asked about, in a seeded order, to itself and its superclasses."""
        plan, classes = self._plan, iris(self._ontology.tbox_signature, CLASS)
        roots = choose_roots(self._ontology, [], classes, plan.hops, plan.suite.root_count(plan.hops), plan.seed)
        closures = ((root.iri, self.closure(root.iri)) for root in self._rng.sample(roots, len(roots)))
        usable = ((iri, closure) for iri, closure in closures if closure.of_class and not closure.clashes)
        return {iri: {iri, *(fact.object for fact in closure.facts)} for iri, closure in usable}

    def rivals(self, family: str, subject: str, others: Iterable[str]) -> list[str]:
        """Orders the subjects for a near miss: first those that lack false questions, then the closest relatives."""
        own, split = self.above[subject], self._split_of(subject)
        fit = [other for other in others if other != subject and self._split_of(other) == split]
        return sorted(fit, key=lambda other: (-self._surplus[family, other], -len(self.above[other] & own)))

    def pair(self, family: str, subject: str, rival: str, expression: Term, proof: Sequence[int]) -> Candidate:
        self._surplus.update({(family, subject): 1, (family, rival): -1})
        self._asked.update(frozenset(mentioned([Term(CLASS, (), one), expression])) for one in (subject, rival))
        true = Question(subject, SUBCLASS, expression_iri(expression), ENTAILED, proofs=[sorted(proof)])
        false = Question(rival, SUBCLASS, true.object, UNDETERMINED)
        return Candidate(0, subject, [true, false], max(1, len(proof) - 1), len(proof), family, family=family)

    def mirrored(self, candidate: Candidate) -> Candidate | None:
        """Returns the true question of a pair as mirrors, or None if no subsumption of its proof can be masked."""
        (question, _), axioms = candidate.questions, self._ontology.axioms
        expression = class_of(question.object or "")
        if candidate.family == DISJOINTNESS:
            closure = self._both(candidate.root, expression.args[0].value)
            proofs = [
                one for own in justify(closure, PROOFS_KEPT, closure.clashes[:PROOFS_KEPT]).values() for one in own
            ]
        else:
            closure = self.closure(candidate.root)
            ends = [at for one, at in self._restrictions(candidate.root) if one == expression][:PROOFS_KEPT]
            found = justify(closure, PROOFS_KEPT, {at for pair in ends for at in pair})
            proofs = [(*a, *b) for link, filler in ends for a, b in product(found[link], found[filler])]
        related = {closure.atom(at)[0].value for at in range(len(closure.atoms))}
        asked = {candidate.root, *iris(mentioned([expression]), CLASS)}
        fit = [i for i in question.proofs[0] if axioms[i].kind == "SubClassOf" and axioms[i].args[0].kind == CLASS]
        for masked in sorted(fit, key=lambda i: axioms[i].args[0].value in asked):
            trial = replace(candidate, masked=masked)
            if mirrors := class_mirrors(self._ontology, trial, proofs, related | asked, self.above, self._rng):
                return mirrors
        return None

    def _is_new(self, subject: str, expression: Term) -> bool:
        return frozenset(mentioned([Term(CLASS, (), subject), expression])) not in self._asked

    def _in_turn(self, family: str, candidates_of: Callable[[str], Iterator[Candidate]]) -> Iterator[Candidate]:
        """Yields candidates, each time about a class that has had fewest true questions for its false ones."""
        streams = {subject: islice(candidates_of(subject), PAIRS_PER_CLASS) for subject in self.above}
        while streams:
            subject = min(streams, key=lambda one: self._surplus[family, one])
            if candidate := next(stream := streams.pop(subject), None):
                streams[subject] = stream
                yield candidate

    def existential(self) -> Iterator[Candidate]:
        """Yields pairs such as "Is every hypha part of some mycelium?". None is stated outright."""
        tbox = self._ontology.terms(self._ontology.tbox)
        if not any(
            part.kind == "ObjectSomeValuesFrom" or "Cardinality" in part.kind for one in tbox for part in walk(one)
        ):
            return
        found = {subject: dict(self._restrictions(subject)) for subject in self.above}
        users = defaultdict(list)
        for subject, own in found.items():
            for link in dict.fromkeys(expression.args[0] for expression in own):
                users[link].append(subject)

        def candidates_of(subject: str) -> Iterator[Candidate]:
            for expression in self._rng.sample(list(found[subject]), len(found[subject])):
                # A near miss's subject has the property too, if any does, but to something else.
                others = [one for one in users[expression.args[0]] if expression not in found[one]]
                others = others or [one for one in found if expression not in found[one]]
                others = [one for one in others if one != expression.args[1].value and self._is_new(one, expression)]
                if self._is_new(subject, expression) and (rivals := self.rivals(EXISTENTIAL, subject, others)):
                    ends = justify(self.closure(subject), 1, found[subject][expression]).values()
                    if len(proof := {i for own in ends for i in own[0]}) > 1:
                        yield self.pair(EXISTENTIAL, subject, rivals[0], expression, sorted(proof))

        yield from self._in_turn(EXISTENTIAL, candidates_of)

    def _restrictions(self, subject: str) -> list[tuple[Term, tuple[int, int]]]:
        """Returns each restriction that the rules derive for the class, with the positions of its link and filler."""
        closure, links, classes = self.closure(subject), defaultdict(list), defaultdict(list)
        for at, (predicate, a, b) in enumerate(map(closure.atom, range(len(closure.atoms)))):
            if predicate.kind == PROPERTY and a == PROTOTYPE and not is_builtin(predicate):
                links[b].append((predicate, at))
            elif predicate.kind == CLASS and not is_builtin(predicate):
                classes[a].append((predicate, at))
        return [
            (make("ObjectSomeValuesFrom", link, filler), (first, second))
            for end in reversed(links)
            for link, first in links[end]
            for filler, second in classes[end]
            if filler.value not in self._range(link) and not self._repeats(link, filler)
        ]

    def _repeats(self, link: Term, filler: Term) -> bool:
        """Says whether the property is named after the class, as "has part" is after "part"."""
        return self._names[link].lower().removeprefix("has ") == self._names[filler].lower()

    @cached_property
    def _names(self) -> dict[Term, str]:
        return natural_names(self._ontology, self._plan.suite.style)

    def _range_of(self, link: Term) -> set[str]:
        """Returns the classes of whatever the link leads to. "Has a command that is a command" asks nothing of them."""
        fact = make("ObjectPropertyAssertion", link, individual(PROTOTYPE), individual(_TARGET))
        try:
            closure = self._engine.saturate(self._engine.empty, [atom_of(fact)])
        except TooLarge:
            return set()
        return {fact.object for fact in closure.facts if fact[:2] == (_TARGET, TYPE)}

    def disjointness(self) -> Iterator[Candidate]:
        """Yields pairs such as "Is it true that nothing is both a cat and a dog?". None is stated outright."""
        tbox, opposed = self._ontology.terms(self._ontology.tbox), defaultdict[str, set[str]](set)
        for axiom in tbox:
            group = {"DisjointClasses": axiom.args, "DisjointUnion": axiom.args[1:]}.get(axiom.kind, ())
            if axiom.kind == "SubClassOf" and axiom.args[1].kind == "ObjectComplementOf":
                group = (axiom.args[0], *axiom.args[1].args)
            for one in (one for one in group if one.kind == CLASS):
                opposed[one.value].update(other.value for other in group if other != one and other.kind == CLASS)
        if not opposed:
            return
        against = {iri: {other for one in above for other in opposed[one]} for iri, above in self.above.items()}

        def candidates_of(subject: str) -> Iterator[Candidate]:
            others = [
                one for one, above in self.above.items() if above & against[subject] and one not in opposed[subject]
            ]
            for other in self._rng.sample(others, min(len(others), RIVALS_TRIED)):
                expression = make("ObjectComplementOf", Term(CLASS, (), other))
                fit = (one for one, above in self.above.items() if not above & against[other] and other not in above)
                fit = (one for one in fit if one not in self.above[other] and self._is_new(one, expression))
                rivals = self.rivals(DISJOINTNESS, subject, fit)[:RIVALS_TRIED]
                spare = other if self._plan.suite.mirrors else None  # Mirrors do not use the near miss.
                rival = next((one for one in rivals if self._clash(one, other) is None), spare)
                if rival and self._is_new(subject, expression) and (proof := self._clash(subject, other)):
                    yield self.pair(DISJOINTNESS, subject, rival, expression, proof)

        yield from self._in_turn(DISJOINTNESS, candidates_of)

    def _both(self, *classes: str) -> Closure:
        return self._engine.saturate(
            self._engine.empty, [member(Term(CLASS, (), iri), PROTOTYPE) for iri in classes], 1
        )

    def _clash(self, first: str, second: str) -> Sequence[int] | None:
        """Returns the axioms by which the rules find that nothing is in both classes, or None if they do not."""
        try:
            closure = self._both(first, second)
        except TooLarge:
            return ()
        proofs = justify(closure, 1, closure.clashes[:1]).values() if closure.clashes else ()
        return next((own[0] for own in proofs), None)
