"""Reads a hierarchy from RDF, OWL or OBO: rdfs:subClassOf, SKOS, or Wikidata's P279 and P31."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Sequence

import networkx as nx
from rdflib import OWL, RDF, RDFS, SKOS, Literal, URIRef
from rdflib.term import Node

from entailbench.core.errors import UserError
from entailbench.kinds.hierarchy.config import Settings
from entailbench.kinds.hierarchy.reading.labels import add_labels
from entailbench.kinds.hierarchy.statements import (
    DIRECT,
    FILED_UNDER,
    KIND_OF,
    SUBCLASS,
    UNKNOWN_LINKS,
    WIKIDATA_LINKS,
    Statements,
    local_name,
)
from entailbench.logic.owl.documents import Document, Library
from entailbench.logic.owl.reader import axioms_in
from entailbench.logic.owl.terms import CLASS, Term, is_builtin, to_json
from entailbench.logic.owl.triples import deprecated_in
from entailbench.sources.files import SourceFile
from entailbench.sources.obo import PURL
from entailbench.sources.rdf import Triple
from entailbench.sources.syntax import BASE

Pair = tuple[str, str]
_UP: dict[Node, str] = {RDFS.subClassOf: SUBCLASS, SKOS.broader: SUBCLASS, OWL.equivalentClass: SUBCLASS}
_UP |= {URIRef(iri): link for iri, link in WIKIDATA_LINKS.items()}
_DOWN = {SKOS.narrower, OWL.equivalentClass}
_PART_OF = re.compile(r"(?i)[/#](BFO_0000050|(is_?)?part_?of)$")
_SAME = {OWL.sameAs, SKOS.exactMatch}
_IMPLIES_UP = {SKOS.broadMatch, SKOS.closeMatch, SKOS.broaderTransitive, *_SAME}
_IMPLIES_DOWN = {SKOS.narrowMatch, SKOS.closeMatch, SKOS.narrowerTransitive, *_SAME}
_STANDARD = {*_UP, *_DOWN, *_IMPLIES_UP, *_IMPLIES_DOWN, SKOS.prefLabel, RDFS.label}
_FILING = {SKOS.broader, SKOS.narrower, SKOS.broaderTransitive, SKOS.narrowerTransitive}
_PROPERTY_LINKS = (RDFS.subPropertyOf, OWL.equivalentProperty, OWL.inverseOf)
# ISO 25964's, Getty's and XKOS's kinds of link, which files use without declaring them.
_EXTENSIONS: dict[Node, tuple[Node, bool]] = {
    URIRef(f"{space}{word}{sort}"): (SKOS.broader, word == "narrower")
    for space in ("http://purl.org/iso25964/skos-thes#", "http://vocab.getty.edu/ontology#")
    for word in ("broader", "narrower")
    for sort in ("", "Generic", "Partitive", "Instantial")
} | {
    URIRef(f"http://rdf-vocabulary.ddialliance.org/xkos#{word}"): (SKOS.broader, word in ("generalizes", "hasPart"))
    for word in ("specializes", "generalizes", "isPartOf", "hasPart")
}
# Without these, every subsumption is a path of named classes, and no reasoner is needed.
_EXPRESSIVE = {OWL.intersectionOf, OWL.unionOf, OWL.complementOf, OWL.onProperty, OWL.oneOf, OWL.disjointWith}
_EXPRESSIVE |= {OWL.disjointUnionOf, OWL.members, OWL.Nothing}


def _in_standard_terms(triples: Sequence[Triple], declared: Sequence[Triple]) -> Iterator[Triple]:
    """Yields the triples, and each again with the standard property that its own is `declared` to imply."""
    steps = defaultdict(set, {link: {meaning} for link, meaning in _EXTENSIONS.items()})
    for subject, link, target in (one for one in declared if one[1] in _PROPERTY_LINKS):
        steps[subject].add((target, link == OWL.inverseOf))
        if link != RDFS.subPropertyOf:
            steps[target].add((subject, link == OWL.inverseOf))
    meanings = {}
    for link in steps.keys() - _STANDARD:
        for one, is_inverse in (queue := [(link, False)]):  # The list grows.
            further = () if one in _STANDARD else steps.get(one, ())
            queue += {(other, is_inverse != turns) for other, turns in further}.difference(queue)
        meanings[link] = sorted((one for one in queue if one[0] in _STANDARD), key=str)
    for subject, link, target in triples:
        yield subject, link, target
        for standard, is_inverse in meanings.get(link, ()):
            yield (target, standard, subject) if is_inverse else (subject, standard, target)


def _foreign(concepts: set[str], described: set[str]) -> set[str]:
    """Returns the concepts that an import may speak of: those of other namespaces, and those not `described` here."""
    spaces = {concept: re.sub(r"[^#/]*$", "", concept) for concept in concepts}
    spaces |= {concept: concept.rstrip("0123456789") for concept in concepts if concept.startswith(PURL)}
    own = [space for space, _ in Counter(sorted(spaces.values())).most_common(1)]
    return {concept for concept in concepts if spaces[concept] not in own or concept not in described}


def _stated_edges(triples: Sequence[Triple]) -> Iterator[tuple[str, str, str]]:
    """Yields the links to named classes, alone or in an intersection that has no name."""
    parts = defaultdict(list)
    for subject, link, target in triples:
        if not isinstance(subject, URIRef) and link in (OWL.intersectionOf, RDF.first, RDF.rest):
            parts[subject].append(target)
    for subject, link, target in triples:
        if isinstance(subject, URIRef) and link in _UP:
            for one in (queue := [target]):  # The list grows.
                queue += [part for part in parts.get(one, ()) if part not in queue]
                if isinstance(one, URIRef) and one not in (OWL.Thing, OWL.Nothing, RDF.nil):
                    yield str(subject), str(one), _UP[link]
            if link in _DOWN and isinstance(target, URIRef):
                yield str(target), str(subject), SUBCLASS
        elif isinstance(subject, URIRef) and link in _DOWN and isinstance(target, URIRef):
            yield str(target), str(subject), SUBCLASS


def _part_edges(triples: Sequence[Triple]) -> set[tuple[str, str, str]]:
    """Returns the links of the form "every A is part of some B"."""
    restrictions = {s for s, p, o in triples if p == OWL.onProperty and _PART_OF.search(str(o))}
    wholes = {s: o for s, p, o in triples if p == OWL.someValuesFrom and s in restrictions and isinstance(o, URIRef)}
    parts = ((s, o) for s, p, o in triples if p == RDFS.subClassOf and o in wholes and isinstance(s, URIRef))
    return {(str(part), str(wholes[restriction]), SUBCLASS) for part, restriction in parts}


def _pairs(triples: Sequence[Triple], up: Collection[Node], down: Collection[Node]) -> set[Pair]:
    named = [(s, p, o) for s, p, o in triples if (p in up or p in down) and isinstance(o, URIRef)]
    return {(str(s), str(o)) for s, p, o in named if p in up} | {(str(o), str(s)) for s, p, o in named if p in down}


def _direct(transitive: set[Pair], edges: Collection[tuple[str, str, str]]) -> set[Pair]:
    """Returns those of the transitive links that no chain of other links gives."""
    if not transitive:
        return set()
    condensed = nx.condensation(nx.DiGraph([*transitive, *(edge[:2] for edge in edges)]))
    group, reduced = condensed.graph["mapping"], nx.transitive_reduction(condensed)
    return {(a, b) for a, b in transitive if group[a] == group[b] or reduced.has_edge(group[a], group[b])}


def _identities(triples: Sequence[Triple], concepts: set[str]) -> Iterator[Pair]:
    """Yields links both ways between the concepts that are said to be the same, even through another's IRI."""
    for group in nx.connected_components(nx.Graph(list(_pairs(triples, _SAME, ())))):
        first, *others = sorted(group & concepts) or [""]
        yield from (pair for other in others for pair in ((first, other), (other, first)))


