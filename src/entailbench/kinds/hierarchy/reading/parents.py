"""Reads a table in which each row names its parent: by name, id, slug or path, as the values show."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace

from entailbench.core.errors import UserError
from entailbench.kinds.hierarchy.config import Settings
from entailbench.kinds.hierarchy.reading.entries import (
    BLANK,
    NO_PARENT,
    Entry,
    Lineage,
    Listing,
    entries_of,
    heading_key,
    is_code,
    slug,
    split_cell,
)
from entailbench.kinds.hierarchy.reading.links import Link, link_column, read_links, relation_of_heading
from entailbench.kinds.hierarchy.reading.paths import SEPARATORS, split_path
from entailbench.kinds.hierarchy.reading.tables import (
    IDS,
    NAMES,
    Table,
    clean_id,
    has_headings,
    is_id_heading,
    share,
    tables_under,
)
from entailbench.kinds.hierarchy.statements import FILED_UNDER, PART_OF
from entailbench.sources.sheets import Sheet

PARENT = re.compile(r"(parent|broader|super)(category|concept|class|term)?(name|id|code)?s?\d?|bt")
LIKE_PARENT = re.compile(r"(?!.*grand).*(parent|broader)|(subclass|subtype|child|kind|part)of$|belongsto$|isa$")
_SLUG = re.compile(r"[a-z0-9]+(?:[-_][a-z0-9]+)*")
NEARLY_ALL = 0.9
SPLIT = "parent cells that were split at ; or |, though a part has no row (to keep a cell whole, give it a row)"
KEPT_WHOLE = "parent cells with ; or | that were taken as one name (for several parents, use several rows)"


def _values(table: Table, column: int) -> set[str]:
    return {clean_id(cell).casefold() for cell in table.filled(column)}


def _resolved(table: Table, parent: int, key: int) -> float:
    """Returns the share of the parent column's distinct values that stand in the column `key` of another row."""
    known = {clean_id(row[key]).casefold() for _, row in table.rows if clean_id(row[key]) != clean_id(row[parent])}
    known -= BLANK
    cells = _values(table, parent) - (NO_PARENT - known)
    return share(lambda cell: cell in known or not known.isdisjoint(split_cell(cell)), cells)


def _identifies(table: Table, key: int, names: int) -> bool:
    """Says whether most rows have a value in the column `key`, and nearly every value goes with one name."""
    pairs = {(row[key].casefold(), row[names].casefold()) for _, row in table.rows if row[key]}
    return len(table.filled(key)) > len(table.rows) / 2 and len({one for one, _ in pairs}) > NEARLY_ALL * len(pairs)


def _key_column(table: Table, names: int, parents: Sequence[int]) -> tuple[int, list[int]]:
    """Returns the column that the parents' values refer to, and those of the parent columns that refer to it."""
    usual = table.find(*IDS)
    others = [i for i in table.columns if i not in (names, *parents) and (i == usual or _identifies(table, i, names))]
    by_name = {p: _resolved(table, p, names) for p in parents}
    by_key = {key: {p: _resolved(table, p, key) for p in parents} for key in others}
    gains = {key: max(own[p] if own[p] > by_name[p] else 0 for p in parents) for key, own in by_key.items()}
    id_headed = [p for p in parents if heading_key(table.header[p]).endswith(("id", "code"))]
    if not any(gains.values()):
        is_by_id = usual is not None and usual != names and any(by_name[p] <= by_key[usual][p] for p in id_headed)
        return (usual, id_headed) if usual is not None and is_by_id else (names, list(parents))
    best = [key for key in others if gains[key] == max(gains.values())]
    best = [usual] if usual in best else [key for key in best if is_id_heading(table.header[key])] or best
    if len({tuple(row[key].casefold() for _, row in table.rows) for key in best}) > 1:
        raise UserError(
            f"{table.sheet.place}: the parents could be values of {' or of '.join(map(table.title, best))}. Say which "
            f"with `columns: {{child: ..., label: {table.header[names]}}}`."
        )
    key = best[0]
    return key, [p for p in parents if by_key[key][p] > by_name[p] or (p in id_headed and not by_name[p])]


