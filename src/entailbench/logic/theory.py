"""A theory is a list of statements, with a reasoner that says what follows from any part of them.

Each logic has one in `theories/`. One engine finds its answers, and another, which shares no code with it, checks them.
"""

from abc import ABC, abstractmethod
from collections.abc import Collection, Sequence
from functools import cached_property
from typing import Any, Generic, NamedTuple, TypeVar

from entailbench.logic.subsets import without_spares

S = TypeVar("S")


class Claim(NamedTuple):
    """Says that a fact holds or, if not `holds`, that it does not. The form of a fact depends on the logic."""

    fact: Any
    holds: bool = True

    @property
    def denial(self) -> "Claim":
        return Claim(self.fact, not self.holds)


class NotConfirmed(AssertionError):
    """The engine that checks does not bear out an answer."""


class Theory(ABC, Generic[S]):
    statements: Sequence[S]

    def states(self, statements: Sequence[S]) -> bool:
        """Says whether each of these is one of the theory's statements."""
        return self._stated.issuperset(statements)

    @cached_property
    def _stated(self) -> frozenset[S]:
        return frozenset(self.statements)

    @abstractmethod
    def only(self, statements: Sequence[S]) -> "Theory[S]":
        """Returns the theory of the same logic that has just these statements."""

    @abstractmethod
    def entails(self, claim: Claim) -> bool:
        """Says whether the claim is true in every case that the statements allow."""

    @abstractmethod
    def model(self, against: Claim) -> object | None:
        """Returns a case in which the statements hold and the claim does not, or None if it finds none."""

    def proof_of(self, claims: Sequence[Claim]) -> Sequence[S]:
        """Returns statements that entail the claims, which must all follow. Some of them may be spare."""
        return self.statements

    def justify(self, claim: Claim) -> list[S]:
        """Returns statements that entail the claim, which must follow, and that have none to spare."""
        proof, needed = self._first_proof(claim)
        return without_spares(proof, lambda some: self.only(some).entails(claim), needed)

    def _first_proof(self, claim: Claim) -> tuple[Sequence[S], Collection[S]]:
        """Returns the statements that `justify` starts from, and those of them that are known to be needed."""
        return self.statements, ()

    @abstractmethod
    def check_proof(self, claims: Sequence[Claim], proof: Sequence[S]) -> None:
        """Raises an AssertionError unless the engine that checks finds that the proof alone entails each claim."""

    @abstractmethod
    def check_unproved(self, claims: Sequence[Claim]) -> None:
        """Raises an AssertionError unless the engine that checks finds that none of the claims follows."""

    def fault_in_counterexample(self, true_facts: Sequence[Any], against: Claim) -> str | None:
        """Says why the case in which just these facts are true is no counterexample, or returns None if it is one."""
        raise NotImplementedError
