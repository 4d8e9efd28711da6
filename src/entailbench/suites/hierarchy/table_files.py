"""Reads a child/parent table as people save one: CSV or xlsx, with a title above it and blank rows within."""

import codecs
import csv
import io
import re
import unicodedata
import zipfile
from collections.abc import Iterator, Sequence

from entailbench.errors import UserError
from entailbench.suites.hierarchy.config import Columns
from entailbench.suites.hierarchy.source import SUBCLASS, Source

_NOUNS = ("child", "concept", "subcategory", "category", "class", "term", "product", "item", "name", "label")
_IDS = ("id", "code", *(f"{noun}{end}" for noun in _NOUNS[:8] for end in ("id", "code")))
_NAMES = (*_NOUNS, *(f"{noun}name" for noun in _NOUNS[:8]), "title")
_PARENT = re.compile(r"(parent|broader|super)(category|concept|class|term)?(name|id|code)?")
_NO_PARENT = ("", "-", "null", "n/a", "nan")
HEADER_WITHIN = 30


def tidy(cell: object) -> str:
    text = "" if cell is None else str(int(cell) if isinstance(cell, float) and cell.is_integer() else cell)
    return " ".join(re.sub("[\x00\u200b\ufeff]", "", unicodedata.normalize("NFC", text)).split())


def _key(heading: str) -> str:
    return re.sub(r"[\W_]", "", heading.casefold())


def _readings(name: str, content: bytes) -> Iterator[list[list[str]]]:
    """The rows of each sheet, or the rows under each separator."""
    if content.startswith(b"PK"):
        import openpyxl

        try:
            sheets = openpyxl.load_workbook(io.BytesIO(content), data_only=True).worksheets
        except (zipfile.BadZipFile, KeyError, ValueError, OSError):
            raise UserError(f"{name} is not a readable xlsx file. Save it again, or as CSV.") from None
        yield from ([[tidy(cell) for cell in row] for row in sheet.values] for sheet in sheets)
        return
    try:
        text = content.decode("utf-16" if content[:2] in (codecs.BOM_LE, codecs.BOM_BE) else "utf-8-sig")
    except UnicodeError:
        text = content.decode("cp1252", errors="replace")
    for separator in ",;\t|":
        rows: list[list[str]] = []
        try:
            for row in csv.reader(io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True):
                if any(cell.count("\n") > 1 and separator in cell for cell in row):
                    raise csv.Error("a quotation mark is not closed")
                rows.append([tidy(cell) for cell in row])
        except csv.Error as error:
            rows.append([f"\0{error}"])  # Reported only if this reading turns out to have the header.
        yield rows


def _positions(header: Sequence[str], columns: Columns) -> tuple[int, int, int] | None:
    """The child's, the parent's and the label's column. A parent given by id calls for the child's id."""
    keys = [_key(cell) for cell in header]

    def first(chosen: str | None, usual: Sequence[str]) -> int | None:
        return next((keys.index(key) for key in ([_key(chosen)] if chosen else usual) if key in keys), None)

    parent = first(columns.parent, [key for key in keys if _PARENT.fullmatch(key)])
    if parent is None:
        return None
    child = first(columns.child, (*_IDS, *_NAMES) if keys[parent].endswith(("id", "code")) else (*_NAMES, *_IDS))
    if child is None:
        return None
    label = first(columns.label, _NAMES if keys[child] in _IDS or columns.child else ())
    return (
        None if columns.label and label is None else (child, parent, child if label in (None, parent) else label or 0)
    )


def read_table(name: str, content: bytes, columns: Columns, wanted: str | None, into: Source) -> None:
    for rows in _readings(name, content):
        for number, header in enumerate(rows[:HEADER_WITHIN]):
            if positions := _positions(header, columns):
                return _read_rows(name, header, rows[number + 1 :], number + 2, positions, wanted, into)
    raise UserError(
        f"{name} has no header row with a child and a parent column. Call them `child` and `parent`, or name "
        "yours with `columns: {child: ..., parent: ...}`."
    )


def _read_rows(
    name: str,
    header: list[str],
    rows: list[list[str]],
    first_number: int,
    positions: tuple[int, int, int],
    wanted: str | None,
    into: Source,
) -> None:
    keys = [_key(cell) for cell in header]
    if wanted and _key(wanted) not in keys:
        raise UserError(f"{name} has no column {wanted} for `property`. It has: {', '.join(header)}.")
    spellings = {known.casefold(): known for edge in into.edges for known in edge[:2]}
    found = []
    for number, row in enumerate(rows, first_number):
        if row and row[0].startswith("\0"):
            raise UserError(f"{name}, row {number}: {row[0][1:]}. Mend the row.")
        if any(row[len(header) :]):
            raise UserError(
                f"{name}, row {number} has more cells than the header. Put quotes around names that need them."
            )
        if any(row) and row != header:
            row = row + [""] * len(header)
            if not row[positions[0]] and row[positions[1]]:
                raise UserError(f"{name}, row {number} has a parent and no child. Fill it in, or remove the row.")
            if child := row[positions[0]]:
                found.append((spellings.setdefault(child.casefold(), child), row))
    _, parent_at, label_at = positions
    has_ids = label_at != positions[0]
    for child, row in found:
        if label := row[label_at] if has_ids else child:
            into.labels.setdefault(child, label)
        parent = row[parent_at]
        if parent.casefold() in spellings or parent.casefold() not in (*_NO_PARENT, *["0"] * has_ids):
            parent = spellings.setdefault(parent.casefold(), parent)
            into.edges.add((child, parent, SUBCLASS))
            if not has_ids:
                into.labels.setdefault(parent, parent)
        for value in filter(None, map(tidy, re.split("[;|]", row[keys.index(_key(wanted))]))) if wanted else ():
            into.values.add((child, value := spellings.setdefault(value.casefold(), value)))
            into.labels.setdefault(value, value)
    if wanted:
        into.notes["property"] = wanted
        into.labels.setdefault(wanted, header[keys.index(_key(wanted))])
