"""Puts the axioms of a proof in the order in which a reader needs them."""

from entailbench.logic.owl.ontology import entities_of
from entailbench.logic.owl.terms import SUBCLASS, Term, class_of
from entailbench.logic.stepwise.derivations import in_step_order
from entailbench.logic.stepwise.logics import OWL_LOGIC
from entailbench.logic.theories.owl import atom_for
from entailbench.logic.theory import Claim
from entailbench.problems.problem import Answer


def in_proof_order(answer: Answer) -> list[Term]:
    """Where no derivation orders the axioms, as in a proof about classes, they go outwards from the fact's subject."""
    plain = (one for one in answer.proved if one.predicate != SUBCLASS and not class_of(one.object).args)
    goals = [atom_for(Claim(one)) for one in plain]
    ordered = in_step_order(OWL_LOGIC, answer.proof, goals) if goals and answer.proof[1:] else []
    rest = {axiom: {one.value for one in entities_of(axiom)} for axiom in sorted(set(answer.proof) - set(ordered))}
    known = {one.value for axiom in ordered for one in entities_of(axiom)} | {fact.subject for fact in answer.proved}
    while rest:
        ordered.append(min(rest, key=lambda axiom: (known.isdisjoint(rest[axiom]), len(rest[axiom] - known))))
        known |= rest.pop(ordered[-1])
    return ordered
