"""Two ways to cut a list down until it only just suffices. Bisecting takes fewer tests if most of it is spare."""

from collections.abc import Callable, Collection, Sequence
from typing import TypeVar

T = TypeVar("T")


def minimise(things: Sequence[T], suffices: Callable[[list[T]], bool]) -> list[T]:
    """Returns a minimal subset that still suffices, preferring earlier things (Junker's QuickXplain)."""

    def search(kept: list[T], grew: bool, rest: list[T]) -> list[T]:
        if grew and suffices(kept):
            return []
        if len(rest) <= 1:
            return rest
        first, second = rest[: len(rest) // 2], rest[len(rest) // 2 :]
        late = search(kept + first, True, second)
        return search(kept + late, bool(late), first) + late

    return search([], True, list(things))


def without_spares(things: Sequence[T], suffices: Callable[[list[T]], bool], needed: Collection[T] = ()) -> list[T]:
    """Takes out, last first, each thing that the rest can do without. Those known to be `needed` are not tried."""
    kept = list(things)
    for spare in (thing for thing in reversed(things) if thing not in needed):
        if suffices(rest := [thing for thing in kept if thing != spare]):
            kept = rest
    return kept
