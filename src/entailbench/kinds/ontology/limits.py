"""Refuses at once an ontology on which the later stages would run for hours."""

import networkx

from entailbench.core.errors import UserError
from entailbench.logic.owl.ontology import Ontology, stated
from entailbench.logic.owl.terms import SUBCLASS


def require_short_chains(ontology: Ontology, most: int) -> None:
    """The proofs about a chain of subclasses take space that grows with the cube of its length."""
    pairs = sorted(fact[::2] for fact in stated(ontology.terms(ontology.tbox)) if fact.predicate == SUBCLASS)
    graph = networkx.condensation(networkx.DiGraph(pairs))  # A cycle becomes one node, and counts in full.
    lengths: dict[int, int] = {}
    for node in reversed(list(networkx.topological_sort(graph))):
        lengths[node] = len(graph.nodes[node]["members"]) + max(map(lengths.__getitem__, graph[node]), default=0)
    if lengths and lengths[lowest := max(lengths, key=lengths.__getitem__)] > most:
        raise UserError(
            f"The ontology has a chain of {lengths[lowest]:,} subclasses, from <{min(graph.nodes[lowest]['members'])}> "
            f"up, and the limit is {most:,}. Take a part of it, or raise `max_chain` and expect a long run."
        )
