"""The step that runs every check on every suite."""

from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path

import pandas as pd
import pyarrow.parquet as pq

from entailbench.audit.checks import audit_suite
from entailbench.audit.finding import WARNING
from entailbench.core.item import Item
from entailbench.core.part import Name
from entailbench.core.progress import log
from entailbench.kinds.stages.job import Job
from entailbench.results import schemas, tables
from entailbench.results.parts import item_layout, read_items
from entailbench.results.spreadsheets import write_csv

_COLUMNS = [
    name for name in item_layout(Item).names if name not in ("context", "formal_problem", "proof_key", "statements")
]
_TEXTS = ["item_id", "answer_type", "group_id", "concept_id", "dialogue_id", "turn", "setting"]
_TEXTS += ["context", "question", "gold"]


def _streamed(paths: Sequence[Path], columns: Sequence[str]) -> Iterator[Item]:
    return (item for path in paths for item in read_items(path, columns))


def _premises(paths: Sequence[Path]) -> set[str]:
    with_roles = (path for path in paths if "role" in pq.read_schema(path).names)
    return {
        row["item_id"]
        for path in with_roles
        for row in tables.read(path, ["item_id", "role"])
        if row["role"] == "premise"
    }


def audit(job: Job) -> None:
    rows, shortcuts = [], []
    for suite, listed in job["suites"].items():
        paths = list(map(Path, listed))
        names = [Name(**row) for path in paths for row in tables.read(path.with_name("names.parquet"))]
        parts = [list(read_items(path, _COLUMNS)) for path in paths]
        is_foreign = suite in job["with_foreign_gold"]
        texts, problems = (partial(_streamed, paths, own) for own in (_TEXTS, ["item_id", "formal_problem"]))
        findings, scores = audit_suite(parts, names, texts, _premises(paths), is_foreign, problems)
        rows += [{"suite": suite} | vars(finding) for finding in findings]
        shortcuts.append(scores.assign(suite=suite))
    for row in (row for row in rows if row["status"] == WARNING):
        log.warning("%s: %s", row["suite"], row["finding"])
    tables.write(job.output("table"), schemas.AUDIT, rows)
    tables.write_table(job.output("shortcuts"), tables.from_frame(schemas.SHORTCUT_SCORES, pd.concat(shortcuts)))
    columns = [name for name in schemas.AUDIT.names if name != "detail"]
    write_csv(job.output("csv"), [columns, *([row[name] for name in columns] for row in rows)])
