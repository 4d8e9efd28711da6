"""Reads a child/parent table, whose concepts are given by name or by id."""

import re
from collections.abc import Sequence
from textwrap import shorten
from typing import NamedTuple

from entailbench.core.errors import UserError
from entailbench.core.progress import log
from entailbench.kinds.hierarchy.config import Columns, Settings
from entailbench.kinds.hierarchy.statements import SUBCLASS, Statements
from entailbench.sources.sheets import Sheet, sheets_of

_NOUNS = ("child", "concept", "subcategory", "category", "class", "term", "product", "item")
_IDS = ("id", "code", *(f"{noun}{end}" for noun in _NOUNS for end in ("id", "code")))
_NAMES = ("child", "name", "label", *(f"{noun}name" for noun in _NOUNS), *_NOUNS, "title", "nameen", "description")
_PARENT = re.compile(r"(parent|broader|super)(category|concept|class|term)?(name|id|code)?s?\d?")
_BLANK = ("", "-", "null", "none", "n/a", "#n/a", "nan")
_LETTER = re.compile(r"[^\W\d]")
HEADER_WITHIN = 30


class _Layout(NamedTuple):
    """A sheet's column numbers. `label` is the same column as `child`, unless that column holds ids."""

    child: int
    label: int
    parents: list[int]


def _heading_key(heading: str) -> str:
    return re.sub(r"[\W_]", "", heading.casefold())


def _clean_id(cell: str) -> str:
    """Turns 7.0, as spreadsheets and pandas write the id 7, back into 7."""
    return re.sub(r"^(\d+)\.0$", r"\1", cell)


def _split_cell(cell: str) -> list[str]:
    return [part.strip() for part in re.split("[;|]", cell) if part.strip().casefold() not in _BLANK]


def _find_layout(header: Sequence[str], rows: Sequence[Sequence[str]], columns: Columns) -> _Layout | None:
    """Finds the child, label and parent columns. Returns None if `header` is not a row of such headings."""
    keys = [_heading_key(cell) for cell in header]

    def find_column(chosen: str | None, usual: Sequence[str]) -> int | None:
        return next((keys.index(key) for key in ([_heading_key(chosen)] if chosen else usual) if key in keys), None)

    def cells(column: int) -> set[str]:
        return {_clean_id(row[column]).casefold() for row in rows if column < len(row)} - set(_BLANK)

    def is_parent(key: str) -> bool:
        return key == _heading_key(columns.parent) if columns.parent else bool(_PARENT.fullmatch(key))

    parents = [i for i, key in enumerate(keys) if is_parent(key)]
    ids, names = find_column(columns.child, _IDS), find_column(columns.label, _NAMES)
    if not parents or (columns.child and ids is None) or (columns.label and names is None):
        return None
    if ids is not None and columns.child and keys[ids] not in _IDS and not columns.label:
        return _Layout(ids, ids, parents)
    if ids is not None and names is not None:  # The values show whether a parent is given by id.
        has_ids = {i: len(cells(i) & cells(ids)) > len(cells(i) & cells(names)) for i in parents}
        by_id = [i for i in parents if keys[i].endswith(("id", "code")) or has_ids[i]]
        return _Layout(ids, names, by_id or parents) if by_id or columns.child else _Layout(names, names, parents)
    only = names if ids is None else ids
    return None if only is None else _Layout(only, only, parents)


def read_table(name: str, content: bytes, suite: Settings, into: Statements) -> None:
    """Adds to `into` the statements of each sheet that has a child and a parent column. At least one must."""
    found, top_rows = False, []
    for sheet in sheets_of(name, content):
        top_rows += [[cell for cell in row if cell] for row in sheet.rows[:HEADER_WITHIN]]
        for start, header in enumerate(sheet.rows[:HEADER_WITHIN]):
            if layout := _find_layout(header, sheet.rows[start + 1 :], suite.columns):
                _read_sheet(sheet, start, layout, suite, into)
                if sheet.place == name:  # A text file's further "sheets" are other parses of the same rows.
                    return
                found = True
                break
    if not found:
        headings = next((row for row in top_rows if len(row) > 1), max(top_rows, key=len, default=[]))
        raise _no_header_error(name, headings, suite.columns)


