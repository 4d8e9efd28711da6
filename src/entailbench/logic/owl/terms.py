"""OWL 2 axioms as immutable trees, named after the constructors of the functional syntax."""

import json
import sys
from collections.abc import Callable, Iterable, Iterator
from functools import cache
from typing import Any, NamedTuple

OWL = "http://www.w3.org/2002/07/owl#"
RDF = "http://www.w3.org/1999/02/22-rdf-syntax-ns#"
RDFS = "http://www.w3.org/2000/01/rdf-schema#"
XSD = "http://www.w3.org/2001/XMLSchema#"
TYPE, SUBCLASS = RDF + "type", RDFS + "subClassOf"

CLASS, INDIVIDUAL, PROPERTY = "Class", "NamedIndividual", "ObjectProperty"
DATA_PROPERTY, DATATYPE, LITERAL = "DataProperty", "Datatype", "Literal"
ENTITY_KINDS = frozenset({CLASS, INDIVIDUAL, PROPERTY, DATA_PROPERTY, DATATYPE})
_NEGATIVE_ASSERTIONS = ("NegativeObjectPropertyAssertion", "NegativeDataPropertyAssertion")
_POSITIVE_ASSERTIONS = ("ClassAssertion", "ObjectPropertyAssertion", "DataPropertyAssertion", "SameIndividual")
ASSERTION_KINDS = frozenset(_POSITIVE_ASSERTIONS + _NEGATIVE_ASSERTIONS)
FACT_KINDS = ASSERTION_KINDS | {"DifferentIndividuals"}
RULE, VARIABLE = "DLSafeRule", "Variable"
# A source's DifferentIndividuals. A context shows only the part of it that is about its own members.
ALL_DIFFERENT = "AllDifferent"
_EXPRESSION = "urn:entailbench:expression:"


class Term(NamedTuple):
    """An axiom, or any part of one.

    `value` is an entity's IRI, a literal's text, a cardinality or a facet's IRI. A literal's one argument is
    its datatype or a `Language`. Arguments whose order means nothing are sorted, so equal axioms are equal.
    """

    kind: str
    args: tuple["Term", ...] = ()
    value: str = ""


THING, NOTHING = Term(CLASS, (), OWL + "Thing"), Term(CLASS, (), OWL + "Nothing")
ANY_VALUE = Term(DATATYPE, (), RDFS + "Literal")
STRING = Term(DATATYPE, (), XSD + "string")
TOP_PROPERTIES = (Term(PROPERTY, (), OWL + "topObjectProperty"), Term(DATA_PROPERTY, (), OWL + "topDataProperty"))


class Fact(NamedTuple):
    """A class membership (by `TYPE`), a subsumption (by `SUBCLASS`) or an object-property link, as IRIs.

    The object of the first two may also stand for a class expression, by `expression_iri`.
    """

    subject: str
    predicate: str
    object: str

    @property
    def relation(self) -> str:
        """Returns the class of a membership or subsumption, or the property of a link."""
        return self.object if self.predicate in (TYPE, SUBCLASS) else self.predicate

    def axiom(self) -> Term:
        if self.predicate == TYPE:
            return make("ClassAssertion", class_of(self.object), individual(self.subject))
        if self.predicate == SUBCLASS:
            return make("SubClassOf", Term(CLASS, (), self.subject), class_of(self.object))
        link = Term(PROPERTY, (), self.predicate)
        return make("ObjectPropertyAssertion", link, individual(self.subject), individual(self.object))


def make(kind: str, *args: Term) -> Term:
    return Term(kind, args)


def individual(iri: str) -> Term:
    return Term(INDIVIDUAL, (), iri)


def expression_iri(expression: Term) -> str:
    """Returns an IRI from which `class_of` gets the class expression back."""
    return _EXPRESSION + to_json(expression)


def class_of(iri: str) -> Term:
    return from_json(iri.removeprefix(_EXPRESSION)) if iri.startswith(_EXPRESSION) else Term(CLASS, (), iri)


def variable(number: int) -> Term:
    return Term(VARIABLE, (), f"urn:swrl:var#x{number + 1}")


