"""Proves each answer from the statements that a model is given or, in the closed-book setting, from the rule base.

The solver finds a proof or a countermodel. Plain evaluation, which shares nothing with the solver, then checks it.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

from entailbench.core.item import ENTAILED, REFUTED, UNDETERMINED
from entailbench.kinds.rules.answers import Answers
from entailbench.kinds.rules.question import Form
from entailbench.logic.sat.formulas import ANY, Formula, about, atoms_of, cases_of, is_literal, negated, value_of
from entailbench.logic.sat.solver import Theory, smallest_conflict


@dataclass(frozen=True)
class Certificate:
    """`proof` has the fewest statements that entail the claim or its denial. An unproved claim gets a model."""

    evidence: str
    proof: Sequence[Formula]
    countermodel: Sequence[Formula] = ()

    @property
    def depth(self) -> int | None:
        return sum(not is_literal(step) for step in self.proof) if self.proof else None


def certify(answers: Answers, form: Form, facts: Sequence[Formula], rules: Sequence[Formula] = ()) -> Certificate:
    """Decides the claim from the rules, `form.given` and, unless it is an inference, `facts`. Checks the result.

    A mirror gives `rules` of its own, in place of the rule base's.
    """
    base, cases = answers.base, cases_of(form.claim)
    given = form.given if form.is_inference else [*form.given, *facts]
    stated = [fact for fact in dict.fromkeys(given) if cases_of(fact)[0] in cases]
    statements = stated + [about(case, rule) for case in cases for rule in rules or base.rules]
    if not (theory := Theory(statements)).is_satisfiable():
        raise AssertionError(f"The statements behind {form} contradict each other")
    evidence, proof = UNDETERMINED, []
    for verdict, conclusion in ((ENTAILED, form.claim), (REFUTED, negated(form.claim))):
        if theory.entails([], conclusion):
            enough = stated if value_of(conclusion, _literal_values(stated)) else statements
            evidence, proof = verdict, _smallest_proof(enough, conclusion)
            if _is_satisfiable([*proof, negated(conclusion)], {}):
                raise AssertionError(f"The solver's proof for {form} does not hold")
    if evidence == ENTAILED or (evidence == REFUTED and not form.is_inference):
        return Certificate(evidence, proof)
    example = answers.counterexample(form) if form.is_inference and not rules else None
    known = [about(cases[0], example.fact(name)) for name in example.known] if example else []
    model = theory.model([*known, negated(form.claim)], atoms_of(*statements, form.claim)) or {}
    if not all(value_of(statement, model) for statement in [*statements, negated(form.claim)]):
        raise AssertionError(f"The solver's countermodel for {form} does not hold")
    return Certificate(evidence, proof, [atom if holds else negated(atom) for atom, holds in model.items()])


def _literal_values(statements: Sequence[Formula]) -> dict[Formula, bool]:
    return {atoms_of(fact)[0]: fact == atoms_of(fact)[0] for fact in statements if is_literal(fact)}


def _smallest_proof(statements: Sequence[Formula], conclusion: Formula) -> list[Formula]:
    if conclusion in statements:
        return [conclusion]
    if len(cases_of(conclusion)) > 1:
        return [statements[i] for i in smallest_conflict(statements, [negated(conclusion)])]
    general = tuple(about(ANY, one) for one in statements)
    return [statements[i] for i in _proof_indices(general, about(ANY, conclusion))]


@lru_cache(maxsize=10_000)
def _proof_indices(statements: tuple[Formula, ...], conclusion: Formula) -> list[int]:
    """Returns the positions of the fewest statements that entail `conclusion`. Cached, as cases often share facts."""
    return smallest_conflict(statements, [negated(conclusion)])


def _is_satisfiable(formulas: Sequence[Formula], assignment: dict[Formula, bool]) -> bool:
    """Says whether some extension of `assignment` makes all formulas true. It backtracks, and uses no solver."""
    values = [value_of(formula, assignment) for formula in formulas]
    if False in values or None not in values:
        return False not in values
    undecided = [formula for formula, value in zip(formulas, values, strict=True) if value is None]
    free_atoms = [[atom for atom in atoms_of(formula) if atom not in assignment] for formula in undecided]
    atom = min(free_atoms, key=len)[0]
    return any(_is_satisfiable(formulas, {**assignment, atom: holds}) for holds in (True, False))
