"""The tables that every suite kind shares, and how any table is written and read."""

import sys
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import wraps
from importlib.abc import MetaPathFinder
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Any, ParamSpec

import pyarrow as pa
import pyarrow.parquet as pq

from entailbench.errors import UserError, require_format

if TYPE_CHECKING:
    import pandas as pd

FORMAT_VERSION = 1
ALL = "all"  # In a column that is not split on.
_VERSION_KEY = b"entailbench.format"
ROWS_PER_GROUP = 500  # Small enough that a shard reads little more than its own prompts.
SHORT_ROWS_PER_GROUP = 100_000

P = ParamSpec("P")
Row = dict[str, Any]
TEXT, TEXTS, INT, FLOAT, FLAG = pa.string(), pa.list_(pa.string()), pa.int64(), pa.float64(), pa.bool_()


def schema(**columns: pa.DataType) -> pa.Schema:
    return pa.schema(list(columns.items()), metadata={_VERSION_KEY: str(FORMAT_VERSION).encode()})


def extended(layout: pa.Schema, **columns: pa.DataType) -> pa.Schema:
    return schema(**dict(zip(layout.names, layout.types, strict=True)), **columns)


PARTS = schema(suite=TEXT, part=TEXT)
CHECKSUMS = schema(name=TEXT, sha256=TEXT)
SOURCES = schema(name=TEXT, sha256=TEXT, content=pa.large_binary())
ITEMS = schema(
    item_id=TEXT,
    question_id=TEXT,
    group_id=TEXT,
    turn=INT,
    family=TEXT,
    setting=TEXT,
    answer_type=TEXT,
    context=TEXT,
    question=TEXT,
    gold=TEXTS,
    options=TEXTS,
    spellings=TEXTS,
    stated=TEXTS,
    subject=TEXT,
    predicate=TEXT,
    object=TEXT,
    evidence=TEXT,
    proof=TEXTS,
    explanation=TEXTS,
    depth=INT,
    tags=TEXT,
    complexity=INT,
    size=INT,
    stratum=TEXT,
    dialogue_id=TEXT,
    reply_form=TEXT,
    slices=TEXTS,
    clean_id=TEXT,
    concept_id=TEXT,
)
ENTAILED, REFUTED, UNDETERMINED = "entailed", "refuted", "undetermined"  # An item's `evidence`, as are the next two.
CLOSED_WORLD, PUBLISHED = "closed_world", "published"
ANSWER_TYPES = {"boolean": "binary", "ternary": "ternary", "set": "open"}  # With what people call each.
PROMPT_COLUMNS = {"zero_shot": "prompt", "cot": "cot_prompt"}  # By mode.
# The turns of one dialogue are adjacent rows, in order.
PROMPTS = schema(item_id=TEXT, prompt=TEXT, cot_prompt=TEXT, dialogue_id=TEXT)
# Prompts that help to build a suite, and are not scored. The one table serves as both items and prompts.
ASIDES = extended(PROMPTS, answer_type=TEXT, options=TEXTS, spellings=TEXTS, reply_form=TEXT)
# What a suite kind shows beyond its metrics: escaped HTML, and pictures as SVG.
SECTIONS = schema(suite=TEXT, html=TEXT, pictures=TEXTS)
NAMES = schema(setting=TEXT, entity=TEXT, sort=TEXT, name=TEXT)  # Names of different sorts are never confused.
AUDIT = schema(suite=TEXT, check=TEXT, answer_type=TEXT, status=TEXT, count=INT, n=INT, finding=TEXT, detail=TEXTS)
SHORTCUTS = ("always_true", "always_false", "lookup", "prior", "words")
SHORTCUT_SCORES = schema(suite=TEXT, item_id=TEXT, **dict.fromkeys(SHORTCUTS, FLOAT))
FUNNEL = schema(suite=TEXT, part=TEXT, step=TEXT, count=INT, warning=FLAG, detail=TEXTS)
REPLIES = schema(
    suite=TEXT,
    part=TEXT,
    model=TEXT,
    mode=TEXT,
    item_id=TEXT,
    repeat=INT,
    status=TEXT,
    text=TEXT,
    thinking=TEXT,
    prompt_tokens=INT,
    completion_tokens=INT,
    cached_tokens=INT,
    cost_usd=FLOAT,
    seconds=FLOAT,
    request=TEXT,
)
SCORES = schema(
    suite=TEXT,
    part=TEXT,
    model=TEXT,
    mode=TEXT,
    item_id=TEXT,
    repeat=INT,
    question_id=TEXT,
    group_id=TEXT,
    family=TEXT,
    setting=TEXT,
    answer_type=TEXT,
    evidence=TEXT,
    depth=INT,
    dialogue_id=TEXT,
    slices=TEXTS,
    clean_id=TEXT,
    concept_id=TEXT,
    status=TEXT,
    gold=TEXTS,
    answer=TEXTS,
    confidence=FLOAT,
    steps=INT,
    score=FLOAT,
    calibration=FLOAT,
    hallucination=FLOAT,
    prompt_tokens=INT,
    completion_tokens=INT,
    cost_usd=FLOAT,
    seconds=FLOAT,
)
METRICS = schema(
    suite=TEXT,
    part=TEXT,
    model=TEXT,
    mode=TEXT,
    setting=TEXT,
    answer_type=TEXT,
    slice=TEXT,
    scoring=TEXT,
    metric=TEXT,
    value=FLOAT,
    low=FLOAT,
    high=FLOAT,
    n=INT,
    groups=INT,
    flags=TEXT,
)
COMPARISONS = schema(
    **dict.fromkeys(["suite", "part", "model", "mode", "setting", "answer_type", "between", "first", "second"], TEXT),
    **dict.fromkeys(["first_accuracy", "second_accuracy", "difference", "low", "high"], FLOAT),
    n=INT,
    groups=INT,
    p=FLOAT,
    tests=INT,
    p_adjusted=FLOAT,
)