def variables_of(term: Term) -> list[Term]:
    """Returns the variables of a SWRL rule, or of a part of one, in the order in which they first occur."""
    return list(dict.fromkeys(part for part in walk(term) if part.kind == VARIABLE))


def fact_of(axiom: Term) -> Fact | None:
    """Returns the fact that the axiom states outright, or None if it is another kind of axiom."""
    if axiom.kind == "ClassAssertion" and axiom.args[0].kind == CLASS:
        return Fact(axiom.args[1].value, TYPE, axiom.args[0].value)
    if axiom.kind == "ObjectPropertyAssertion":
        link, subject, target = axiom.args
        return Fact(subject.value, link.value, target.value)
    if axiom.kind == "SubClassOf" and all(arg.kind == CLASS for arg in axiom.args):
        return Fact(axiom.args[0].value, SUBCLASS, axiom.args[1].value)
    return None


def is_builtin(entity: Term) -> bool:
    return entity.value.startswith((OWL, RDF, RDFS, XSD)) and (
        entity.kind == DATATYPE or entity.value.startswith((OWL + "top", OWL + "bottom")) or entity in (THING, NOTHING)
    )


def is_reserved(iri: str) -> bool:
    return iri.startswith((OWL, RDF, RDFS))


def walk(term: Term) -> Iterator[Term]:
    yield term
    for arg in term.args:
        yield from walk(arg)


def signature(terms: Iterable[Term]) -> set[Term]:
    """Returns the entities that the terms mention, except built-in ones such as owl:Thing."""
    return {part for term in terms for part in walk(term) if part.kind in ENTITY_KINDS and not is_builtin(part)}


def iris(entities: Iterable[Term], kind: str) -> list[str]:
    return sorted({entity.value for entity in entities if entity.kind == kind})


def split_iri(iri: str) -> tuple[str, str]:
    """Returns the IRI's namespace and local name."""
    body = iri.rstrip("/#")
    cut = max(body.rfind("#"), body.rfind("/"))
    if cut < 0:
        cut = body.rfind(":")
    return iri[: cut + 1], iri[cut + 1 :]


def substitute(term: Term, replacement: Callable[[Term], Term | None]) -> Term:
    """Rewrites the term from the top down, replacing each part for which `replacement` returns a term."""
    return replacement(term) or term._replace(args=tuple(substitute(arg, replacement) for arg in term.args))


def quoted(text: str) -> str:
    return '"' + text.replace("\\", "\\\\").replace('"', '\\"') + '"'


def functional(term: Term) -> str:
    """Writes the term in OWL functional syntax, with full IRIs."""
    if term.kind in ENTITY_KINDS:
        return f"<{term.value}>"
    if term.kind == VARIABLE:
        return f"Variable(<{term.value}>)"
    if term.kind == LITERAL:
        (tag,) = term.args
        return quoted(term.value) + (f"@{tag.value}" if tag.kind == "Language" else f"^^<{tag.value}>")
    inner = " ".join(functional(arg) for arg in term.args)
    if term.kind == "Facet":
        return f"<{term.value}> {inner}"
    if term.kind == ALL_DIFFERENT:
        return f"DifferentIndividuals({inner})"
    if term.kind == "HasKey":
        owner, *keys = term.args
        links = " ".join(functional(key) for key in keys if key.kind != DATA_PROPERTY)
        values = " ".join(functional(key) for key in keys if key.kind == DATA_PROPERTY)
        return f"HasKey({functional(owner)} ({links}) ({values}))"
    return f"{term.kind}({term.value} {inner})" if term.value else f"{term.kind}({inner})"


def to_json(term: Term) -> str:
    return json.dumps(term, separators=(",", ":"))


def from_json(text: str) -> Term:
    return from_tree(json.loads(text))


def from_tree(node: list[Any]) -> Term:
    kind, args, value = node
    return Term(sys.intern(kind), tuple(map(from_tree, args)), value) if args else _leaf(kind, value)


@cache
def _leaf(kind: str, value: str) -> Term:
    """Returns one shared object for each entity, which saves memory when many axioms mention it."""
    return Term(kind, (), value)
