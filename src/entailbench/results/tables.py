"""Writes and reads Parquet tables, each marked with its format version."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

import pyarrow as pa
import pyarrow.parquet as pq

from entailbench.core.errors import UserError, require_format

if TYPE_CHECKING:
    import pandas as pd

FORMAT_VERSION = 1
_VERSION_KEY = b"entailbench.format"
ROWS_PER_GROUP = 500  # Small enough that a shard reads little more than its own prompts.
SHORT_ROWS_PER_GROUP = 100_000

T = TypeVar("T")
Row = dict[str, Any]
TEXT, TEXTS, INT, FLOAT, FLAG = pa.string(), pa.list_(pa.string()), pa.int64(), pa.float64(), pa.bool_()
FLOATS = pa.list_(FLOAT)
# The columns of items, replies and scores that the tables of the first release lack. They are read as null there.
_LATER_COLUMNS = {"own_score": FLOAT, "facts_joined": INT, "true_in_source": FLAG, "split": TEXT, "proof_key": TEXT}
_LATER_COLUMNS |= {"proof_valid": FLOAT, "proof_note": TEXT, "match_id": TEXT, "cache_write_tokens": INT, "error": TEXT}
_LATER_COLUMNS |= dict.fromkeys(["branch", "subject_label", "predicate_label", "object_label"], TEXT)
_LATER_COLUMNS |= dict.fromkeys(["served_model", "served_by", "error_kind", "wrong_step"], TEXT)
_LATER_COLUMNS |= {"step_scores": FLOATS, "tool_calls": TEXT, "looked_up": TEXTS, "lucky_guess": FLOAT}
_LATER_COLUMNS |= {"spare_look_ups": INT, "faulty_calls": INT}


def schema(**columns: pa.DataType) -> pa.Schema:
    return pa.schema(list(columns.items()), metadata={_VERSION_KEY: str(FORMAT_VERSION).encode()})


def extended(layout: pa.Schema, **columns: pa.DataType) -> pa.Schema:
    return schema(**dict(zip(layout.names, layout.types, strict=True)), **columns)


def writer(path: Path, layout: pa.Schema) -> pq.ParquetWriter:
    path.parent.mkdir(parents=True, exist_ok=True)
    return pq.ParquetWriter(path, layout, compression="zstd")


def write_table(path: Path, table: pa.Table) -> None:
    with writer(path, table.schema) as out:
        out.write_table(table)


def batches(things: Iterable[T], size: int = ROWS_PER_GROUP) -> Iterator[list[T]]:
    rest = iter(things)
    while batch := list(islice(rest, size)):
        yield batch


def write(path: Path, layout: pa.Schema, rows: Iterable[Mapping[str, Any]]) -> None:
    """Writes rows as they come, so that a table of long texts is never in memory as a whole."""
    with writer(path, layout) as out:
        for batch in batches(rows):
            if unknown := {name for row in batch for name in row}.difference(layout.names):  # Arrow would drop them.
                raise ValueError(f"{path} has no column for {sorted(unknown)}")
            out.write_table(pa.Table.from_pylist(batch, layout))


def from_tuples(layout: pa.Schema, rows: Iterable[Sequence[Any]]) -> Iterator[pa.Table]:
    """Cuts millions of short rows into tables. Each row has its values in the order of the columns."""
    return (pa.table(list(zip(*batch, strict=True)), layout) for batch in batches(rows, SHORT_ROWS_PER_GROUP))


def write_tuples(path: Path, layout: pa.Schema, rows: Iterable[Sequence[Any]]) -> None:
    with writer(path, layout) as out:
        for table in from_tuples(layout, rows):
            out.write_table(table)


def from_frame(layout: pa.Schema, frame: "pd.DataFrame") -> pa.Table:
    """Converts the frame to a table with this layout. Columns that the frame lacks are null."""
    columns = [
        pa.array(frame[field.name], field.type, from_pandas=True)
        if field.name in frame and len(frame)
        else pa.nulls(len(frame), field.type)
        for field in layout
    ]
    return pa.table(columns, layout)


def _selected(table: pa.Table, columns: Sequence[str]) -> pa.Table:
    for name in set(columns).intersection(_LATER_COLUMNS).difference(table.column_names):
        table = table.append_column(name, pa.nulls(len(table), _LATER_COLUMNS[name]))
    return table.select(columns)


def concatenate(path: Path, layout: pa.Schema, parts: Iterable[Path]) -> None:
    """Concatenates the tables in `parts` into one file, whose bytes do not depend on where the parts were cut."""
    with writer(path, layout) as out:
        held = layout.empty_table()
        for part in parts:
            layout_of(part)
            for batch in pq.ParquetFile(part).iter_batches():
                held = pa.concat_tables([held, _selected(pa.Table.from_batches([batch]), layout.names).cast(layout)])
                while held.num_rows >= SHORT_ROWS_PER_GROUP:
                    out.write_table(held[:SHORT_ROWS_PER_GROUP].combine_chunks())
                    held = held[SHORT_ROWS_PER_GROUP:]
        out.write_table(held.combine_chunks())


def layout_of(path: Path) -> pa.Schema:
    """Returns the table's schema, and refuses a damaged table or a newer format. Every reader of rows calls it."""
    try:
        layout = pq.read_schema(path)
    except pa.ArrowInvalid:
        raise UserError(f"{path} is damaged. Delete it, and run again.") from None
    require_format(path, int((layout.metadata or {}).get(_VERSION_KEY, 0)), FORMAT_VERSION)
    return layout


def read_table(path: Path, columns: Sequence[str] | None = None, **options: Any) -> pa.Table:
    lacking = _LATER_COLUMNS.keys() - set(layout_of(path).names)
    stored = columns and [name for name in columns if name not in lacking]
    table = pq.read_table(path, columns=stored, partitioning=None, **options)
    return _selected(table, columns) if columns else table


def read_frame(path: Path, columns: Sequence[str] | None = None) -> "pd.DataFrame":
    frame: pd.DataFrame = read_table(path, columns).to_pandas()
    return frame


def read(path: Path, columns: Sequence[str] | None = None, **options: Any) -> list[Row]:
    rows: list[Row] = read_table(path, columns, **options).to_pylist()
    return rows


def stream(path: Path, columns: Sequence[str], positions: Iterable[int] | None = None) -> Iterator[Row]:
    """Yields the rows at `positions`, or all rows, in the file's order. It holds one row group at a time."""
    layout_of(path)
    wanted = None if positions is None else set(positions)
    with pq.ParquetFile(path) as file:
        start = 0
        for group in range(file.num_row_groups):
            size = file.metadata.row_group(group).num_rows
            if wanted is None:
                yield from file.read_row_group(group, list(columns)).to_pylist()
            elif chosen := [i for i in range(size) if start + i in wanted]:
                yield from file.read_row_group(group, list(columns)).take(chosen).to_pylist()
            start += size


def row_count(path: Path) -> int:
    return int(pq.read_metadata(path).num_rows)
