"""Reads paths such as "Garden > Tools > Rakes", from a column or from plain lines."""

import re
from collections.abc import Collection, Sequence

from entailbench.kinds.hierarchy.config import Settings
from entailbench.kinds.hierarchy.reading.entries import Lineage, Listing, entries_of, is_code, slug
from entailbench.kinds.hierarchy.reading.tables import HEADER_WITHIN, NAMES, Table, clean_id, has_headings, share
from entailbench.sources.sheets import Sheet

_ARROWS = (" >> ", " -> ", " => ", " > ", "»", "\u203a", "→", "::", ">")  # Names seldom have these.
_SLASHES = (" / ", "/", "\\", "|")
SEPARATORS = (*_ARROWS, *_SLASHES, " - ", ":", ".")  # The last three count only if parents have rows of their own.
_SEAM = re.compile(r"(.+)(, ?|; ?|\|)(.+)")  # Where one path of a cell may end, and the next start.
LONGEST_NAMES = 60  # On average. A column with longer parts holds prose.


def split_path(cell: str, separator: str) -> list[str]:
    """Splits the path. If the separator has spaces around it, then "A>B" is split too, but not "A/B" or "Age >18"."""
    if separator == "," and cell[:1] + cell[-1:] == "[]":  # A list, as a program prints it.
        return [part for one in cell[1:-1].split(",") if (part := one.strip(" '\""))]
    if separator == " > " and " >" not in cell.replace(" > ", ""):
        separator = ">"
    # The slash between two single letters, as in "I/O", is part of a name.
    pattern = r"(?<!\b[A-Za-z])/|/(?![A-Za-z]\b)" if separator == "/" else re.escape(separator)
    return [part for part in map(str.strip, re.split(pattern, f" {cell} ")) if part]


def _paths_in(cell: str, separator: str, tops: Collection[str]) -> list[list[str]]:
    """Returns the cell's paths. Shops list several, as in "Drinks > Tea, Gifts > Hampers" or "Drinks>Tea|Gifts"."""
    paths: list[list[str]] = [[]]
    parts = split_path(cell, separator)
    for at, part in enumerate(parts):
        found = _SEAM.fullmatch(part) if at else None
        is_last = at == len(parts) - 1  # "Tea, Gifts" may then be one name.
        if found and (found[2] == "|" or (found[3].casefold() in tops and not (is_last and found[2] == ", "))):
            paths[-1].append(found[1].strip())
            paths.append([found[3].strip()])
        else:
            paths[-1].append(part)
    return list(filter(None, paths))


def _fit(cells: Collection[str], separator: str, is_chosen: bool) -> float:
    """Returns the share of the cells that are paths, or 0 if those do not seem to form a tree."""
    paths = [path for cell in cells if len(path := tuple(split_path(cell.casefold(), separator))) > 1]
    names = [name for path in paths for name in (path if separator in _ARROWS else path[-1:])]
    if not paths or share(is_code, names) > 0.5 or share(lambda cell: "://" in cell, cells):
        return 0
    listed, tops = {tuple(split_path(cell.casefold(), separator)) for cell in cells}, {path[0] for path in paths}
    if is_chosen or (separator in _ARROWS and 2 * len(paths) >= len(cells)):
        return len(paths) / len(cells)
    follows_parent = sum(path[:-1] in listed for path in paths) >= 0.9 * len(paths) and 4 * len(paths) > len(cells)
    shares_tops = separator in _SLASHES and 2 * len(tops) <= len(paths) and 2 * len(paths) >= len(cells)
    is_prose = sum(len(name) for path in paths for name in path) > LONGEST_NAMES * sum(map(len, paths))
    return len(paths) / len(cells) if (follows_parent or shares_tops) and not is_prose else 0


def _best_column(table: Table, columns: Sequence[int], chosen: str | None) -> tuple[int, str] | None:
    fits = {}
    for column in columns:
        cells = table.filled(column)
        are_lists = share(lambda cell: cell.startswith("[") and cell.endswith("]"), cells) > 0.5
        for separator in [chosen] if chosen else [","] if are_lists else SEPARATORS:
            if any(separator.strip() in cell for cell in cells) and (fit := _fit(cells, separator, bool(chosen))):
                fits[column, separator] = (fit * len(cells) > len(table.rows) / 2, separator in _ARROWS, round(fit, 1))
    return max(fits, key=fits.__getitem__, default=None)


def read_paths(sheet: Sheet, suite: Settings, earlier: Collection[str]) -> Listing | None:
    table, wanted = Table.from_row(sheet, 0), suite.columns.path
    head = sheet.rows[:HEADER_WITHIN]
    named = next((at for at, row in enumerate(head) if wanted and has_headings(row, wanted)), None)
    if wanted and named is None:
        return None
    columns = table.columns if named is None else [Table.from_row(sheet, named + 1).find(wanted) or 0]
    if not (found := _best_column(table, columns, suite.separator)):
        return None
    column, separator = found
    paths = [split_path(row[column], separator) if column < len(row) else [] for row in sheet.rows]
    tops = {path[0].casefold() for path in paths if path[1:]}
    # The rows before the first that belongs to the tree are titles and the header.
    first = next((at for at, path in enumerate(paths) if path and path[0].casefold() in tops), 0)
    table = Table.from_row(sheet, first if named is None else named + 1)
    if (
        len({len(row) for row in sheet.rows[first:] if any(row)}) > 1
        and sum(map(bool, table.header)) < 2
        and sheet.is_text
    ):
        return None  # The names have this reading's separator in them.
    table.check()
    ids = table.id_column([column])
    lineages = [
        Lineage(path, place, "" if ids is None else clean_id(row[ids]), row)
        for place, row in table.rows
        for path in _paths_in(row[column], separator, tops)
    ]
    entries, used = entries_of(lineages), [column] if ids is None else [column, ids]
    layout = f"paths{f' in {table.title(column)}' if table.header[column] else ''}, split at `{separator.strip()}`"
    names = table.find(suite.columns.label, *NAMES[:-1])
    rows = [entry for entry in entries if entry.cells]
    if names is not None and names != column:  # A path of slugs has the names beside it.
        alike = sum(slug(entry.name) == slug(entry.cells[names]) for entry in rows)
        if suite.columns.label or 2 * alike > len(rows):
            given = {entry.key: entry.cells[names] for entry in rows if entry.cells[names]}
            entries, used = [entry._replace(name=given.get(entry.key, entry.name)) for entry in entries], [*used, names]
    unfiled = {"rows with no path, left out": [place for place, row in table.rows if not row[column]]}
    return table.listing(layout, entries, used, ids is not None, unfiled)
