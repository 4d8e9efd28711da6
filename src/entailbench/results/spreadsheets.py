"""Writes CSV files that a spreadsheet opens with the right encoding, and without running any formula."""

import csv
from collections.abc import Iterable
from pathlib import Path


def _escape_formula(value: object) -> object:
    """Puts an apostrophe before text that starts like a formula, which a spreadsheet would otherwise run."""
    is_formula = isinstance(value, str) and (value.lstrip().startswith(tuple("=+-@")) or value.startswith(("\t", "\r")))
    return f"'{value}" if is_formula else value


def write_csv(path: Path, rows: Iterable[Iterable[object]]) -> None:
    """Writes the rows as CSV, with a byte-order mark that tells Excel that the file is UTF-8."""
    with path.open("w", encoding="utf-8-sig", newline="") as file:
        csv.writer(file).writerows(map(_escape_formula, row) for row in rows)
