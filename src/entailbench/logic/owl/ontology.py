"""Holds an ontology's axioms and labels, and cuts out the n-hop subgraph around an individual."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache

from entailbench.logic.owl.terms import (
    ALL_DIFFERENT,
    ASSERTION_KINDS,
    CLASS,
    INDIVIDUAL,
    RULE,
    Fact,
    Term,
    fact_of,
    iris,
    is_builtin,
    signature,
)


@dataclass(frozen=True)
class Subgraph:
    """The assertions around a root, and the individuals and classes that they or the TBox mention."""

    root: str
    assertions: tuple[int, ...]
    individuals: tuple[str, ...]
    classes: tuple[str, ...]


@lru_cache(maxsize=500_000)
def entities_of(axiom: Term) -> tuple[Term, ...]:
    return tuple(sorted(signature([axiom])))


def mentioned(axioms: Iterable[Term]) -> set[Term]:
    """Returns the entities that the axioms mention. Unlike `signature`, it caches them for each axiom but a link."""
    found: set[Term] = set()
    for axiom in axioms:
        is_link = axiom.kind == "ObjectPropertyAssertion" and not (axiom.args[0].args or is_builtin(axiom.args[0]))
        found.update(axiom.args if is_link else entities_of(axiom))
    return found


def among_members(axioms: Sequence[Term], context: Iterable[Term] = ()) -> Sequence[Term]:
    """Cuts each ALL_DIFFERENT axiom down to the individuals that the other axioms, or the `context`, mention."""
    if all(axiom.kind != ALL_DIFFERENT for axiom in axioms):
        return axioms
    others = [axiom for axiom in axioms if axiom.kind != ALL_DIFFERENT]
    members = mentioned([*others, *context])
    groups = (tuple(filter(members.__contains__, axiom.args)) for axiom in axioms if axiom.kind == ALL_DIFFERENT)
    return [*others, *(Term("DifferentIndividuals", group) for group in dict.fromkeys(groups) if group[1:])]


def stated(axioms: Iterable[Term]) -> set[Fact]:
    """Returns the facts that the axioms state outright."""
    return {fact for axiom in axioms if (fact := fact_of(axiom))}


class Ontology:
    """Holds the axioms and each entity's label, or None if it has none. An axiom's id is its position."""

    def __init__(self, axioms: Sequence[Term], labels: Mapping[Term, str | None] | None = None) -> None:
        self.axioms = tuple(axioms)
        self.labels: dict[Term, str | None] = dict(labels or dict.fromkeys(sorted(signature(axioms))))
        self.individuals = iris(self.labels, INDIVIDUAL)
        self.tbox = tuple(i for i, axiom in enumerate(axioms) if axiom.kind not in ASSERTION_KINDS)
        self.tbox_signature = signature(axiom for axiom in self.terms(self.tbox) if axiom.kind != ALL_DIFFERENT)
        self._tbox_iris = {kind: iris(self.tbox_signature, kind) for kind in (INDIVIDUAL, CLASS)}

    @cached_property
    def touching(self) -> dict[str, list[int]]:
        """Maps each individual to the ids of the assertions about it."""
        found = defaultdict(list)
        for i, axiom in enumerate(self.axioms):
            if axiom.kind in ASSERTION_KINDS:
                for member in {arg.value for arg in axiom.args if arg.kind == INDIVIDUAL}:
                    found[member].append(i)
        return dict(found)

    @cached_property
    def has_rules(self) -> bool:
        return any(axiom.kind == RULE for axiom in self.terms(self.tbox))

    def users(self, ids: Iterable[int]) -> dict[Term, list[int]]:
        """Maps each entity to those of the given axiom ids that mention it."""
        found = defaultdict(list)
        for i in ids:
            for entity in entities_of(self.axioms[i]):
                found[entity].append(i)
        return found

    def terms(self, ids: Iterable[int]) -> list[Term]:
        return [self.axioms[i] for i in ids]

    def context(self, subgraph: Subgraph) -> list[Term]:
        return list(among_members(self.terms(self.tbox + subgraph.assertions)))

    def rings_around(self, root: str, hops: int) -> list[list[int]]:
        """Returns the assertion ids that each hop adds: the root's, then those of its neighbours, and so on."""
        rings: list[list[int]] = []
        found, seen = set[int](), set[str]()
        for _ in range(hops):
            args = (arg for i in rings[-1] for arg in self.axioms[i].args) if rings else None
            frontier = [member for member in (iris(args, INDIVIDUAL) if args else [root]) if member not in seen]
            ids = (i for member in frontier for i in self.touching.get(member, ()) if i not in found)
            rings.append(list(dict.fromkeys(ids)))
            found.update(rings[-1])
            seen.update(frontier)
        return rings

    def assertions_around(self, root: str, hops: int) -> list[int]:
        """Returns the ids of the assertions within `hops` of the root, nearest first, so any prefix is connected."""
        return [i for ring in self.rings_around(root, hops) for i in ring]

    def subgraph(self, root: str, hops: int) -> Subgraph:
        return self.fragment(root, self.assertions_around(root, hops))

    def fragment(self, root: str, assertions: Sequence[int]) -> Subgraph:
        """Returns the subgraph that has just these assertions."""
        new = mentioned(self.terms(assertions)) - self.tbox_signature
        individuals, classes = (tuple(sorted(self._tbox_iris[kind] + iris(new, kind))) for kind in (INDIVIDUAL, CLASS))
        return Subgraph(root, tuple(sorted(assertions)), individuals, classes)
