"""Cuts a source down to the concepts between the chosen leaves and the top, and merges its cycles."""

import difflib
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from functools import cached_property, lru_cache

import networkx as nx

from entailbench.core import seeds
from entailbench.core.errors import UserError
from entailbench.core.funnel import Funnel
from entailbench.kinds.hierarchy.config import Settings
from entailbench.kinds.hierarchy.naming import distinct_names, without_ancestors
from entailbench.kinds.hierarchy.statements import ENTITY, TWO_PARENTS, Statements, local_name
from entailbench.logic.theories.hierarchy import HierarchyTheory, Link

MOST_SUSPECTS, NEARLY_THE_SAME = 10, 0.85
CACHED_SUBTREES = 1024
MOST_BRANCHES = 50  # Only the largest get a slice of the metrics.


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
    typed = [top for top in tops if top == labels[top]]  # A parent that is given by id cannot be mistyped in this way.
    for top in sorted(typed, key=lambda node: graph.in_degree(node))[:MOST_SUSPECTS] if len(tops) > 1 else ():
        own = labels[top].casefold()
        for close in difflib.get_close_matches(own, names.keys() - {own}, 3, NEARLY_THE_SAME):
            if not graph.has_edge(names[close], top) and re.sub(r"\d", "", close) != re.sub(r"\d", "", own):
                yield f"{labels[top]}, for {labels[names[close]]}"
                break


def _require_few_levels(graph: "nx.DiGraph[str]", most: int) -> None:
    """A chain's facts grow with the square of its length, and their proofs with the cube."""
    roots = [node for node in graph if not graph.out_degree(node)]
    if (levels := sum(1 for _ in nx.bfs_layers(graph.reverse(copy=False), roots))) > most:
        raise UserError(
            f"The taxonomy has {levels:,} levels, and the limit is {most:,}. Check that each row's parent is right. "
            "If so, take a part with `top`, or raise `max_chain`, set `sample` and expect a long run."
        )