class _NoPandas(MetaPathFinder):
    def find_spec(self, name: str, *_: object) -> None:
        if name == "pandas":
            raise ModuleNotFoundError(name)


def without_frames(step: Callable[P, None]) -> Callable[P, None]:
    """Marks a job that uses no DataFrame, and so spares it the import of pandas, which is half of a small job's time.

    Arrow imports pandas at its first conversion, to look for pandas types. If that import fails, it stops looking
    until a frame is asked for.
    """

    @wraps(step)
    def spared(*arguments: P.args, **options: P.kwargs) -> None:
        finder = _NoPandas()
        sys.meta_path.insert(0, finder)
        try:
            pa.array([])
        finally:
            sys.meta_path.remove(finder)
        step(*arguments, **options)

    return spared


def writer(path: Path, layout: pa.Schema) -> pq.ParquetWriter:
    path.parent.mkdir(parents=True, exist_ok=True)
    return pq.ParquetWriter(path, layout, compression="zstd")


def write_table(path: Path, table: pa.Table) -> None:
    with writer(path, table.schema) as out:
        out.write_table(table)


def write(path: Path, layout: pa.Schema, rows: Iterable[Mapping[str, Any]]) -> None:
    """Write rows as they come, so that a table of long texts is never in memory as a whole."""
    columns = set(layout.names)
    with writer(path, layout) as out:
        batch: list[Mapping[str, Any]] = []
        for row in rows:
            if not columns.issuperset(row):  # Arrow would drop the value without a word.
                raise ValueError(f"{path} has no column for {sorted(set(row) - columns)}")
            batch.append(row)
            if len(batch) == ROWS_PER_GROUP:
                out.write_table(pa.Table.from_pylist(batch, layout))
                batch = []
        if batch:
            out.write_table(pa.Table.from_pylist(batch, layout))


def write_tuples(path: Path, layout: pa.Schema, rows: Iterable[Sequence[Any]]) -> None:
    """For millions of short rows, whose values are in the order of the columns."""
    with writer(path, layout) as out:
        rest = iter(rows)
        while batch := list(islice(rest, SHORT_ROWS_PER_GROUP)):
            out.write_table(pa.table(list(zip(*batch, strict=True)), layout))


def write_frame(path: Path, layout: pa.Schema, frame: "pd.DataFrame") -> None:
    """Columns that the frame lacks are null."""
    columns = [
        pa.array(frame[field.name], field.type, from_pandas=True)
        if field.name in frame and len(frame)
        else pa.nulls(len(frame), field.type)
        for field in layout
    ]
    write_table(path, pa.table(columns, layout))


def join(path: Path, layout: pa.Schema, parts: Iterable[Path]) -> None:
    """The bytes that are written do not depend on where the parts were cut."""
    with writer(path, layout) as out:
        held = layout.empty_table()
        for part in parts:
            layout_of(part)
            for batch in pq.ParquetFile(part).iter_batches():
                held = pa.concat_tables([held, pa.Table.from_batches([batch]).cast(layout)])
                while held.num_rows >= SHORT_ROWS_PER_GROUP:
                    out.write_table(held[:SHORT_ROWS_PER_GROUP].combine_chunks())
                    held = held[SHORT_ROWS_PER_GROUP:]
        out.write_table(held.combine_chunks())


def prompts_beside(items: Path) -> Path:
    """The table that holds the prompts of these items, row for row."""
    return items.with_name("prompts.parquet")


def layout_of(path: Path) -> pa.Schema:
    """Every read starts here, so that a table in a newer format is refused."""
    try:
        layout = pq.read_schema(path)
    except pa.ArrowInvalid:
        raise UserError(f"{path} is damaged. Delete it, and run again.") from None
    require_format(path, int((layout.metadata or {}).get(_VERSION_KEY, 0)), FORMAT_VERSION)
    return layout


def read_table(path: Path, columns: Sequence[str] | None = None, **options: Any) -> pa.Table:
    layout_of(path)
    return pq.read_table(path, columns=columns and list(columns), partitioning=None, **options)


def read_frame(path: Path, columns: Sequence[str] | None = None) -> "pd.DataFrame":
    frame: pd.DataFrame = read_table(path, columns).to_pandas()
    return frame


def read(path: Path, columns: Sequence[str] | None = None, **options: Any) -> list[Row]:
    rows: list[Row] = read_table(path, columns, **options).to_pylist()
    return rows


def stream(path: Path, columns: Sequence[str], positions: Iterable[int] | None = None) -> Iterator[Row]:
    """Rows in the file's order, one group in memory at a time. Groups with no wanted position are not read."""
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
