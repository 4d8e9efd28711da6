"""Stores a suite's sources and its parts. A part is four tables in one folder: items, prompts, names and funnel."""

import typing
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

import pyarrow as pa

from entailbench.core.errors import UserError
from entailbench.core.funnel import Funnel, FunnelRow
from entailbench.core.item import PROMPT_COLUMNS, Item, partial_item
from entailbench.core.part import Part
from entailbench.results import tables
from entailbench.results.tables import FLAG, FLOAT, INT, TEXT, TEXTS

SOURCES = tables.schema(name=TEXT, sha256=TEXT, content=pa.large_binary())
# The turns of a dialogue are adjacent rows.
PROMPTS = tables.schema(item_id=TEXT, prompt=TEXT, cot_prompt=TEXT, dialogue_id=TEXT)
# Auxiliary prompts help to build or diagnose a suite, and count in no metric. One table holds items and prompts.
AUXILIARY = tables.extended(PROMPTS, answer_type=TEXT, options=TEXTS, spellings=TEXTS, reply_form=TEXT)
NAMES = tables.schema(setting=TEXT, entity=TEXT, sort=TEXT, name=TEXT)
FUNNEL = tables.schema(suite=TEXT, part=TEXT, step=TEXT, count=INT, warning=FLAG, detail=TEXTS)
_ARROW_TYPES = {str: TEXT, int: INT, float: FLOAT, bool: FLAG, list[str]: TEXTS}


def item_layout(item_class: type[Item]) -> pa.Schema:
    """Returns the layout of `items.parquet`: a column for each field, except the prompts and the reference reply."""
    types = {hint: column for plain, column in _ARROW_TYPES.items() for hint in (plain, plain | None)}
    hints, unstored = typing.get_type_hints(item_class), {*PROMPT_COLUMNS.values(), "reference_reply"}
    if odd := [name for name, hint in hints.items() if hint not in types]:
        raise UserError(f"{item_class.__name__}.{odd[0]} cannot be stored. Make it str, int, float, bool or list[str].")
    return tables.schema(**{name: types[hint] for name, hint in hints.items() if name not in unstored})


def item_table(layout: pa.Schema, items: Iterable[Item]) -> pa.Table:
    """Puts the fields that the layout names into a table."""
    return pa.Table.from_pylist(list(map(vars, items)), layout)


def prompts_beside(items: Path) -> Path:
    """Returns the table that holds the prompts of these items, row for row."""
    return items.with_name("prompts.parquet")


def write_part(items: Path, suite: str, part: Part) -> None:
    """Writes the items to this path, and the part's other three tables beside them."""
    layout = item_layout(part.item_class)
    with tables.writer(items, layout) as item_file, tables.writer(prompts_beside(items), PROMPTS) as prompt_file:
        for batch in tables.batches(part.items):
            item_file.write_table(item_table(layout, batch))
            prompt_file.write_table(item_table(PROMPTS, batch))
    tables.write(items.with_name("names.parquet"), NAMES, (name._asdict() for name in part.names))
    write_funnel(items.with_name("funnel.parquet"), part.funnel, suite, part.name)


def read_items(
    path: Path,
    columns: Sequence[str],
    positions: Sequence[int] | None = None,
    prompts: Path | None = None,
    item_class: type[Item] = Item,
) -> Iterator[Item]:
    """Reads some columns of the items at the `positions`, or of all. With `prompts`, the items have their prompts."""
    stored = tables.layout_of(path).names
    rows = tables.stream(path, [name for name in columns if name in stored], positions)
    if prompts:
        rows = (row | texts for row, texts in zip(rows, tables.stream(prompts, PROMPTS.names, positions), strict=True))
    return (partial_item(row, item_class) for row in rows)


def write_funnel(path: Path, funnel: Funnel, suite: str | None = None, part: str | None = None) -> None:
    tables.write_tuples(path, FUNNEL, ((suite, part, *row) for row in funnel.rows))


def read_funnel(*paths: Path) -> Funnel:
    """Reads the tables into one funnel, in their order."""
    return Funnel(FunnelRow(*row.values()) for path in paths for row in tables.read(path, FUNNEL.names[2:]))
