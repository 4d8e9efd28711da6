"""Lets a run go on to its report when a model cannot finish, or when single requests fail."""

from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path

import pyarrow as pa

from entailbench.core import runs
from entailbench.core.errors import UserError
from entailbench.core.reply import FAILED, UNANSWERED, is_servers_fault
from entailbench.english.phrases import counted
from entailbench.kinds.stages.job import Job
from entailbench.results import tables

MOST_NAMED = 10


def go_on_after(job: Job, error: UserError) -> None:
    """Raises the error, unless the job's rule lets the run go on without the replies."""
    if not job.values.get("retry_marker"):
        raise error
    runs.note_unfinished(str(error))
    _ask_for_retry(job)


def _ask_for_retry(job: Job) -> None:
    """The workflow runs a job again whenever its marker's time changes."""
    if marker := job.values.get("retry_marker"):
        Path(marker).parent.mkdir(parents=True, exist_ok=True)
        Path(marker).touch()


def write_replies(job: Job, replies: pa.Table) -> None:
    if FAILED in replies["status"].unique().to_pylist():
        rows = replies.select(["item_id", "status", "error"]).to_pylist()
        runs.warn(_failures(job["model"], job["suite"], [row for row in rows if row["status"] == FAILED]))
        _ask_for_retry(job)
    tables.write_table(job.output("replies"), replies)


def is_complete(replies: Iterable[Path]) -> bool:
    return not any(UNANSWERED in tables.read_table(path, ["status"])["status"].unique().to_pylist() for path in replies)


def _failures(model: str, suite: str, rows: list[tables.Row]) -> str:
    items = list(dict.fromkeys(row["item_id"] for row in rows))
    named = ", ".join(items[:MOST_NAMED]) + (f" and {len(items) - MOST_NAMED} more" if items[MOST_NAMED:] else "")
    servers = sum(is_servers_fault(FAILED, row["error"]) for row in rows)
    effects = [f"Left out with their groups, as the server's fault: {servers:,}."] if servers else []
    effects += [f"Scored 0, as time-outs or tool calls: {len(rows) - servers:,}."] if len(rows) > servers else []
    return (
        f"{model} has {counted(len(rows), 'failed request')} in {suite}: {named}. {' '.join(effects)} Each is tried "
        f"again in the next run. The first failed with: {rows[0]['error']}"
    )


def notices_of(replies: Iterable[Path]) -> list[str]:
    """Words, for the report, each model that is incomplete in a suite, and the requests that failed."""
    paths, notices = defaultdict(list), []
    for path in replies:
        paths[path.parent].append(path)
    for own in paths.values():
        table = pa.concat_tables(tables.read_table(path, ["status"]) for path in own)
        if {FAILED, UNANSWERED}.isdisjoint(table["status"].unique().to_pylist()):
            continue
        columns, only = ["model", "suite", "item_id", "status", "error"], [("status", "in", [FAILED, UNANSWERED])]
        rows = [row for path in own for row in tables.read(path, columns, filters=only)]
        model, suite = rows[0]["model"], rows[0]["suite"]
        if stopped := next((row for row in rows if row["status"] == UNANSWERED), None):
            count = f"{len(table) - len(rows):,} of {len(table):,} replies"
            notices.append(f"{model} is incomplete in {suite}, with {count}, so it has no figures. {stopped['error']}")
        else:
            notices.append(_failures(model, suite, rows))
    return notices
