"""Reads ontology files into terms. Nothing here opens a file or a URL that a document names."""

import json
import logging
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

import jpype
import rdflib

from entailbench.errors import UserError
from entailbench.suites.ontology.owl import owlapi
from entailbench.suites.ontology.owl.ontology import Ontology
from entailbench.suites.ontology.owl.owlapi import Unsupported, java
from entailbench.suites.ontology.owl.syntax import JSON_LD, PARSERS, RDF_XML, TURTLE, decode, sniff
from entailbench.suites.ontology.owl.terms import (
    DATATYPE,
    INDIVIDUAL,
    RDFS,
    TOP_PROPERTIES,
    Term,
    functional,
    signature,
    walk,
)

# Relative IRIs resolve against this, and not against the file's path, so that items are the same everywhere.
BASE = "http://entailbench.invalid/source"
LABELS = (RDFS + "label", "http://www.w3.org/2004/02/skos/core#prefLabel")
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
    for document in documents:
        left_out["triples that are not OWL"] += document.unparsed
        for axiom in document.axioms:
            kind = axiom.getAxiomType().getName()
            if kind == "AnnotationAssertion":
                _note_label(axiom, names)
            elif kind == "Declaration":
                if not axiom.getEntity().isOWLAnnotationProperty():
                    declared.add(owlapi.from_java(axiom.getEntity()))
            elif axiom.isLogicalAxiom():
                try:
                    axioms.update(_usable(owlapi.from_java(axiom)))
                except Unsupported as reason:
                    left_out[f"axioms with {reason}"].append(str(axiom.toString())[:500])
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
        if part.kind == "DatatypeRestriction" and not _has_facets(part.args[0]):
            raise Unsupported(f"facets on {functional(part.args[0])}, which OWL 2 does not define")
    says_nothing = (axiom.kind.startswith("Sub") and axiom.args[1] in TOP_PROPERTIES) or (
        axiom.kind.startswith(("Equivalent", "Same")) and len(axiom.args) < 2
    )
    if not says_nothing:
        yield axiom


def _has_facets(datatype: Term) -> bool:
    known = java("org.semanticweb.owlapi.vocab.OWL2Datatype")
    return datatype.kind == DATATYPE and bool(known.isBuiltIn(owlapi.to_java(datatype).getIRI()))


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
    graphs: list[tuple[str, rdflib.Graph]] = []
    for name, content in sources:
        syntax, text = sniff(name, decode(name, content))
        if syntax in (RDF_XML, TURTLE, JSON_LD):
            graphs.append((name, _graph(name, syntax, text)))
        else:
            documents.append(_parse(name, syntax, text))
    if graphs:
        merged = rdflib.Graph()
        for name, graph in graphs:
            headers = set(graph.subjects(rdflib.RDF.type, rdflib.OWL.Ontology))
            headers |= set(graph.objects(None, rdflib.OWL.versionIRI))  # type: ignore[arg-type]
            imports = {str(target) for target in graph.objects(None, rdflib.OWL.imports)}
            documents.append(_Document(name, {str(header) for header in headers}, imports, []))
            merged += graph
        merged.remove((None, rdflib.OWL.imports, None))
        _declare(merged, documents)
        documents.append(_parse(", ".join(name for name, _ in graphs), RDF_XML, _as_xml(merged)))
    return documents


def _declare(graph: rdflib.Graph, documents: Sequence[_Document]) -> None:
    """Tell the RDF parser which properties the documents in other syntaxes declare."""
    for document in documents:
        for axiom in document.axioms:
            for kind in ("Object", "Data"):
                for link in getattr(axiom, f"get{kind}PropertiesInSignature")():
                    sort = rdflib.OWL.ObjectProperty if kind == "Object" else rdflib.OWL.DatatypeProperty
                    graph.add((rdflib.URIRef(link.getIRI().toString()), rdflib.RDF.type, sort))


def _graph(name: str, syntax: str, text: str) -> rdflib.Graph:
    logging.getLogger("rdflib").setLevel(logging.CRITICAL)
    rdflib.NORMALIZE_LITERALS = False
    graph = rdflib.Graph()
    try:
        if syntax == JSON_LD:
            _refuse_remote_contexts(name, json.loads(text))
        form = {RDF_XML: "xml", TURTLE: "turtle", JSON_LD: "json-ld"}[syntax]
        graph.parse(data=text, format=form, publicID=BASE)
    except UserError:
        raise
    except Exception as error:  # rdflib's parsers raise anything from AssertionError to SAXParseException.
        raise _syntax_error(name, syntax, str(error) or "the file ends too early") from None
    return graph


