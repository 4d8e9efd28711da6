"""A proof's structure is the set of axiom forms that it needs. A split by structure keeps each in one split."""

from collections.abc import Iterable, Iterator, Sequence

from entailbench.core import seeds
from entailbench.core.splits import Splits
from entailbench.logic.owl.terms import CLASS, Term, walk

_AXIOMS = {
    "SubObjectPropertyOf": "subproperty",
    "InverseObjectProperties": "inverse",
    "SymmetricObjectProperty": "symmetry",
    "TransitiveObjectProperty": "transitivity",
    "ObjectPropertyDomain": "domain",
    "ObjectPropertyRange": "range",
    "FunctionalObjectProperty": "functional",
    "InverseFunctionalObjectProperty": "inverse_functional",
    "HasKey": "key",
}
_PARTS = {
    "ObjectIntersectionOf": "intersection",
    "ObjectUnionOf": "union",
    "ObjectAllValuesFrom": "only",
    "ObjectMinCardinality": "at_least",
    "ObjectMaxCardinality": "at_most",
    "ObjectInverseOf": "inverse",
}


def _forms(axiom: Term) -> Iterator[str]:
    if axiom.args[0].kind == "ObjectPropertyChain":
        yield "chain"
    elif axiom.kind in _AXIOMS:
        yield _AXIOMS[axiom.kind]
    elif axiom.kind == "SubClassOf" and all(side.kind == CLASS for side in axiom.args):
        yield "subclass"
    for at, side in enumerate(axiom.args):
        for part in walk(side) if side.args else ():
            if part.kind == "ObjectSomeValuesFrom":
                yield "some_right" if at else "some_left"
            elif part.kind in _PARTS:
                yield _PARTS[part.kind]


def structure_of(proof: Iterable[Term]) -> str:
    """Returns a name such as "chain+inverse+some_left"."""
    return "+".join(sorted({form for axiom in proof for form in _forms(axiom)}))


class Allotment:
    """Gives each structure a split, by a seeded hash.

    A skill may have few structures, so that a hash leaves a split without any. Each skill's `samples` of structures are
    therefore looked at first, and a split that has none of them takes one from the split that has most.
    """

    def __init__(self, splits: Splits, seed: int, samples: Iterable[Sequence[str]]) -> None:
        self._splits, self._fixed = splits, dict[str, str | None]()
        for sample in samples:
            structures = sorted(set(sample), key=lambda structure: seeds.digest("structure", seed, structure))
            for split in splits.names:
                held = [self.of(structure) for structure in structures]
                free = [one for one in structures if one not in self._fixed and held.count(self.of(one)) > 1]
                chosen = [one for one in structures if self.of(one) == split] or free
                if chosen:
                    self._fixed[max(chosen, key=lambda one: held.count(self.of(one)))] = split

    def of(self, structure: str) -> str | None:
        return self._fixed.get(structure) or self._splits.of(structure)
