"""Draws from several streams evenly, so that any prefix of the result is a fair sample."""

from collections import deque
from collections.abc import Iterable, Iterator
from typing import TypeVar

T = TypeVar("T")


def in_turn(streams: Iterable[Iterator[T]]) -> Iterator[T]:
    """One from each stream, then a second from each, and so on. A stream is read only when its turn comes."""
    queue = deque(streams)
    while queue:
        stream = queue.popleft()
        if (thing := next(stream, None)) is not None:
            yield thing
            queue.append(stream)
