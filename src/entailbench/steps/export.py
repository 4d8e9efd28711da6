"""The step that exports a suite as a data set, and as tasks for other harnesses."""

import json
from collections.abc import Iterator, Sequence
from pathlib import Path

import pyarrow as pa

from entailbench.core.item import PROMPT_COLUMNS
from entailbench.export.files import write_export
from entailbench.results import provenance, tables
from entailbench.results.parts import prompts_beside
from entailbench.results.tables import TEXT, Row
from entailbench.steps.job import Job

_INNER = ("stated", "stratum", "form")  # Of no use outside the workflow.


def _rows(paths: Sequence[Path], layout: pa.Schema) -> Iterator[Row]:
    for path in paths:
        items = tables.stream(path, [name for name in tables.layout_of(path).names if name in layout.names])
        prompts = tables.stream(prompts_beside(path), list(PROMPT_COLUMNS.values()))
        yield from (item | prompt | {"part": path.parent.name} for item, prompt in zip(items, prompts, strict=True))


def _write_data(paths: Sequence[Path], folder: Path) -> None:
    columns = {field.name: field.type for field in tables.layout_of(paths[0]) if field.name not in _INNER}
    layout = tables.schema(**columns, part=TEXT, **dict.fromkeys(PROMPT_COLUMNS.values(), TEXT))
    tables.write(folder / "test.parquet", layout, _rows(paths, layout))
    with (folder / "test.jsonl").open("w", encoding="ascii") as lines:
        lines.writelines(json.dumps(row) + "\n" for row in tables.stream(folder / "test.parquet", layout.names))


def export_suite(job: Job) -> None:
    name, data = job["suite"], job.output("folder") / "data"
    _write_data(job.inputs("item_tables"), data)
    items = tables.read(data / "test.parquet", ["part", "setting", "answer_type", "dialogue_id"])
    has_prompts = next(tables.stream(data / "test.parquet", ["prompt"], [0]))["prompt"] is not None
    about = provenance.describe_suite(job["about"]["config"], job["about"]["sources"])
    about |= {"seed": job["seed"], "versions": provenance.versions()}
    about["audit"] = [row for row in job.rows("audit") if row["suite"] == name]
    write_export(job.output("folder"), name, items, has_prompts, about)
