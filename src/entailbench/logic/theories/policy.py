"""The theory of one case under a policy. A statement is an input's name and value, and a fact is an outcome's name.

The SAT circuit finds answers. Plain evaluation, which shares nothing with it, checks them.
"""

from collections.abc import Sequence
from functools import cache

from entailbench.logic.policy.circuit import World
from entailbench.logic.policy.evaluation import completions
from entailbench.logic.policy.policy import Case, Value
from entailbench.logic.theory import Claim, NotConfirmed, Theory

Input = tuple[str, Value]


class PolicyTheory(Theory[Input]):
    """`world` holds the policy's rules, which apply beside any statements."""

    def __init__(self, statements: Sequence[Input], world: World) -> None:
        self.statements, self._world = statements, world
        self._models, self._evaluated = cache(self._find_models), cache(self._evaluate)

    def only(self, statements: Sequence[Input]) -> "PolicyTheory":
        return PolicyTheory(statements, self._world)

    def _find_models(self, outcome: str) -> dict[bool, list[int] | None]:
        """Returns the solver's model of the case with the outcome, and without it."""
        circuit, given = self._world.circuit, self._world.has_all(dict(self.statements))
        literals = {True: self._world.outcomes[outcome], False: -self._world.outcomes[outcome]}
        return {holds: circuit.model() if circuit.allows([*given, one]) else None for holds, one in literals.items()}

    def entails(self, claim: Claim) -> bool:
        return self._models(claim.fact)[not claim.holds] is None

    def model(self, against: Claim) -> Case | None:
        found = self._models(against.fact)[not against.holds]
        return None if found is None else {**self._world.case_in(found), **dict(self.statements)}

    def _evaluate(self, inputs: tuple[Input, ...], outcome: str) -> set[bool]:
        """Returns the values that the outcome takes, over all ways to fill in the missing inputs."""
        return {bool(values[outcome]) for values in completions(self._world.policy, dict(inputs))}

    def check_proof(self, claims: Sequence[Claim], proof: Sequence[Input]) -> None:
        for claim in claims:
            if self._evaluated(tuple(proof), claim.fact) != {claim.holds}:
                raise NotConfirmed(f"Plain evaluation does not bear out {claim} for {dict(proof)}")

    def check_unproved(self, claims: Sequence[Claim]) -> None:
        for claim in claims:
            if (not claim.holds) not in self._evaluated(tuple(self.statements), claim.fact):
                raise NotConfirmed(f"Plain evaluation gives {claim} for {dict(self.statements)}")
