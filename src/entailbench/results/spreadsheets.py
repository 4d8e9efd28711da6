"""CSV files that a spreadsheet opens as they are meant."""

import csv
from collections.abc import Iterable
from pathlib import Path


def _as_text(value: object) -> object:
    """A spreadsheet would run text that starts like a formula."""
    is_formula = isinstance(value, str) and (value.lstrip().startswith(tuple("=+-@")) or value.startswith(("\t", "\r")))
    return f"'{value}" if is_formula else value


def write_csv(path: Path, rows: Iterable[Iterable[object]]) -> None:
    """The byte-order mark tells Excel that the file is UTF-8."""
    with path.open("w", encoding="utf-8-sig", newline="") as file:
        csv.writer(file).writerows(map(_as_text, row) for row in rows)