class _Parents:
    """Reads a parent cell as keys. It notes the cells that could be one name or several."""

    def __init__(self, keys: Collection[str], cells: Collection[str], earlier: Collection[str], has_ids: bool) -> None:
        self._has_ids, self._own = has_ids, {key.casefold() for key in (*keys, *earlier)}
        self._known = self._own | {cell.casefold() for cell in cells if not re.search("[;|]", cell)}
        self._by_slug = defaultdict(set)
        for key in () if has_ids else keys:
            self._by_slug[slug(key)].add(key)
        self.warnings: dict[str, list[str]] = {SPLIT: [], KEPT_WHOLE: []}

    def _resolve(self, part: str) -> str:
        if self._has_ids:
            return clean_id(part)
        is_slug = part.casefold() not in self._own and _SLUG.fullmatch(part) and re.search("[-_]", part)
        return min(names) if is_slug and len(names := self._by_slug[slug(part)]) == 1 else part

    def of(self, cell: str, children: Collection[str]) -> list[str]:
        """`children` are the keys of the rows that have this very cell."""
        if cell.casefold() in self._own:
            return [cell]
        listed = [part.strip() for part in cell.split(",")]
        if listed[1:] and all(part.casefold() in self._own for part in listed):
            return listed
        parts = list(map(self._resolve, split_cell(cell)))
        known = [part for part in parts if part.casefold() in self._known and part.casefold() not in children]
        if len(parts) < 2 or len(known) == len(parts) or self._has_ids:
            return parts
        self.warnings[SPLIT if known else KEPT_WHOLE].append(cell)
        return parts if known else [cell]


def _rows_with_a_child(table: Table, key: int, parents: Sequence[int]) -> Iterator[tuple[str, Sequence[str]]]:
    for place, row in table.rows:
        if row[key]:
            yield place, row
        elif any(row[column] for column in parents):
            raise UserError(f"{place} has a parent and no child. Fill it in, or remove the row.")


def _by_key(
    table: Table, key: int, names: int, parents: Sequence[int], suite: Settings, earlier: Collection[str]
) -> Listing:
    rows, has_ids = list(_rows_with_a_child(table, key, parents)), key != names
    keys = [clean_id(row[key]) if has_ids else row[key] for _, row in rows]
    children = defaultdict(set)
    for own, (_, row) in zip(keys, rows, strict=True):
        for column in parents:
            children[row[column]].add(own.casefold())
    reader = _Parents(keys, children, earlier, has_ids)
    read = {cell: reader.of(cell, under) for cell, under in children.items()}
    entries = [
        Entry(own, row[names], [parent for column in parents for parent in read[row[column]]], place, row)
        for own, (place, row) in zip(keys, rows, strict=True)
    ]
    layout = f"{table.title(names)} is under {' and '.join(map(table.title, parents))}"
    layout += f", which holds values of {table.title(key)}" if has_ids else ""
    listing = table.listing(layout, entries, [key, names, *parents], has_ids, reader.warnings)
    sort = link_column(table, listing.used)
    if sort is None:
        return replace(listing, relation=relation_of_heading(table.header[parents[0]]))
    return _with_sorts_of_link(listing, sort, read_links(table, sort, key, parents[0]), suite.relation)


def _with_sorts_of_link(listing: Listing, column: int, links: dict[str, Link | None], wanted: str | None) -> Listing:
    """Turns round the rows that point down. Links of "part of" are never mixed with others, so one sort is left out."""
    relations = {link[0] for entry in listing.entries if entry.parents and (link := links[entry.cells[column]])}
    asked = {PART_OF} if PART_OF in relations and wanted == PART_OF else relations - {PART_OF} or relations
    entries, left_out = [], []
    for entry in listing.entries:
        relation, is_upward = links[entry.cells[column]] or (None, False)
        if relation in asked:
            entries.append(entry if is_upward else entry._replace(parents=[], children=entry.parents))
        else:
            entries.append(entry._replace(parents=[], other_parents=entry.parents if is_upward else []))
            left_out += [f"{entry.place} ({entry.cells[column]})"] if entry.parents else []
    return replace(
        listing,
        entries=entries,
        used=[*listing.used, column],
        warnings={**listing.warnings, "rows with another sort of link, left out": left_out},
        relation=min(asked) if len(asked) == 1 else FILED_UNDER,
    )


