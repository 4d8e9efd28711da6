"""Which items a model is asked, and in which shard."""

from collections import Counter
from collections.abc import Iterable, Sequence

from entailbench import seeds
from entailbench.errors import UserError


def groups_within(group_ids: Iterable[str], limit: int, seed: int) -> set[str]:
    """Whole groups, in a seeded order that is the same for every model, while they fit."""
    sizes = Counter(group_ids)
    chosen, room = set(), limit
    for group in sorted(sizes, key=lambda group: seeds.digest("limit", seed, group)):
        if sizes[group] <= room:
            chosen.add(group)
            room -= sizes[group]
    if not chosen:
        raise UserError(
            f"`limit: {limit}` is too small for any whole group. Raise it to {min(sizes.values())} or more."
        )
    return chosen


def shard_of(positions: Sequence[int], shard: int, shards: int) -> Sequence[int]:
    return positions[len(positions) * shard // shards : len(positions) * (shard + 1) // shards]
