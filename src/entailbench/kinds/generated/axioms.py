"""Short names for the axioms and class expressions that the generators use. Unordered arguments are sorted."""

from collections.abc import Iterable, Mapping
from functools import cache

from entailbench.logic.certificates.forms import DIFFERENT, Atom
from entailbench.logic.owl.terms import CLASS, INDIVIDUAL, PROPERTY, THING, Term, make


def subclass(narrow: Term, wide: Term) -> Term:
    return make("SubClassOf", narrow, wide)


def assertions(atoms: Iterable[Atom]) -> list[Term]:
    named, found = cache(lambda kind, iri: Term(kind, (), iri)), []
    for predicate, subject, target in atoms:
        if not target:
            found.append(Term("ClassAssertion", (named(CLASS, predicate), named(INDIVIDUAL, subject))))
            continue
        ends = named(INDIVIDUAL, subject), named(INDIVIDUAL, target)
        if predicate == DIFFERENT:
            found.append(make("DifferentIndividuals", *sorted(ends)))
        else:
            found.append(Term("ObjectPropertyAssertion", (named(PROPERTY, predicate), *ends)))
    return found


def assertion(atom: Atom) -> Term:
    return assertions([atom])[0]


def subproperty(narrow: Term, wide: Term) -> Term:
    return make("SubObjectPropertyOf", narrow, wide)


def chain(first: Term, second: Term, result: Term) -> Term:
    return subproperty(make("ObjectPropertyChain", first, second), result)


def inverses(first: Term, second: Term) -> Term:
    return make("InverseObjectProperties", *sorted([first, second]))


def domain(link: Term, named_class: Term) -> Term:
    return make("ObjectPropertyDomain", link, named_class)


def range_of(link: Term, named_class: Term) -> Term:
    return make("ObjectPropertyRange", link, named_class)


def some(link: Term, filler: Term) -> Term:
    return make("ObjectSomeValuesFrom", link, filler)


def only(link: Term, filler: Term) -> Term:
    return make("ObjectAllValuesFrom", link, filler)


def at_least(number: int, link: Term, filler: Term) -> Term:
    return Term("ObjectMinCardinality", (link, filler), str(number))


def at_most(number: int, link: Term) -> Term:
    return Term("ObjectMaxCardinality", (link, THING), str(number))


def both(*parts: Term) -> Term:
    return make("ObjectIntersectionOf", *sorted(parts))


def either(*parts: Term) -> Term:
    return make("ObjectUnionOf", *sorted(parts))


def outside(expression: Term) -> Term:
    return make("ObjectComplementOf", expression)


def replaced(term: Term, changes: Mapping[Term, Term]) -> Term:
    """Exchanges some entities of an axiom or expression for others."""
    args = [replaced(arg, changes) for arg in term.args]
    return changes.get(term) or (
        both(*args) if term.kind == "ObjectIntersectionOf" else term._replace(args=tuple(args))
    )