def _path_separator(table: Table, names: int, parent: int, chosen: str | None) -> str | None:
    """Returns the separator, if the parents are paths whose last parts are names of the table."""
    known = _values(table, names)
    strangers = _values(table, parent) - known
    for separator in [chosen] if chosen else (one for one in SEPARATORS if one != "|"):
        paths = [path for cell in strangers if len(path := split_path(cell, separator)) > 1]
        is_plain = bool(chosen) or separator == " > "
        if paths and (is_plain or sum(path[-1] in known for path in paths) > len(paths) / 2):
            return separator
    return None


def _by_path(table: Table, names: int, parent: int, separator: str) -> Listing:
    """A parent's path may lack its first parts, if only one row's path ends in that way."""
    rows = list(_rows_with_a_child(table, names, [parent]))
    given = [[*filter(lambda p: p.casefold() not in BLANK, split_path(row[parent], separator))] for _, row in rows]
    by_name = defaultdict(set)
    for above, (_, row) in zip(given, rows, strict=True):
        by_name[row[names].casefold()].add((*above, row[names]))

    def whole(path: list[str], place: str) -> list[str]:
        for _ in rows:  # Each turn adds parts at the front. A cycle would never end.
            folded = list(map(str.casefold, path))
            fits = {one for one in by_name.get(folded[0], ()) if len(one) > 1}
            if not fits or (path[0].casefold(),) in {tuple(map(str.casefold, one)) for one in by_name[folded[0]]}:
                break
            if len(fits) > 1:
                options = " or ".join(separator.join(one) for one in sorted(fits)[:3])
                raise UserError(f"{place} has a parent that could be under {options}. Give its whole path.")
            path = [*min(fits)[:-1], *path]
        return path

    lineages = [
        Lineage([*(above and whole(above, place)), row[names]], place, "", row)
        for above, (place, row) in zip(given, rows, strict=True)
    ]
    layout = f"{table.title(names)} is under the path in {table.title(parent)}"
    return table.listing(layout, entries_of(lineages), [names, parent])


def _read_table(table: Table, names: int, parents: Sequence[int], suite: Settings, earlier: Collection[str]) -> Listing:
    table.check()
    if (chosen := table.find(suite.columns.child)) not in (None, names):
        assert chosen is not None
        by_id = [p for p in parents if _resolved(table, p, chosen) >= _resolved(table, p, names)]
        return _by_key(table, chosen, names, by_id or parents, suite, earlier)
    key, parents = _key_column(table, names, parents)
    if key == names and not parents[1:] and (separator := _path_separator(table, names, parents[0], suite.separator)):
        return _by_path(table, names, parents[0], separator)
    cells = {cell for column in parents for cell in _values(table, column)} - NO_PARENT
    strangers = sorted(cells - _values(table, names) - set(map(str.casefold, earlier)))
    if key == names and not suite.layout and table.is_text(names) and 2 * sum(map(is_code, strangers)) > len(cells):
        raise UserError(
            f"{table.sheet.place}: {table.title(parents[0])} seems to hold ids, such as {strangers[0]}, but no column "
            "says which row has each. Add that column. If they are names, set `layout: parents`."
        )
    return _by_key(table, key, names, parents, suite, earlier)


