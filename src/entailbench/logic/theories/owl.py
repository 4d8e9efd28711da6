"""The theory of some OWL axioms. A fact is a `Fact`."""

import atexit
from collections.abc import Collection, Sequence
from contextlib import suppress
from functools import cache, cached_property

from entailbench.logic.bounded.chase import Chase, Unbounded
from entailbench.logic.bounded.horn import halves, is_horn
from entailbench.logic.certificates.forms import NOT, Atom, Invalid, Model
from entailbench.logic.certificates.models import check_model
from entailbench.logic.hermit.proofs import ProofChecker
from entailbench.logic.hermit.reasoner import HermiT
from entailbench.logic.owl.terms import SUBCLASS, THING, TYPE, Fact, Term, class_of
from entailbench.logic.theory import Claim, NotConfirmed, Theory

MOST_FIRINGS, HERMIT_SECONDS = 3_000_000, 60
_ANY_MEMBER = "urn:entailbench:member"


@cache
def _shared_hermit() -> HermiT:
    """Returns the HermiT of theories that were given none. Its Java starts only when it is first asked."""
    hermit = HermiT(HERMIT_SECONDS)
    atexit.register(hermit.__exit__)
    return hermit


def atom_for(claim: Claim) -> Atom:
    """Returns the claim as the chase and the search hold it. A subsumption is about an arbitrary member."""
    subject, predicate, target = claim.fact
    sign = "" if claim.holds else NOT
    if predicate in (TYPE, SUBCLASS):
        return sign + target, subject if predicate == TYPE else _ANY_MEMBER, ""
    return sign + predicate, subject, target


class OwlTheory(Theory[Term]):
    """Takes any OWL 2 DL axioms. HermiT checks answers, and raises Undecided if it gives up."""

    def __init__(self, statements: Sequence[Term], checker: ProofChecker | None = None) -> None:
        self.statements, self._own_checker = statements, checker

    @cached_property
    def _checker(self) -> ProofChecker:
        return self._own_checker or ProofChecker(_shared_hermit())

    def only(self, statements: Sequence[Term]) -> "OwlTheory":
        return OwlTheory(statements, self._own_checker)

    def entails(self, claim: Claim) -> bool:
        """Asks HermiT only if the quicker chase finds neither a proof nor a model."""
        is_derived, model = self._chased(claim)
        if is_derived or model:
            return is_derived
        return (self._hermit.entails if claim.holds else self._hermit.refutes)(self.statements, claim.fact)

    @property
    def _hermit(self) -> HermiT:
        return self._own_checker.hermit if self._own_checker else _shared_hermit()

    def is_consistent(self) -> bool:
        return self._hermit.consistent(self.statements)

    def model(self, against: Claim) -> Model | None:
        return self._chased(against)[1]

    def _chased(self, claim: Claim) -> tuple[bool, Model | None]:
        """Says whether the Horn axioms derive the claim. If not, what they derive may be a model of all the axioms."""
        fact, goal = claim.fact, atom_for(claim)
        if not claim.holds or class_of(fact.object).args:
            return False, None
        parts = [half for axiom in self.statements for half in halves(axiom)]
        if fact.predicate == SUBCLASS:
            parts.append(Fact(_ANY_MEMBER, TYPE, fact.subject).axiom())
        horn = list(filter(is_horn, parts))
        with suppress(Unbounded, Invalid):
            chase = Chase(horn, most_firings=MOST_FIRINGS)
            if goal in chase.proofs:
                return True, None
            if len(horn) == len(parts) and fact.object != THING.value:
                model = chase.model()
                unmentioned = {end for end in goal[1:] if end and end not in model.aliases}
                model = model._replace(domain={*model.domain, *unmentioned})
                check_model(horn, model)
                return False, model
        return False, None

    def _first_proof(self, claim: Claim) -> tuple[Sequence[Term], Collection[Term]]:
        goal, proof = atom_for(claim), self.statements
        if claim.fact.predicate != SUBCLASS and all(map(is_horn, proof)):
            with suppress(Unbounded, KeyError):  # A KeyError means that the proof takes more than these rules.
                proof = Chase(proof, most_firings=MOST_FIRINGS).proof_of([goal]).axioms
                return proof, Chase(proof, keeps_all=True).needed_axioms(goal)
        return proof, ()

    def check_proof(self, claims: Sequence[Claim], proof: Sequence[Term]) -> None:
        if not all(self._checker.confirms(claim, proof) for claim in claims):
            raise NotConfirmed("HermiT does not confirm the proof")

    def check_unproved(self, claims: Sequence[Claim]) -> None:
        """Denials pass only if their facts can all hold together. Raises Inconsistent if the axioms are."""
        facts = [claim.fact for claim in claims if claim.holds]
        denied = [claim.fact.axiom() for claim in claims if not claim.holds]
        if (facts or not denied) and next(self._checker.finder.entailed(self.statements, facts), None):
            raise NotConfirmed("HermiT proves a fact that the rules missed")
        if denied and not self._checker.hermit.consistent([*self.statements, *denied]):
            raise NotConfirmed("HermiT refutes a fact that the rules leave open")
