"""Puts a reply's citations to a reasoner, and evaluates its counterexample, in each logic that proofs are asked in."""

from collections.abc import Sequence
from itertools import chain

from entailbench.core.proof_keys import RULES, SEARCH, ProofKey
from entailbench.logic import entailment
from entailbench.logic.bounded.search import Grounding
from entailbench.logic.certificates.forms import Invalid
from entailbench.logic.certificates.models import check_model, is_true
from entailbench.logic.owl.terms import INDIVIDUAL, Fact, Term, from_tree
from entailbench.logic.sat.formulas import Formula, atoms_of, from_json, value_of
from entailbench.logic.sat.solver import Theory
from entailbench.logic.subsets import without_spares

_STILL_TRUE = "In the counterexample, what is asked about is true."


class OwlChecker:
    def __init__(self, key: ProofKey) -> None:
        self._key, self._fact, self._needs_search = key, Fact(*key.goal), key.logic == SEARCH

    def _axioms(self, numbers: Sequence[int]) -> list[Term]:
        return [from_tree(self._key.statements[number - 1]) for number in numbers]

    def proves(self, numbers: Sequence[int]) -> bool:
        return entailment.entails(self._axioms(numbers), self._fact, self._needs_search)

    def minimal(self, numbers: Sequence[int]) -> list[int]:
        kept = set(entailment.minimal_proof(axioms := self._axioms(numbers), self._fact, self._needs_search))
        return [number for number, axiom in zip(numbers, axioms, strict=True) if axiom in kept]

    def fault_in(self, words: Sequence[str]) -> str | None:
        """Evaluates a list in which each individual is followed by its classes. What those force is filled in."""
        atoms, one, goal = [], None, entailment.goal_of(self._fact)
        for kind, iri in (self._key.names[word] for word in words):
            if kind == INDIVIDUAL:
                one = iri
            elif one:
                atoms.append((iri, one, ""))
        axioms = self._axioms(range(1, len(self._key.statements) + 1))
        model = Grounding(axioms).completed(atoms, goal)
        for number, axiom in enumerate(axioms, 1):
            try:
                check_model([axiom], model)
            except Invalid:
                return f"The counterexample breaks statement {number}."
        return _STILL_TRUE if is_true(model, goal) else None


class RulesChecker:
    def __init__(self, key: ProofKey) -> None:
        self._key, self._claim, self._given = key, from_json(key.goal), list(map(from_json, key.given))
        self._statements: list[list[Formula]] = [list(map(from_json, own)) for own in key.statements]
        self._theory = Theory(self._given)

    def proves(self, numbers: Sequence[int]) -> bool:
        return self._theory.entails([one for number in numbers for one in self._statements[number - 1]], self._claim)

    def minimal(self, numbers: Sequence[int]) -> list[int]:
        return without_spares(numbers, self.proves)

    def fault_in(self, words: Sequence[str]) -> str | None:
        """Evaluates a list of the possible facts that are true. All others are false."""
        true = {from_json(self._key.names[word]) for word in words}
        values = {atom: atom in true for atom in atoms_of(self._claim, *self._given, *chain(*self._statements))}
        for number, formulas in enumerate(self._statements, 1):
            if not all(value_of(formula, values) for formula in formulas):
                return f"The counterexample breaks statement {number}."
        if not all(value_of(formula, values) for formula in self._given):
            return "The counterexample breaks what the question gives."
        return _STILL_TRUE if value_of(self._claim, values) else None


def checker_for(key: ProofKey) -> OwlChecker | RulesChecker:
    return RulesChecker(key) if key.logic == RULES else OwlChecker(key)
