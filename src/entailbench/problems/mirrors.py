"""Mirrors: contexts that have the same words and different answers, so that no guess from their words beats chance."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product
from typing import Generic, TypeVar

S = TypeVar("S")
Switches = tuple[int, int]  # Picks a version of the facts, and one of the rules.


@dataclass(frozen=True)
class Mirrors(Generic[S]):
    """Each mirror has the `shared` statements, one version of the `facts` and one version of the `rules`.

    With n versions of each, the mirror (f, r) has the outcome number (f + r) % n. So one who ignores either switch is
    right 1 time in n. The facts stand before the shared statement number `place`, or else after them all.
    """

    shared: Sequence[S]
    facts: Sequence[Sequence[S]]
    rules: Sequence[Sequence[S]]
    place: int | None = None

    @property
    def outcomes(self) -> int:
        return len(self.facts)

    @property
    def switches(self) -> list[Switches]:
        return list(product(range(self.outcomes), range(self.outcomes)))

    def outcome(self, switches: Switches) -> int:
        return sum(switches) % self.outcomes

    def statements(self, switches: Switches) -> list[S]:
        place = len(self.shared) if self.place is None else self.place
        return [*self.shared[:place], *self.facts[switches[0]], *self.shared[place:], *self.rules[switches[1]]]
