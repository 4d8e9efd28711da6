"""Reads a table that has a column for each level of the tree."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from itertools import groupby, pairwise

from entailbench.core.errors import UserError
from entailbench.kinds.hierarchy.config import Settings
from entailbench.kinds.hierarchy.reading.entries import BLANK, Lineage, Listing, entries_of, heading_key
from entailbench.kinds.hierarchy.reading.parents import PARENT
from entailbench.kinds.hierarchy.reading.tables import NAMES, Table, clean_id, has_headings, tables_under, words_of
from entailbench.sources.sheets import Sheet

_LEVELS = "category|cat|class|group|type|topic|genre|sector|segment|section|division|department|industry|family|domain"
_MORE_LEVELS = "kingdom|phylum|order|genus|species|commodity|brick|chapter|heading"
_ROLE = "(?:name|title|label|description|desc|id|code|key|uri|no|number)?"
_TIER = re.compile(
    rf"(?P<tier>(?P<above>grandparent|parent|super|top(?:level)?|main|major|root)?(?P<below>(?:sub)*)"
    rf"(?:{_LEVELS}|{_MORE_LEVELS})|(?P<plain>grandparent|parent|child|grandchild|item|product)){_ROLE}"
)
_NUMBERED = re.compile(rf"[a-z]*(?:tier|level|lvl|{_LEVELS})(\d\d?)[a-z]*|[lt](\d\d?)(?:{_ROLE}|{_LEVELS})")
_NOTES = {"description", "desc", "definition", "note", "notes"}
_EMPTY = BLANK | {'"', "''", "\u3003", "\u201d", "ditto"}
LEAF = 9
_GENERATIONS = {"grandparent": -2, "parent": -1, "child": 0, "grandchild": 1, "item": LEAF, "product": LEAF}


def _tier_of(heading: str) -> str | int | None:
    """Returns what "Level 1 URI" and "Level 1 name" have in common, or "Segment" and "Segment title"."""
    key = heading_key(heading)
    if numbered := _NUMBERED.fullmatch(key):
        return int(numbered[1] or numbered[2])
    return found["tier"] if (found := _TIER.fullmatch(key)) else None


def _generation(key: str) -> int | None:
    """Ranks a heading such as "Parent Category" (-1), "Category" (0) or "Subcategory" (1)."""
    if not (found := _TIER.fullmatch(key)):
        return None
    above = _GENERATIONS.get(found["above"], -1) if found["above"] else 0
    return _GENERATIONS[found["plain"]] if found["plain"] else above + len(found["below"]) // 3


def _headed_tiers(row: Sequence[str]) -> list[list[int]]:
    """Returns the columns of each level that the headings name, from the top down. A child and its parent are none."""
    keys, columns = list(map(heading_key, row)), defaultdict(list)
    for at, heading in enumerate(row):
        columns[_tier_of(heading)].append(at)
    numbered = sorted(tier for tier in columns if isinstance(tier, int))
    ranked = {tier: _generation(tier) or 0 for tier in columns if isinstance(tier, str)}
    if any(map(PARENT.fullmatch, keys)) and (len(numbered) < 2 or not set(NAMES).isdisjoint(keys)):
        child = next((name for name in NAMES if name in keys), None)
        if child and not _tier_of(child) and "grandparent" in keys:
            ranked[child], columns[child] = 0, [keys.index(child)]
        is_ladder = len(set(ranked.values())) == len(ranked) > 2 and (not child or (_tier_of(child) or child) in ranked)
        return [columns[tier] for tier in sorted(ranked, key=ranked.__getitem__)] if is_ladder else []
    if len(numbered) > 1:
        first = columns[numbered[0]][0]
        lacks_top = numbered[0] > 1 or keys[first].startswith("sub")  # As in "Category, Subcategory 1, ...".
        top = [own for tier, own in columns.items() if lacks_top and tier in ranked and first - 1 in own]
        return [*top, *(columns[tier] for tier in numbered)]
    is_one_family = len({tier.replace("sub", "") for tier, rank in ranked.items() if rank != LEAF}) == 1
    order = sorted(ranked, key=lambda tier: ranked[tier] if is_one_family else ranked[tier] == LEAF)
    return [columns[tier] for tier in order] if len(ranked) > 1 else []


def _name_column(table: Table, columns: Sequence[int], language: str) -> int | None:
    """Picks the one of a tier's columns that has its names."""

    def rank(column: int) -> tuple[bool, bool]:
        words = words_of(table.header[column])
        return not _NOTES.isdisjoint(words), language.split("-")[0] not in words

    return min(filter(table.is_text, columns), key=rank, default=None)


