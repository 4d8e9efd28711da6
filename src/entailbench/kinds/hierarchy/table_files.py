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
    """Column numbers. The label is the child itself unless the child is an id."""

    child: int
    label: int
    parents: list[int]


def _key(heading: str) -> str:
    return re.sub(r"[\W_]", "", heading.casefold())


def _id(cell: str) -> str:
    """Spreadsheets and pandas write the id 7 as 7.0."""
    return re.sub(r"^(\d+)\.0$", r"\1", cell)


def _parts(cell: str) -> list[str]:
    return [part.strip() for part in re.split("[;|]", cell) if part.strip().casefold() not in _BLANK]


def _layout(header: Sequence[str], rows: Sequence[Sequence[str]], columns: Columns) -> _Layout | None:
    keys = [_key(cell) for cell in header]

    def first(chosen: str | None, usual: Sequence[str]) -> int | None:
        return next((keys.index(key) for key in ([_key(chosen)] if chosen else usual) if key in keys), None)

    def cells(column: int) -> set[str]:
        return {_id(row[column]).casefold() for row in rows if column < len(row)} - set(_BLANK)

    parents = [
        i for i, key in enumerate(keys) if (key == _key(columns.parent) if columns.parent else _PARENT.fullmatch(key))
    ]
    ids, names = first(columns.child, _IDS), first(columns.label, _NAMES)
    if not parents or (columns.child and ids is None) or (columns.label and names is None):
        return None
    if ids is not None and columns.child and keys[ids] not in _IDS and not columns.label:
        return _Layout(ids, ids, parents)
    if ids is not None and names is not None:  # The values show whether a parent is given by id.
        by_id = [
            column
            for column in parents
            if keys[column].endswith(("id", "code"))
            or len(cells(column) & cells(ids)) > len(cells(column) & cells(names))
        ]
        return _Layout(ids, names, by_id or parents) if by_id or columns.child else _Layout(names, names, parents)
    only = names if ids is None else ids
    return None if only is None else _Layout(only, only, parents)


def read_table(name: str, content: bytes, suite: Settings, into: Statements) -> None:
    found, columns, starts = False, suite.columns, []
    for sheet in sheets_of(name, content):
        starts += [[cell for cell in row if cell] for row in sheet.rows[:HEADER_WITHIN]]
        headers = enumerate(sheet.rows[:HEADER_WITHIN])
        start, layout = next(
            ((n, at) for n, row in headers if (at := _layout(row, sheet.rows[n + 1 :], columns))), (0, None)
        )
        if layout:
            _read_sheet(sheet, start, layout, suite, into)
            found = True
            if sheet.place == name:  # The other readings of a text file are the same rows.
                break
    if not found:
        raise _no_header(name, next((row for row in starts if len(row) > 1), max(starts, key=len, default=[])), columns)


def _no_header(name: str, headings: Sequence[str], columns: Columns) -> UserError:
    seen = f"Its headings seem to be: {shorten(', '.join(headings), 300) or 'none'}."
    for key, wanted in columns.model_dump(exclude_none=True).items():
        if _key(wanted) not in map(_key, headings):
            return UserError(f"{name} has no column {wanted} for `columns.{key}`. {seen}")
    return UserError(
        f"{name} has no header row with a child and a parent column. {seen} Call them `child` and `parent`, or name "
        "yours with `columns: {child: ..., parent: ...}`."
    )


def _filled_rows(sheet: Sheet, start: int, layout: _Layout) -> list[tuple[str, list[str]]]:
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
    header, has_ids, wanted = sheet.rows[start], layout.child != layout.label, suite.property
    log.info("%s: %s is under %s", sheet.place, header[layout.child], " and ".join(header[i] for i in layout.parents))
    column = next((i for i, cell in enumerate(header) if wanted and _key(cell) == _key(wanted)), None)
    if wanted and column is None:
        raise UserError(f"{sheet.place} has no column {wanted} for `property`. It has: {', '.join(header)}.")
    used = (layout.child, layout.label, *layout.parents)
    if not wanted and (others := [cell for i, cell in enumerate(header) if cell and i not in used]):
        log.warning("%s: not asked about: %s. `property` may name one such column.", sheet.place, ", ".join(others))
    rows = _filled_rows(sheet, start, layout)
    # Among names, a number is a name too. Where most are numbers, they are codes, which no model could know.
    has_codes = sum(not _LETTER.search(row[layout.label]) for _, row in rows) > len(rows) / 2
    spellings = {known.casefold(): known for known in into.labels}

    def concept(text: str) -> str:
        return spellings.setdefault((text := _id(text) if has_ids else text).casefold(), text)

    def label(entity: str, text: str, place: str) -> None:
        text = "" if has_codes and not _LETTER.search(text) else text
        if into.labels.setdefault(entity, text).casefold() != text.casefold():
            raise UserError(f"{place} calls {entity} {text}, but it was {into.labels[entity]}. Give each its own id.")

    for place, row in rows:
        label(concept(row[layout.child]), row[layout.label], place)
    for place, row in rows:
        child = concept(row[layout.child])
        for cell in (row[i] for i in layout.parents):
            for parent in map(concept, [cell] if cell.casefold() in spellings or cell == suite.top else _parts(cell)):
                if not has_ids:
                    label(parent, parent, place)
                if parent in into.labels:
                    into.edges.add((child, parent, SUBCLASS))
                elif parent not in ("0", "-1"):
                    raise UserError(
                        f"{place} has the parent {parent}, and no row has that id. Mend it, or add the row."
                    )
        for text in _parts(row[column]) if column is not None else ():
            # A value is not the concept that has the same id, or the same number for a name.
            value = concept(f"{wanted}={text}" if has_ids or text.isdecimal() else text)
            into.values.add((child, value))
            into.labels.setdefault(value, text)
    if wanted and column is not None:
        into.notes["property"] = wanted
        into.labels.setdefault(wanted, header[column])
