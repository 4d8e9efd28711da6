"""Reads ontology files into terms, and says what it leaves out."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from functools import cache
from typing import Any

from rdflib import OWL, RDF, SKOS, BNode, Literal, URIRef

from entailbench.logic.owl import owlapi, terms
from entailbench.logic.owl.datatypes import with_unknown_datatypes
from entailbench.logic.owl.documents import Document, Library, parse_owl
from entailbench.logic.owl.imports import normalised_iri
from entailbench.logic.owl.metadata import split_metadata
from entailbench.logic.owl.owlapi import ANONYMOUS, Unsupported, java
from entailbench.logic.owl.reading import Reading
from entailbench.logic.owl.swrl import rule_from_java
from entailbench.logic.owl.terms import INDIVIDUAL, TOP_PROPERTIES, Term, iris, make, signature
from entailbench.logic.owl.triples import (
    METADATA,
    deprecated_in,
    implied_schema,
    plain_assertions,
    split_shapes,
    with_plain_labels,
    without_second_sort,
)
from entailbench.sources.obo import PURL
from entailbench.sources.rdf import Triple, as_xml
from entailbench.sources.syntax import DEEPEST, RDF_XML, too_deep

LABELS = (terms.RDFS + "label", str(SKOS.prefLabel))
# The names that OWLAPI makes up for an expression that it cannot read, and for a blank node where a name must be.
_INVENTED = re.compile(rf"http://org.semanticweb.owlapi/error#|_:|(?!{ANONYMOUS}).*genid-nodeid-")
_OBSOLETE = re.compile(r"(?i)obsolete[ _]")
_NOTES = (terms.RDF, terms.RDFS, terms.OWL, "http://purl.org/dc/")  # Their links between individuals are no facts.
_UNDECLARED = "whose property is not declared an object or a datatype property"


def read_axioms(
    sources: Sequence[tuple[str, bytes]], language: str = "en", ignored_imports: bool | Collection[str] = False
) -> Reading:
    """Reads and merges the (name, content) sources and all that they import. Labels are taken in `language`."""
    library = Library(sources, ignored_imports)
    reading = axioms_in(library.documents, language)
    waived = {"imports that `ignore_imports` waives": sorted(library.waived)} if library.waived else {}
    return replace(reading, left_out=reading.left_out | waived, imports=library.found)


def axioms_in(documents: Sequence[Document], language: str) -> Reading:
    """Merges documents that are already parsed."""
    owlapi.start()
    collector, own_iris = _Collector(language), {normalised_iri(iri) for one in documents for iri in one.iris}
    triples = [triple for document in documents for triple in document.triples or _property_declarations(document)]
    deprecated = deprecated_in([*triples, *(triple for document in documents for triple in document.annotations())])
    triples, shapes = split_shapes(with_plain_labels(triples))
    triples, metadata = split_metadata(triples, own_iris)
    nameless = [triple for triple in triples if isinstance(triple[0], Literal)]
    triples = without_second_sort([triple for triple in triples if not isinstance(triple[0], Literal)])
    plain, rest = plain_assertions(triples + implied_schema(triples))
    if names := [document.name for document in documents if document.triples]:
        documents = [*documents, parse_owl(", ".join(names), RDF_XML, as_xml(rest))]
    for document in documents:
        try:
            for axiom in document.axioms:
                collector.add(axiom, document.name)
        except RecursionError:
            raise too_deep(document.name) from None
    collector.axioms |= {term for term in plain if term.kind in terms.ASSERTION_KINDS}
    collector.convert_rules()
    axioms = collector.axioms
    entities = signature(axioms) | {entity for entity in (*collector.declared, *plain) if entity.kind == INDIVIDUAL}
    unparsed = [triple for document in documents for triple in document.unparsed]
    left_out = collector.left_out | collector.undeclared(entities)
    left_out["triples that are not OWL"] = [t for t in unparsed if t.split()[1][1:-1] not in collector.annotations]
    left_out["SHACL shapes"] = list({f"<{subject}>" for subject, _, _ in shapes if isinstance(subject, URIRef)})
    left_out["triples whose subject is a text or a number"] = list(map(_as_text, nameless))
    left_out["facts about the ontology itself and its authors"] = [
        _as_text(triple) for triple in metadata if triple[1] == RDF.type and not terms.is_reserved(str(triple[2]))
    ]
    labels = {e: min(found)[-1] if (found := collector.labels.get(e.value)) else None for e in entities}
    deprecated |= {e.value for e, label in labels.items() if e.value.startswith(PURL) and _OBSOLETE.match(label or "")}
    reasons = {reason: sorted(things) for reason, things in sorted(left_out.items()) if things}
    schema = {entity.value for entity in entities | collector.declared if entity.kind != INDIVIDUAL}
    reading = Reading(axioms, labels, reasons, [], deprecated, own_iris, schema)
    reason = "axioms that depend on a datatype outside OWL 2, such as xsd:date"
    return reading.without(reason, with_unknown_datatypes(axioms, _is_in_owl2))


def _as_text(triple: Triple) -> str:
    return " ".join(
        "[]" if isinstance(node, BNode) else node.n3() if isinstance(node, Literal) else f"<{node}>" for node in triple
    )


class _Collector:
    """Sorts OWLAPI's axioms into logical ones, declarations, labels and other annotations."""

    def __init__(self, language: str) -> None:
        self._language = language.lower()
        self.axioms: set[Term] = set()
        self.declared: set[Term] = set()
        self.labels: dict[str, list[tuple[int, int, str]]] = defaultdict(list)  # The best label sorts first.
        self.left_out: dict[str, list[str]] = defaultdict(list)
        self.annotations: dict[str, list[Any]] = defaultdict(list)
        self._annotation_axioms: dict[str, list[Any]] = defaultdict(list)
        self._annotation_properties: set[str] = set()
        self._rules: list[Any] = []

    def add(self, axiom: Any, origin: str) -> None:
        kind = axiom.getAxiomType().getName()
        if kind == "AnnotationAssertion":
            self.annotations[link := _iri(axiom.getProperty())].append(axiom)
            if link in LABELS:
                self._add_label(axiom, LABELS.index(link))
        elif kind == "Declaration":
            if axiom.getEntity().isOWLAnnotationProperty():
                self._annotation_properties.add(_iri(axiom.getEntity()))
            else:
                self.declared.add(owlapi.from_java(axiom.getEntity()))
        elif kind == "Rule":
            self._rules.append(axiom)
        elif not axiom.isLogicalAxiom():
            link = axiom.getSubProperty() if kind.startswith("Sub") else axiom.getProperty()
            self._annotation_axioms[_iri(link)].append(axiom)
        else:
            try:
                if _depth(term := owlapi.from_java(axiom)) > DEEPEST + 2:
                    raise too_deep(origin)
                self.axioms.update(_normalised(term))
            except Unsupported as reason:
                self.left_out[f"axioms with {reason}"].append(str(axiom.toString())[:500])

    def convert_rules(self) -> None:
        """Adds the SWRL rules to the axioms. It comes last, as a rule's comparisons depend on the values' datatypes."""
        sources = sorted(
            a for a in self.axioms if self._rules and a.kind in ("DataPropertyAssertion", "DataPropertyRange")
        )
        value_types = {axiom.args[0]: (axiom.args[-1].args or axiom.args[-1:])[0].value for axiom in sources}
        for rule in self._rules:
            try:
                self.axioms.update(_normalised(rule_from_java(rule, value_types)))
            except Unsupported as reason:
                self.left_out[f"axioms with {reason}"].append(str(rule.toString())[:500])

    def _add_label(self, axiom: Any, rank: int) -> None:
        if isinstance(value := axiom.getValue(), java("org.semanticweb.owlapi.model.OWLLiteral")):
            tag, text = value.getLang().lower(), " ".join(value.getLiteral().split())
            fits = [tag == self._language, tag.split("-")[0] == self._language.split("-")[0], not tag]
            if text and any(fits):
                self.labels[str(axiom.getSubject().toString())].append((fits.index(True), rank, text))

    def undeclared(self, entities: set[Term]) -> dict[str, list[str]]:
        """Lists, by reason, the likely facts and axioms that were read as annotations for lack of a declaration."""
        individuals = set(iris(entities, INDIVIDUAL))
        schema = {entity.value for entity in entities | self.declared} - individuals

        def of_undeclared_properties(uses: dict[str, list[Any]]) -> Iterator[Any]:
            links = (link for link in uses if link not in self._annotation_properties and not link.startswith(METADATA))
            return (use for link in links for use in uses[link])

        facts = [
            str(use.toString())
            for use in of_undeclared_properties(self.annotations)
            if (subject := str(use.getSubject().toString())) in individuals
            or not (subject in schema or str(use.getValue().toString()).startswith('"'))
        ]
        axioms = [str(use.toString()) for use in of_undeclared_properties(self._annotation_axioms)]
        notes = [  # Their property is a logical one too, or is one of the W3C's, such as skos:broader.
            str(use.toString())
            for link, uses in self.annotations.items()
            if link in schema or (link.startswith(METADATA) and not link.startswith(_NOTES))
            for use in uses
            if str(use.getSubject().toString()) not in schema
            and (link in schema or not str(use.getValue().toString()).startswith('"'))
        ]
        return {f"facts {_UNDECLARED}": facts, f"axioms {_UNDECLARED}": axioms, "facts that are annotations": notes}


def _iri(entity: Any) -> str:
    return str(entity.getIRI().toString())


def _depth(term: Term) -> int:
    return 1 + max(map(_depth, term.args), default=0)


def _normalised(axiom: Term) -> Iterator[Term]:
    """Yields the axiom, with an inverse link turned round, unless it is trivially true. May raise Unsupported."""
    if any(_INVENTED.match(entity.value) for entity in signature([axiom])):
        raise Unsupported("an expression that is not valid OWL")
    if any(terms.is_reserved(entity.value) for entity in signature([axiom])):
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
def _is_in_owl2(datatype: Term) -> bool:
    return bool(java("org.semanticweb.owlapi.vocab.OWL2Datatype").isBuiltIn(owlapi.iri(datatype.value)))


def _property_declarations(document: Document) -> Iterator[Triple]:
    for kind, sort in (("Object", OWL.ObjectProperty), ("Data", OWL.DatatypeProperty)):
        links = (link for axiom in document.axioms for link in getattr(axiom, f"get{kind}PropertiesInSignature")())
        yield from ((URIRef(iri), RDF.type, sort) for iri in sorted(set(map(_iri, links))))
