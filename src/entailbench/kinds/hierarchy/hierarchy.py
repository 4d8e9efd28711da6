"""Cuts a source down to the concepts between the chosen leaves and the top, and merges its cycles."""

import difflib
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator
from functools import cached_property, lru_cache

import networkx as nx

from entailbench.core import seeds
from entailbench.core.errors import UserError
from entailbench.core.funnel import Funnel
from entailbench.kinds.hierarchy.config import Settings
from entailbench.kinds.hierarchy.rdf_files import local_name
from entailbench.kinds.hierarchy.statements import ENTITY, Statements

MOST_SUSPECTS, NEARLY_THE_SAME = 10, 0.85
CACHED_SUBTREES = 1024


def _reachable(steps: "dict[str, list[str]] | nx.DiGraph[str]", starts: Iterable[str]) -> set[str]:
    """Returns the `starts`, and every node that `steps` leads to from them."""
    seen = set(starts)
    queue = list(seen)
    for node in queue:
        fresh = [other for other in steps[node] if other not in seen]
        seen.update(fresh)
        queue += fresh
    return seen


def _is_bare_id(entity: str, label: str) -> bool:
    """Says whether the label is an id such as Q42, which Wikidata's label service gives for an unlabelled item."""
    return "://" in entity and bool(re.fullmatch(r"[QP]\d+", label))


def _find_concept(name: str, key: str, graph: "nx.DiGraph[str]", labels: dict[str, str]) -> str:
    """Returns the node that the config `key` means by `name`, which may be an id, a local name or a label."""
    if name in graph:
        return name
    wanted = " ".join(name.casefold().split())
    found = [node for node in graph if local_name(node) == name] or [
        node for node in graph if wanted in (node.casefold(), labels.get(node, "").casefold())
    ]
    if len(found) == 1:
        return found[0]
    if found:
        raise UserError(f"`{key}` names {name}, which could be {' or '.join(sorted(found)[:5])}. Give one of these.")
    if any(name in (entity, local_name(entity)) for entity in labels):
        raise UserError(
            f"`{key}` names {name}, and nothing is linked to it within this suite. Check it, `top` and `links`."
        )
    close = difflib.get_close_matches(name, [labels[node] for node in graph if node in labels], 1)
    ending = f"; did you mean {close[0]}?" if close else "."
    raise UserError(f"`{key}` names {name}, which is not in the source{ending}")


def _likely_typos(graph: "nx.DiGraph[str]", labels: dict[str, str]) -> Iterator[str]:
    """Yields "typo, for name" for each root whose label is nearly another concept's, as a mistyped parent's is."""
    names = {labels[node].casefold(): node for node in graph if node in labels}
    tops = [node for node in names.values() if not graph.out_degree(node)]
    for top in sorted(tops, key=lambda node: graph.in_degree(node))[:MOST_SUSPECTS] if len(tops) > 1 else ():
        own = labels[top].casefold()
        for close in difflib.get_close_matches(own, names.keys() - {own}, 3, NEARLY_THE_SAME):
            if not graph.has_edge(names[close], top) and re.sub(r"\d", "", close) != re.sub(r"\d", "", own):
                yield f"{labels[top]}, for {labels[names[close]]}"
                break