def _refuse_remote_contexts(name: str, node: object, is_context: bool = False) -> None:
    if isinstance(node, str) and is_context:
        raise UserError(
            f"{name}: its JSON-LD context is at {node}, which is never fetched. Paste the context in."
        )
    if isinstance(node, dict):
        for key, value in node.items():
            _refuse_remote_contexts(name, value, key in ("@context", "@import"))
    elif isinstance(node, list):
        for value in node:
            _refuse_remote_contexts(name, value, is_context)


def _as_xml(graph: rdflib.Graph) -> str:
    """RDF/XML in which any IRI can be a predicate. Triples are sorted, since OWLAPI's guesses follow order."""

    def escaped(text: str) -> str:
        text = re.sub("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]", " ", text)  # XML cannot hold these.
        return re.sub('[&<>"\t\r\n]', lambda found: f"&#{ord(found[0])};", text)

    blanks: dict[object, int] = {}

    def reference(node: object, attribute: str) -> str:
        if isinstance(node, rdflib.BNode):
            return f'rdf:nodeID="genid{blanks.setdefault(node, len(blanks))}"'
        return f'rdf:{attribute}="{escaped(str(node))}"'

    lines = [f'<rdf:RDF xmlns:rdf="{rdflib.RDF}">']
    for subject, link, value in sorted(graph, key=lambda t: (t[1] != rdflib.RDF.type, *map(str, t))):
        local = re.search(r"[A-Za-z_][A-Za-z0-9_.-]*$", str(link))
        if not local:
            raise UserError(f"The property <{link}> must end in a name that starts with a letter. Rename it.")
        tag = f'p:{local[0]} xmlns:p="{escaped(str(link)[: local.start()])}"'
        if not isinstance(value, rdflib.Literal):
            element = f"<{tag} {reference(value, 'resource')}/>"
        else:
            language = f' xml:lang="{value.language}"' if value.language else ""
            datatype = f" {reference(value.datatype, 'datatype')}" if value.datatype else ""
            element = f"<{tag}{language}{datatype}>{escaped(str(value))}</p:{local[0]}>"
        lines.append(f"<rdf:Description {reference(subject, 'about')}>{element}</rdf:Description>")
    return "\n".join([*lines, "</rdf:RDF>"])


def _parse(name: str, syntax: str, text: str) -> _Document:
    manager = owlapi.new_manager()  # It has no loading factory, so it cannot follow an import.
    ontology = manager.createOntology()
    options = java("org.semanticweb.owlapi.model.OWLOntologyLoaderConfiguration")()
    for target in re.findall(r"Import\s*[(:]\s*<([^>]*)>|<(?:\w+:)?Import>\s*([^<\s]*)", text):
        options = options.addIgnoredImport(owlapi.iri("".join(target)))
    parser = java(PARSERS[syntax])()
    parser.setOWLOntologyManager(manager)
    try:
        source = java("org.semanticweb.owlapi.io.StringDocumentSource")(text, owlapi.iri(BASE))
        form = parser.parse(source, ontology, options)
    except jpype.JException as error:
        raise _syntax_error(name, syntax, str(error.getMessage())) from None
    identity = ontology.getOntologyID()
    report = form.getOntologyLoaderMetaData() if syntax == RDF_XML else None
    return _Document(
        name,
        {str(iri.toString()) for iri in (identity.getOntologyIRI(), identity.getVersionIRI()) if iri},
        {str(declaration.getIRI().toString()) for declaration in ontology.getImportsDeclarations()},
        list(ontology.getAxioms()),
        [str(triple.toString()) for triple in report.getUnparsedTriples()] if report else [],
    )


def _syntax_error(name: str, syntax: str, detail: str) -> UserError:
    detail = " ".join(detail.replace(BASE + ":", "line ").split())[:300]
    return UserError(f"{name} looks like {syntax}, but does not parse: {detail}. Mend it, or save it again.")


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
