"""OWL theories for generated problems. Their engines count their work, and hand certificates to a checker."""

from collections.abc import Collection, Sequence
from functools import cache, cached_property
from typing import Any, NamedTuple

from entailbench.logic.bounded.chase import Chase
from entailbench.logic.bounded.search import Grounding
from entailbench.logic.certificates.derivations import check_derivation
from entailbench.logic.certificates.forms import Invalid, Model
from entailbench.logic.certificates.models import check_model, is_true
from entailbench.logic.certificates.refutations import check_refutation
from entailbench.logic.owl.terms import INDIVIDUAL, Term, individual
from entailbench.logic.theories.owl import OwlTheory, atom_for
from entailbench.logic.theory import Claim


class Effort(NamedTuple):
    """What an answer takes: units of `work` and, if it has a derivation, its longest chain and its axioms."""

    work: int
    depth: int | None = None
    axioms: Sequence[Term] = ()


class MeasuredTheory(OwlTheory):
    def check_unproved(self, claims: Sequence[Claim]) -> None:
        checked: list[Model] = []
        for claim in claims:
            model = self.model(claim)
            if model is None:
                raise Invalid(f"The reasoner has no model against {claim}")
            if not any(model is other for other in checked):
                check_model(self.statements, model)
                checked.append(model)
            if is_true(model, atom_for(Claim(claim.fact))) == claim.holds:
                raise Invalid(f"The model is no counterexample to {claim}")


class HornTheory(MeasuredTheory):
    """The chase applies rules until nothing new follows. A unit of work is one rule application in the proof."""

    @cached_property
    def _chase(self) -> Chase:
        return Chase(self.statements)

    @cached_property
    def _least_model(self) -> Model:
        return self._chase.model()

    def is_consistent(self) -> bool:
        return self._chase.is_consistent

    def entails(self, claim: Claim) -> bool:
        return atom_for(claim) in self._chase.proofs

    def model(self, against: Claim) -> Model | None:
        if self.entails(against):
            return None
        if against.holds or self.entails(against.denial):
            model = self._least_model
            unmentioned = {
                end for end in atom_for(against)[1:] if end and model.aliases.get(end, end) not in model.domain
            }
            return model._replace(domain={*model.domain, *unmentioned}) if unmentioned else model
        return Chase([*self.statements, against.fact.axiom()]).model()

    def proof_of(self, claims: Sequence[Claim]) -> Sequence[Term]:
        return self._chase.proof_of(list(map(atom_for, claims))).axioms

    def effort(self, claims: Sequence[Claim]) -> Effort:
        """Measures the derivation of those of the claims that follow."""
        atoms = list(map(atom_for, filter(self.entails, claims)))
        axioms, steps = self._chase.proof_of(atoms)
        return Effort(len(steps), self._chase.depth_of(atoms, steps), axioms)

    def check_proof(self, claims: Sequence[Claim], proof: Sequence[Term]) -> None:
        atoms = list(map(atom_for, claims))
        check_derivation(proof, self._chase.proof_of(atoms).steps, atoms)


class SearchTheory(MeasuredTheory):
    """A SAT solver chooses classes for the named individuals. A unit of work is one of its conflicts."""

    def __init__(self, statements: Sequence[Term]) -> None:
        super().__init__(statements)
        self._decide = cache(lambda claim: self._grounding.decide(atom_for(claim)))

    @cached_property
    def _grounding(self) -> Grounding:
        return Grounding(self.statements)

    def only(self, statements: Sequence[Term]) -> "SearchTheory":
        return SearchTheory(statements)

    def entails(self, claim: Claim) -> bool:
        is_named = any(individual(claim.fact.subject) in axiom.args for axiom in self.statements)
        return is_named and bool(self._decide(claim).follows)

    def model(self, against: Claim) -> Model | None:
        return self._decide(against).model

    def _first_proof(self, claim: Claim) -> tuple[Sequence[Term], Collection[Term]]:
        return self.statements, ()

    def check_proof(self, claims: Sequence[Claim], proof: Sequence[Term]) -> None:
        for claim in claims:
            check_refutation(proof, atom_for(claim))

    def fault_in_counterexample(self, true_facts: Sequence[Any], against: Claim) -> str | None:
        """Takes kinds and IRIs, with each individual followed by its classes. What those force is filled in."""
        atoms, member = [], None
        for kind, iri in true_facts:
            if kind == INDIVIDUAL:
                member = iri
            elif member:
                atoms.append((iri, member, ""))
        model = self._grounding.completed(atoms, atom_for(against))
        for number, axiom in enumerate(self.statements, 1):
            try:
                check_model([axiom], model)
            except Invalid:
                return f"The counterexample breaks statement {number}."
        return "In the counterexample, what is asked about is true." if is_true(model, atom_for(against)) else None


class SettledTheory(SearchTheory):
    """A generated search, whose `claims` are read off the first solution that is found. `certify` then proves them."""

    def __init__(self, statements: Sequence[Term], claims: Sequence[Claim]) -> None:
        super().__init__(statements)
        settled = dict(zip(claims, self._grounding.settle(list(map(atom_for, claims))), strict=True))
        self._conflicts, search = settled[claims[0]].conflicts, self._decide
        self._decide = cache(lambda claim: settled.get(claim) or search(claim))

    def effort(self, claims: Sequence[Claim]) -> Effort:
        """One search settles all the claims."""
        return Effort(self._conflicts)
