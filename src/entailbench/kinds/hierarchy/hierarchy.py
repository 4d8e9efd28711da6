"""The part of a source that is asked about: between the leaves and the top, with cycles merged."""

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
SUBTREES_KEPT = 1024


def reach(steps: "dict[str, list[str]] | nx.DiGraph[str]", starts: Iterable[str]) -> set[str]:
    """The starts, and all that they lead to."""
    seen = set(starts)
    queue = list(seen)
    for node in queue:
        fresh = [other for other in steps[node] if other not in seen]
        seen.update(fresh)
        queue += fresh
    return seen


def _is_bare_id(entity: str, label: str) -> bool:
    """Wikidata's label service gives an item's id where it has no label."""
    return "://" in entity and bool(re.fullmatch(r"[QP]\d+", label))


def _find(name: str, key: str, graph: "nx.DiGraph[str]", labels: dict[str, str]) -> str:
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
    raise UserError(
        f"`{key}` names {name}, which is not in the source" + (f"; did you mean {close[0]}?" if close else ".")
    )


def _near_misses(graph: "nx.DiGraph[str]", labels: dict[str, str]) -> Iterator[str]:
    """A mistyped parent becomes a top with few children, whose name is nearly that of another concept."""
    names = {labels[node].casefold(): node for node in graph if node in labels}
    tops = [node for node in names.values() if not graph.out_degree(node)]
    for top in sorted(tops, key=lambda node: graph.in_degree(node))[: MOST_SUSPECTS * (len(tops) > 1)]:
        own = labels[top].casefold()
        for close in difflib.get_close_matches(own, names.keys() - {own}, 3, NEARLY_THE_SAME):
            if not graph.has_edge(names[close], top) and re.sub(r"\d", "", close) != re.sub(r"\d", "", own):
                yield f"{labels[top]}, for {labels[names[close]]}"
                break


class Hierarchy:
    """`graph` has the source's own edges, from child to parent. `parents` links the concepts that can be named.

    A concept has no name if it has no label, shares its label, or is in a cycle that another concept stands for.
    It is never asked about, but its links still count.
    """

    def __init__(self, source: Statements, settings: Settings, seed: int, counts: Funnel) -> None:
        labels = {e: text for e, text in source.labels.items() if text and not _is_bare_id(e, text)}
        graph: nx.DiGraph[str] = nx.DiGraph()
        for child, parent, link in sorted(source.edges):  # Where both links join a pair, the subclass one stays.
            if link in settings.links and child != parent:
                graph.add_edge(child, parent, link=link)
        self.top = _find(settings.top, "top", graph, labels) if settings.top else None
        if self.top:
            inside = reach(graph.reverse(copy=False), [self.top])
            # In a slice of Wikidata, other roots are the rule. Elsewhere, one is often a mistyped parent.
            strays = set(graph) - inside - reach(graph, inside) if not self.top.startswith(ENTITY) else set()
            counts.warn("concepts left out, as they are not under `top`", sorted(strays))
            graph = _only(graph, inside)
        else:
            counts.warn("parents with no parent, which may be mistyped", list(_near_misses(graph, labels)))
        if not graph.number_of_edges():
            raise UserError(
                f"There is nothing under {settings.top or 'any concept'}. Check `top`, `links` and `source`."
            )
        if isinstance(settings.leaves, list):
            graph = _only(graph, reach(graph, [_find(name, "leaves", graph, labels) for name in settings.leaves]))
        self.graph = graph
        bounded = set(graph)
        if isinstance(settings.leaves, int):
            leaves = [node for node in graph if node in labels and not graph.in_degree(node)]
            bounded = reach(
                graph, sorted(leaves, key=lambda leaf: seeds.digest("leaves", seed, leaf))[: settings.leaves]
            )
        self.names = self._names(bounded, labels, counts)
        self.property = source.notes.get("property")
        self.property_label = settings.property_label or labels.get(self.property or "")
        self.values: dict[str, list[str]] = defaultdict(list)
        self.value_names = {value: labels[value] for _, value in source.values if value in labels}
        for concept, value in sorted(source.values):
            if concept in self.names and value in labels:
                self.values[concept].append(value)
        self.domain = labels.get(self.top or "")
        counts.count("concepts", len(bounded))
        counts.count("asserted edges", sum(graph.out_degree(node) for node in bounded))
        counts.count("concepts with several parents", sum(graph.out_degree(node) > 1 for node in bounded))

    def _names(self, bounded: set[str], labels: dict[str, str], counts: Funnel) -> dict[str, str]:
        names = {node: labels[node] for node in sorted(bounded) if node in labels}
        counts.warn("concepts with no label, not asked about", sorted(bounded - set(names)))
        self._cycles = [sorted(c) for c in nx.strongly_connected_components(self.graph) if len(c) > 1 and c & bounded]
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
        """Each named concept's nearest named ones above it. There is no cycle among them."""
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
        return sorted(reach(self.parents, self.parents[concept]))

    @cached_property
    def _subtree(self) -> Callable[[str], set[str]]:
        children = {node: list(self.graph.pred[node]) for node in self.graph}
        return lru_cache(SUBTREES_KEPT)(lambda node: reach(children, [node]))

    def overlap(self, first: str, second: str) -> bool:
        """Whether one is under the other, or anything in the source is under both."""
        return not self._subtree(first).isdisjoint(self._subtree(second))


def _only(graph: "nx.DiGraph[str]", nodes: set[str]) -> "nx.DiGraph[str]":
    """Built in sorted order, so that paths do not depend on what else the source held."""
    smaller: nx.DiGraph[str] = nx.DiGraph()
    smaller.add_nodes_from(sorted(nodes))
    smaller.add_edges_from((a, b, graph[a][b]) for a in sorted(nodes) for b in sorted(graph[a]) if b in nodes)
    return smaller
