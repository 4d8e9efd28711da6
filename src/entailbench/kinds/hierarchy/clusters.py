"""Draws clusters for the five concept axioms. It does so lazily, and never lists the transitive closure.

Edges and concepts are ordered by their own hashes, so that a small edit to the source changes few questions.
"""

from bisect import bisect
from collections.abc import Callable, Collection, Iterable, Iterator
from functools import partial
from itertools import product
from typing import NamedTuple, TypeVar

from entailbench.core import seeds
from entailbench.core.sampling import round_robin
from entailbench.kinds.hierarchy.hierarchy import Hierarchy

SUBCONCEPT = "subconcept_of"
EDGE, NEGATIVE, INVERSE, TRANSITIVITY, INHERITANCE = "edge", "negative", "inverse", "transitivity", "inheritance"
PATIENCE = 300  # The search for negatives gives up after this many unusable pairs in a row.
MOST_HELD_OUT = 12
Pair = tuple[str, str]
T = TypeVar("T")


class Fact(NamedTuple):
    subject: str
    predicate: str
    object: str


class Cluster(NamedTuple):
    """Facts that all have the same answer. Any premises come first, and the conclusion is last."""

    family: str
    facts: tuple[Fact, ...]

    @property
    def holds(self) -> bool:
        return self.family not in (NEGATIVE, INVERSE)


def _under(child: str, parent: str) -> Fact:
    return Fact(child, SUBCONCEPT, parent)


def _shuffled(things: Iterable[T], *purpose: object) -> list[T]:
    return sorted(things, key=partial(seeds.digest, *purpose))


def _shuffled_edges(hierarchy: Hierarchy, seed: int) -> list[Pair]:
    return _shuffled(((child, parent) for child, above in hierarchy.parents.items() for parent in above), EDGE, seed)


def held_out_edges(hierarchy: Hierarchy, seed: int) -> list[Pair]:
    """Returns a few real edges on which to judge proposed templates. If there are proposers, no item uses them."""
    edges = _shuffled_edges(hierarchy, seed)
    return edges[: min(MOST_HELD_OUT, len(edges) // 4)]


def _round_robin(hierarchy: Hierarchy, draw: Callable[[str], list[Cluster]], *purpose: object) -> Iterator[Cluster]:
    """Yields one of the clusters that `draw` gives for each concept, then a second for each, and so on."""

    def own(concept: str) -> Iterator[Cluster]:
        yield from _shuffled(draw(concept), *purpose)

    return round_robin(map(own, _shuffled(hierarchy.names, *purpose)))


def draw_clusters(hierarchy: Hierarchy, seed: int, held_out: Collection[Pair]) -> Iterator[Cluster]:
    """Yields clusters of each family in turn, about as many false as true. None uses a `held_out` edge."""
    banned = {pair for a, b in held_out for pair in ((a, b), (b, a))}

    def transitive(concept: str) -> list[Cluster]:
        parents = hierarchy.parents[concept]
        between = {far: near for near in parents for far in hierarchy.ancestors(near) if far not in parents}
        return [
            Cluster(TRANSITIVITY, (_under(concept, near), _under(near, far), _under(concept, far)))
            for far, near in between.items()
        ]

    def inherited(concept: str) -> list[Cluster]:
        link, own = str(hierarchy.property), hierarchy.values.get(concept, ())
        owners = {v: above for above in hierarchy.ancestors(concept) for v in hierarchy.values.get(above, ())}
        return [
            Cluster(INHERITANCE, (_under(concept, above), Fact(above, link, value), Fact(concept, link, value)))
            for value, above in owners.items()
            if value not in own
        ]

    edges = _shuffled_edges(hierarchy, seed)
    streams = [
        (Cluster(EDGE, (_under(a, b),)) for a, b in edges),
        (Cluster(INVERSE, (_under(b, a),)) for a, b in edges),
        _round_robin(hierarchy, transitive, TRANSITIVITY, seed),
        _round_robin(hierarchy, inherited, INHERITANCE, seed) if hierarchy.values else iter(()),
        _negatives(hierarchy, edges, seed),
    ]
    *others, negatives = [(c for c in s if banned.isdisjoint((f.subject, f.object) for f in c.facts)) for s in streams]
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
        ring, failures = sorted(pair for pair in objects if pair[1] != hierarchy.top), 0
        for step, (key, a, parent) in product(range(len(ring)), children):
            _, b = ring[(bisect(ring, (key, parent)) + step) % len(ring)]
            failures += 1
            if (a, b) not in seen and not hierarchy.overlap(a, b):
                failures = 0
                yield Cluster(NEGATIVE, (_under(a, b),))
            seen.add((a, b))
            if failures == PATIENCE:
                break
