"""Reads a hierarchy from RDF: rdfs:subClassOf, SKOS, or Wikidata's P279 and P31."""

import re
from collections.abc import Iterator, Mapping
from urllib.parse import unquote

from rdflib import OWL, RDF, RDFS, SKOS, Literal, URIRef
from rdflib.term import Node

from entailbench.core.errors import UserError
from entailbench.kinds.hierarchy.statements import DIRECT, ENTITY, SUBCLASS, WIKIDATA_LINKS, Statements, best_labels
from entailbench.sources.rdf import read_triples
from entailbench.sources.syntax import JSON_LD, RDF_XML, TURTLE, decode, sniff

_UP = {str(RDFS.subClassOf): SUBCLASS, str(SKOS.broader): SUBCLASS, **WIKIDATA_LINKS}
_UP |= {str(SKOS.broaderTransitive): SUBCLASS, str(OWL.equivalentClass): SUBCLASS}
_DOWN = {str(SKOS.narrower), str(SKOS.narrowerTransitive), str(OWL.equivalentClass)}


def local_name(iri: str) -> str:
    return unquote(re.split(r"[#/:]", iri.rstrip("/#"))[-1])


def _label_from_iri(iri: str) -> str | None:
    """Splits the IRI's local name into words. Returns None for a code such as Q42 or GO_0008150."""
    name = local_name(iri)
    if iri.startswith((ENTITY, DIRECT)) or re.search(r"\d{3}|^\d+$|(^|_)[A-Za-z]\d+$", name):
        return None
    words = re.sub(r"(?<=[a-z])(?=[A-Z])|_", " ", name).split()
    return " ".join(word.lower() if word[1:].islower() else word for word in words) or None


def _named_classes(node: Node, blank_links: Mapping[tuple[Node, Node], Node]) -> Iterator[str]:
    """Yields `node` if it is a named class, and the named classes in it if it is an intersection."""
    queue, seen = [node], {node}
    for one in queue:
        if isinstance(one, URIRef) and one not in (OWL.Thing, RDF.nil):
            yield str(one)
        for link in (OWL.intersectionOf, RDF.first, RDF.rest):
            if (step := blank_links.get((one, link))) is not None and step not in seen:
                seen.add(step)
                queue.append(step)


def read_rdf(name: str, content: bytes, language: str, wanted: str | None, into: Statements) -> None:
    """Adds the file's edges and labels to `into`, and the values of the `wanted` property."""
    syntax, text = sniff(name, decode(name, content))
    if syntax not in (RDF_XML, TURTLE, JSON_LD):
        raise UserError(f"{name} is in {syntax}, and a hierarchy is read from RDF. Save it as Turtle or RDF/XML.")
    everything = read_triples(name, syntax, text)
    triples = [(str(s), str(p), o) for s, p, o in everything if isinstance(s, URIRef)]
    blank_links = {(s, p): o for s, p, o in everything if not isinstance(s, URIRef)}
    for subject, link, target in triples:
        if link in _UP:
            into.edges.update((subject, parent, _UP[link]) for parent in _named_classes(target, blank_links))
        if link in _DOWN and isinstance(target, URIRef):
            into.edges.add((str(target), subject, SUBCLASS))
    for source in (RDFS.label, SKOS.prefLabel):
        texts = [(s, str(o), o.language or "") for s, p, o in triples if p == str(source) and isinstance(o, Literal)]
        into.labels |= best_labels(texts, language)
    links = sorted({link for link in {p for _, p, _ in triples} if wanted in (link, local_name(link))})
    if DIRECT + str(wanted) in links or (not links and re.fullmatch(r"P\d+", wanted or "")):
        links = [DIRECT + str(wanted)]
    if links[1:]:
        raise UserError(f"{name} has several properties called {wanted}: {', '.join(links)}. Give the full IRI.")
    for chosen in links:
        into.notes["property"] = chosen
        main_language = language.split("-")[0]
        for subject, link, target in triples:
            is_text = isinstance(target, Literal) and (target.language or language).split("-")[0] == main_language
            if link == chosen and (is_text or isinstance(target, URIRef)):
                into.values.add((subject, str(target)))
                if isinstance(target, Literal):
                    into.labels[str(target)] = " ".join(target.split())
    for iri in {*links, *(end for edge in into.edges for end in edge[:2]), *(value for _, value in into.values)}:
        if label := into.labels.get(iri) or into.labels.get(iri.replace(DIRECT, ENTITY)) or _label_from_iri(iri):
            into.labels[iri] = label
