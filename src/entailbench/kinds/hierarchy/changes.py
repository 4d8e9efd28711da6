"""Says which disputes two runs do not share, for `entailbench compare`."""

from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from entailbench.kinds.hierarchy.curation import Curation
from entailbench.kinds.hierarchy.decisions import ACCEPTED
from entailbench.kinds.hierarchy.review import DISPUTED
from entailbench.kinds.hierarchy.review_tables import OPEN
from entailbench.kinds.hierarchy.statements import Statements
from entailbench.logic.theories.hierarchy import Link
from entailbench.results import tables
from entailbench.results.tables import Row

QUEUE_PATH = "kinds/hierarchy/queue.parquet"
SHOWN = 20


def _queue(results: Path, suite: str) -> dict[Link, Row]:
    rows = (row for row in tables.read(results / QUEUE_PATH) if row["suite"] == suite)
    return {Link(*(row[name] for name in Link._fields)): row for row in rows}


def _is_dispute(row: Row | None) -> bool:
    return bool(row and row["rate"] >= DISPUTED and row.get("state", OPEN) == OPEN)


def _source(results: Path, suite: str) -> Curation:
    paths = [path for name in ("read", "pulled") if (path := results / f"suites/{suite}/work/{name}.parquet").is_file()]
    newest = max(paths, key=lambda path: path.stat().st_mtime, default=None)
    return Curation(Statements.from_table(tables.read_table(newest)) if newest else Statements())


def dispute_changes(first: Path, second: Path, suite: str) -> Iterator[str]:
    """Yields lines on the disputes that were resolved, and those that are new. One that B did not ask is neither."""
    if not all((results / QUEUE_PATH).is_file() for results in (first, second)):
        return
    before, after = _queue(first, suite), _queue(second, suite)
    if not (before or after):
        return
    source = _source(second, suite)
    asked = {Link(**row) for row in tables.read(second / f"suites/{suite}/all/items.parquet", Link._fields)}
    groups = defaultdict(list)
    for fact, row in (before | after).items():
        was, now = before.get(fact), after.get(fact)
        if not _is_dispute(was):
            group = "New" if _is_dispute(now) else ""
        elif now and now.get("state") == ACCEPTED:
            group = "Resolved, as you accepted the source's answer"
        elif was and source.knows_edges and source.holds(fact.subject, fact.object) != was["holds"]:
            group = "Resolved by a change to the source"
        elif now and now["rate"] >= DISPUTED:
            group = "Still disputed"
        else:
            group = "Resolved, as the models now agree" if fact in asked else "Not asked in B"
        groups[group].append(row.get("fact") or f"{row['subject_label']} - {row['object_label']}")
    groups.pop("", None)
    yield f"Disputes in {suite}{':' if groups else ': none in A or B.'}"
    for group, facts in sorted(groups.items()):
        yield f"  {group}: {len(facts):,}"
        yield from (f"    {fact}" for fact in facts[:SHOWN])
        if facts[SHOWN:]:
            yield f"    and {len(facts) - SHOWN:,} more"
