"""A sheet's header and rows, and what its headings and values suggest about each column."""

import re
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from entailbench.core.errors import UserError
from entailbench.kinds.hierarchy.reading.entries import BLANK, Entry, Listing, heading_key, is_code
from entailbench.sources.sheets import Sheet

_NOUNS = ("child", "concept", "subcategory", "category", "class", "term", "product", "item")
IDS = ("id", "code", *(f"{noun}{end}" for noun in _NOUNS for end in ("id", "code")))
NAMES = ("child", "name", "label", *(f"{noun}name" for noun in _NOUNS), *_NOUNS, "title", "nameen", "description")
_NAME_WORDS = ("name", "label", "title", "text", "description")
_ID_WORDS = {"id", "code", "key", "uid", "uuid", "guid", "uri", "iri", "url", "slug", "handle", "notation"}
_TOTAL = re.compile(
    r"(?i)((grand |sub-? ?)?totals?(:? .*)?|.* total|summe?|sum|gesamt(summe|ergebnis)?|totaa?le?|итого|合[計计]):?"
)
_NUMBER = re.compile(r"[-+(]?[$€£¥]? ?\d[\d,.' ]*[$€£¥%]?\)?")
HEADER_WITHIN = 30


def words_of(heading: str) -> list[str]:
    return re.findall(r"[^\W\d_]+|\d+", re.sub("(?<=[a-z])(?=[A-Z])", " ", heading).casefold())


def is_id_heading(heading: str) -> bool:
    return heading_key(heading) in IDS or not _ID_WORDS.isdisjoint(words_of(heading))


def clean_id(cell: str) -> str:
    """Turns 7.0, as spreadsheets and pandas write the id 7, back into 7."""
    return re.sub(r"^(\d+)\.0$", r"\1", cell) if cell.endswith(".0") else cell


def share(test: Callable[[str], object], cells: Collection[str]) -> float:
    return sum(map(bool, map(test, cells))) / max(len(cells), 1)


def _totals(rows: Sequence[tuple[str, Sequence[str]]]) -> dict[str, None]:
    """Returns the places of the rows that sum up those above: they say "Total" or "Garden Total", and add numbers."""
    found: dict[str, None] = {}
    seen: set[str] = set()
    for place, cells in rows:
        said = next((at for at, cell in enumerate(cells) if seen and _TOTAL.fullmatch(cell)), None)
        if said is not None:
            group = re.sub(r"(?i)^(grand |sub-? ?)?totals?:?( for| -)? ?| total:?$", "", cells[said])
            is_bare = group == cells[said] or not group or group in seen  # "Total knee implants" is a name.
            before, after = (list(filter(None, side)) for side in (cells[:said], cells[said + 1 :]))
            is_sum = all(map(_NUMBER.fullmatch, after)) and (after or place == rows[-1][0])
            if is_bare and is_sum and seen.issuperset(before):
                found[place] = None
        if place not in found:
            seen.update(cells)
    return found


