"""Finds the tables in a CSV or xlsx file: below any title, and without notes or empty lines."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from entailbench.core.errors import UserError
from entailbench.logic.policy.results import require_few_rows
from entailbench.logic.policy.tables.cells import EXACT
from entailbench.sources.sheets import Sheet, sheets_of, tidy

LINE_BREAK = "\ue001"
_REMARKS = re.compile(r"(?i)(notes?|comments?|remarks?|descriptions?|annotations?|explanations?|sources?)")
_IDS = re.compile(r"(?i)(#|no\.?|nr\.?|id|row|rule|(rule|row) ?(id|no\.?|#|name|number))")


class Grid(NamedTuple):
    """`rows` are by their number in the sheet, and `ids` has any that the sheet gives them.

    `passed_over` says what is not part of the table. `has_commas` says that commas part a text file's cells.
    """

    place: str
    header: Sequence[str]
    rows: dict[int, list[str]]
    ids: dict[int, str]
    passed_over: Sequence[str]
    has_commas: bool


def _cell(value: object) -> str:
    """A workbook's figure has a point, whatever the sheet's texts use. Its mark says so, and is never ambiguous."""
    if isinstance(value, float) and not value.is_integer():
        return f"{float(f'{value:.12g}'):.12f}".rstrip("0") + EXACT
    lines = [line for line in str(value).splitlines() if line.strip()] if isinstance(value, str) else []
    return tidy(LINE_BREAK.join(lines) if lines[1:] else value)


def _header_at(rows: Sequence[Sequence[str]]) -> int | None:
    """Returns the place of the first row that names every column which most of the rows below it use."""
    used = [{at for at, cell in enumerate(row) if cell} for row in rows]
    for at, own in enumerate(used[:50]):
        below = [other for other in used[at + 1 : at + 200] if other]
        is_named = len({rows[at][column] for column in own}) == len(own) > 1
        if (
            is_named
            and below
            and 2 * sum(other <= own and len(other) > 1 for other in below) >= len(below)
            and below[0] <= own
        ):
            return at
    return None


def _fit(sheet: Sheet) -> tuple[int, int]:
    """Says how well a text file splits by one separator: the cells in rows that are as long as the header."""
    at = _header_at(sheet.rows)
    if at is None:
        return 0, 0
    return sum(len(row) for row in sheet.rows[at:] if len(row) == len(sheet.rows[at])), -at


def grids_in(name: str, content: bytes, notes: list[str]) -> Iterator[Grid]:
    """Yields each table. A workbook's other sheets are named in `notes`."""
    sheets, count = list(sheets_of(name, content, _cell)), 0
    for sheet in [max(sheets, key=_fit)] if sheets and sheets[0].is_text else sheets:
        at = _header_at(sheet.rows)
        if at is None:
            notes += [f"{sheet.place} has no table, and is passed over."] if any(map(any, sheet.rows)) else []
        elif sheet.fault:
            raise UserError(f"{name}, {sheet.fault}. Mend it.")
        else:
            count += 1
            yield _grid(sheet, at, sheet is sheets[0] and sheet.is_text and b"," in content)
    if not count:
        raise UserError(f"{name} has no table. Give it a row that names each column, and the rules below that.")


def _grid(sheet: Sheet, at: int, has_commas: bool) -> Grid:
    header = [cell.replace(LINE_BREAK, " ") for cell in sheet.rows[at]]
    body = {
        number: row for number, row in enumerate(sheet.rows[at + 1 :], at + 2) if any(row) and row != sheet.rows[at]
    }
    require_few_rows(len(body), sheet.place)
    passed_over = [f"row {number}, a title" for number, row in enumerate(sheet.rows[:at], 1) if any(row)]
    remarks = [column for column, name in enumerate(header) if _REMARKS.fullmatch(name)]
    ids = next(
        ([column] for column, name in enumerate(header) if _IDS.fullmatch(name) and not any(header[:column])), []
    )
    kept = [column for column, name in enumerate(header) if name and column not in (*remarks, *ids)]
    passed_over += [f"the column {header[column]}" for column in remarks]
    rows, names = dict[int, list[str]](), dict[int, str]()
    for number, row in body.items():
        row = [*row, *[""] * len(header)]
        is_alone = sum(map(bool, row)) == 1 and not (kept and row[kept[-1]])
        if is_alone and rows and number - 1 not in rows:
            passed_over.append(f"row {number}, a note")
            continue
        for column in (column for column, cell in enumerate(row) if cell and not "".join(header[column : column + 1])):
            raise UserError(
                f"{sheet.place}, row {number} has `{row[column]}` in a column with no name. Name the column, or put "
                "quotation marks around a cell that has a comma."
            )
        rows[number] = [row[column].replace(LINE_BREAK, ", ") for column in kept]
        names |= {number: row[ids[0]]} if ids and row[ids[0]] else {}
    if len(kept) < 2:
        raise UserError(f"{sheet.place} needs a column with a condition, and one with a result.")
    return Grid(sheet.place, [header[column] for column in kept], rows, names, passed_over, has_commas)