class Hierarchy:
    """The concepts that a suite asks about. `graph` has the source's own edges, from child to parent.

    `names` lacks any concept that has no label, shares its label, or is in a cycle that another concept stands for.
    Such a concept is never asked about, but its links still count. `values` has each concept's values of `property`.
    """

    def __init__(self, source: Statements, settings: Settings, seed: int, counts: Funnel) -> None:
        labels = {e: text for e, text in source.labels.items() if text and not _is_bare_id(e, text)}
        graph: nx.DiGraph[str] = nx.DiGraph()
        for child, parent, link in sorted(source.edges):  # If a pair has both links, "subclass" sorts last and wins.
            if link in settings.links and child != parent:
                graph.add_edge(child, parent, link=link)
        self.top = _find_concept(settings.top, "top", graph, labels) if settings.top else None
        if self.top:
            inside = _reachable(graph.reverse(copy=False), [self.top])
            # In a slice of Wikidata, other roots are normal. Elsewhere, another root is often a mistyped parent.
            strays = set(graph) - inside - _reachable(graph, inside) if not self.top.startswith(ENTITY) else set()
            counts.warn("concepts left out, as they are not under `top`", sorted(strays))
            graph = _sorted_subgraph(graph, inside)
        else:
            counts.warn("parents with no parent, which may be mistyped", list(_likely_typos(graph, labels)))
        if not graph.number_of_edges():
            top = settings.top or "any concept"
            raise UserError(f"There is nothing under {top}. Check `top`, `links` and `source`.")
        if isinstance(settings.leaves, list):
            leaves = [_find_concept(name, "leaves", graph, labels) for name in settings.leaves]
            graph = _sorted_subgraph(graph, _reachable(graph, leaves))
        self.graph = graph
        selected = set(graph)
        if isinstance(settings.leaves, int):
            leaves = [node for node in graph if node in labels and not graph.in_degree(node)]
            leaves.sort(key=lambda leaf: seeds.digest("leaves", seed, leaf))
            selected = _reachable(graph, leaves[: settings.leaves])
        self.names = self._usable_names(selected, labels, counts)
        self.property = source.notes.get("property")
        self.property_label = settings.property_label or labels.get(self.property or "")
        self.values: dict[str, list[str]] = defaultdict(list)
        self.value_names = {value: labels[value] for _, value in source.values if value in labels}
        for concept, value in sorted(source.values):
            if concept in self.names and value in labels:
                self.values[concept].append(value)
        self.domain = labels.get(self.top or "")
        counts.count("concepts", len(selected))
        counts.count("asserted edges", sum(graph.out_degree(node) for node in selected))
        counts.count("concepts with several parents", sum(graph.out_degree(node) > 1 for node in selected))

    def _usable_names(self, selected: set[str], labels: dict[str, str], counts: Funnel) -> dict[str, str]:
        """Returns the labels that each name one concept, and warns of the rest. Also sets `self._cycles`."""
        names = {node: labels[node] for node in sorted(selected) if node in labels}
        counts.warn("concepts with no label, not asked about", sorted(selected - set(names)))
        self._cycles = [sorted(c) for c in nx.strongly_connected_components(self.graph) if len(c) > 1 and c & selected]
        counts.warn("cycles, each merged into one concept", sorted(" = ".join(cycle) for cycle in self._cycles))
        for cycle in self._cycles:
            for other in sorted((node for node in cycle if node in names), key=lambda node: node != self.top)[1:]:
                del names[other]
        uses = Counter(name.casefold() for name in names.values())
        shared = {node for node, name in names.items() if uses[name.casefold()] > 1 and node != self.top}
        counts.warn("concepts that share a label, not asked about", [f"{n} ({names[n]})" for n in sorted(shared)])
        return {node: name for node, name in names.items() if node not in shared}

    @cached_property
    def parents(self) -> dict[str, list[str]]:
        """Maps each named concept to its nearest named ancestors. These links form no cycle."""
        cycle_of = {node: cycle for cycle in self._cycles for node in cycle}
        found = {}
        for concept in self.names:
            seen, nearest = {concept}, set()
            queue = [concept]
            for node in queue:
                for parent in [*self.graph[node], *cycle_of.get(node, ())]:
                    if parent not in seen:
                        seen.add(parent)
                        named = next((one for one in cycle_of.get(parent, [parent]) if one in self.names), concept)
                        if named == concept:
                            queue.append(parent)
                        else:
                            nearest.add(named)
            found[concept] = sorted(nearest)
        return found

    def ancestors(self, concept: str) -> list[str]:
        return sorted(_reachable(self.parents, self.parents[concept]))

    @cached_property
    def _descendants_of(self) -> Callable[[str], set[str]]:
        children = {node: list(self.graph.pred[node]) for node in self.graph}
        return lru_cache(CACHED_SUBTREES)(lambda node: _reachable(children, [node]))

    def overlap(self, first: str, second: str) -> bool:
        """Says whether one concept is under the other, or anything in the source is under both."""
        return not self._descendants_of(first).isdisjoint(self._descendants_of(second))


def _sorted_subgraph(graph: "nx.DiGraph[str]", nodes: set[str]) -> "nx.DiGraph[str]":
    """Copies the subgraph on `nodes` in sorted order, so that paths do not depend on what else the source held."""
    smaller: nx.DiGraph[str] = nx.DiGraph()
    smaller.add_nodes_from(sorted(nodes))
    smaller.add_edges_from((a, b, graph[a][b]) for a in sorted(nodes) for b in sorted(graph[a]) if b in nodes)
    return smaller
