"""Records the checksums of the items and replies that were scored, to detect a later change to them.

Ids are not enough: a run that only builds items, or that stops early, can give a scored id to another question.
"""

from collections.abc import Iterable
from pathlib import Path

from entailbench.core.errors import UserError
from entailbench.core.files import file_digest
from entailbench.results import schemas, tables
from entailbench.results.folder import Folder, table_in

_SCORED = ("suites/*/*/items.parquet", "suites/*/*/prompts.parquet", "replies/*/*/*.parquet")


def write_checksums(out: Path) -> None:
    """Writes the checksum of every item, prompt and reply table to `out`, a file at the top of the results folder."""
    paths = sorted(path for pattern in _SCORED for path in out.parent.glob(pattern))
    rows = ({"name": path.relative_to(out.parent).as_posix(), "sha256": file_digest(path)} for path in paths)
    tables.write(out, schemas.CHECKSUMS, rows)


def changed_since_scoring(results: Folder, paths: Iterable[Path]) -> str | None:
    """Returns a message about the first of the tables that has changed since scoring, or None if none has."""
    try:
        table = table_in(results, "checksums")
    except UserError:
        return None  # Nothing has been scored.
    scored = {table.parent / row["name"]: row["sha256"] for row in tables.read(table)}
    for path in paths:
        if scored.get(path) != file_digest(path):
            return f"{path} was written after the scores, which do not belong to it. Run the workflow to its end."
    return None
