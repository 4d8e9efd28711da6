"""Draws questions whose answer turns on comparing two numbers."""

import operator
import random
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from decimal import Decimal, InvalidOperation
from functools import cached_property

from entailbench.core.item import ENTAILED, UNDETERMINED
from entailbench.core.sampling import round_robin
from entailbench.core.splits import Splits
from entailbench.kinds.ontology.part_plan import PartPlan
from entailbench.kinds.ontology.questions.question import THRESHOLD, Candidate, Question
from entailbench.kinds.ontology.questions.restrictions import ClassQuestions
from entailbench.logic.datalog.engine import PROTOTYPE, Closure, Engine, TooLarge
from entailbench.logic.datalog.justify import justify
from entailbench.logic.datalog.rules import compile_rules, member
from entailbench.logic.owl.terms import (
    CLASS,
    DATATYPE,
    LITERAL,
    SUBCLASS,
    TYPE,
    XSD,
    Fact,
    Term,
    expression_iri,
    make,
    split_iri,
    walk,
)

_TESTS = {
    "minInclusive": operator.ge,
    "maxInclusive": operator.le,
    "minExclusive": operator.gt,
    "maxExclusive": operator.lt,
}
_DECIMAL = Term(DATATYPE, (), XSD + "decimal")
MOST_COMPARED = 200  # The individuals on each side of a threshold that are tried, nearest to it first.


def _number(literal: Term) -> Decimal | None:
    if literal.kind != LITERAL or not literal.args[0].value.startswith(XSD) or literal.args[0].value == XSD + "string":
        return None
    try:
        return number if (number := Decimal(literal.value)).is_finite() else None
    except InvalidOperation:
        return None


def _limits(restriction: Term) -> list[tuple[str, Decimal]]:
    """Returns the numeric limits of a restriction such as "has some age of at least 18". Any other term has none."""
    if restriction.kind != "DataSomeValuesFrom" or restriction.args[1].kind != "DatatypeRestriction":
        return []
    facets = [(split_iri(facet.value)[1], _number(facet.args[0])) for facet in restriction.args[1].args[1:]]
    limits = [(name, number) for name, number in facets if name in _TESTS and number is not None]
    return limits if len(limits) == len(facets) else []