@dataclass(frozen=True)
class Table:
    """The rows that are not blank, all of one length, each with its place for messages. `header` may be all blank."""

    sheet: Sheet
    header: Sequence[str]
    rows: Sequence[tuple[str, Sequence[str]]]
    overlong: str = ""  # The place of the first row that has more cells than the header.
    is_amid_data: bool = False  # Whether the row just above the header is as full. Then the header may be data too.
    left_out: Mapping[str, Sequence[str]] = field(default_factory=dict)  # The places of rows, by the reason.

    @classmethod
    def from_row(cls, sheet: Sheet, first: int) -> "Table":
        """Takes the rows from the index `first` on. The header is the last row before it that is not blank."""
        header = next((row for row in reversed(sheet.rows[:first]) if any(row)), [])
        width, overlong = max(map(len, [header, *sheet.rows[first:]])), ""
        rows: list[tuple[str, Sequence[str]]] = []
        for number, cells in enumerate(sheet.rows[first:], first + sheet.first):
            if any(cells) and cells != header:
                place = f"{sheet.place}, {sheet.unit} {number}"
                rows.append((place, cells + [""] * (width - len(cells))))
                if len(header) > 1 and any(cells[len(header) :]):
                    overlong = overlong or place
        totals = _totals(rows)
        skipped = [
            f"{sheet.place}, {sheet.unit} {number}"
            for number, cells in enumerate(sheet.rows[:first], sheet.first)
            if sum(map(bool, cells)) > 1 and cells != header
        ]
        left_out = {"rows that are totals, left out": list(totals), "rows above the header, left out": skipped}
        is_amid_data = first > 1 and sum(map(bool, sheet.rows[first - 2])) >= sum(map(bool, header))
        kept = [row for row in rows if row[0] not in totals]
        return cls(sheet, header + [""] * (width - len(header)), kept, overlong, is_amid_data, left_out)

    def listing(
        self,
        layout: str,
        entries: Sequence[Entry],
        used: Sequence[int],
        has_ids: bool = False,
        warnings: Mapping[str, Sequence[str]] | None = None,
    ) -> Listing:
        """Returns the entries that the `used` columns gave, with the rows that were left out among the warnings."""
        warnings = {**self.left_out, **(warnings or {})}
        return Listing(self.sheet.place, layout, entries, self.header, used, has_ids, warnings)

    @property
    def columns(self) -> range:
        return range(len(self.header))

    def check(self) -> None:
        """Refuses rows that were cut wrongly. Call it once the values have shown that the separator is right."""
        if self.sheet.fault:
            raise UserError(f"{self.sheet.place}, {self.sheet.fault}. Mend the row.")
        if self.overlong:
            raise UserError(f"{self.overlong} has more cells than the header. Put quotes around names that need them.")

    def filled(self, column: int) -> list[str]:
        return [cells[column] for _, cells in self.rows if cells[column].casefold() not in BLANK]

    def title(self, column: int) -> str:
        return f"`{self.header[column]}`" if self.header[column] else f"column {column + 1}"

    def find(self, *headings: str | None) -> int | None:
        """Returns the column of the first of the headings that the table has."""
        keys = list(map(heading_key, self.header))
        return next((keys.index(key) for one in headings if one and (key := heading_key(one)) in keys), None)

    def is_text(self, column: int) -> bool:
        cells = [cell for cell in self.filled(column) if re.search(r"\w", cell)]
        return bool(cells) and share(is_code, cells) < 0.5 and not is_id_heading(self.header[column])

    def name_column(self, others: Collection[int], language: str) -> int | None:
        """Picks the column of names: by a heading such as "Title EN", or else the first one that is full of text."""
        full = [i for i in self.columns if i not in others and len(self.filled(i)) > len(self.rows) / 2]

        def rank(column: int) -> tuple[bool, bool, bool, int]:
            words = words_of(self.header[column])
            sort = next((n for n, word in enumerate(_NAME_WORDS) if word in words), len(_NAME_WORDS))
            is_varied = len(set(self.filled(column))) > len(self.rows) / 4
            return not is_varied, sort >= _NAME_WORDS.index("description"), language.split("-")[0] not in words, sort

        return min(filter(self.is_text, full), key=rank, default=None)

    def id_column(self, others: Collection[int]) -> int | None:
        """Picks a column in which every row has its own id."""
        for column in (i for i in self.columns if i not in others):
            cells, heading = self.filled(column), self.header[column]
            is_named = is_id_heading(heading) if heading else share(is_code, cells) > 0.5
            if is_named and len(set(cells)) == len(self.rows):
                return column
        return None


def tables_under(sheet: Sheet, is_header: Callable[[Sequence[str]], object]) -> Iterator[Table]:
    """Yields the table under each of the sheet's first rows that could be its header."""
    return (Table.from_row(sheet, at + 1) for at, row in enumerate(sheet.rows[:HEADER_WITHIN]) if is_header(row))


def has_headings(row: Sequence[str], *headings: str | None) -> bool:
    return {heading_key(one) for one in headings if one} <= set(map(heading_key, row))
