"""Checks proofs with HermiT, and cuts them down until no axiom is spare."""

from collections.abc import Sequence

from entailbench.logic.hermit.reasoner import HermiT, denials, minimise
from entailbench.logic.owl.modules import can_give
from entailbench.logic.owl.ontology import Ontology
from entailbench.logic.owl.terms import (
    ANY_VALUE,
    CLASS,
    DATATYPE,
    INDIVIDUAL,
    LITERAL,
    PROPERTY,
    STRING,
    SUBCLASS,
    TYPE,
    Fact,
    Term,
    iris,
    walk,
)

SHORT = 24  # Up to this length, leaving out each axiom in turn takes fewer tests than bisecting.


class ProofChecker:
    """Proofs that differ only in the names of their individuals have one shape, and are checked once."""

    def __init__(self, ontology: Ontology, hermit: HermiT, is_trusting: bool = False) -> None:
        """One that `is_trusting` takes each proof to be sound, and only looks for spare axioms."""
        self._ontology, self._hermit, self._is_trusting = ontology, hermit, is_trusting
        self._shapes: dict[tuple[object, ...], list[int] | None] = {}
        self._skeletons: dict[object, int] = {}
        self._parts: dict[int, tuple[int, tuple[object, ...], tuple[str, ...], bool]] = {}

    def proof_of(self, fact: Fact, proof: Sequence[int], holds: bool = True) -> list[int] | None:
        """A minimal part of the proof that entails the fact, or else refutes it. None if the whole does not."""
        parts = [self._parts.get(i) or self._split(i) for i in proof]
        # A name inside a class expression, or a text where some axiom looks at values, means what it says.
        names: dict[object, object] = {name: name for part in parts for name in part[2]}
        texts_matter = any(part[3] for part in parts)
        ends = {SUBCLASS: (), TYPE: fact[:1]}.get(fact.predicate, fact[::2])
        shape: list[object] = [holds, fact if fact.predicate == SUBCLASS else (fact.predicate, fact.relation)]
        for skeleton, members, _, _ in [(-1, ends, (), False), *parts]:
            shape.append(skeleton)
            shape += [m if texts_matter and type(m) is Term else names.setdefault(m, len(names)) for m in members]
        if (key := tuple(shape)) not in self._shapes:
            self._shapes[key] = self._needed(self._ontology.terms(proof), fact, holds)
        positions = self._shapes[key]
        return None if positions is None else sorted([proof[position] for position in positions])

    def _split(self, i: int) -> tuple[int, tuple[object, ...], tuple[str, ...], bool]:
        """An axiom's skeleton, the individuals and texts that fill it, those that it holds, and if it reads values."""
        axiom = self._ontology.axioms[i]
        is_filler = [arg.kind == INDIVIDUAL or arg.args == (STRING,) for arg in axiom.args]
        is_filler = [one and arg.kind in (INDIVIDUAL, LITERAL) for one, arg in zip(is_filler, axiom.args, strict=True)]
        skeleton = tuple(arg.kind if one else arg for one, arg in zip(is_filler, axiom.args, strict=True))
        fillers = [arg for one, arg in zip(is_filler, axiom.args, strict=True) if one]
        inner = [part for arg in skeleton if isinstance(arg, Term) for part in walk(arg)]
        self._parts[i] = (
            self._skeletons.setdefault((axiom.kind, skeleton), len(self._skeletons)),
            tuple(arg.value if arg.kind == INDIVIDUAL else arg for arg in fillers),
            tuple(iris(inner, INDIVIDUAL)),
            any(part.kind in (LITERAL, DATATYPE) and part != ANY_VALUE for part in inner),
        )
        return self._parts[i]

    def _needed(self, axioms: list[Term], fact: Fact, holds: bool) -> list[int] | None:
        extra = denials([fact]) if holds else [fact.axiom()]
        seeds = [Term(CLASS, (), fact.subject)] * (fact.predicate == SUBCLASS)
        goal = Term(CLASS if fact.predicate in (TYPE, SUBCLASS) else PROPERTY, (), fact.relation)

        def suffices(positions: list[int]) -> bool:
            some = [axioms[position] for position in positions]
            if holds and len(some) <= SHORT and not can_give(some, seeds, goal):
                return False
            return not self._hermit.consistent([*some, *extra])

        kept = list(range(len(axioms)))
        if not (self._is_trusting or suffices(kept)):
            return None
        if len(kept) > SHORT:
            return minimise(kept, suffices)
        for position in reversed(range(len(axioms))):
            if suffices(rest := [other for other in kept if other != position]):
                kept = rest
        return kept
