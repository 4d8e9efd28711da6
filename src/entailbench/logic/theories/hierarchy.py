"""The theory of a hierarchy. A statement is a link, and a fact is a link that may follow from several.

The kind's sampler proposes answers from its own tables of ancestors. A search of the source's links checks them.
"""

from collections.abc import Collection, Mapping, Sequence
from functools import cached_property
from typing import NamedTuple

import networkx as nx

from entailbench.logic.theory import Claim, NotConfirmed, Theory

SUBCONCEPT = "subconcept_of"


class Link(NamedTuple):
    """Puts a concept under another or, with any other predicate than SUBCONCEPT, gives it a value of a property."""

    subject: str
    predicate: str
    object: str


class HierarchyTheory(Theory[Link]):
    """`graph` has an edge from each concept to its parents, and `values` has the links that give each one a value.

    Nothing is deduced through an `ambiguous` concept. The values of a `hiding` concept replace those above it.
    """

    def __init__(
        self,
        graph: "nx.DiGraph[str]",
        values: Mapping[str, Sequence[Link]],
        ambiguous: Collection[str] = (),
        hiding: Collection[str] = (),
    ) -> None:
        self._graph, self._values, self._ambiguous, self._hiding = graph, values, ambiguous, hiding

    @cached_property
    def statements(self) -> Sequence[Link]:  # type: ignore[override]
        links = [Link(child, SUBCONCEPT, parent) for child, parent in self._graph.edges]
        return links + [link for own in self._values.values() for link in own]

    def states(self, statements: Sequence[Link]) -> bool:
        return all(
            self._graph.has_edge(link.subject, link.object)
            if link.predicate == SUBCONCEPT
            else link in self._values.get(link.subject, ())
            for link in statements
        )

    def only(self, statements: Sequence[Link]) -> "HierarchyTheory":
        graph: nx.DiGraph[str] = nx.DiGraph()
        values: dict[str, list[Link]] = {}
        for link in statements:
            if link.predicate == SUBCONCEPT:
                graph.add_edge(link.subject, link.object)
            else:
                values.setdefault(link.subject, []).append(link)
        return HierarchyTheory(graph, values, self._ambiguous, self._hiding)

    def path(self, start: str, end: str) -> list[Link]:
        """Returns the links of a shortest path up from `start` that passes no ambiguous concept, or [] if none does."""
        graph = self._graph
        if self._ambiguous:
            graph = nx.subgraph_view(graph, filter_node=lambda one: one in (start, end) or one not in self._ambiguous)
        try:
            concepts = nx.shortest_path(graph, start, end)
        except (nx.NetworkXNoPath, nx.NodeNotFound):
            return []
        return [Link(child, SUBCONCEPT, parent) for child, parent in nx.utils.pairwise(concepts)]

    def _facts_about(self, concept: str, predicate: str) -> set[str]:
        """Returns what the concept is under or, for a property, the values that it has or inherits."""
        reached, waiting = {concept}, [concept]
        for node in waiting:  # The list grows.
            is_passable = node == concept or node not in self._ambiguous
            if node in self._graph and is_passable and (predicate == SUBCONCEPT or node not in self._hiding):
                waiting += (parent for parent in self._graph[node] if parent not in reached)
                reached.update(self._graph[node])
        if predicate == SUBCONCEPT:
            return reached - {concept}
        owners = (owner for owner in reached if owner == concept or owner not in self._ambiguous)
        return {link.object for owner in owners for link in self._values.get(owner, ())}

    def entails(self, claim: Claim) -> bool:
        """A hierarchy denies nothing. A kind may still ask what it lacks, with the evidence `closed_world`."""
        return claim.holds and claim.fact.object in self._facts_about(claim.fact.subject, claim.fact.predicate)

    def model(self, against: Claim) -> set[str] | None:
        """Returns all that the fact's subject is linked to by its predicate, in the least model."""
        if self.entails(against):
            return None
        fact = against.fact
        return self._facts_about(fact.subject, fact.predicate) | (set() if against.holds else {fact.object})

    def check_proof(self, claims: Sequence[Claim], proof: Sequence[Link]) -> None:
        """The proof must be one chain of links, in order, from the fact's subject to its object."""
        for fact, holds in claims:
            is_chain = [link.subject for link in proof] == [fact.subject, *(link.object for link in proof[:-1])]
            predicates = [SUBCONCEPT] * (len(proof) - 1) + [fact.predicate]
            is_of_form = [link.predicate for link in proof] == predicates
            if not (holds and is_chain and is_of_form and proof[-1].object == fact.object):
                raise NotConfirmed(f"The source's links do not bear out {fact}")

    def check_unproved(self, claims: Sequence[Claim]) -> None:
        for claim in filter(self.entails, claims):
            raise NotConfirmed(f"The source's links give {claim.fact}")
