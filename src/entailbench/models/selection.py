"""Which items a model is asked, and in which shard."""

from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import Path

from entailbench import seeds, tables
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


def chosen_positions(items: Path, suite_items: Sequence[Path], limit: int | None, seed: int) -> Sequence[int]:
    """The rows of one part that are asked. `limit` counts over all of the suite's parts."""
    if limit is None:
        return range(tables.row_count(items))
    groups = {path: tables.read_table(path, ["group_id"])["group_id"].to_pylist() for path in suite_items}
    chosen = groups_within((group for part in groups.values() for group in part), limit, seed)
    return [i for i, group in enumerate(groups[items]) if group in chosen]


def shard_of(positions: Sequence[int], shard: int, shards: int) -> Sequence[int]:
    return positions[len(positions) * shard // shards : len(positions) * (shard + 1) // shards]
