"""An ontology as the later stages see it, and its n-hop subgraphs."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, cached_property

from entailbench.logic.owl.terms import ASSERTION_KINDS, CLASS, INDIVIDUAL, Fact, Term, fact_of, iris, signature


@dataclass(frozen=True)
class Subgraph:
    """The assertions around a root, and the individuals and classes that they or the TBox mention."""

    root: str
    assertions: tuple[int, ...]
    individuals: tuple[str, ...]
    classes: tuple[str, ...]


@cache
def entities_of(axiom: Term) -> tuple[Term, ...]:
    return tuple(sorted(signature([axiom])))


def mentioned(axioms: Iterable[Term]) -> set[Term]:
    """`signature`, for axioms that are looked at again and again."""
    return {entity for axiom in axioms for entity in entities_of(axiom)}


def stated(axioms: Iterable[Term]) -> set[Fact]:
    return {fact for axiom in axioms if (fact := fact_of(axiom))}


class Ontology:
    """Axioms, whose positions are their ids, and each entity's label (None where it has none)."""

    def __init__(self, axioms: Sequence[Term], labels: Mapping[Term, str | None] | None = None) -> None:
        self.axioms = tuple(axioms)
        self.labels: dict[Term, str | None] = dict(labels or dict.fromkeys(sorted(signature(axioms))))
        self.individuals = iris(self.labels, INDIVIDUAL)
        self.tbox = tuple(i for i, axiom in enumerate(axioms) if axiom.kind not in ASSERTION_KINDS)
        self.tbox_signature = signature(self.terms(self.tbox))
        self._always = {kind: iris(self.tbox_signature, kind) for kind in (INDIVIDUAL, CLASS)}

    @cached_property
    def touching(self) -> dict[str, list[int]]:
        """The assertions about each individual that has any."""
        found = defaultdict(list)
        for i, axiom in enumerate(self.axioms):
            if axiom.kind in ASSERTION_KINDS:
                for member in {arg.value for arg in axiom.args if arg.kind == INDIVIDUAL}:
                    found[member].append(i)
        return dict(found)

    def users(self, ids: Iterable[int]) -> dict[Term, list[int]]:
        """For each entity, those of the axioms that mention it."""
        found = defaultdict(list)
        for i in ids:
            for entity in entities_of(self.axioms[i]):
                found[entity].append(i)
        return found

    def terms(self, ids: Iterable[int]) -> list[Term]:
        return [self.axioms[i] for i in ids]

    def context(self, subgraph: Subgraph) -> list[Term]:
        return self.terms(self.tbox + subgraph.assertions)

    def rings_around(self, root: str, hops: int) -> list[list[int]]:
        """One hop is the assertions that touch the root; each further hop adds every member's one hop."""
        rings: list[list[int]] = []
        found, seen = set[int](), set[str]()
        for _ in range(hops):
            args = (arg for i in rings[-1] for arg in self.axioms[i].args) if rings else None
            frontier = [member for member in (iris(args, INDIVIDUAL) if args else [root]) if member not in seen]
            rings.append(
                list({i: None for member in frontier for i in self.touching.get(member, ()) if i not in found})
            )
            found.update(rings[-1])
            seen.update(frontier)
        return rings

    def assertions_around(self, root: str, hops: int) -> list[int]:
        """They come nearest first, so that any prefix is connected."""
        return [i for ring in self.rings_around(root, hops) for i in ring]

    def subgraph(self, root: str, hops: int) -> Subgraph:
        return self.fragment(root, self.assertions_around(root, hops))

    def fragment(self, root: str, assertions: Sequence[int]) -> Subgraph:
        new = mentioned(self.terms(assertions)) - self.tbox_signature
        individuals, classes = (tuple(sorted(self._always[kind] + iris(new, kind))) for kind in (INDIVIDUAL, CLASS))
        return Subgraph(root, tuple(sorted(assertions)), individuals, classes)