def _as_triples(document: Document) -> Iterator[Triple]:
    """Yields a document's triples or, for a syntax that is not RDF, those that its named subclasses and labels give."""
    yield from document.triples
    if document.axioms:
        reading = axioms_in([document], "")
        for axiom in reading.axioms:
            if axiom.kind in ("SubClassOf", "EquivalentClasses"):
                yield from _class_links(axiom)
        yield from document.annotations()


def _class_links(axiom: Term) -> Iterator[Triple]:
    for child in axiom.args[:1] if axiom.kind == "SubClassOf" else axiom.args:
        for other in (arg for arg in axiom.args if arg != child and child.kind == CLASS and not is_builtin(child)):
            parents = other.args if other.kind == "ObjectIntersectionOf" else [other]
            yield from ((URIRef(child.value), RDFS.subClassOf, URIRef(p.value)) for p in parents if p.kind == CLASS)


def _add_values(triples: Sequence[Triple], wanted: str | None, language: str, into: Statements) -> None:
    links = sorted({str(link) for link in {p for _, p, _ in triples} if wanted in (str(link), local_name(str(link)))})
    if DIRECT + str(wanted) in links or (not links and re.fullmatch(r"P\d+", wanted or "")):
        links = [DIRECT + str(wanted)]
    if links[1:]:
        raise UserError(f"The source has several properties called {wanted}: {', '.join(links)}. Give the full IRI.")
    for chosen in links:
        into.notes["property"] = chosen
        for subject, target in ((s, o) for s, p, o in triples if str(p) == chosen and isinstance(s, URIRef)):
            is_text = (
                isinstance(target, Literal) and (target.language or language).split("-")[0] == language.split("-")[0]
            )
            if is_text or isinstance(target, URIRef):
                into.values.add((str(subject), str(target)))
            if is_text:
                into.labels[str(target)] = " ".join(str(target).split())


