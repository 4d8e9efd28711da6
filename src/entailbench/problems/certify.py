"""Certifies answers, for every logic. If the theory's checking engine disagrees, it raises an AssertionError."""

from collections.abc import Sequence
from typing import Any

from entailbench.core.item import ENTAILED, REFUTED, UNDETERMINED
from entailbench.logic.theory import Claim, NotConfirmed, Theory
from entailbench.problems.problem import Answer, Goal


def certify(
    theory: Theory[Any],
    proved: Sequence[Claim] = (),
    proof: Sequence[Any] = (),
    unproved: Sequence[Claim] | None = None,
) -> None:
    """Checks that the `proof` is a part of the theory that entails the `proved` claims, and that no `unproved` follows.

    Checking that some claim does not follow also shows that the theory is consistent.
    """
    if proved:
        if not theory.states(proof):
            raise NotConfirmed("the proof cites what the context lacks")
        theory.check_proof(proved, proof)
    if unproved is not None:
        theory.check_unproved(unproved)


def claims_of(goal: Goal, with_denial: bool) -> list[Claim]:
    """Returns what could be proved: each of the goal's facts and, if asked, the denial of its only one."""
    claims = [Claim(fact) for fact in goal.facts]
    return [*claims, claims[0].denial] if with_denial and not goal.is_open else claims


def solve(theory: Theory[Any], goal: Goal, with_denial: bool = True) -> Answer:
    """Has the theory find the goal's answer, and certifies it. Without the denial, no fact counts as refuted."""
    claims = claims_of(goal, with_denial)
    proved = [claim for claim in claims if theory.entails(claim)]
    proof = theory.proof_of(proved) if proved else []
    unproved = [claim for claim in claims if claim not in proved] or [proved[0].denial]
    certify(theory, proved, proof, unproved)
    facts = [claim.fact for claim in proved if claim.holds]
    return Answer(ENTAILED if facts or goal.is_open else REFUTED if proved else UNDETERMINED, facts, proof)
