"""Ties the scores to the items and replies that they came from.

An id alone does not: a run that builds items only, or that stops, can give a scored id to another question.
"""

from collections.abc import Iterable
from pathlib import Path

from entailbench.core.errors import UserError
from entailbench.core.files import file_digest
from entailbench.results import schemas, tables
from entailbench.results.folder import Folder, table_in

_SCORED = ("suites/*/*/items.parquet", "suites/*/*/prompts.parquet", "replies/*/*/*.parquet")


def record(out: Path) -> None:
    """`out` lies at the top of the results folder."""
    paths = sorted(path for pattern in _SCORED for path in out.parent.glob(pattern))
    rows = ({"name": path.relative_to(out.parent).as_posix(), "sha256": file_digest(path)} for path in paths)
    tables.write(out, schemas.CHECKSUMS, rows)


def changed_since_scoring(results: Folder, paths: Iterable[Path]) -> str | None:
    """A message about the first of the tables that the scores did not come from."""
    try:
        table = table_in(results, "checksums")
    except UserError:
        return None  # Nothing has been scored.
    scored = {table.parent / row["name"]: row["sha256"] for row in tables.read(table)}
    for path in paths:
        if scored.get(path) != file_digest(path):
            return f"{path} was written after the scores, which do not belong to it. Run the workflow to its end."
    return None
