"""Draws clusters for the five concept axioms. It does so lazily, and never lists the transitive closure.

Edges and concepts are ordered by their own hashes, so that a small edit to the source changes few questions.
"""

from bisect import bisect
from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from itertools import islice, product
from typing import NamedTuple, TypeVar

from entailbench.core import seeds
from entailbench.core.sampling import round_robin
from entailbench.kinds.hierarchy.denials import Denials
from entailbench.kinds.hierarchy.hierarchy import Hierarchy
from entailbench.kinds.hierarchy.values import Inheritance
from entailbench.logic.theories.hierarchy import SUBCONCEPT, Link

EDGE, NEGATIVE, INVERSE, TRANSITIVITY, INHERITANCE = "edge", "negative", "inverse", "transitivity", "inheritance"
PATIENCE = 300  # The search for negatives gives up after this many unusable pairs in a row.
MOST_HELD_OUT = 12
Pair = tuple[str, str]
T = TypeVar("T")


class Cluster(NamedTuple):
    """Facts that all have the same answer. Any premises come first, and the conclusion is last."""

    family: str
    facts: tuple[Link, ...]

    @property
    def holds(self) -> bool:
        return self.family not in (NEGATIVE, INVERSE)


@dataclass(frozen=True)
class Rules:
    """What a sampler must respect. No cluster may ask about a `held_out` edge, in either direction."""

    hierarchy: Hierarchy
    denials: Denials
    inheritance: Inheritance
    families: Collection[str]
    held_out: Collection[Pair]

    def is_banned(self, fact: Link) -> bool:
        return (fact.subject, fact.object) in self.held_out or (fact.object, fact.subject) in self.held_out


def under(child: str, parent: str) -> Link:
    return Link(child, SUBCONCEPT, parent)


def shuffled(things: Iterable[T], *purpose: object) -> list[T]:
    return sorted(things, key=partial(seeds.digest, *purpose))


def shuffled_edges(hierarchy: Hierarchy, seed: int) -> list[Pair]:
    return shuffled(((child, parent) for child, above in hierarchy.parents.items() for parent in above), EDGE, seed)


def held_out_edges(hierarchy: Hierarchy, seed: int) -> list[Pair]:
    """Returns a few real edges on which to judge proposed templates. If there are proposers, no item uses them."""
    edges = shuffled_edges(hierarchy, seed)
    return edges[: min(MOST_HELD_OUT, len(edges) // 4)]


def _round_robin(hierarchy: Hierarchy, draw: Callable[[str], list[Cluster]], *purpose: object) -> Iterator[Cluster]:
    """Yields one of the clusters that `draw` gives for each concept, then a second for each, and so on."""

    def own(concept: str) -> Iterator[Cluster]:
        yield from shuffled(draw(concept), *purpose)

    return round_robin(map(own, shuffled(hierarchy.names, *purpose)))


def draw_clusters(rules: Rules, seed: int) -> Iterator[Cluster]:
    """Yields clusters of each family in turn, about as many false as true."""
    hierarchy = rules.hierarchy

    def transitive(concept: str) -> list[Cluster]:
        parents = hierarchy.sure_parents[concept]
        between = {far: near for near in parents for far in hierarchy.ancestors(near) if far not in parents}
        return [
            Cluster(TRANSITIVITY, (under(concept, near), under(near, far), under(concept, far)))
            for far, near in between.items()
        ]

    def inherited(concept: str) -> list[Cluster]:
        link = str(hierarchy.property)
        return [
            Cluster(INHERITANCE, (under(concept, above), Link(above, link, value), Link(concept, link, value)))
            for value, above in rules.inheritance.inherited(concept).items()
        ]

    def usable(family: str, clusters: Iterator[Cluster]) -> Iterator[Cluster]:
        for cluster in clusters if family in rules.families else ():
            is_right = cluster.holds or rules.denials.allow(cluster.facts[0].subject, cluster.facts[0].object)
            if is_right and not any(map(rules.is_banned, cluster.facts)):
                yield cluster

    edges = shuffled_edges(hierarchy, seed)
    others = [
        usable(EDGE, (Cluster(EDGE, (under(a, b),)) for a, b in edges)),
        usable(INVERSE, (Cluster(INVERSE, (under(b, a),)) for a, b in edges)),
        usable(TRANSITIVITY, _round_robin(hierarchy, transitive, TRANSITIVITY, seed)),
        usable(INHERITANCE, _round_robin(hierarchy, inherited, INHERITANCE, seed) if hierarchy.values else iter(())),
    ]
    negatives = usable(NEGATIVE, _negatives(hierarchy, edges, seed))
    if list(rules.families) == [NEGATIVE]:
        yield from islice(negatives, len(edges))
    while turn := [cluster for stream in others if (cluster := next(stream, None))]:
        yield from turn
        for _ in range(max(1, sum(1 if cluster.holds else -1 for cluster in turn))):
            if negative := next(negatives, None):
                yield negative


def _negatives(hierarchy: Hierarchy, edges: list[Pair], seed: int) -> Iterator[Cluster]:
    """Yields false edges between concepts that share no descendant.

    To look like real edges, they first pair one edge's child with another edge's parent, and only later with any
    concept. The candidates lie on a ring, sorted by hash. Each child tries the next one there, then the one after.
    """
    children, seen = sorted((seeds.digest(NEGATIVE, seed, *edge), *edge) for edge in edges), set()
    concepts = ((seeds.digest(NEGATIVE, seed, concept), concept) for concept in hierarchy.names)
    for objects in (((key, parent) for key, _, parent in children), concepts):
        ring, failures = sorted(pair for pair in objects if [pair[1]] != hierarchy.tops), 0
        for step, (key, a, parent) in product(range(len(ring)), children):
            _, b = ring[(bisect(ring, (key, parent)) + step) % len(ring)]
            failures += 1
            if (a, b) not in seen and not hierarchy.overlap(a, b):
                failures = 0
                yield Cluster(NEGATIVE, (under(a, b),))
            seen.add((a, b))
            if failures == PATIENCE:
                break
