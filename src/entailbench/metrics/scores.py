"""Scores all of one model's replies to a suite."""

from collections.abc import Iterable, Sequence
from itertools import repeat
from pathlib import Path
from typing import TYPE_CHECKING

import pyarrow as pa
import pyarrow.compute as pc

from entailbench.core.item import partial_item
from entailbench.core.reply import Score, is_left_out
from entailbench.results import schemas, tables
from entailbench.tasks.registry import SCORED_BY, score_episode

if TYPE_CHECKING:
    import pandas as pd

TOTALS = ["prompt_tokens", "completion_tokens", "cost_usd"]
FROM_REPLY = ["suite", "part", "model", "mode", "item_id", "repeat", *TOTALS, "seconds"]
FROM_ITEM = [name for name in schemas.SCORES.names if name not in (*FROM_REPLY, *Score._fields, "own_score")]
ITEM_COLUMNS = list(dict.fromkeys(["item_id", *FROM_ITEM, *SCORED_BY]))


def score_replies(items: pa.Table, shards: Iterable[pa.Table]) -> pa.Table:
    """Returns a row of scores for each reply. The replies come in shards, so that few texts are in memory at once.

    A reply that the server or the grader failed on says nothing of the model, so its `score` is null.
    """
    paid: set[str] = set()
    scores = pa.concat_tables([schemas.SCORES.empty_table(), *(_score_shard(items, shard, paid) for shard in shards)])
    return _without_broken_groups(scores) if scores["score"].null_count else scores


def _without_broken_groups(scores: pa.Table) -> pa.Table:
    """Takes away the scores of each group that lacks one. The rest of a group of mirrors would be unbalanced."""
    groups = list(zip(*(scores[name].to_pylist() for name in ("group_id", "setting", "mode", "repeat")), strict=True))
    values = scores["score"].to_pylist()
    broken = {group for group, value in zip(groups, values, strict=True) if value is None}
    kept = pa.array(
        [None if group in broken else value for group, value in zip(groups, values, strict=True)], tables.FLOAT
    )
    return scores.set_column(scores.schema.get_field_index("score"), "score", kept)


def read_counted(path: Path, columns: Sequence[str] | None = None) -> "pd.DataFrame":
    """Reads the rows of a table of scores that count. The `columns` must include `score`."""
    return tables.read_frame(path, columns).dropna(subset="score")


def _score_shard(items: pa.Table, replies: pa.Table, paid: set[str]) -> pa.Table:
    """Scores one shard. Of replies that share a request, only the first bears its cost; `paid` tracks the requests."""
    asked = items.take(pc.index_in(replies["item_id"], items["item_id"]))
    if asked["item_id"].null_count:
        raise ValueError("There is a reply to an item that the suite lacks")
    both = asked.select(SCORED_BY).append_column("text", replies["text"]).append_column("status", replies["status"])
    scores = []
    rows = (row for batch in both.to_batches(tables.ROWS_PER_GROUP) for row in batch.to_pylist())
    calls = replies["tool_calls"].to_pylist() if "tool_calls" in replies.column_names else repeat(None)
    for row, own_calls in zip(rows, calls, strict=False):
        text, status = row.pop("text"), row.pop("status")
        scores.append(score_episode(partial_item(row), text, status, own_calls))
    bears_cost = []
    for request in replies["request"].to_pylist():
        bears_cost.append(int(not request or request not in paid))
        paid.add(request)
    columns = {name: replies[name] for name in FROM_REPLY} | {name: asked[name] for name in FROM_ITEM}
    columns |= {name: pc.multiply(replies[name], pa.array(bears_cost, tables.INT)) for name in TOTALS}
    columns |= {name: [score[at] for score in scores] for at, name in enumerate(Score._fields)}
    errors = zip(
        scores, replies["error"].to_pylist() if "error" in replies.column_names else repeat(None), strict=False
    )
    columns["score"] = columns["own_score"] = [
        None if is_left_out(one.status, why) else one.score for one, why in errors
    ]
    return pa.table(columns, schemas.SCORES)