def read_parents(sheet: Sheet, suite: Settings, earlier: Collection[str]) -> Listing | None:
    """Reads a sheet that has a heading such as "parent". `earlier` are the concepts of the sheets before it."""
    chosen, top = suite.columns, suite.tops
    named = [chosen.child, chosen.label, *(chosen.parent or ())]

    def parent_columns(row: Sequence[str]) -> list[int]:
        keys = list(map(heading_key, row))
        if chosen.parent:
            return [i for i, key in enumerate(keys) if key in map(heading_key, chosen.parent)]
        usual = [i for i, key in enumerate(keys) if PARENT.fullmatch(key)]
        return usual or [i for i, key in enumerate(keys) if LIKE_PARENT.match(key) and len(key) < 30]

    def is_header(row: Sequence[str]) -> bool:
        return bool(parent_columns(row)) and sum(map(bool, row)) > 1 and has_headings(row, *named)

    for table in tables_under(sheet, is_header):
        parents, names = parent_columns(table.header), table.find(chosen.label)
        if names is None and chosen.child and heading_key(chosen.child) not in IDS:
            child = table.find(chosen.child)
            names = child if child is not None and (table.is_text(child) or table.find(*NAMES) is None) else None
        if names is None:
            names = table.find(*NAMES[:-1])
        if names is None:
            names = table.name_column(parents, suite.language)
        if names is None:
            names = table.find(*NAMES, *IDS)
        is_known = chosen.parent or table.find(*NAMES, *IDS) is not None
        if names is None or names in parents or (table.is_amid_data and not is_known):
            continue
        is_sure = chosen.parent or PARENT.fullmatch(heading_key(table.header[parents[0]]))
        if is_sure or any(_resolved(table, p, i) > 0.5 for p in parents for i in table.columns if i not in parents):
            return _read_table(table, names, parents, suite, [*earlier, *top])
    return None


def read_parent_paths(sheet: Sheet, suite: Settings, earlier: Collection[str]) -> Listing | None:
    """Reads a sheet with a column of names, and one of paths that end in the name of another row: the parent's."""
    table = next(
        tables_under(sheet, lambda row: sum(map(bool, row)) > 1 and set(NAMES) & {*map(heading_key, row)}), None
    )
    if not table:
        return None
    names = table.find(*NAMES) or 0
    known = _values(table, names)
    for column in (i for i in table.columns if i != names and table.is_text(i)):
        if separator := _path_separator(table, names, column, suite.separator):
            ends = [(row[names], end) for _, row in table.rows for end in split_path(row[column], separator)[-1:]]
            if sum(end != name and end.casefold() in known for name, end in ends) > NEARLY_ALL * len(ends):
                table.check()
                return _by_path(table, names, column, separator)
    return None


def read_unheaded_parents(sheet: Sheet, suite: Settings, earlier: Collection[str]) -> Listing | None:
    """Reads a sheet whose headings say nothing, if the values of one column are nearly all those of another."""
    table = next(tables_under(sheet, lambda row: sum(map(bool, row)) > 1), None)
    if not table or table.overlong:
        return None
    if any(cell.casefold() in _values(table, i) for cell in table.header for i in table.columns):
        table = Table.from_row(sheet, next(at for at, row in enumerate(sheet.rows) if sum(map(bool, row)) > 1))
    full = [i for i in table.columns if len(_values(table, i)) > NEARLY_ALL * len(table.rows)]
    pairs = []
    for parent, key in ((p, k) for k in full for p in table.columns if p != k):
        count, resolved = len(_values(table, parent)), _resolved(table, parent, key)
        if resolved * count >= 2 and (resolved >= NEARLY_ALL or round((1 - resolved) * count) == 1):
            pairs.append((parent, key))
    if not pairs:
        return None
    parent, key = pairs[0]
    if pairs[1:] or not table.is_text(key):  # Small numbers, such as levels or counts, are often among the ids too.
        raise UserError(
            f"{sheet.place}: {table.title(parent)} may hold the parents, as its values are in {table.title(key)}. "
            "If so, give it the heading `parent`, or name it with `columns: {child: ..., parent: ...}`."
        )
    return _read_table(table, key, [parent], suite, earlier)
