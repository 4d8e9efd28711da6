"""Converts SWRL rules to and from terms. A rule applies to named individuals only, which keeps it decidable.

A rule is DLSafeRule(Body(atoms), Head(atoms)). An atom about a data value becomes a class atom, so that every variable
stands for an individual.
"""

from collections import Counter
from collections.abc import Iterator, Mapping
from decimal import Decimal, InvalidOperation
from typing import Any

from entailbench.logic.owl import owlapi
from entailbench.logic.owl.owlapi import Unsupported
from entailbench.logic.owl.terms import (
    ANY_VALUE,
    DATATYPE,
    LITERAL,
    RULE,
    VARIABLE,
    XSD,
    Term,
    make,
    split_iri,
    substitute,
    variable,
    variables_of,
    walk,
)

_FACETS = {
    "greaterThan": ("minExclusive", "maxExclusive"),
    "greaterThanOrEqual": ("minInclusive", "maxInclusive"),
    "lessThan": ("maxExclusive", "minExclusive"),
    "lessThanOrEqual": ("maxInclusive", "minInclusive"),
}
_FLOATS = (XSD + "float", XSD + "double")


def _argument(thing: Any) -> Term:
    if (name := type(thing).__name__).endswith("VariableImpl"):
        return Term(VARIABLE, (), str(thing.getIRI().toString()))
    return owlapi.from_java(thing.getLiteral() if "Literal" in name else thing.getIndividual())


def _atom(thing: Any) -> Term:
    kind = type(thing).__name__.rpartition("SWRL")[2].removesuffix("Impl")
    if kind == "BuiltInAtom":
        return Term(kind, tuple(map(_argument, thing.getArguments())), split_iri(thing.getPredicate().toString())[1])
    if kind in ("ClassAtom", "DataRangeAtom"):
        return make(kind, owlapi.from_java(thing.getPredicate()), _argument(thing.getArgument()))
    ends = _argument(thing.getFirstArgument()), _argument(thing.getSecondArgument())
    return make(kind, *([owlapi.from_java(thing.getPredicate())] if "Property" in kind else []), *ends)


def rule_from_java(rule: Any, value_types: Mapping[Term, str]) -> Term:
    """`value_types` gives the datatype of each data property's values. Raises Unsupported if the rule has no term."""
    for note in rule.getAnnotations():
        if str(note.getProperty().toString()).endswith("isRuleEnabled>") and "false" in str(note.getValue().toString()):
            raise Unsupported("a SWRL rule that is switched off")
    body, head = (sorted(map(_atom, atoms)) for atoms in (rule.getBody(), rule.getHead()))
    uses = Counter(part for atom in head + body if atom.kind != "BuiltInAtom" for part in walk(atom))
    tests = [atom for atom in body if atom.kind == "BuiltInAtom"]
    body = [_as_class_atom(atom, tests, uses, value_types) for atom in body if atom.kind != "BuiltInAtom"]
    head = [_as_class_atom(atom, [], Counter(), value_types) for atom in head]
    if tests or any(atom.kind in ("BuiltInAtom", "DataRangeAtom", "DataPropertyAtom") for atom in body + head):
        raise Unsupported("a SWRL rule that does more with data values than compare one with a number")
    if not (body and head and set(variables_of(make("Head", *head))) <= set(variables_of(make("Body", *body)))):
        raise Unsupported("a SWRL rule with no condition, no conclusion, or a variable that no condition has")
    whole = make(RULE, make("Body", *body), make("Head", *head))
    numbered = {old: variable(number) for number, old in enumerate(variables_of(whole))}
    return substitute(whole, numbered.get)


def _as_class_atom(atom: Term, tests: list[Term], uses: Counter[Term], value_types: Mapping[Term, str]) -> Term:
    """Rewrites an atom about a data value, if its variable occurs only in `tests`. Those tests leave the list."""
    if atom.kind != "DataPropertyAtom":
        return atom
    link, subject, value = atom.args
    if value.kind == LITERAL:
        return make("ClassAtom", make("DataHasValue", link, value), subject)
    if uses[value] != 1:
        return atom
    own = [test for test in tests if value in test.args]
    datatype = Term(DATATYPE, (), value_types[link] if value_types.get(link) in _FLOATS else XSD + "decimal")
    facets = [list(_facets(test, value, datatype)) for test in own]
    if not all(facets):
        return atom
    tests[:] = [test for test in tests if test not in own]
    limits = make("DatatypeRestriction", datatype, *sorted({facet for some in facets for facet in some}))
    return make("ClassAtom", make("DataSomeValuesFrom", link, limits if own else ANY_VALUE), subject)


def _facets(test: Term, value: Term, datatype: Term) -> Iterator[Term]:
    """Yields the limits that a comparison with a number puts on the value, or nothing if it is another test."""
    others = [arg for arg in test.args if arg != value]
    if len(test.args) != 2 or len(others) != 1 or others[0].kind != LITERAL:
        return
    try:
        number = Decimal(others[0].value)
    except InvalidOperation:
        return
    names = ["minInclusive", "maxInclusive"] if test.value == "equal" else []
    names += [_FACETS[test.value][test.args.index(value)]] if test.value in _FACETS else []
    is_whole = datatype.value not in _FLOATS and number == number.to_integral_value()
    text = f"{number.to_integral_value():f}" if is_whole else f"{number:f}"
    bound = Term(LITERAL, (Term(DATATYPE, (), XSD + "integer") if is_whole else datatype,), text)
    yield from (Term("Facet", (bound,), XSD + name) for name in names if number.is_finite())
