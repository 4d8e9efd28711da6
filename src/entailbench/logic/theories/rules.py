"""The theory of some propositional formulas. A fact is a formula too.

A SAT solver finds proofs and models. Plain evaluation, which shares nothing with the solver, checks them.
"""

from collections.abc import Sequence
from functools import lru_cache
from typing import Any

from entailbench.logic.sat.formulas import (
    AND,
    ANY,
    IF,
    Formula,
    about,
    all_of,
    atoms_of,
    cases_of,
    is_literal,
    negated,
    value_of,
)
from entailbench.logic.sat.solver import SatSolver, smallest_conflict
from entailbench.logic.theory import Claim, NotConfirmed, Theory


def _formula(claim: Claim) -> Formula:
    return tuple(claim.fact) if claim.holds else negated(claim.fact)


def _conjuncts(statements: Sequence[Formula]) -> list[Formula]:
    return [part for statement in statements for part in (statement[1:] if statement[0] == AND else [statement])]


class RuleTheory(Theory[Formula]):
    """`given` has formulas that hold beside any statements, such as those that a question itself supplies."""

    def __init__(
        self, statements: Sequence[Formula], given: Sequence[Formula] = (), solver: SatSolver | None = None
    ) -> None:
        self.statements, self.given = statements, given
        self._solver, self._formulas = solver or SatSolver(given), _conjuncts(statements)

    def only(self, statements: Sequence[Formula]) -> "RuleTheory":
        return RuleTheory(statements, self.given, self._solver)

    def is_consistent(self) -> bool:
        return self._solver.is_satisfiable(self._formulas)

    def entails(self, claim: Claim) -> bool:
        return self._solver.entails(self._formulas, _formula(claim))

    def model(self, against: Claim) -> dict[Formula, bool] | None:
        """Returns each atom's value, after checking by evaluation that the values are a model."""
        formulas = [*self._formulas, _formula(against.denial)]
        model = self._solver.model(formulas, atoms_of(*formulas, *self.given))
        if model and not all(value_of(formula, model) for formula in [*formulas, *self.given]):
            raise NotConfirmed(f"The solver's model against {against} does not hold")
        return model

    def proof_of(self, claims: Sequence[Claim]) -> Sequence[Formula]:
        """Returns the fewest statements that entail the claims. If the facts are enough, it uses no rule."""
        conclusion = all_of(list(map(_formula, claims)))
        if conclusion in self.statements:
            return [conclusion]
        values = {atoms_of(fact)[0]: fact == atoms_of(fact)[0] for fact in self.statements if is_literal(fact)}
        usable = [one for one in self.statements if one[0] != IF] if value_of(conclusion, values) else self.statements
        fixed, candidates = (negated(conclusion), *self.given), tuple(usable)
        if len(cases_of(*fixed, *candidates)) == 1:
            fixed, candidates = (tuple(about(ANY, one) for one in own) for own in (fixed, candidates))
        return [usable[position] for position in _fewest_against(fixed, candidates)]

    def check_proof(self, claims: Sequence[Claim], proof: Sequence[Formula]) -> None:
        for claim in claims:
            if _is_satisfiable([*self.given, *_conjuncts(proof), _formula(claim.denial)], {}):
                raise NotConfirmed(f"The solver's proof of {claim} does not hold")

    def check_unproved(self, claims: Sequence[Claim]) -> None:
        for claim in claims:
            if self.model(claim) is None:
                raise NotConfirmed(f"The statements have no model against {claim}")

    def fault_in_counterexample(self, true_facts: Sequence[Any], against: Claim) -> str | None:
        values = {atom: atom in true_facts for atom in atoms_of(against.fact, *self.given, *self._formulas)}
        for number, statement in enumerate(self.statements, 1):
            if not all(value_of(formula, values) for formula in _conjuncts([statement])):
                return f"The counterexample breaks statement {number}."
        if not all(value_of(formula, values) for formula in self.given):
            return "The counterexample breaks what the question gives."
        return "In the counterexample, what is asked about is true." if value_of(_formula(against), values) else None


@lru_cache(maxsize=10_000)
def _fewest_against(fixed: tuple[Formula, ...], candidates: tuple[Formula, ...]) -> list[int]:
    """Remembers smallest conflicts. Cases often share their facts, so a problem about one case is put in general."""
    return smallest_conflict(candidates, fixed)


def _is_satisfiable(formulas: Sequence[Formula], assignment: dict[Formula, bool]) -> bool:
    """Says whether some extension of `assignment` makes all formulas true. It backtracks, and uses no solver."""
    values = [value_of(formula, assignment) for formula in formulas]
    if False in values or None not in values:
        return False not in values
    undecided = [formula for formula, value in zip(formulas, values, strict=True) if value is None]
    free_atoms = [[atom for atom in atoms_of(formula) if atom not in assignment] for formula in undecided]
    atom = min(free_atoms, key=len)[0]
    return any(_is_satisfiable(formulas, {**assignment, atom: holds}) for holds in (True, False))
