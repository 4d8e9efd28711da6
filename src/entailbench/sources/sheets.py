"""Turns a CSV or xlsx file into rows of tidy text, however it was saved."""

import csv
import io
import re
import unicodedata
import zipfile
from collections.abc import Callable, Iterator
from typing import NamedTuple

from entailbench.core.errors import UserError
from entailbench.core.text_files import decode_text


class Sheet(NamedTuple):
    """One reading of a table. Report `fault` only if the rows have a header, which shows the separator was right."""

    place: str
    rows: list[list[str]]
    fault: str = ""
    is_text: bool = False  # Whether this is one of several ways to split a text file.
    unit: str = "row"  # What messages call a row. They give the first the number `first`.
    first: int = 1


def tidy(cell: object) -> str:
    """Returns a cell as text, without invisible characters, extra spaces, or the ".0" of a whole number."""
    text = "" if cell is None else str(int(cell) if isinstance(cell, float) and cell.is_integer() else cell)
    return " ".join(re.sub("[\x00\u200b\ufeff]", "", unicodedata.normalize("NFC", text)).split())


def sheets_of(
    name: str, content: bytes, tidy: Callable[[object], str] = tidy, *, is_source: bool = True
) -> Iterator[Sheet]:
    """Yields each visible sheet of a workbook, or a text file split by each possible separator in turn."""
    if content.startswith(b"\xd0\xcf\x11\xe0"):
        raise UserError(f"{name} is in Excel's old format, or has a password. Save it as plain xlsx or CSV.")
    if content.startswith(b"PK\x03\x04"):
        yield from _workbook_sheets(name, content, tidy)
        return
    text = decode_text(name, content, is_source=is_source)
    csv.field_size_limit(max(len(text), csv.field_size_limit()))
    for separator in [one for one in ",;\t|" if one in text] or ",":
        quoted = _with_double_quotes(text, separator)
        rows, fault = _parse_csv(quoted, separator, strict=False)
        # A stray quotation mark swallows the rows after it, and a lenient reader does not mind.
        swallowing = (n for n, row in enumerate(rows, 1) if any("\n" in cell and separator in cell for cell in row))
        if (number := next(swallowing, None)) and _parse_csv(quoted, separator, strict=True)[1]:
            fault = f"row {number}: a quotation mark is not closed"
        yield Sheet(name, [[tidy(cell) for cell in row] for row in rows], fault, is_text=True)


def _with_double_quotes(text: str, separator: str) -> str:
    """If most lines have cells in single quotes, puts those in double quotes. An apostrophe inside one is kept."""
    edge = re.escape(separator)
    cell = re.compile(rf"(?m)(?<![^{edge}\r\n]) *'([^\r\n]{{0,2000}}?)' *(?={edge}|\r|$)")
    lines = [line for line in text.splitlines() if line.strip(f"{separator} ")]
    if re.search(rf'(?m)(^|{edge}) *"', text) or 2 * sum(bool(cell.search(line)) for line in lines) <= len(lines):
        return text
    return cell.sub(lambda found: '"' + found[1].replace("''", "'").replace('"', '""') + '"', text)


def _parse_csv(text: str, separator: str, strict: bool) -> tuple[list[list[str]], str]:
    """Returns the rows up to the first error, and that error's message or ""."""
    rows: list[list[str]] = []
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True, strict=strict)
    try:
        rows.extend(reader)
    except csv.Error as error:
        return rows, f"row {len(rows) + 1}: {error}"
    return rows, ""


def _as_shown(value: object, number_format: str) -> object:
    """Keeps the zeros that a format such as 000 puts before a whole number, and gives 0.1 as 10% if it is shown so."""
    if isinstance(value, int | float) and number_format.endswith("%"):
        return f"{value * 100:.10g}%"
    return str(value).zfill(len(number_format)) if type(value) is int and set(number_format) == {"0"} else value


def _workbook_sheets(name: str, content: bytes, tidy: Callable[[object], str]) -> Iterator[Sheet]:
    import openpyxl

    try:
        workbook = openpyxl.load_workbook(io.BytesIO(content), data_only=True)
    except (zipfile.BadZipFile, KeyError, ValueError, OSError):
        raise UserError(f"{name} is not a readable xlsx file. Save it again, or as CSV.") from None
    for sheet in (sheet for sheet in workbook.worksheets if sheet.sheet_state == "visible"):
        rows = [[tidy(_as_shown(cell.value, cell.number_format)) for cell in row] for row in sheet.iter_rows()]
        for merged in sheet.merged_cells.ranges:  # A cell that spans rows holds for each of them.
            for row in rows[merged.min_row : merged.max_row]:
                row[merged.min_col - 1] = rows[merged.min_row - 1][merged.min_col - 1]
        yield Sheet(f"{name}, sheet {sheet.title}", rows)
