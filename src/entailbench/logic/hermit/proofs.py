"""Checks proofs with HermiT, and cuts them down until no axiom is spare."""

from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

from entailbench.logic.hermit.entailments import EntailmentFinder
from entailbench.logic.hermit.reasoner import HermiT, denials
from entailbench.logic.hermit.small_models import SmallModels
from entailbench.logic.owl import terms
from entailbench.logic.owl.modules import may_entail
from entailbench.logic.owl.terms import CLASS, INDIVIDUAL, LITERAL, PROPERTY, SUBCLASS, TYPE, Fact, Term
from entailbench.logic.subsets import minimise, without_spares
from entailbench.logic.theory import Claim

SHORT_PROOF = 24  # Up to this length, leaving out each axiom in turn takes fewer tests than bisecting.
Shape = tuple[object, ...]


class _Parts(NamedTuple):
    """An axiom, split into a numbered skeleton and the individuals and strings that are its direct arguments."""

    skeleton: int
    fillers: tuple[object, ...]
    inner_names: tuple[str, ...]  # The individuals that are nested in the skeleton.
    has_values: bool  # Whether the skeleton constrains data values.


def _is_one_chain(axioms: Sequence[Term], fact: Fact) -> bool:
    """Says whether the axioms are one path of plain facts from the subject to the object, so that all are needed."""
    facts = [terms.fact_of(axiom) for axiom in axioms]
    steps = {one.subject: one.object for one in facts if one and one.predicate in (TYPE, SUBCLASS)}
    at, count = fact.subject, 0
    while at != fact.object and at in steps:
        at, count = steps.pop(at), count + 1
    return at == fact.object and count == len(axioms)


class ProofChecker:
    """Checks and minimises proofs. Proofs that differ only in the names of their individuals are checked once."""

    def __init__(self, hermit: HermiT, axioms: Sequence[Term] = ()) -> None:
        """`axioms` are those that the ids in `proof_of` and `minimal` stand for."""
        self.hermit, self.finder, self._axioms = hermit, EntailmentFinder(hermit), axioms
        self._small_models = SmallModels()
        self._confirmed: dict[Shape, bool] = {}
        self._needed: dict[Shape, list[int]] = {}
        self._skeletons: dict[object, int] = {}
        self._split = cache(self._split_axiom)

    def confirms(self, claim: Claim, proof: Sequence[Term]) -> bool:
        shape = self._shape(claim, proof)
        if shape not in self._confirmed:
            self._confirmed[shape] = self._suffices(claim, proof)
        return self._confirmed[shape]

    def minimal(self, claim: Claim, ids: Sequence[int]) -> list[int]:
        """Takes the axioms to be a proof of the claim, and returns a part of them that has none to spare."""
        proof = [self._axioms[i] for i in ids]
        shape = self._shape(claim, proof)
        if shape not in self._needed:
            self._needed[shape] = self._needed_positions(claim, proof)
        return sorted([ids[position] for position in self._needed[shape]])

    def proof_of(self, claim: Claim, ids: Sequence[int]) -> list[int] | None:
        """Returns a minimal part of the axioms that entails the claim, or None if they do not."""
        return self.minimal(claim, ids) if self.confirms(claim, [self._axioms[i] for i in ids]) else None

    def _shape(self, claim: Claim, proof: Sequence[Term]) -> Shape:
        """Replaces names and strings by numbers, except names in class expressions and strings that axioms compare."""
        fact, parts = claim.fact, list(map(self._split, proof))
        names: dict[object, object] = {name: name for part in parts for name in part.inner_names}
        texts_matter = any(part.has_values for part in parts) or bool(terms.class_of(fact.object).args)
        ends = {SUBCLASS: (), TYPE: fact[:1]}.get(fact.predicate, fact[::2])
        shape: list[object] = [claim.holds, fact if fact.predicate == SUBCLASS else (fact.predicate, fact.relation)]
        for skeleton, members, _, _ in [_Parts(-1, ends, (), False), *parts]:
            shape.append(skeleton)
            shape += [m if texts_matter and type(m) is Term else names.setdefault(m, len(names)) for m in members]
        return tuple(shape)

    def _split_axiom(self, axiom: Term) -> _Parts:
        fillers = [a for a in axiom.args if a.kind == INDIVIDUAL or (a.kind == LITERAL and a.args == (terms.STRING,))]
        skeleton = tuple(arg.kind if arg in fillers else arg for arg in axiom.args)
        inner = [part for arg in skeleton if isinstance(arg, Term) for part in terms.walk(arg)]
        return _Parts(
            self._skeletons.setdefault((axiom.kind, skeleton), len(self._skeletons)),
            tuple(arg.value if arg.kind == INDIVIDUAL else arg for arg in fillers),
            tuple(terms.iris(inner, INDIVIDUAL)),
            any(part.kind in (LITERAL, terms.DATATYPE) and part != terms.ANY_VALUE for part in inner),
        )

    def _suffices(self, claim: Claim, axioms: Sequence[Term]) -> bool:
        fact = claim.fact
        if not claim.holds:
            return self.hermit.refutes(axioms, fact)
        seeds = [Term(CLASS, (), fact.subject)] if fact.predicate == SUBCLASS else []
        goal = terms.class_of(fact.object) if fact.predicate in (TYPE, SUBCLASS) else Term(PROPERTY, (), fact.relation)
        if not goal.args and len(axioms) <= SHORT_PROOF and not may_entail(axioms, seeds, goal):
            return False
        return self.hermit.entails(axioms, fact)

    def _needed_positions(self, claim: Claim, proof: Sequence[Term]) -> list[int]:
        fact, every = claim.fact, list(range(len(proof)))
        counterexample = denials([fact]) if claim.holds else [fact.axiom()]
        if claim.holds and fact.predicate not in (TYPE, SUBCLASS):  # This has fewer names than HermiT's denial.
            counterexample = [fact.axiom()._replace(kind="NegativeObjectPropertyAssertion")]

        def suffices(positions: list[int]) -> bool:
            some = [proof[position] for position in positions]
            return not self._small_models.exists([*some, *counterexample]) and self._suffices(claim, some)

        if len(proof) <= SHORT_PROOF:
            return without_spares(every, suffices)
        return every if claim.holds and _is_one_chain(proof, fact) else minimise(every, suffices)
