"""Scores LLM-ORBench's recorded replies both ways: strictly, and as its paper did."""

from collections.abc import Sequence

import pandas as pd
import pyarrow as pa

from entailbench.kinds.imported.orbench_quirks import paper_scores, readable_text
from entailbench.metrics.cells import RUN, SPLITS, estimate_by_cell
from entailbench.metrics.scores import score_replies
from entailbench.results import schemas
from entailbench.results.tables import Row
from entailbench.tasks.registry import task_of


def strict_scores(items: pa.Table, replies: Sequence[Row]) -> pa.Table:
    stored = ("text", "stored_answer", "stored_confidence", "stored_steps")
    readable = [reply | {"text": readable_text(*(reply[name] for name in stored))} for reply in replies]
    return score_replies(items, [pa.Table.from_pylist(readable, schemas.REPLIES)])


def paper_metrics(items: pa.Table, replies: Sequence[Row]) -> pd.DataFrame:
    columns = ["item_id", "group_id", "setting", "answer_type", "published_answer"]
    known, rows = {item["item_id"]: item for item in items.select(columns).to_pylist()}, []
    for reply in replies:
        item = known[reply["item_id"]]
        given = (item["published_answer"], reply["stored_answer"], reply["stored_confidence"])
        keys = {name: reply.get(name) or item[name] for name in (*RUN, *SPLITS, "group_id")}
        rows.append(keys | paper_scores(*given, not task_of(item["answer_type"]).labels))
    return estimate_by_cell(pd.DataFrame(rows)).assign(scoring="paper") if rows else pd.DataFrame()
