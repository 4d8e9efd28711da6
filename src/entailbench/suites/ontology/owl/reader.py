"""Reads ontology files into terms. Nothing here opens a file or a URL that a document names."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cache
from typing import Any

import jpype
from rdflib import OWL, RDF, URIRef

from entailbench.errors import UserError
from entailbench.suites.ontology.owl import owlapi
from entailbench.suites.ontology.owl.datatypes import beyond_hermit
from entailbench.suites.ontology.owl.ontology import Ontology
from entailbench.suites.ontology.owl.owlapi import Unsupported, java
from entailbench.suites.ontology.owl.terms import (
    INDIVIDUAL,
    RDFS,
    TOP_PROPERTIES,
    TYPE,
    Term,
    functional,
    iris,
    make,
    signature,
    walk,
)
from entailbench.suites.rdf import Triple, as_xml, read_triples
from entailbench.suites.syntax import (
    BASE,
    FUNCTIONAL,
    JSON_LD,
    MANCHESTER,
    OWL_XML,
    PARSERS,
    RDF_XML,
    TURTLE,
    decode,
    sniff,
    syntax_error,
)

LABELS = (RDFS + "label", "http://www.w3.org/2004/02/skos/core#prefLabel")
_IMPORTS = {
    FUNCTIONAL: r"Import\s*\(\s*<([^>]*)>",
    MANCHESTER: r"Import:\s*<([^>]*)>",
    OWL_XML: r"<(?:\w+:)?Import>\s*([^<\s]*)",
}
_METADATA = ("http://www.w3.org/", "http://purl.org/dc/")
_INVENTED = "http://org.semanticweb.owlapi/error#"  # OWLAPI's stand-in for an expression that it can't read.


@dataclass
class _Document:
    name: str
    iris: set[str]
    imports: set[str]
    axioms: list[Any]
    unparsed: list[str] = field(default_factory=list)


def read_ontology(sources: Sequence[tuple[str, bytes]]) -> tuple[Ontology, dict[str, list[str]]]:
    """Merge the named documents. Also returns what was left out, by reason."""
    owlapi.start()
    documents = _parse_all(sources)
    _require_imports(documents)
    axioms: set[Term] = set()
    declared: set[Term] = set()
    names: dict[str, list[tuple[int, int, str]]] = defaultdict(list)
    left_out: dict[str, list[str]] = defaultdict(list)
    links: dict[str, list[Any]] = defaultdict(list)
    annotations: set[str] = set()
    for document in documents:
        for axiom in document.axioms:
            kind = axiom.getAxiomType().getName()
            if kind == "AnnotationAssertion":
                _note_label(axiom, names)
                links[str(axiom.getProperty().getIRI().toString())].append(axiom)
            elif kind == "Declaration":
                if axiom.getEntity().isOWLAnnotationProperty():
                    annotations.add(str(axiom.getEntity().getIRI().toString()))
                else:
                    declared.add(owlapi.from_java(axiom.getEntity()))
            elif axiom.isLogicalAxiom():
                try:
                    axioms.update(_usable(owlapi.from_java(axiom)))
                except Unsupported as reason:
                    left_out[f"axioms with {reason}"].append(str(axiom.toString())[:500])
    unclear = beyond_hermit(axioms, _is_in_owl)
    left_out["axioms that depend on a datatype outside OWL 2, such as xsd:date"] = list(map(functional, unclear))
    axioms -= unclear
    individuals = set(iris(signature(axioms) | declared, INDIVIDUAL))
    left_out["facts whose property is not declared an object or a datatype property"] = [
        str(use.toString())
        for link, uses in links.items()
        if link not in annotations and not link.startswith(_METADATA)  # RDF parsers take these for annotations.
        for use in uses
        if str(use.getSubject().toString()) in individuals or not str(use.getValue().toString()).startswith('"')
    ]
    unparsed = [triple for document in documents for triple in document.unparsed]
    left_out["triples that are not OWL"] = [triple for triple in unparsed if triple.split()[1][1:-1] not in links]
    entities = signature(axioms) | {entity for entity in declared if entity.kind == INDIVIDUAL}
    labels = {entity: min(names[entity.value])[2] if names[entity.value] else None for entity in entities}
    reasons = {reason: sorted(things) for reason, things in sorted(left_out.items()) if things}
    return Ontology(sorted(axioms), labels), reasons


def _usable(axiom: Term) -> Iterator[Term]:
    if axiom.kind == "DifferentIndividuals":
        raise Unsupported("DifferentIndividuals")
    for part in walk(axiom):
        if part.value.startswith(_INVENTED):
            raise Unsupported("an expression that is not valid OWL")
    if axiom.kind.endswith("ObjectPropertyAssertion") and axiom.args[0].kind == "ObjectInverseOf":
        inverse, subject, target = axiom.args
        axiom = make(axiom.kind, inverse.args[0], target, subject)
    says_nothing = (axiom.kind.startswith("Sub") and axiom.args[1] in TOP_PROPERTIES) or (
        axiom.kind.startswith(("Equivalent", "Same")) and len(axiom.args) < 2
    )
    if not says_nothing:
        yield axiom


@cache
def _is_in_owl(datatype: Term) -> bool:
    return bool(java("org.semanticweb.owlapi.vocab.OWL2Datatype").isBuiltIn(owlapi.iri(datatype.value)))


def _note_label(axiom: Any, names: dict[str, list[tuple[int, int, str]]]) -> None:
    annotation, value = str(axiom.getProperty().getIRI().toString()), axiom.getValue()
    if annotation in LABELS and isinstance(value, java("org.semanticweb.owlapi.model.OWLLiteral")):
        language, text = value.getLang().lower(), " ".join(value.getLiteral().split())
        # Questions are in English, so an IRI's local name beats a label in another language.
        if text and language.split("-")[0] in ("en", ""):
            names[str(axiom.getSubject().toString())].append((LABELS.index(annotation), not language, text))


def _parse_all(sources: Sequence[tuple[str, bytes]]) -> list[_Document]:
    """RDF documents are parsed as one graph, because one file's declarations give another's triples meaning."""
    documents: list[_Document] = []
    triples: list[Triple] = []
    names = []
    for name, content in sources:
        syntax, text = sniff(name, decode(name, content))
        if syntax in (RDF_XML, TURTLE, JSON_LD):
            own = read_triples(name, syntax, text)
            headers = {s for s, p, o in own if (p, o) == (RDF.type, OWL.Ontology)}
            headers |= {o for _, p, o in own if p == OWL.versionIRI}
            imports = {str(o) for _, p, o in own if p == OWL.imports}
            documents.append(_Document(name, set(map(str, headers)), imports, []))
            triples += [triple for triple in own if triple[1] != OWL.imports]
            names.append(name)
        else:
            documents.append(_parse(name, syntax, text))
            triples += _declarations(documents[-1])
    if names:
        documents.append(_parse(", ".join(names), RDF_XML, as_xml(triples)))
    return documents


def _declarations(document: _Document) -> Iterator[Triple]:
    for kind, sort in (("Object", OWL.ObjectProperty), ("Data", OWL.DatatypeProperty)):
        links = (link for axiom in document.axioms for link in getattr(axiom, f"get{kind}PropertiesInSignature")())
        yield from ((URIRef(iri), RDF.type, sort) for iri in sorted({link.getIRI().toString() for link in links}))


def _parse(name: str, syntax: str, text: str) -> _Document:
    manager = owlapi.new_manager()  # It has no loading factory, so it cannot follow an import.
    ontology = manager.createOntology()
    options = java("org.semanticweb.owlapi.model.OWLOntologyLoaderConfiguration")()
    imports = {"".join(found) for found in re.findall(_IMPORTS.get(syntax, "(?!)"), text)}
    for target in imports:
        options = options.addIgnoredImport(owlapi.iri(target))
    if syntax == MANCHESTER:  # Its parser cannot ignore an import.
        text = re.sub(_IMPORTS[syntax], "", text)
    parser = java(PARSERS[syntax])()
    parser.setOWLOntologyManager(manager)
    try:
        source = java("org.semanticweb.owlapi.io.StringDocumentSource")(text, owlapi.iri(BASE))
        form = parser.parse(source, ontology, options)
    except jpype.JException as error:
        raise syntax_error(name, syntax, str(error.getMessage())) from None
    identity = ontology.getOntologyID()
    unparsed = form.getOntologyLoaderMetaData().getUnparsedTriples() if syntax == RDF_XML else []
    return _Document(
        name,
        {str(iri.toString()) for iri in (identity.getOntologyIRI(), identity.getVersionIRI()) if iri},
        {str(declaration.getIRI().toString()) for declaration in ontology.getImportsDeclarations()}
        | (imports if syntax == MANCHESTER else set()),
        list(ontology.getAxioms()),
        [line for triple in unparsed if not _is_misreported(line := str(triple.toString()))],
    )


def _is_misreported(triple: str) -> bool:
    """OWLAPI lists as unparsed some types that it did read: unnamed classes, and AllDifferent."""
    return bool(re.search(rf"<{TYPE}> (_:|<{OWL}AllDifferent>)", triple))


def _require_imports(documents: Sequence[_Document]) -> None:
    given = {iri.rstrip("/#") for document in documents for iri in document.iris}
    files = {re.split(r"[/\\]", document.name)[-1] for document in documents}
    for document in documents:
        for target in sorted(document.imports):
            if target.rstrip("/#") not in given and target.rsplit("/", 1)[-1] not in files:
                raise UserError(
                    f"{document.name} imports <{target}>, and imports are never fetched. "
                    "Make `source` a list and add that ontology's file, or remove the import."
                )
