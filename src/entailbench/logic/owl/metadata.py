"""Finds what a file says about itself: the ontology's own IRI, its authors and its licence."""

from collections import defaultdict
from collections.abc import Collection, Sequence

from rdflib import RDF, BNode, Literal
from rdflib.term import Node

from entailbench.logic.owl.imports import normalised_iri
from entailbench.logic.owl.terms import is_reserved
from entailbench.sources.rdf import Triple

_CREDIT_VOCABULARIES = (
    "xmlns.com/foaf",
    "schema.org",
    "purl.org/",
    "w3.org/2006/vcard",
    "creativecommons.org",
    "w3.org/ns/",
)


def split_metadata(triples: Sequence[Triple], own_iris: Collection[str]) -> tuple[list[Triple], list[Triple]]:
    """Returns the triples about the subject matter, and those about the ontologies themselves.

    The latter include what is said of a thing that only an ontology's header mentions, such as an author, if it is all
    in the words of a vocabulary for credits.
    """
    own = set(map(normalised_iri, own_iris))
    about: dict[Node, list[Triple]] = defaultdict(list)
    mentioners: dict[Node, set[Node]] = defaultdict(set)
    for triple in triples:
        about[triple[0]].append(triple)
        if not isinstance(triple[2], Literal):
            mentioners[triple[2]].add(triple[0])

    def is_credit(link: Node, value: Node) -> bool:
        if link == RDF.type and is_reserved(str(value)):
            return str(value).endswith(("#NamedIndividual", "#Ontology"))
        word = str(value if link == RDF.type else link)
        return str(link).endswith(("#label", "#comment", "#seeAlso")) or any(v in word for v in _CREDIT_VOCABULARIES)

    def is_entity(node: Node) -> bool:
        return any(p == RDF.type and is_reserved(str(o)) and not is_credit(p, o) for _, p, o in about[node])

    found = {node for node in about if normalised_iri(str(node)) in own and not is_entity(node)}
    for node in (waiting := list(found)):  # The list grows.
        for _, _, value in about.get(node, ()):
            is_new = value in about and value not in found and mentioners[value] <= found
            if is_new and (isinstance(value, BNode) or all(is_credit(p, o) for _, p, o in about[value])):
                found.add(value)
                waiting.append(value)
    return [t for t in triples if t[0] not in found], [t for t in triples if t[0] in found]
