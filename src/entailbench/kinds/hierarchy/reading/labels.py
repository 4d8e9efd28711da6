"""Finds a name for each concept of an RDF source."""

import re
from collections import Counter
from collections.abc import Sequence

from rdflib import RDFS, SKOS, Literal
from rdflib.term import Node

from entailbench.kinds.hierarchy.statements import DIRECT, ENTITY, Label, Statements, best_labels, local_name
from entailbench.sources.rdf import SKOS_XL, Triple

_PREFERENCE: dict[Node, int] = {SKOS.prefLabel: 0, SKOS_XL.prefLabel: 1, RDFS.label: 2}
_CODE = re.compile(r"\d{3}|^\d+$|(^|_)[A-Za-z]\d+$|(^|[_-])(?=[a-f]*\d)[\da-f]{6,}($|[_-])")


def _label_from_iri(iri: str) -> str | None:
    """Splits the IRI's local name into words. Returns None for a code such as Q42, GO_0008150 or c_12b1e42d."""
    name = local_name(iri)
    if iri.startswith((ENTITY, DIRECT)) or _CODE.search(name):
        return None
    words = re.sub(r"(?<=[a-z])(?=[A-Z])|_", " ", name).split()
    return " ".join(word.lower() if word[1:].islower() else word for word in words) or None


def add_labels(triples: Sequence[Triple], language: str, into: Statements) -> None:
    """Labels the ends of the edges, the property and its values. The note "languages" lists those that there are."""
    forms = {s: o for s, p, o in triples if p == SKOS_XL.literalForm}
    texts = ((s, forms.get(o, o), _PREFERENCE[p]) for s, p, o in triples if p in _PREFERENCE)
    found = [Label(str(s), str(o), o.language or "", rank) for s, o, rank in texts if isinstance(o, Literal)]
    into.labels |= best_labels(found, language)
    if tags := Counter(label.tag.lower() for label in found if label.tag):
        into.notes["languages"] = ", ".join(sorted(tags, key=lambda tag: (-tags[tag], tag))[:10])
    wanted = {*(end for edge in into.edges for end in edge[:2]), *(value for _, value in into.values)}
    for iri in wanted | {into.notes.get("property", "")}:
        if label := into.labels.get(iri) or into.labels.get(iri.replace(DIRECT, ENTITY)) or _label_from_iri(iri):
            into.labels[iri] = label