class ThresholdQuestions:
    def __init__(
        self, plan: PartPlan, classes: ClassQuestions, asked: set[tuple[str, ...]], rng: random.Random
    ) -> None:
        """`asked` holds the facts that any family has drawn."""
        self._plan, self._ontology, self._classes, self._asked, self._rng = plan, plan.ontology, classes, asked, rng
        self._split_of = Splits(plan.suite.splits, plan.seed).of

    @cached_property
    def _engine(self) -> Engine:
        """Has no lemmas, so that it derives nothing from a value's size."""
        return Engine(self._ontology, compile_rules(self._ontology.axioms))

    def candidates(self, about_individuals: bool, about_classes: bool) -> Iterator[Candidate]:
        tbox = self._ontology.terms(self._ontology.tbox)
        restrictions = sorted({part for axiom in tbox for part in walk(axiom) if _limits(part)})
        streams = list(map(self._of_individuals, restrictions)) if about_individuals else []
        if about_classes and any(_number(part) is not None for axiom in tbox for part in walk(axiom)):
            streams.append(self._of_classes())
        return round_robin(streams)

    def _of_individuals(self, restriction: Term) -> Iterator[Candidate]:
        """Asks the same of two individuals whose values lie on either side of a limit, such as ages of 17 and 18."""
        limits, sides = _limits(restriction), defaultdict(list)
        for i, axiom in enumerate(self._ontology.axioms):
            is_value = axiom.kind == "DataPropertyAssertion" and axiom.args[0] == restriction.args[0]
            if is_value and (value := _number(axiom.args[2])) is not None:
                is_within = all(_TESTS[name](value, bound) for name, bound in limits)
                sides[is_within].append((min(abs(value - bound) for _, bound in limits), self._rng.random(), i))
        within, outside = ([i for *_, i in sorted(sides[side])[:MOST_COMPARED]] for side in (True, False))
        decided = {i: set(self._decided_by(i, restriction)) for i in outside}
        for i in within:
            for fact, proof in self._decided_by(i, restriction).items():
                if self._plan.suite.mirrors:
                    yield from self._mirrors_of_value(i, limits, fact, proof)
                    continue
                rivals = (miss for j in outside for miss in sorted(decided[j]) if miss[1:] == fact[1:])
                for miss in rivals:
                    is_new = self._asked.isdisjoint((fact, miss)) and miss.subject != fact.subject
                    if is_new and self._split_of(miss.subject) == self._split_of(fact.subject):
                        self._asked.update((fact, miss))
                        yield replace(_candidate(fact, proof, miss), rival=miss.subject)
                        break

    def _mirrors_of_value(
        self, value: int, limits: Sequence[tuple[str, Decimal]], fact: Fact, proof: list[int]
    ) -> Iterator[Candidate]:
        """Yields mirrors whose decoy gives the individual a value just past the nearest limit."""
        axiom = self._ontology.axioms[value]
        own = _number(axiom.args[2]) or Decimal(0)
        facet, bound = min(limits, key=lambda limit: abs(own - limit[1]))
        past = bound + self._rng.randint(1, 2) * (-1 if facet.startswith("min") else 1)
        if fact not in self._asked:
            self._asked.add(fact)
            decoy = axiom._replace(args=(*axiom.args[:2], _like(axiom.args[2], past)))
            yield _candidate(fact, proof, fact).as_mirrors(value, decoy)

    def _decided_by(self, value: int, restriction: Term) -> dict[Fact, list[int]]:
        """Returns what would follow of an individual, with proofs, only if its value were within the limits."""
        owner = self._ontology.axioms[value].args[1].value
        subgraph = self._ontology.subgraph(owner, self._plan.hops)
        try:
            before = self._engine.saturate(subgraph).facts
            after = self._engine.saturate(subgraph, [member(restriction, owner)])
        except TooLarge:
            return {}
        new = {fact: at for fact, at in after.facts.items() if fact[:2] == (owner, TYPE) and fact not in before}
        proofs = justify(after, 1, new.values()) if new else {}
        return {fact: sorted({value, *proofs[at][0]}) for fact, at in new.items()}

    def _of_classes(self) -> Iterator[Candidate]:
        """Asks whether a class's members must meet a limit: one that its own limit implies, and one just past that."""
        for subject in self._classes.above:
            closure, seen = self._classes.closure(subject), set[tuple[Term, bool]]()
            for at, link, bound, is_lower, is_strict in _bounds(closure):
                if (link, is_lower) in seen:
                    continue
                seen.add((link, is_lower))
                own, step = _number(bound) or Decimal(0), self._rng.randint(1, 2) * (1 if is_lower else -1)
                slack = step * self._rng.randint(0, 1)
                numbers = own - slack, own + step * (2 if is_strict else 1)
                facet = XSD + ("minInclusive" if is_lower else "maxInclusive")
                datatype = bound.args[0] if bound.args[0].value.endswith(("float", "double")) else _DECIMAL
                facets = (Term("Facet", (_literal(number, datatype),), facet) for number in numbers)
                true, false = (
                    expression_iri(make("DataSomeValuesFrom", link, make("DatatypeRestriction", datatype, one)))
                    for one in facets
                )
                proof = list(justify(closure, 1, [at])[at][0])
                candidate = _candidate(Fact(subject, SUBCLASS, true), proof, Fact(subject, SUBCLASS, false))
                if not self._plan.suite.mirrors:
                    yield candidate
                    continue
                for (
                    i
                ) in proof:  # The decoy is the axiom with the limit, with one that no longer implies the question's.
                    axiom = self._ontology.axioms[i]
                    if axiom.kind == "SubClassOf" and axiom.args[0].kind == CLASS and bound in walk(axiom):
                        weaker = _like(bound, numbers[0] - step * (2 if is_strict else 1))
                        yield candidate.as_mirrors(i, _replaced(axiom, bound, weaker))
                        break


def _candidate(fact: Fact, proof: list[int], miss: Fact) -> Candidate:
    questions = [Question(*fact, ENTAILED, proofs=[proof]), Question(*miss, UNDETERMINED)]
    return Candidate(0, fact.subject, questions, max(1, len(proof) - 1), len(proof), THRESHOLD, family=THRESHOLD)


def _replaced(term: Term, old: Term, new: Term) -> Term:
    return new if term == old else term._replace(args=tuple(_replaced(part, old, new) for part in term.args))


def _like(literal: Term, number: Decimal) -> Term:
    """Returns the number in the literal's datatype. A fraction or a negative one may not fit that, and is a decimal."""
    fits = literal.args[0].value.endswith(("float", "double", "decimal")) or (number > 0 and number == int(number))
    return literal._replace(value=f"{number:f}") if fits else _literal(number, _DECIMAL)


def _literal(number: Decimal, datatype: Term) -> Term:
    is_whole = datatype == _DECIMAL and number == number.to_integral_value()
    return Term(
        LITERAL,
        (datatype._replace(value=XSD + "integer") if is_whole else datatype,),
        f"{number:.0f}" if is_whole else f"{number:f}",
    )


def _bounds(closure: Closure) -> Iterator[tuple[int, Term, Term, bool, bool]]:
    """Yields each limit on the values of a class's members: its position, property, bound, side and strictness."""
    for at, (expression, subject, _) in enumerate(map(closure.atom, range(len(closure.atoms)))):
        if subject == PROTOTYPE and _limits(expression):
            for facet in expression.args[1].args[1:]:
                yield at, expression.args[0], facet.args[0], "#min" in facet.value, "Exclusive" in facet.value
        elif subject == PROTOTYPE and expression.kind == "DataHasValue" and _number(expression.args[1]) is not None:
            yield from ((at, expression.args[0], expression.args[1], is_lower, False) for is_lower in (True, False))
