"""Checks proofs with HermiT, and cuts them down until no axiom is spare."""

from collections.abc import Sequence

from entailbench.suites.ontology.owl.ontology import Ontology
from entailbench.suites.ontology.owl.terms import INDIVIDUAL, Term, individual, iris, signature, substitute
from entailbench.suites.ontology.reasoning.hermit import HermiT, minimise

SHORT = 24  # Up to this length, leaving out each axiom in turn takes fewer tests than bisecting.


class ProofChecker:
    """Proofs that differ only in their individuals have one shape, and are checked once."""

    def __init__(self, ontology: Ontology, hermit: HermiT) -> None:
        self._ontology, self._hermit = ontology, hermit
        self._tbox = frozenset(ontology.tbox)
        self._nominals = set(iris(signature(ontology.terms(ontology.tbox)), INDIVIDUAL))
        self._shapes: dict[tuple[object, ...], list[int] | None] = {}

    def minimal(self, proof: Sequence[int], extra: Sequence[Term]) -> list[int] | None:
        """A minimal part of the proof that contradicts `extra`, or None if the proof itself does not."""
        names: dict[str, Term] = {}

        def renamed(term: Term) -> Term | None:
            if term.kind != INDIVIDUAL or term.value in self._nominals:
                return None
            return names.setdefault(term.value, individual(f"urn:entailbench:{len(names)}"))

        axioms = self._ontology.axioms
        shape = (
            tuple(substitute(axiom, renamed) for axiom in extra),
            *(i if i in self._tbox else substitute(axioms[i], renamed) for i in proof),
        )
        if shape not in self._shapes:
            self._shapes[shape] = self._needed(self._ontology.terms(proof), extra)
        positions = self._shapes[shape]
        return None if positions is None else sorted(proof[position] for position in positions)

    def _needed(self, axioms: list[Term], extra: Sequence[Term]) -> list[int] | None:
        def suffices(positions: list[int]) -> bool:
            return not self._hermit.consistent([*(axioms[position] for position in positions), *extra])

        kept = list(range(len(axioms)))
        if not suffices(kept):
            return None
        if len(kept) > SHORT:
            return minimise(kept, suffices)
        for position in reversed(range(len(axioms))):
            if suffices(rest := [other for other in kept if other != position]):
                kept = rest
        return kept
