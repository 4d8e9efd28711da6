"""Chooses which items a model is asked, and in which shard."""

from collections.abc import Iterable, Sequence
from typing import Any

from entailbench.asking.provider import Provider
from entailbench.core.errors import UserError
from entailbench.core.sampling import groups_within


def chosen_groups(provider: Provider[Any], group_ids: Iterable[str], seed: int) -> set[str]:
    """Returns the groups that fit the model's `limit`. `group_ids` has one entry for each item of the whole suite."""
    try:
        return groups_within(group_ids, provider.config.limit, seed)
    except UserError as error:
        raise UserError(f"models.{provider.name}: {error}") from None


def positions_in_shard(
    dialogue_ids: Sequence[str | None], positions: Sequence[int], shard: int, shards: int
) -> Sequence[int]:
    """Returns the items' `positions` that fall to shard number `shard`. Shards are even, but never split a dialogue."""

    def start(number: int) -> int:
        at = len(positions) * number // shards
        while 0 < at < len(positions) and dialogue_ids[positions[at - 1]] == dialogue_ids[positions[at]] is not None:
            at -= 1
        return at

    return positions[start(shard) : start(shard + 1)]
