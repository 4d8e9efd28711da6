"""Gives each concept a name that means no other, or says why it has none."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Mapping, Sequence

import networkx as nx

from entailbench.core.funnel import Funnel
from entailbench.kinds.hierarchy.statements import ENTITY

MOST_QUALIFIERS = 6


def without_ancestors(labels: Mapping[str, str], graph: "nx.DiGraph[str]") -> dict[str, str]:
    """Returns "Mercury" for a concept that is labelled "Mercury (planet)" and lies under "planet", and so on."""
    found = {}
    for node in graph:
        if bracketed := re.fullmatch(r"(.+?) ?[(\[]([^()\[\]]+)[)\]]", labels.get(node, "")):
            above = {labels.get(one, "").casefold().removesuffix("s") for one in nx.descendants(graph, node)}
            if bracketed[2].casefold().removesuffix("s") in above:
                found[node] = bracketed[1]
    return found


def _told_apart(namesakes: Sequence[str], graph: "nx.DiGraph[str]", labels: Mapping[str, str]) -> dict[str, str]:
    """Adds to each name as many of its ancestors as set it apart, as in "Accessories (Phones)". Some may get none."""

    def ancestry(node: str) -> list[str]:
        names: list[str] = []
        for _ in range(2 * MOST_QUALIFIERS):
            if not (parents := sorted(graph[node], key=lambda parent: (labels.get(parent, "~"), parent))):
                break
            if (name := labels.get(parents[0])) and name.casefold() != labels.get(node, "").casefold():
                names.append(name)
            node = parents[0]
        return names

    ancestries, found = {node: ancestry(node) for node in namesakes}, dict[str, str]()
    for length in range(1, MOST_QUALIFIERS + 1):
        qualifiers = {node: " > ".join(reversed(own[:length])) for node, own in ancestries.items()}
        uses = Counter(text.casefold() for text in qualifiers.values())
        for node, text in qualifiers.items():
            if uses[text.casefold()] == 1:
                found.setdefault(node, f"{labels[node]} ({text})" if text else labels[node])
    return found


def distinct_names(
    names: Mapping[str, str], graph: "nx.DiGraph[str]", labels: Mapping[str, str], tops: Collection[str], counts: Funnel
) -> dict[str, str]:
    """Returns the names without repeats. A concept that has its parent's name is merged with that parent."""
    folded = {node: name.casefold() for node, name in names.items()}
    merged = {node for node in names if node not in tops and any(folded.get(up) == folded[node] for up in graph[node])}
    counts.warn("concepts that have their parent's name, and are merged with it", _listed(merged, names))
    groups = defaultdict(list)
    for node in names:
        if node not in merged:
            groups[folded[node]].append(node)
    distinct, qualified = dict[str, str](), dict[str, str]()
    for group in groups.values():
        distinct |= {node: names[node] for node in group if len(group) == 1 or node in tops}
        if group[1:] and not group[0].startswith(ENTITY):  # Wikidata's namesakes are often duplicates.
            qualified |= {node: name for node, name in _told_apart(group, graph, labels).items() if node not in tops}
    taken = {name.casefold() for name in distinct.values()}
    qualified = {node: name for node, name in qualified.items() if name.casefold() not in taken}
    if qualified:
        counts.note("concepts that share a label, told apart by their parents", sorted(qualified.values()))
    distinct |= qualified
    counts.warn("concepts that share a label, not asked about", _listed(names.keys() - distinct.keys() - merged, names))
    return {node: distinct[node] for node in names if node in distinct}


def _listed(nodes: Collection[str], names: Mapping[str, str]) -> list[str]:
    return [f"{node} ({names[node]})" for node in sorted(nodes)]
