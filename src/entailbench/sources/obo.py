"""Reads an OBO file as the OWL triples that it stands for, by the mapping of the OBO 1.4 specification."""

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any
from urllib.parse import quote

from rdflib import OWL, RDF, RDFS, BNode, Literal, URIRef
from rdflib.term import Node

from entailbench.core.errors import UserError
from entailbench.sources.rdf import Triple

PURL = "http://purl.obolibrary.org/obo/"
_TRAITS = {
    f"is_{tag}": OWL[f"{tag.title().replace('_', '')}Property"]
    for tag in ("transitive", "symmetric", "asymmetric", "reflexive", "functional", "inverse_functional")
}
_CLASS_LINKS = {"is_a": RDFS.subClassOf, "disjoint_from": OWL.disjointWith, "equivalent_to": OWL.equivalentClass}
_PROPERTY_LINKS = {"is_a": RDFS.subPropertyOf, "inverse_of": OWL.inverseOf, "domain": RDFS.domain, "range": RDFS.range}
_PROPERTY_LINKS |= {"equivalent_to": OWL.equivalentProperty, "disjoint_from": OWL.propertyDisjointWith}
_CARDINALITIES = {"cardinality": OWL.qualifiedCardinality, "minCardinality": OWL.minQualifiedCardinality}
_CARDINALITIES["maxCardinality"] = OWL.maxQualifiedCardinality
Stanza = Mapping[str, Any]


def _clauses(stanza: Stanza, tag: str) -> list[tuple[list[str], dict[str, str]]]:
    """Returns the words of each line with the tag, and its qualifiers, such as {"cardinality": "2"}."""
    return [
        (line["value"].split("!")[0].split(), dict(re.findall(r'(\w+)="?([^",]*)', line["trailing_modifier"] or "")))
        for line in stanza.get("_clauses", {}).get(tag, ())
    ]


def _is_set(stanza: Stanza, tag: str) -> bool:
    return any(words == ["true"] for words, _ in _clauses(stanza, tag))


