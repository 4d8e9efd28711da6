"""Lays out the problem subgraphs: the connected components of the most disputed edges."""

from collections.abc import Sequence
from dataclasses import dataclass

import networkx as nx

from entailbench.suites.hierarchy.review import Entry

BOX_WIDTH, BOX_HEIGHT, COLUMN, ROW = 200, 24, 290, 34


@dataclass(frozen=True)
class Picture:
    width: int
    height: int
    boxes: list[tuple[int, int, str]]
    arrows: list[tuple[int, int, int, int, Entry]]


def pictures(entries: Sequence[Entry]) -> list[Picture]:
    """Narrower concepts stand to the left. The largest component comes first."""
    graph: nx.DiGraph[str] = nx.DiGraph()
    for entry in entries:
        graph.add_node(entry.fact.subject, label=entry.item["subject_label"])
        graph.add_node(entry.fact.object, label=entry.item["object_label"])
        graph.add_edge(entry.fact.subject, entry.fact.object, entry=entry)
    found = []
    for nodes in sorted(nx.weakly_connected_components(graph), key=lambda nodes: (-len(nodes), min(nodes))):
        part = graph.subgraph(nodes)
        merged = nx.condensation(part)  # A disputed edge and its disputed inverse make a cycle.
        layers = [
            sorted(n for c in layer for n in merged.nodes[c]["members"]) for layer in nx.topological_generations(merged)
        ]
        tallest = max(map(len, layers))
        at = {
            node: (column * COLUMN + 1, row * ROW + (tallest - len(layer)) * ROW // 2 + 1)
            for column, layer in enumerate(layers)
            for row, node in enumerate(layer)
        }
        arrows = [
            (
                at[a][0] + BOX_WIDTH,
                at[a][1] + BOX_HEIGHT // 2,
                at[b][0],
                at[b][1] + BOX_HEIGHT // 2,
                part[a][b]["entry"],
            )
            for a, b in sorted(part.edges)
        ]
        boxes = [(x, y, graph.nodes[node]["label"]) for node, (x, y) in at.items()]
        found.append(Picture((len(layers) - 1) * COLUMN + BOX_WIDTH + 2, tallest * ROW, boxes, arrows))
    return found
