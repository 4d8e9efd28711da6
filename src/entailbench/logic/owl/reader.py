"""Reads ontology files into terms, and says what it leaves out."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache
from typing import Any

from rdflib import OWL, RDF, SKOS, URIRef

from entailbench.logic.owl import owlapi
from entailbench.logic.owl.datatypes import beyond_hermit
from entailbench.logic.owl.documents import Document, Library, parse_owl
from entailbench.logic.owl.ontology import Ontology
from entailbench.logic.owl.owlapi import ANONYMOUS, Unsupported, java
from entailbench.logic.owl.terms import (
    ASSERTION_KINDS,
    INDIVIDUAL,
    RDFS,
    TOP_PROPERTIES,
    Term,
    functional,
    iris,
    is_reserved,
    make,
    signature,
    walk,
)
from entailbench.logic.owl.triples import METADATA, implied_schema, plain_assertions
from entailbench.sources.rdf import Triple, as_xml
from entailbench.sources.syntax import DEEPEST, RDF_XML, too_deep

LABELS = (RDFS + "label", str(SKOS.prefLabel))
_INVENTED = "http://org.semanticweb.owlapi/error#"  # OWLAPI's stand-in for an expression that it can't read.
_UNDECLARED = "whose property is not declared an object or a datatype property"


@dataclass(frozen=True)
class Reading:
    """`left_out` is by reason. `imports` says which file each import was taken to be."""

    axioms: set[Term]
    labels: dict[Term, str | None]
    left_out: dict[str, list[str]]
    imports: list[str]

    def without(self, reason: str, axioms: Collection[Term]) -> "Reading":
        left_out = self.left_out | ({reason: sorted(functional(axiom)[:500] for axiom in axioms)} if axioms else {})
        return Reading(self.axioms.difference(axioms), self.labels, left_out, self.imports)

    def ontology(self) -> Ontology:
        used = signature(self.axioms)
        labels = {e: label for e, label in sorted(self.labels.items()) if e in used or e.kind == INDIVIDUAL}
        return Ontology(sorted(self.axioms), labels)

    def for_contexts(self) -> "Reading":
        """Saying that individuals differ would make each a neighbour of every other. An answer needs names."""
        unnamed = {entity for entity in self.labels if entity.value.startswith(ANONYMOUS)}
        different = {axiom for axiom in self.axioms if axiom.kind == "DifferentIndividuals"}
        anonymous = [axiom for axiom in self.axioms - different if unnamed and not unnamed.isdisjoint(walk(axiom))]
        named = replace(self, labels={entity: label for entity, label in self.labels.items() if entity not in unnamed})
        named = named.without("axioms with an anonymous individual", anonymous)
        return named.without("axioms with DifferentIndividuals", different)


def read_axioms(
    sources: Sequence[tuple[str, bytes]], language: str = "en", ignored_imports: bool | Collection[str] = False
) -> Reading:
    """Merges the named documents, and those that they import."""
    owlapi.start()
    library, sorter = Library(sources, ignored_imports), _Sorter(language)
    triples = [triple for document in library.documents for triple in document.triples or _declarations(document)]
    plain, rest = plain_assertions(triples + implied_schema(triples))
    documents = library.documents
    if names := [document.name for document in documents if document.triples]:
        documents = [*documents, parse_owl(", ".join(names), RDF_XML, as_xml(rest))]
    for document in documents:
        try:
            for axiom in document.axioms:
                sorter.take(axiom, document.name)
        except RecursionError:
            raise too_deep(document.name) from None
    axioms = sorter.axioms | {term for term in plain if term.kind in ASSERTION_KINDS}
    entities = signature(axioms) | {entity for entity in (*sorter.declared, *plain) if entity.kind == INDIVIDUAL}
    unparsed = [triple for document in documents for triple in document.unparsed]
    left_out = sorter.left_out | sorter.undeclared(entities)
    left_out["triples that are not OWL"] = [
        triple for triple in unparsed if triple.split()[1][1:-1] not in sorter.notes
    ]
    left_out["imports that `ignore_imports` waives"] = library.waived
    labels = {entity: min(found)[-1] if (found := sorter.names.get(entity.value)) else None for entity in entities}
    reasons = {reason: sorted(things) for reason, things in sorted(left_out.items()) if things}
    return Reading(axioms, labels, reasons, library.found).without(
        "axioms that depend on a datatype outside OWL 2, such as xsd:date", beyond_hermit(axioms, _is_in_owl)
    )


class _Sorter:
    """Sorts OWLAPI's axioms into logical ones, declarations, labels and other annotations."""

    def __init__(self, language: str) -> None:
        self._language = language.lower()
        self.axioms: set[Term] = set()
        self.declared: set[Term] = set()
        self.names: dict[str, list[tuple[int, int, str]]] = defaultdict(list)
        self.left_out: dict[str, list[str]] = defaultdict(list)
        self.notes: dict[str, list[Any]] = defaultdict(list)
        self._about_notes: dict[str, list[Any]] = defaultdict(list)
        self._annotations: set[str] = set()

    def take(self, axiom: Any, origin: str) -> None:
        kind = axiom.getAxiomType().getName()
        if kind == "AnnotationAssertion":
            self.notes[link := _iri(axiom.getProperty())].append(axiom)
            if link in LABELS:
                self._label(axiom, LABELS.index(link))
        elif kind == "Declaration":
            if axiom.getEntity().isOWLAnnotationProperty():
                self._annotations.add(_iri(axiom.getEntity()))
            else:
                self.declared.add(owlapi.from_java(axiom.getEntity()))
        elif not axiom.isLogicalAxiom():
            link = axiom.getSubProperty() if kind.startswith("Sub") else axiom.getProperty()
            self._about_notes[_iri(link)].append(axiom)
        else:
            try:
                if _depth(term := owlapi.from_java(axiom)) > DEEPEST + 2:
                    raise too_deep(origin)
                self.axioms.update(_usable(term))
            except Unsupported as reason:
                self.left_out[f"axioms with {reason}"].append(str(axiom.toString())[:500])

    def _label(self, axiom: Any, rank: int) -> None:
        if isinstance(value := axiom.getValue(), java("org.semanticweb.owlapi.model.OWLLiteral")):
            tag, text = value.getLang().lower(), " ".join(value.getLiteral().split())
            fits = [tag == self._language, tag.split("-")[0] == self._language.split("-")[0], not tag]
            if text and any(fits):
                self.names[str(axiom.getSubject().toString())].append((fits.index(True), rank, text))

    def undeclared(self, entities: set[Term]) -> dict[str, list[str]]:
        """RDF parsers take a property that nothing declares for an annotation."""
        individuals = set(iris(entities, INDIVIDUAL))
        schema = {entity.value for entity in entities | self.declared} - individuals

        def doubtful(uses: dict[str, list[Any]]) -> Iterator[Any]:
            links = (link for link in uses if link not in self._annotations and not link.startswith(METADATA))
            return (use for link in links for use in uses[link])

        facts = [
            str(use.toString())
            for use in doubtful(self.notes)
            if (subject := str(use.getSubject().toString())) in individuals
            or not (subject in schema or str(use.getValue().toString()).startswith('"'))
        ]
        axioms = [str(use.toString()) for use in doubtful(self._about_notes)]
        return {f"facts {_UNDECLARED}": facts, f"axioms {_UNDECLARED}": axioms}


