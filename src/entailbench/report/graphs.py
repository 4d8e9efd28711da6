"""Draws disputed edges as SVG, with one picture for each connected component."""

from collections.abc import Iterator

import networkx as nx

from entailbench.metrics.presentation import Graph
from entailbench.report.templates import render

BOX_WIDTH, BOX_HEIGHT, COLUMN, ROW = 200, 24, 290, 34


def graph_pictures(shown: Graph) -> Iterator[str]:
    """Yields an SVG of each connected component, the largest first. Narrower concepts stand to the left."""
    graph: nx.DiGraph[str] = nx.DiGraph([edge[:2] for edge in shown.edges])
    for nodes in sorted(nx.weakly_connected_components(graph), key=lambda nodes: (-len(nodes), min(nodes))):
        merged = nx.condensation(graph.subgraph(nodes))  # A disputed edge and its disputed inverse make a cycle.
        generations = nx.topological_generations(merged)
        layers = [sorted(node for cycle in layer for node in merged.nodes[cycle]["members"]) for layer in generations]
        tallest = max(map(len, layers))
        at = {
            node: (column * COLUMN + 1, row * ROW + (tallest - len(layer)) * ROW // 2 + 1)
            for column, layer in enumerate(layers)
            for row, node in enumerate(layer)
        }
        arrows = [
            (x1 + BOX_WIDTH, y1 + BOX_HEIGHT // 2, x2, y2 + BOX_HEIGHT // 2, edge)
            for edge in sorted(edge for edge in shown.edges if edge.start in nodes)
            for (x1, y1), (x2, y2) in [(at[edge.start], at[edge.end])]
        ]
        size = {"width": (len(layers) - 1) * COLUMN + BOX_WIDTH + 2, "height": tallest * ROW}
        yield render("graph.html", boxes=at, arrows=arrows, labels=shown.labels, **size)
