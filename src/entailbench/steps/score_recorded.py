"""The step that scores the replies which a published benchmark brings."""

from pathlib import Path

import pyarrow as pa

from entailbench.core.errors import UserError
from entailbench.kinds.imported.orbench import RECORDED
from entailbench.kinds.imported.orbench_scores import paper_metrics, strict_scores
from entailbench.kinds.stages.job import Job
from entailbench.metrics.scores import ITEM_COLUMNS
from entailbench.results import schemas, tables


def score_recorded(job: Job) -> None:
    """Scores the recorded replies, strictly and as the paper did, and writes them under results/replies/MODEL/."""
    columns, suite, replies = [*ITEM_COLUMNS, "published_answer"], job["suite"], job.rows("recorded")
    items = pa.concat_tables(tables.read_table(path, columns) for path in job.inputs("item_tables"))
    for part, model in sorted({(row["part"], row["model"]) for row in replies}):
        if model in job["baselines"]:
            raise UserError(
                f"Suite {suite} has recorded replies of {model}, which is also a baseline's name. Rename it."
            )
        own = (row for row in replies if (row["part"], row["model"]) == (part, model))
        tables.write(Path("results/replies", model, suite, f"{part}-0.parquet"), RECORDED, own)
    tables.write_table(job.output("scores"), strict_scores(items, replies))
    tables.write_table(job.output("metrics"), tables.from_frame(schemas.METRICS, paper_metrics(items, replies)))
