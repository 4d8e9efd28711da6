"""What the grader of a proof knows about an item. The column `proof_key` holds it as JSON."""

from __future__ import annotations

import json
from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import TYPE_CHECKING, Any, NamedTuple

from entailbench.logic.theory import Claim, Theory

if TYPE_CHECKING:
    from entailbench.wording.setting import Listing

OWL, SEARCH, RULES = "owl", "search", "rules"


class ProofKey(NamedTuple):
    """`statements` and `goal` are in the item's `logic`: axioms and a triple, or lists of formulas and a formula.

    `reference` has the numbers of one minimal proof. If a no needs a counterexample, `counterexample` is one, and
    `names` says what each word in it stands for. `given` has the formulas that the question itself supplies.
    """

    logic: str
    statements: Sequence[Any]
    goal: Any
    reference: Sequence[int] = ()
    counterexample: str | None = None
    names: Mapping[str, Any] = {}
    given: Sequence[Any] = ()

    @staticmethod
    def of(listing: Listing, goal: Any) -> ProofKey:
        from entailbench.logic.theories.rules import RuleTheory

        theory, choices = listing.theory, listing.choices
        key = ProofKey(SEARCH if choices else OWL, theory.statements, goal, listing.proof)
        if choices:
            key = key._replace(counterexample=choices.example, names=choices.meanings)
        if isinstance(theory, RuleTheory):  # Each statement is a conjunction.
            return key._replace(logic=RULES, statements=[one[1:] for one in theory.statements], given=theory.given)
        return key

    def to_json(self) -> str:
        return json.dumps(self, separators=(",", ":"))

    def problem(self) -> tuple[Theory[Any], Claim, Mapping[str, Any]]:
        """Reads a key that came from JSON. Returns its theory, its goal, and the fact that each word stands for."""
        from entailbench.logic.owl.terms import Fact, from_tree  # Only a proof needs the reasoners.
        from entailbench.logic.sat.formulas import AND, from_json
        from entailbench.logic.theories.measured import SearchTheory
        from entailbench.logic.theories.owl import OwlTheory
        from entailbench.logic.theories.rules import RuleTheory

        if self.logic == RULES:
            statements, given = [from_json([AND, *own]) for own in self.statements], list(map(from_json, self.given))
            names = {word: from_json(atom) for word, atom in self.names.items()}
            return RuleTheory(statements, given), Claim(from_json(self.goal)), names
        axioms = list(map(from_tree, self.statements))
        return SearchTheory(axioms) if self.logic == SEARCH else OwlTheory(axioms), Claim(Fact(*self.goal)), self.names


@lru_cache(maxsize=32)
def read_key(text: str) -> ProofKey:
    return ProofKey(*json.loads(text))
