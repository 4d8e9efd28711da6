"""An ontology as the later stages see it, and its n-hop subgraphs."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from entailbench import tables
from entailbench.suites.ontology.owl.terms import (
    ASSERTION_KINDS,
    CLASS,
    INDIVIDUAL,
    Fact,
    Term,
    fact_of,
    from_json,
    functional,
    iris,
    signature,
    to_json,
)

AXIOMS = tables.schema(axiom_id=tables.INT, kind=tables.TEXT, axiom=tables.TEXT, term=tables.TEXT)
ENTITIES = tables.schema(kind=tables.TEXT, iri=tables.TEXT, label=tables.TEXT)


@dataclass(frozen=True)
class Subgraph:
    """The assertions around a root. With the whole TBox, they are a question's context."""

    root: str
    assertions: tuple[int, ...]
    individuals: tuple[str, ...]
    classes: tuple[str, ...]


class Ontology:
    """Axioms, whose positions are their ids, and each entity's label (None where it has none)."""

    def __init__(self, axioms: Sequence[Term], labels: Mapping[Term, str | None] | None = None) -> None:
        self.axioms = tuple(axioms)
        self.labels: dict[Term, str | None] = dict.fromkeys(sorted(signature(axioms))) | dict(labels or {})
        self.individuals = iris(self.labels, INDIVIDUAL)
        self.tbox = tuple(i for i, axiom in enumerate(axioms) if axiom.kind not in ASSERTION_KINDS)
        self._tbox_signature = signature(self.terms(self.tbox))
        self._touching: dict[str, list[int]] = defaultdict(list)
        for i, axiom in enumerate(axioms):
            if axiom.kind in ASSERTION_KINDS:
                for member in iris(axiom.args, INDIVIDUAL):
                    self._touching[member].append(i)

    def terms(self, ids: Sequence[int]) -> list[Term]:
        return [self.axioms[i] for i in ids]

    def context(self, subgraph: Subgraph) -> list[Term]:
        return self.terms(self.tbox + subgraph.assertions)

    def stated(self, subgraph: Subgraph) -> set[Fact]:
        return {fact for axiom in self.terms(subgraph.assertions) if (fact := fact_of(axiom))}

    def assertions_around(self, root: str, hops: int) -> list[int]:
        """One hop is the assertions that touch the root; each further hop adds every member's one hop.

        They come nearest first, so that any prefix is connected.
        """
        found: dict[int, None] = {}
        seen, frontier = {root}, [root]
        for _ in range(hops):
            new = {i: None for member in frontier for i in self._touching.get(member, ()) if i not in found}
            found |= new
            members = iris((arg for i in new for arg in self.axioms[i].args), INDIVIDUAL)
            frontier = [member for member in members if member not in seen]
            seen.update(frontier)
        return list(found)

    def subgraph(self, root: str, hops: int) -> Subgraph:
        return self.fragment(root, self.assertions_around(root, hops))

    def fragment(self, root: str, assertions: Sequence[int]) -> Subgraph:
        entities = self._tbox_signature | signature(self.terms(assertions))
        return Subgraph(
            root, tuple(sorted(assertions)), tuple(iris(entities, INDIVIDUAL)), tuple(iris(entities, CLASS))
        )

    def save(self, axioms: Path, entities: Path) -> None:
        rows = (
            {"axiom_id": i, "kind": axiom.kind, "axiom": functional(axiom), "term": to_json(axiom)}
            for i, axiom in enumerate(self.axioms)
        )
        tables.write(axioms, AXIOMS, rows)
        named = ({"kind": e.kind, "iri": e.value, "label": label} for e, label in sorted(self.labels.items()))
        tables.write(entities, ENTITIES, named)

    @classmethod
    def load(cls, axioms: Path, entities: Path) -> "Ontology":
        return cls(
            [from_json(row["term"]) for row in tables.read(axioms, ["term"])],
            {Term(row["kind"], (), row["iri"]): row["label"] for row in tables.read(entities)},
        )