def read_rdf(files: Sequence[SourceFile], suite: Settings, into: Statements) -> None:
    """Adds the files' edges, labels and values to `into`. What they import gives labels, and prevents wrong noes."""
    library = Library(files, ignored=True, base=BASE)
    triples = {document.name: list(_as_triples(document)) for document in library.documents}
    declared = [triple for own in triples.values() for triple in own if triple[1] in _PROPERTY_LINKS]
    triples = {name: list(_in_standard_terms(own, declared)) for name, own in triples.items()}
    everything = [triple for own in triples.values() for triple in own]
    stated = {name: set(_stated_edges(own)) for name, own in triples.items()}
    if suite.relation == "part_of" and _part_edges(everything):  # A kind of hand is part of an arm too.
        into.implied |= {edge[:2] for own in stated.values() for edge in own}
        stated = {name: _part_edges(own) for name, own in triples.items()}
    transitive = {
        name: _pairs(own, [SKOS.broaderTransitive], [SKOS.narrowerTransitive]) for name, own in triples.items()
    }
    asked = [name for name, _ in files]
    if not any(stated[name] or transitive[name] for name in asked):
        asked = list(triples)
    direct = _direct({pair for name in asked for pair in transitive[name]}, {e for name in asked for e in stated[name]})
    for name in asked:
        into.layouts.append(f"{name}: subclass or broader links")
        for child, parent, link in stated[name] | {(*pair, SUBCLASS) for pair in transitive[name] & direct}:
            into.edges.add((child, parent, link))
            into.places.setdefault((child, parent), f"{name}, <{child}>")
    concepts = {end for edge in into.edges for end in edge[:2]}
    into.edges.update((*pair, SUBCLASS) for pair in _identities(everything, concepts))
    into.implied |= _pairs(everything, _IMPLIES_UP, _IMPLIES_DOWN)
    into.implied |= {edge[:2] for name, own in stated.items() if name not in asked for edge in own}
    into.retired |= deprecated_in(everything)
    _add_values(everything, suite.property, suite.language, into)
    is_skos = any(p in _FILING for name in asked for _, p, _ in triples[name])
    into.note_relation(FILED_UNDER if is_skos else KIND_OF)
    into.warn(
        "imports that were not found, so that noes between other vocabularies' concepts are left out", library.waived
    )
    labelled = {str(s) for s, p, _ in everything if p in (RDFS.label, SKOS.prefLabel)}
    for concept in _foreign(concepts, labelled | {edge[0] for edge in into.edges}) if library.waived else ():
        into.implied |= {(concept, UNKNOWN_LINKS), (UNKNOWN_LINKS, concept)}
    add_labels(everything, suite.language, into)
    is_owl = any(document.axioms for document in library.documents)
    if is_owl or any(p in _EXPRESSIVE or o in _EXPRESSIVE or s == OWL.Thing for s, p, o in everything):
        into.axioms |= set(map(to_json, axioms_in(library.documents, suite.language).axioms))
