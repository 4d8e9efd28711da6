"""Which individuals and classes a part's questions are about."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from itertools import accumulate

from entailbench.core import seeds
from entailbench.logic.owl.ontology import Ontology
from entailbench.logic.owl.terms import CLASS, iris

CLASSES_PER_INDIVIDUAL = 3  # With this many, an ontology is mostly about its classes.
AUTO_ASSERTIONS, AUTO_CLASSES, FEWEST = 300_000, 400, 20  # A few minutes of reasoning.


@dataclass(frozen=True, order=True)
class Root:
    iri: str
    is_class: bool = False
    size: int = 0  # Its subgraph's assertions.


def candidates(ontology: Ontology, about: Collection[str] | None) -> tuple[list[str], list[str]]:
    """The individuals, and the classes, that can be roots."""
    classes = iris(ontology.tbox_signature, CLASS)
    if about is None:
        has_few = len(classes) >= CLASSES_PER_INDIVIDUAL * len(ontology.touching)
        about = ["individuals"] * bool(ontology.touching) + ["classes"] * has_few
    return ontology.individuals * ("individuals" in about), classes * ("classes" in about)


def choose_roots(
    ontology: Ontology, individuals: Sequence[str], classes: Sequence[str], hops: int, count: int | str, seed: int
) -> list[Root]:
    """The order of drawing is the same for any `count`, so a larger one keeps the roots of a smaller."""

    def drawn(names: Sequence[str], most: int | None) -> list[str]:
        return sorted(names, key=lambda iri: seeds.digest("root", seed, iri))[:most]

    most = count if isinstance(count, int) else None
    roots = [Root(iri, True) for iri in drawn(classes, AUTO_CLASSES if count == "auto" else most)]
    total = 0
    for number, iri in enumerate(drawn(individuals, most)):
        if count == "auto" and total > AUTO_ASSERTIONS and number >= FEWEST:
            break
        roots.append(Root(iri, False, len(ontology.assertions_around(iri, hops))))
        total += roots[-1].size
    return sorted(roots)


def share_of(roots: Sequence[Root], shard: int, shards: int) -> list[Root]:
    """Adjacent roots, of about an even share of the work."""
    ends = list(accumulate(root.size + 20 for root in roots))
    return [root for root, end in zip(roots, ends, strict=True) if (end - 1) * shards // ends[-1] == shard]
