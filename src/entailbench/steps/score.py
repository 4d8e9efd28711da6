"""The step that scores one model's replies to one suite."""

import pyarrow as pa

from entailbench.kinds.stages.job import Job
from entailbench.metrics.scores import FROM_REPLY, ITEM_COLUMNS, score_replies
from entailbench.results import tables
from entailbench.steps.unfinished import is_complete


def score(job: Job) -> None:
    items = pa.concat_tables(tables.read_table(path, ITEM_COLUMNS) for path in job.inputs("item_tables"))
    shards = job.inputs("replies")
    scored = shards if is_complete(shards) else []  # The figures of a part of a suite would mislead.
    replies = (
        tables.read_table(path, [*FROM_REPLY, "status", "text", "request", "error", "tool_calls"]) for path in scored
    )
    tables.write_table(job.output("scores"), score_replies(items, replies))
    # Shards of an earlier, different split would count twice for anyone who reads the whole folder.
    for stale in set(shards[0].parent.glob("*.parquet")) - set(shards):
        stale.unlink()
