"""Ways to take a fair sample: evenly from several streams, or by whole groups."""

from collections import Counter, deque
from collections.abc import Iterable, Iterator
from typing import TypeVar

from entailbench.core import seeds
from entailbench.core.errors import UserError

T = TypeVar("T")


def round_robin(streams: Iterable[Iterator[T]]) -> Iterator[T]:
    """Yields one value from each stream, then a second from each, and so on. It reads no stream ahead."""
    queue = deque(streams)
    while queue:
        stream = queue.popleft()
        if (thing := next(stream, None)) is not None:
            yield thing
            queue.append(stream)


def groups_within(group_ids: Iterable[str], limit: int, seed: int, key: str = "limit") -> set[str]:
    """Chooses whole groups, in a seeded order, that together have at most `limit` items. `key` is the config key."""
    sizes = Counter(group_ids)
    chosen, room = set(), limit
    for group in sorted(sizes, key=lambda group: seeds.digest(key, seed, group)):
        if sizes[group] <= room:
            chosen.add(group)
            room -= sizes[group]
    if not chosen:
        smallest = min(sizes.values())
        raise UserError(f"`{key}: {limit}` is too small for any whole group. Raise it to {smallest} or more.")
    return chosen