class Hierarchy:
    """The concepts that a suite asks about. `graph` has the source's own edges, from child to parent.

    `names` lacks any concept that has no name of its own, is deprecated, or is merged with another. Such a concept is
    never asked about, but its links still count. `values` has each named concept's own values of `property`.
    An `ambiguous` concept's name may mean another too. Its own edges are asked, but nothing is deduced from them.
    """

    def __init__(self, source: Statements, settings: Settings, seed: int, counts: Funnel) -> None:
        labels = {e: text for e, text in source.labels.items() if text and not _is_bare_id(e, text)}
        self.labels, self._implied = labels, source.implied
        graph: nx.DiGraph[str] = nx.DiGraph()
        self._whole = graph
        for child, parent, link in sorted(source.edges):  # If a pair has both links, "subclass" sorts last and wins.
            if link in settings.links and child != parent:
                graph.add_edge(child, parent, link=link)
        self.tops = sorted({_find_concept(name, "top", graph, labels) for name in settings.tops})
        if self.tops:
            inside = _reachable(graph.reverse(copy=False), self.tops)
            # In a slice of Wikidata, other roots are normal. Elsewhere, another root is often a mistyped parent.
            strays = set(graph) - inside - _reachable(graph, inside) if not self.tops[0].startswith(ENTITY) else set()
            counts.warn("concepts left out, as they are not under `top`", sorted(strays))
            graph = _sorted_subgraph(graph, inside)
        else:
            counts.warn("parents with no parent, which may be mistyped", list(_likely_typos(graph, labels)))
        if not graph.number_of_edges():
            top = " or ".join(settings.tops) or "any concept"
            raise UserError(f"There is nothing under {top}. Check `top`, `links` and `source`.")
        if isinstance(settings.leaves, list):
            leaves = [_find_concept(name, "leaves", graph, labels) for name in settings.leaves]
            graph = _sorted_subgraph(graph, _reachable(graph, leaves))
        _require_few_levels(graph, settings.max_chain)
        self.graph = graph
        selected = set(graph)
        if isinstance(settings.leaves, int):
            leaves = [node for node in graph if node in labels and not graph.in_degree(node)]
            leaves.sort(key=lambda leaf: seeds.digest("leaves", seed, leaf))
            selected = _reachable(graph, leaves[: settings.leaves])
        self.ambiguous = {case for step, case in source.warnings if step == TWO_PARENTS}
        labels |= without_ancestors(labels, graph)
        self.names = self._usable_names(selected, source.retired, counts)
        self.ambiguous |= {concept for concept, name in self.names.items() if name != labels[concept]}
        self.relation = settings.relation or source.relation
        self.property = source.notes.get("property")
        self.property_label = settings.property_label or labels.get(self.property or "")
        self.values: dict[str, list[str]] = defaultdict(list)
        self.stated_values: dict[str, list[str]] = defaultdict(list)
        self.value_names = {value: labels[value] for _, value in source.values if value in labels}
        for concept, value in sorted(source.values):
            self.stated_values[concept].append(value)
            if concept in self.names and value in labels:
                self.values[concept].append(value)
        self.domain = labels.get(self.tops[0]) if len(self.tops) == 1 else None
        counts.count("concepts", len(selected))
        counts.count("asserted edges", sum(graph.out_degree(node) for node in selected))
        counts.count("concepts with several parents", sum(graph.out_degree(node) > 1 for node in selected))

    def _usable_names(self, selected: set[str], retired: set[str], counts: Funnel) -> dict[str, str]:
        """Returns a name for each concept that can have its own, and warns of the rest. Also sets `self._cycles`."""
        labels = self.labels
        names = {node: labels[node] for node in sorted(selected - retired) if node in labels}
        counts.warn(
            "deprecated concepts, not asked about", [f"{n} ({labels.get(n)})" for n in sorted(selected & retired)]
        )
        counts.warn("concepts with no label, not asked about", sorted(selected - retired - set(names)))
        sure = self.graph.subgraph(set(self.graph) - self.ambiguous) if self.ambiguous else self.graph
        self._cycles = [sorted(c) for c in nx.strongly_connected_components(sure) if len(c) > 1 and c & selected]
        counts.warn("cycles, each merged into one concept", sorted(" = ".join(cycle) for cycle in self._cycles))
        for cycle in self._cycles:
            for other in sorted((node for node in cycle if node in names), key=lambda node: node not in self.tops)[1:]:
                del names[other]
        return distinct_names(names, self.graph, labels, self.tops, counts)

    @cached_property
    def parents(self) -> dict[str, list[str]]:
        """Maps each named concept to its nearest named ancestors."""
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
                        if named != concept:
                            nearest.add(named)
                        elif parent not in self.ambiguous:
                            queue.append(parent)
            found[concept] = sorted(nearest)
        return found

    @cached_property
    def sure_parents(self) -> dict[str, list[str]]:
        """The `parents` from which something may be deduced. These links form no cycle."""
        return {concept: [] if concept in self.ambiguous else own for concept, own in self.parents.items()}

    def ancestors(self, concept: str) -> list[str]:
        return sorted(_reachable(self.sure_parents, self.sure_parents[concept]))

    def theory(self, own_values_replace: bool) -> HierarchyTheory:
        values = {one: [Link(one, str(self.property), value) for value in own] for one, own in self.values.items()}
        mates = (node for cycle in self._cycles if not values.keys().isdisjoint(cycle) for node in cycle)
        return HierarchyTheory(self.graph, values, self.ambiguous, {*values, *mates} if own_values_replace else ())

    @cached_property
    def descendants(self) -> Callable[[str], set[str]]:
        """Returns a concept with everything under it."""
        children = {node: list(self.graph.pred[node]) for node in self.graph}
        return lru_cache(CACHED_SUBTREES)(lambda node: _reachable(children, [node]))

    def overlap(self, first: str, second: str) -> bool:
        """Says whether one concept is under the other, or anything in the source is under both."""
        return not self.descendants(first).isdisjoint(self.descendants(second))

    @cached_property
    def _possible_parents(self) -> dict[str, list[str]]:
        found = defaultdict(list, {node: list(self._whole[node]) for node in self._whole})
        for child, parent in self._implied:
            found[child].append(parent)
        return found

    @cached_property
    def _namesakes(self) -> dict[str, list[str]]:
        found = defaultdict(list)
        for node in self.graph:
            if node in self.labels:
                found[self._bare_label(node)].append(node)
        return found

    def _bare_label(self, node: str) -> str:
        return re.sub(r"(?<=.) ?[(\[][^()\[\]]*[)\]]$", "", self.labels[node]).casefold()

    def possible_ancestors(self, *concepts: str) -> set[str]:
        """Returns the concepts with all that they are under, even by an import or a mapping."""
        return _reachable(self._possible_parents, concepts)

    def may_be_under(self, child: str, parent: str) -> bool:
        """Says whether any concept that has the label of `child` is under any that has the label of `parent`."""
        children, parents = (self._namesakes[self._bare_label(end)] for end in (child, parent))
        return not self.possible_ancestors(*children).isdisjoint(parents)

    @cached_property
    def branches(self) -> dict[str, str]:
        """Names each concept's largest top-level branch: a root or, if there is just one, a child of it."""
        below = {node for parents in self.parents.values() for node in parents}
        heads = self.tops or [node for node, parents in self.parents.items() if not parents and node in below]
        if len(heads) == 1:
            heads = [node for node, parents in self.parents.items() if heads[0] in parents and node in below]
        heads = sorted((node for node in heads if node in self.names), key=lambda node: -len(self.descendants(node)))
        return {one: self.names[head] for head in reversed(heads[:MOST_BRANCHES]) for one in self.descendants(head)}


def _sorted_subgraph(graph: "nx.DiGraph[str]", nodes: set[str]) -> "nx.DiGraph[str]":
    """Copies the subgraph on `nodes` in sorted order, so that paths do not depend on what else the source held."""
    smaller: nx.DiGraph[str] = nx.DiGraph()
    smaller.add_nodes_from(sorted(nodes))
    smaller.add_edges_from((a, b, graph[a][b]) for a in sorted(nodes) for b in sorted(graph[a]) if b in nodes)
    return smaller
