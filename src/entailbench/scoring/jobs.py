"""The workflow steps that score replies and aggregate the scores."""

from pathlib import Path

import pyarrow as pa

from entailbench import tables
from entailbench.scoring.score import ITEM_COLUMNS, score_reply


def score(items: list[Path], replies: list[Path], out: Path) -> None:
    """Score one model's replies to one suite."""
    known = {row["item_id"]: row for path in items for row in tables.read(path, ITEM_COLUMNS)}
    rows = (score_reply(known[reply["item_id"]], reply) for path in replies for reply in tables.read(path))
    tables.write(out, tables.SCORES, rows)
    # Shards of an earlier, different split would count twice for anyone who reads the whole folder.
    for stale in set(replies[0].parent.glob("*.parquet")) - set(replies):
        stale.unlink()


def aggregate(parts: list[Path], own_metrics: list[Path], scores: Path, metrics: Path, csv: Path) -> None:
    """Join all scores, and compute the metrics. `own_metrics` are those that suite kinds add."""
    from entailbench.scoring.metrics import compute_metrics  # Scoring alone has no need of pandas and SciPy.

    joined = pa.concat_tables([tables.SCORES.empty_table(), *map(tables.read_table, parts)])
    tables.write_table(scores, joined.cast(tables.SCORES))
    table = tables.METRICS.empty_table()
    if joined.num_rows:
        found = compute_metrics(joined.drop_columns("answer").to_pandas())
        table = pa.Table.from_pandas(found, preserve_index=False).cast(tables.METRICS)
    table = pa.concat_tables([table, *(tables.read_table(path).cast(tables.METRICS) for path in own_metrics)])
    tables.write_table(metrics, table)
    table.to_pandas().to_csv(csv, index=False, lineterminator="\n")
