"""Short names for the axioms and class expressions that the generators use. Unordered arguments are sorted."""

from entailbench.logic.owl.terms import THING, Term, make


def subclass(narrow: Term, wide: Term) -> Term:
    return make("SubClassOf", narrow, wide)


def member(named_class: Term, one: Term) -> Term:
    return make("ClassAssertion", named_class, one)


def linked(link: Term, subject: Term, target: Term) -> Term:
    return make("ObjectPropertyAssertion", link, subject, target)


def subproperty(narrow: Term, wide: Term) -> Term:
    return make("SubObjectPropertyOf", narrow, wide)


def different(first: Term, second: Term) -> Term:
    return make("DifferentIndividuals", *sorted([first, second]))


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
