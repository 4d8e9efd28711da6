"""Scores all of one model's replies to a suite."""

from collections.abc import Iterable

import pyarrow as pa
import pyarrow.compute as pc

from entailbench.answers.scoring import SCORED_BY, score_reply
from entailbench.core.item import partial_item
from entailbench.core.reply import Score
from entailbench.results import schemas, tables

TOTALS = ["prompt_tokens", "completion_tokens", "cost_usd"]
FROM_REPLY = ["suite", "part", "model", "mode", "item_id", "repeat", *TOTALS, "seconds"]
FROM_ITEM = [name for name in schemas.SCORES.names if name not in (*FROM_REPLY, *Score._fields)]
ITEM_COLUMNS = list(dict.fromkeys(["item_id", *FROM_ITEM, *SCORED_BY]))


def score_replies(items: pa.Table, shards: Iterable[pa.Table]) -> pa.Table:
    """Returns a row of scores for each reply. The replies come in shards, so that few texts are in memory at once."""
    paid: set[str] = set()
    return pa.concat_tables([schemas.SCORES.empty_table(), *(_score_shard(items, shard, paid) for shard in shards)])


def _score_shard(items: pa.Table, replies: pa.Table, paid: set[str]) -> pa.Table:
    """Scores one shard. Of replies that share a request, only the first bears its cost; `paid` tracks the requests."""
    asked = items.take(pc.index_in(replies["item_id"], items["item_id"]))
    if asked["item_id"].null_count:
        raise ValueError("There is a reply to an item that the suite lacks")
    both = asked.select(SCORED_BY).append_column("text", replies["text"]).append_column("status", replies["status"])
    scores = []
    for row in (row for batch in both.to_batches(tables.ROWS_PER_GROUP) for row in batch.to_pylist()):
        text, status = row.pop("text"), row.pop("status")
        scores.append(score_reply(partial_item(row), text, status))
    bears_cost = []
    for request in replies["request"].to_pylist():
        bears_cost.append(int(not request or request not in paid))
        paid.add(request)
    columns = {name: replies[name] for name in FROM_REPLY} | {name: asked[name] for name in FROM_ITEM}
    columns |= {name: pc.multiply(replies[name], pa.array(bears_cost, tables.INT)) for name in TOTALS}
    columns |= {name: [score[at] for score in scores] for at, name in enumerate(Score._fields)}
    return pa.table(columns, schemas.SCORES)