def _iri(entity: Any) -> str:
    return str(entity.getIRI().toString())


def _depth(term: Term) -> int:
    return 1 + max(map(_depth, term.args), default=0)


def _usable(axiom: Term) -> Iterator[Term]:
    if any(part.value.startswith(_INVENTED) for part in walk(axiom)):
        raise Unsupported("an expression that is not valid OWL")
    if any(is_reserved(entity.value) for entity in signature([axiom])):
        raise Unsupported("a word of RDF or OWL itself, such as rdf:type, as a name")
    if axiom.kind.endswith("ObjectPropertyAssertion") and axiom.args[0].kind == "ObjectInverseOf":
        inverse, subject, target = axiom.args
        axiom = make(axiom.kind, inverse.args[0], target, subject)
    says_nothing = (axiom.kind.startswith("Sub") and axiom.args[1] in TOP_PROPERTIES) or (
        axiom.kind.startswith(("Equivalent", "Same")) and len(axiom.args) < 2
    )
    is_about_top = axiom.kind.startswith(("Reflexive", "Symmetric", "Transitive")) and axiom.args[0] in TOP_PROPERTIES
    if not (says_nothing or is_about_top):
        yield axiom


@cache
def _is_in_owl(datatype: Term) -> bool:
    return bool(java("org.semanticweb.owlapi.vocab.OWL2Datatype").isBuiltIn(owlapi.iri(datatype.value)))


def _declarations(document: Document) -> Iterator[Triple]:
    for kind, sort in (("Object", OWL.ObjectProperty), ("Data", OWL.DatatypeProperty)):
        links = (link for axiom in document.axioms for link in getattr(axiom, f"get{kind}PropertiesInSignature")())
        yield from ((URIRef(iri), RDF.type, sort) for iri in sorted(set(map(_iri, links))))