def _no_header_error(name: str, headings: Sequence[str], columns: Columns) -> UserError:
    seen = f"Its headings seem to be: {shorten(', '.join(headings), 300) or 'none'}."
    for key, wanted in columns.model_dump(exclude_none=True).items():
        if _heading_key(wanted) not in map(_heading_key, headings):
            return UserError(f"{name} has no column {wanted} for `columns.{key}`. {seen}")
    return UserError(
        f"{name} has no header row with a child and a parent column. {seen} Call them `child` and `parent`, or name "
        "yours with `columns: {child: ..., parent: ...}`."
    )


def _data_rows(sheet: Sheet, start: int, layout: _Layout) -> list[tuple[str, list[str]]]:
    """Checks the rows below the header. Returns each that names a child, as (its place for messages, its cells)."""
    if sheet.fault:
        raise UserError(f"{sheet.place}, {sheet.fault}. Mend the row.")
    header, rows = sheet.rows[start], []
    for number, cells in enumerate(sheet.rows[start + 1 :], start + 2):
        place, row = f"{sheet.place}, row {number}", cells + [""] * len(header)
        if any(row[len(header) :]):
            raise UserError(f"{place} has more cells than the header. Put quotes around names that need them.")
        if not row[layout.child] and any(row[column] for column in layout.parents):
            raise UserError(f"{place} has a parent and no child. Fill it in, or remove the row.")
        if row[layout.child] and cells != header:
            rows.append((place, row))
    return rows


def _read_sheet(sheet: Sheet, start: int, layout: _Layout, suite: Settings, into: Statements) -> None:
    """Adds the sheet's labels, edges and property values to `into`. `start` is the index of its header row."""
    header, has_ids, wanted = sheet.rows[start], layout.child != layout.label, suite.property
    log.info("%s: %s is under %s", sheet.place, header[layout.child], " and ".join(header[i] for i in layout.parents))
    column = next((i for i, cell in enumerate(header) if wanted and _heading_key(cell) == _heading_key(wanted)), None)
    if wanted and column is None:
        raise UserError(f"{sheet.place} has no column {wanted} for `property`. It has: {', '.join(header)}.")
    used = (layout.child, layout.label, *layout.parents)
    if not wanted and (others := [cell for i, cell in enumerate(header) if cell and i not in used]):
        log.warning("%s: not asked about: %s. `property` may name one such column.", sheet.place, ", ".join(others))
    rows = _data_rows(sheet, start, layout)
    # If most labels have no letter, those are codes that no model could know. A few such labels are taken as names.
    has_codes = sum(not _LETTER.search(row[layout.label]) for _, row in rows) > len(rows) / 2
    spellings = {known.casefold(): known for known in into.labels}

    def concept(text: str) -> str:
        return spellings.setdefault((text := _clean_id(text) if has_ids else text).casefold(), text)

    def set_label(entity: str, text: str, place: str) -> None:
        text = "" if has_codes and not _LETTER.search(text) else text
        if into.labels.setdefault(entity, text).casefold() != text.casefold():
            earlier = f"an earlier row named it {into.labels[entity]}"
            raise UserError(f"{place} gives {entity} the name {text}, but {earlier}. Give each concept its own id.")

    for place, row in rows:
        set_label(concept(row[layout.child]), row[layout.label], place)
    for place, row in rows:
        child = concept(row[layout.child])
        for cell in (row[i] for i in layout.parents):
            for parent in map(
                concept, [cell] if cell.casefold() in spellings or cell == suite.top else _split_cell(cell)
            ):
                if not has_ids:
                    set_label(parent, parent, place)
                if parent in into.labels:
                    into.edges.add((child, parent, SUBCLASS))
                elif parent not in ("0", "-1"):
                    raise UserError(
                        f"{place} has the parent {parent}, and no row has that id. Mend it, or add the row."
                    )
        for text in _split_cell(row[column]) if column is not None else ():
            # The prefix keeps a value apart from a concept that has the same id or number.
            value = concept(f"{wanted}={text}" if has_ids or text.isdecimal() else text)
            into.values.add((child, value))
            into.labels.setdefault(value, text)
    if wanted and column is not None:
        into.notes["property"] = wanted
        into.labels.setdefault(wanted, header[column])
