"""The theory of one case under a policy. A statement is an input's name and value.

A fact is an outcome's name, or a result's name and value. z3 finds answers. Plain evaluation, which shares nothing with
it, checks them.
"""

from collections.abc import Sequence

from entailbench.logic.policy.evaluation import completions, decided, is_allowed
from entailbench.logic.policy.inputs import Case, Value
from entailbench.logic.policy.solver import World
from entailbench.logic.theory import Claim, NotConfirmed, Theory

Fact = tuple[str, Value]


def as_set(value: Value) -> Value:
    """Returns a list's members as a set, and any other value as it is."""
    return set(value) if isinstance(value, tuple) else value


def _answer_of(claim: Claim) -> Fact:
    return (claim.fact, claim.holds) if isinstance(claim.fact, str) else claim.fact


class PolicyTheory(Theory[Fact]):
    """`world` holds the policy's rules, which apply beside any statements."""

    def __init__(self, statements: Sequence[Fact], world: World) -> None:
        self.statements, self._world = statements, world

    def only(self, statements: Sequence[Fact]) -> "PolicyTheory":
        return PolicyTheory(statements, self._world)

    def entails(self, claim: Claim) -> bool:
        solver, world = self._world.solver, self._world
        return not solver.allows(
            [*world.has_all(dict(self.statements)), solver.denial(world.has_answer(*_answer_of(claim)))]
        )

    def model(self, against: Claim) -> Case | None:
        return None if self.entails(against) else self._world.case_in(self._world.solver.model())

    def check_proof(self, claims: Sequence[Claim], proof: Sequence[Fact]) -> None:
        for name, value in map(_answer_of, claims):
            if any(as_set(values[name]) != as_set(value) for values in completions(self._world.policy, dict(proof))):
                raise NotConfirmed(f"Plain evaluation does not bear out {name} = {value} for {dict(proof)}")

    def check_unproved(self, claims: Sequence[Claim]) -> None:
        policy = self._world.policy
        for claim in claims:
            (name, value), case = _answer_of(claim), self.model(claim)
            values = decided(policy, {**case, **dict(self.statements)}) if case else None
            if not values or not is_allowed(policy, values) or as_set(values[name]) == as_set(value):
                raise NotConfirmed(f"Plain evaluation gives {claim} for {dict(self.statements)}")
