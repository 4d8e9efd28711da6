"""The workflow steps that score replies and aggregate the scores."""

from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc

from entailbench import tables
from entailbench.checksums import record
from entailbench.scoring.score import COPIED, ECHOED, ITEM_COLUMNS, JUDGED_BY, TOTALS, Score, judge


def _paid_once(replies: pa.Table) -> dict[str, pa.ChunkedArray]:
    """Items with the same prompt share one request. The first of them bears its tokens and cost."""
    firsts: dict[str, int] = {}
    requests = enumerate(replies["request"].to_pylist())
    shares = [int(not request or firsts.setdefault(request, at) == at) for at, request in requests]
    return {name: pc.multiply(replies[name], pa.array(shares, tables.INT)) for name in TOTALS}


@tables.without_frames
def score(items: list[Path], replies: list[Path], out: Path) -> None:
    """Score one model's replies to one suite."""
    known = pa.concat_tables(tables.read_table(path, ITEM_COLUMNS) for path in items)
    given = pa.concat_tables(tables.read_table(path, [*ECHOED, "request"]) for path in replies)
    asked = known.take(pc.index_in(given["item_id"], known["item_id"]))
    if asked["item_id"].null_count:
        raise ValueError(f"{replies[0].parent} has a reply to an item that the suite lacks")
    about = (item for batch in asked.select(JUDGED_BY).to_batches(tables.ROWS_PER_GROUP) for item in batch.to_pylist())
    said = (reply for path in replies for reply in tables.stream(path, ["status", "text"]))
    judged = [judge(item, reply["status"], reply["text"]) for item, reply in zip(about, said, strict=True)]
    columns = {name: given[name] for name in ECHOED} | {name: asked[name] for name in COPIED} | _paid_once(given)
    columns |= {name: [one[at] for one in judged] for at, name in enumerate(Score._fields)}
    tables.write_table(out, pa.table(columns, tables.SCORES))
    # Shards of an earlier, different split would count twice for anyone who reads the whole folder.
    for stale in set(replies[0].parent.glob("*.parquet")) - set(replies):
        stale.unlink()


def aggregate(
    parts: list[Path],
    shortcuts: list[Path],
    own_metrics: list[Path],
    baselines: list[str],
    threads: int,
    scores: Path,
    metrics: Path,
    comparisons: Path,
    checksums: Path,
) -> None:
    """Join all scores, compute the metrics, and test the differences. `own_metrics` are those that suite kinds add."""
    from entailbench.scoring.aggregate import aggregated  # Scoring alone has no need of pandas and SciPy.

    record(checksums)
    tables.join(scores, tables.SCORES, parts)
    measured, compared = aggregated(parts, shortcuts, own_metrics, baselines, threads)
    for path, layout, frame in ((metrics, tables.METRICS, measured), (comparisons, tables.COMPARISONS, compared)):
        tables.write_frame(path, layout, frame)
        frame.to_csv(path.with_suffix(".csv"), columns=layout.names, index=False, lineterminator="\n")
