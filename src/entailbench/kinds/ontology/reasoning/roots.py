"""Which individuals and classes a part's questions are about."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from itertools import accumulate

from entailbench.core import seeds
from entailbench.logic.owl.ontology import Ontology
from entailbench.logic.owl.terms import CLASS, iris

CLASSES_PER_INDIVIDUAL = 3  # From this ratio on, questions are also about classes by default.
AUTO_ASSERTIONS, AUTO_CLASSES, AUTO_MIN_INDIVIDUALS = 300_000, 400, 20  # `roots: auto` takes a few minutes.


@dataclass(frozen=True, order=True)
class Root:
    iri: str
    is_class: bool = False
    size: int = 0  # The number of assertions in its subgraph.


def candidate_roots(ontology: Ontology, about: Collection[str] | None) -> tuple[list[str], list[str]]:
    """Returns the individuals and the classes that can be roots, given the config key `about`."""
    classes = iris(ontology.tbox_signature, CLASS)
    if about is None:
        things = set(ontology.touching).difference(classes)  # A class may be an individual too.
        is_mostly_classes = len(classes) >= CLASSES_PER_INDIVIDUAL * len(things)
        return list(ontology.individuals) if ontology.touching else [], classes if is_mostly_classes else []
    return list(ontology.individuals) if "individuals" in about else [], classes if "classes" in about else []


def choose_roots(
    ontology: Ontology, individuals: Sequence[str], classes: Sequence[str], hops: int, count: int | str, seed: int
) -> list[Root]:
    """Draws the roots that the config key `roots` asks for. A larger `count` keeps the roots of a smaller one."""

    def drawn(names: Sequence[str], most: int | None) -> list[str]:
        return sorted(names, key=lambda iri: seeds.digest("root", seed, iri))[:most]

    most = count if isinstance(count, int) else None
    roots = [Root(iri, True) for iri in drawn(classes, AUTO_CLASSES if count == "auto" else most)]
    total = 0
    for number, iri in enumerate(drawn(individuals, most)):
        if count == "auto" and total > AUTO_ASSERTIONS and number >= AUTO_MIN_INDIVIDUALS:
            break
        roots.append(Root(iri, False, len(ontology.assertions_around(iri, hops))))
        total += roots[-1].size
    return sorted(roots)


def roots_of_shard(roots: Sequence[Root], shard: int, shards: int) -> list[Root]:
    """Splits the roots into consecutive runs that are about equally much work, and returns this shard's run."""
    ends = list(accumulate(root.size + 20 for root in roots))
    return [root for root, end in zip(roots, ends, strict=True) if (end - 1) * shards // ends[-1] == shard]
