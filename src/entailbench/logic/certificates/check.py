"""Checks all that an answer rests on."""

from collections.abc import Collection, Iterable, Sequence
from typing import NamedTuple

from entailbench.logic.certificates.derivations import check_derivation
from entailbench.logic.certificates.forms import NOT, Atom, Invalid, Model, Proof
from entailbench.logic.certificates.models import check_model, is_true
from entailbench.logic.certificates.refutations import check_refutation
from entailbench.logic.owl.terms import Term


class Certificate(NamedTuple):
    """`proof` proves the atoms that follow. The `models` show that the others do not, and that nothing clashes."""

    proof: Proof
    models: Sequence[Model]


def check(axioms: Sequence[Term], certificate: Certificate, proved: Collection[Atom], unproved: Iterable[Atom]) -> None:
    """Raises Invalid unless the axioms are consistent, and entail each `proved` atom and no `unproved` one.

    An atom whose predicate starts with NOT is a denial. Only the denial of a membership can be proved.
    """
    proof, models = certificate
    if not models or not set(axioms).issuperset(proof.axioms):
        raise Invalid("The certificate has no model, or its proof cites what the context lacks")
    for model in models:
        check_model(axioms, model)
    for predicate, subject, target in unproved:
        atom = (predicate.removeprefix(NOT), subject, target)
        if all(is_true(model, atom) != predicate.startswith(NOT) for model in models):
            raise Invalid(f"No model is a counterexample to {predicate, subject, target}")
    if proof.steps is not None:
        check_derivation(proof.axioms, proof.steps, proved)
    else:
        for goal in proved:
            check_refutation(proof.axioms, goal)
