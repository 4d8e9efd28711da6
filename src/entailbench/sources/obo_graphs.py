"""Reads OBO Graphs JSON, in which the OBO Foundry also publishes its ontologies, as the OBO text that it stands for."""

import json
from collections.abc import Iterator, Mapping
from typing import Any

from entailbench.core.errors import UserError

_STANZAS = {"CLASS": "Term", "PROPERTY": "Typedef", "INDIVIDUAL": "Instance"}
_TAGS = {"is_a": "is_a", "subPropertyOf": "is_a", "inverseOf": "inverse_of", "type": "instance_of"}


def _clauses(graph: Mapping[str, Any]) -> Iterator[tuple[str, str]]:
    """Yields each line of a stanza that the graph's edges and axioms give, with the stanza's id."""
    for edge in graph.get("edges", ()):
        tag = _TAGS.get(edge["pred"])
        yield edge["sub"], f"{tag}: {edge['obj']}" if tag else f"relationship: {edge['pred']} {edge['obj']}"
    for axiom in graph.get("logicalDefinitionAxioms", ()):
        if all(axiom.get("restrictions", ())):  # A part that the format cannot hold is written as null.
            links = (f"{one['propertyId']} {one['fillerId']}" for one in axiom.get("restrictions", ()))
            yield from (
                (axiom["definedClassId"], f"intersection_of: {part}") for part in (*axiom.get("genusIds", ()), *links)
            )
    for axiom in graph.get("equivalentNodesSets", ()):
        yield from ((axiom["nodeIds"][0], f"equivalent_to: {other}") for other in axiom["nodeIds"][1:])
    for axiom in graph.get("domainRangeAxioms", ()):
        for end in ("domain", "range"):
            yield from ((axiom["predicateId"], f"{end}: {one}") for one in axiom.get(f"{end}ClassIds", ()))
    for axiom in graph.get("propertyChainAxioms", ()):
        yield axiom["predicateId"], f"holds_over_chain: {' '.join(axiom['chainPredicateIds'])}"


def as_obo(name: str, text: str) -> str:
    sorts: dict[str, str] = {}
    lines: dict[str, list[str]] = {}
    try:
        for graph in json.loads(text)["graphs"]:
            for node in graph.get("nodes", ()):
                sorts[node["id"]], own = _STANZAS[node.get("type", "CLASS")], lines.setdefault(node["id"], [])
                label = " ".join(node.get("lbl", "").split())
                own += ["name: " + "".join(f"\\{c}" if c in "\\!{}" else c for c in label)] if label else []
                own += ["is_obsolete: true"] if node.get("meta", {}).get("deprecated") else []
                own += ["is_metadata_tag: true"] if node.get("propertyType") == "ANNOTATION" else []
            for subject, line in _clauses(graph):
                lines.setdefault(subject, []).append(" ".join(line.split()))
    except (ValueError, RecursionError, LookupError, TypeError, AttributeError) as error:
        raise UserError(f"{name} looks like OBO Graphs JSON, but does not parse ({error!r}). Mend it.") from None
    return "\n".join("\n".join([f"[{sorts.get(key, 'Term')}]", f"id: {key}", *own]) for key, own in lines.items())