def _own_ids(table: Table, tiers: Sequence[int]) -> dict[int, int]:
    """Maps each tier's column of names to the column with that tier's ids, if it has one."""
    ids = {_tier_of(table.header[i]): i for i in reversed(table.columns) if table.filled(i) and not table.is_text(i)}
    return {i: ids[tier] for i in tiers if (tier := _tier_of(table.header[i])) is not None and ids.get(tier, i) != i}


def _paths(table: Table, tiers: Sequence[int]) -> Iterator[list[str]]:
    """Yields each row's path. Blank cells or ditto marks at its start repeat the row above, as merged cells do."""
    above: list[str] = []
    for _, row in table.rows:
        cells = ["" if row[i].casefold() in _EMPTY else row[i] for i in tiers]
        start = next((at for at, cell in enumerate(cells) if cell), 0)
        if any(cells):
            cells = above = [*(above or cells)[:start], *cells[start:]]
        yield [name for name, _ in groupby(filter(None, cells))]


def _nests(table: Table, upper: int, lower: int) -> bool:
    """Says whether most values of the lower column come with just one value of the upper."""
    uppers = defaultdict(set)
    for path in _paths(table, [upper, lower]):
        if path[1:]:
            uppers[path[1]].add(path[0])
    return 2 * sum(len(own) == 1 for own in uppers.values()) > len(uppers)


def _listing(table: Table, tiers: Sequence[int]) -> Listing:
    table.check()
    own_ids = _own_ids(table, tiers)
    ids = None if own_ids else table.id_column(tiers)
    lineages = []
    for path, (place, row) in zip(_paths(table, tiers), table.rows, strict=True):
        # Some files repeat a name in the tiers below it, so a name's place in the path need not be its tier's.
        for names, column in (pair for pair in own_ids.items() if row[pair[0]] in path and row[pair[1]]):
            lineages.append(Lineage(path[: path.index(row[names]) + 1], place, clean_id(row[column])))
        if path:
            lineages.append(Lineage(path, place, "" if ids is None else clean_id(row[ids]), row))
    same_tiers = {_tier_of(table.header[i]) for i in tiers} - {None}
    used = [i for i in table.columns if i in (*tiers, ids) or _tier_of(table.header[i]) in same_tiers]
    read = {lineage.place for lineage in lineages}
    unread = {"rows with no name in any tier, left out": [place for place, _ in table.rows if place not in read]}
    layout = f"tiers: {' > '.join(map(table.title, tiers))}"
    return table.listing(layout, entries_of(lineages), used, bool(own_ids) or ids is not None, unread)


def _tiers_key(table: Table, tiers: Sequence[int]) -> str:
    return f"`columns: {{tiers: [{', '.join(table.header[i] for i in tiers)}]}}`"


def _header_is_data(table: Table, tiers: Sequence[int]) -> bool:
    """Says whether a heading such as "level 1" also stands in another column, as a concept of that name would."""
    columns = {table.header[i]: i for i in tiers}
    return any(columns.get(cell, i) != i for row in table.sheet.rows for i, cell in enumerate(row) if i in tiers)