class _Writer:
    def __init__(self, header: Stanza, typedefs: Sequence[Stanza], terms: Sequence[Stanza]) -> None:
        self.triples: list[Triple] = []
        ids = {term["id"] for term in terms}
        self._own = header.get("ontology") or "TEMP"
        self._spaces = {words[0]: words[1] for words, _ in _clauses(header, "idspace") if words[1:]}
        self._shorthands = {words[0]: term["id"] for term in terms for words, _ in _clauses(term, "alt_id")}
        self._shorthands = {old: new for old, new in self._shorthands.items() if old not in ids}
        for typedef in typedefs:  # A relation such as part_of stands for its cross-reference, BFO:0000050.
            references = sorted(words[0] for words, _ in _clauses(typedef, "xref") if re.match("(BFO|RO):", words[0]))
            if references and ":" not in typedef["id"]:
                self._shorthands[typedef["id"]] = references[0]
        self._notes = {
            one["id"] for one in typedefs if _is_set(one, "is_metadata_tag") or _is_set(one, "is_class_level")
        }

    def iri(self, name: str) -> URIRef:
        prefix, colon, local = (name := self._shorthands.get(name, name)).partition(":")
        if local.startswith("//"):
            return URIRef(name)
        if not colon:
            return URIRef(f"{PURL}{quote(self._own, safe='/')}#{quote(name)}")
        return URIRef(self._spaces.get(prefix, f"{PURL}{quote(prefix)}_") + quote(local))

    def add(self, subject: Node, *pairs: tuple[Node, Node]) -> Node:
        self.triples += [(subject, link, value) for link, value in pairs]
        return subject

    def _list(self, members: Sequence[Node]) -> Node:
        rest: Node = RDF.nil
        for member in reversed(members):
            rest = self.add(BNode(), (RDF.first, member), (RDF.rest, rest))
        return rest

    def _class(self, name: str) -> Node:
        return self.add(self.iri(name), (RDF.type, OWL.Class))

    def _expression(self, words: Sequence[str], qualifiers: Mapping[str, str]) -> Node:
        if len(words) == 1:
            return self._class(words[0])
        link, target = self.add(self.iri(words[0]), (RDF.type, OWL.ObjectProperty)), self._class(words[1])
        restriction = self.add(BNode(), (RDF.type, OWL.Restriction), (OWL.onProperty, link))
        if counted := next((name for name in _CARDINALITIES if qualifiers.get(name, "").isdecimal()), None):
            return self.add(
                restriction, (_CARDINALITIES[counted], Literal(int(qualifiers[counted]))), (OWL.onClass, target)
            )
        is_only = qualifiers.get("all_only") == "true"
        return self.add(restriction, (OWL.allValuesFrom if is_only else OWL.someValuesFrom, target))

    def _entity(self, stanza: Stanza, sort: Node) -> Node:
        entity = self.add(self.iri(stanza["id"]), (RDF.type, sort))
        if name := stanza.get("name"):
            self.add(entity, (RDFS.label, Literal(re.sub(r"\\(.)", r"\1", name.replace("\\W", " ")))))
        if _is_set(stanza, "is_obsolete"):
            self.add(entity, (OWL.deprecated, Literal(True)))
        return entity

    def term(self, stanza: Stanza) -> None:
        term = self._entity(stanza, OWL.Class)
        for tag, link in (_CLASS_LINKS | {"relationship": RDFS.subClassOf}).items():
            for words, qualifiers in (one for one in _clauses(stanza, tag) if one[0][0] not in self._notes):
                subject = term
                if "gci_relation" in qualifiers:  # The line holds only of those that have this further link.
                    condition = self._expression([qualifiers["gci_relation"], qualifiers["gci_filler"]], {})
                    subject = self.add(
                        BNode(), (RDF.type, OWL.Class), (OWL.intersectionOf, self._list([term, condition]))
                    )
                self.add(subject, (link, self._expression(words, qualifiers)))
        for tag, link in (("intersection_of", OWL.intersectionOf), ("union_of", OWL.unionOf)):
            if len(parts := [self._expression(*clause) for clause in _clauses(stanza, tag)]) > 1:
                self.add(
                    term, (OWL.equivalentClass, self.add(BNode(), (RDF.type, OWL.Class), (link, self._list(parts))))
                )

    def _chains(self, stanza: Stanza) -> Iterator[list[str]]:
        yield from ([stanza["id"], words[0]] for words, _ in _clauses(stanza, "transitive_over"))
        yield from (words for tag in ("holds_over_chain", "equivalent_to_chain") for words, _ in _clauses(stanza, tag))

    def typedef(self, stanza: Stanza) -> None:
        if stanza["id"] in self._notes:
            self._entity(stanza, OWL.AnnotationProperty)
            return
        link = self._entity(stanza, OWL.ObjectProperty)
        self.add(link, *((RDF.type, trait) for tag, trait in _TRAITS.items() if _is_set(stanza, tag)))
        for tag, predicate in _PROPERTY_LINKS.items():
            self.add(link, *((predicate, self.iri(words[0])) for words, _ in _clauses(stanza, tag)))
        for names in self._chains(stanza):
            links = [self.add(self.iri(name), (RDF.type, OWL.ObjectProperty)) for name in names]
            self.add(link, (OWL.propertyChainAxiom, self._list(links)))

    def instance(self, stanza: Stanza) -> None:
        member = self._entity(stanza, OWL.NamedIndividual)
        self.add(member, *((RDF.type, self._class(words[0])) for words, _ in _clauses(stanza, "instance_of")))
        for words, _ in (*_clauses(stanza, "relationship"), *_clauses(stanza, "property_value")):
            if len(words) == 2 and not words[1].startswith('"'):
                self.add(member, (self.iri(words[0]), self.iri(words[1])))


def obo_triples(name: str, text: str) -> list[Triple]:
    from obonet.read import get_sections

    # The library takes a blank line, and nothing else, for the end of a stanza.
    lines = (line.strip() for line in text.split("\n") if line.strip() and not line.lstrip().startswith("!"))
    spaced = (one for line in lines for one in (["", line] if line.startswith("[") else [line]))
    try:
        typedefs, terms, instances, header = get_sections(iter(["remark: none", *spaced]), include_clauses=True)
        writer = _Writer(header, typedefs, terms)
        ontology = writer.add(URIRef(f"{PURL}{quote(header.get('ontology') or 'TEMP')}.owl"), (RDF.type, OWL.Ontology))
        for words, _ in _clauses(header, "import"):
            writer.add(
                ontology,
                (OWL.imports, URIRef(words[0] if "/" in words[0] or "." in words[0] else f"{PURL}{words[0]}.owl")),
            )
        for stanzas, write in ((typedefs, writer.typedef), (terms, writer.term), (instances, writer.instance)):
            for stanza in stanzas:
                write(stanza)
    except (ValueError, KeyError, IndexError) as error:
        cause = (
            " ".join(str(error).split())
            if isinstance(error, ValueError)
            else "a stanza lacks its id, or a tag its value"
        )
        raise UserError(f"{name} looks like OBO, but does not parse: {cause[:300]}. Mend it.") from None
    return writer.triples