def read_tiers(sheet: Sheet, suite: Settings, earlier: Collection[str]) -> Listing | None:
    """Reads a sheet whose headings, or the config, name the tiers."""
    if chosen := suite.columns.tiers:
        table = next(tables_under(sheet, lambda row: has_headings(row, *chosen)), None)
        return _listing(table, [table.find(heading) or 0 for heading in chosen]) if table else None
    for table in tables_under(sheet, _headed_tiers):
        named = (_name_column(table, columns, suite.language) for columns in _headed_tiers(table.header))
        tiers = [column for column in named if column is not None]
        if len(tiers) < 2 or (table.is_amid_data and not any(map(str.isdigit, table.header[tiers[0]]))):
            continue
        if _header_is_data(table, tiers):
            continue
        if not all(_nests(table, *pair) for pair in pairwise(tiers)):
            if all(_nests(table, *pair) for pair in pairwise(tiers[::-1])):
                return _listing(table, tiers[::-1])
            if not _NUMBERED.fullmatch(heading_key(table.header[tiers[0]])) and not suite.layout:
                raise UserError(
                    f"{sheet.place}: the headings suggest tiers, but most names recur under several others. If they "
                    f"are tiers, set {_tiers_key(table, tiers)}."
                )
        beside = range(max(min(tiers) - 1, 0), max(tiers)) if tiers == sorted(tiers) else ()
        others = [i for i in beside if table.is_text(i) and _tier_of(table.header[i]) is None and i not in tiers]
        if unknown := [i for i in others if _could_be_a_tier(table, tiers, i)]:
            raise UserError(
                f"{sheet.place}: {table.title(unknown[0])} may be a tier or not. List the tiers, as in "
                f"{_tiers_key(table, sorted([*tiers, *unknown]))}."
            )
        return _listing(table, tiers)
    return None


def _could_be_a_tier(table: Table, tiers: Sequence[int], column: int) -> bool:
    """Says whether the column groups the names of the tier after it, and divides those of any tier before it."""
    upper, lower = max((i for i in tiers if i < column), default=None), min(i for i in tiers if i > column)
    if not _NOTES.isdisjoint(words_of(table.header[column])) or not _nests(table, column, lower):
        return False
    if upper is None:
        return 1 < len(set(table.filled(column))) < len(set(table.filled(lower)))
    return _nests(table, upper, column) and not _nests(table, column, upper)


def _is_staircase(table: Table, tiers: Sequence[int]) -> bool:
    """Says whether the rows end in different columns, and nearly every path's parent has a row of its own."""
    paths = [tuple(path) for path in _paths(table, tiers) if path]
    listed, deep = set(paths), [path for path in paths if path[1:]]
    return bool(deep) and sum(path[:-1] in listed for path in deep) >= 0.9 * len(deep)


def read_unheaded_tiers(sheet: Sheet, suite: Settings, earlier: Collection[str]) -> Listing | None:
    """Reads tiers whose headings are missing or unknown, if each concept has a row. Otherwise it only suggests them."""
    whole = Table.from_row(sheet, 0)
    runs = [list(run) for is_text, run in groupby(whole.columns, whole.is_text) if is_text]
    if len(tiers := max(runs, key=len, default=[])) < 2 or sheet.fault:
        return None
    # A header fills every tier. The first concept fills one, and the next row has a blank or the same name there.
    rows = [(at, [row[i] if i < len(row) else "" for i in tiers]) for at, row in enumerate(sheet.rows) if any(row)]
    starts = (at for (at, row), (_, then) in pairwise(rows) if row[0] and not any(row[1:]) and then[0] in ("", row[0]))
    if (first := next(starts, None)) is not None:
        table = Table.from_row(sheet, first)
        while len(tiers) > 2 and not _is_staircase(table, tiers):
            tiers = tiers[:-1]
        if _is_staircase(table, tiers) and sum(at < first and any(row[1:]) for at, row in rows) < 2:
            return _listing(table, tiers)
    table = next(tables_under(sheet, lambda row: sum(map(bool, row)) > 1), whole)
    nested = [i for i in tiers[1:] if i < len(table.header) and _nests(table, i - 1, i)]
    if nested and not table.overlong and len(set(table.filled(nested[0] - 1))) < len(table.rows):
        tiers = [nested[0] - 1, *nested]
        if suite.layout:
            return _listing(table, tiers)
        raise UserError(f"{sheet.place} may have a column for each tier. If so, set {_tiers_key(table, tiers)}.")
    return None
