"""Reads a classification in which a concept's code starts with its parent's, as 01.1.2 starts with 01.1."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from itertools import pairwise

from entailbench.core.errors import UserError
from entailbench.kinds.hierarchy.config import Settings
from entailbench.kinds.hierarchy.reading.entries import Entry, Listing
from entailbench.kinds.hierarchy.reading.tables import HEADER_WITHIN, Table, has_headings, is_id_heading
from entailbench.sources.sheets import Sheet

CODE = re.compile(r"(?=.*\d)[^\W_]+(?:[._-][^\W_]+)*\.?|[A-Z]{1,3}|[IVX]+")
_MARK = re.compile("[._-]")
_CODE_HEADING = re.compile(r"(?i)[ck][oó]d|код|notation|^(naics|sic|isic|nace|isco|cpv|unspsc)")
_NUMBER_HEADING = re.compile(r"(?i)^(no|nr|#|ref|wbs|section|class)\W*$|number$|nummer")
_WILDCARD = re.compile(r"(?i)(?<=[^x._-])[._-]?xx+$")
_RANGE = re.compile(r"([A-Z]?\d+)-([A-Z]?\d+)")
_GROUPINGS = ("type", "accounttype", "category", "group", "class")
ACCOUNT_DIGITS = 4
LEAST_REGULAR = 0.8  # Of padded codes, the share whose parent must be at the usual level for a code of their length.
COUNTED, NOT_COUNTED = 0.9, 0.6  # How full the sequences 1, 2, 3, ... must be to be counters, and not to be.


def _top_length(place: str, bare: Sequence[str], width: int) -> int:
    """Says whether the top level has one digit or two. `bare` are codes of `width` digits, less their last zeros."""
    firsts, seconds = {code[:1] for code in bare}, {code[:2] for code in bare if code[1:2] not in ("", "0")}
    if 2 * sum(len(code) < 2 for code in bare) <= len(firsts):
        return 2
    has_inner_zero = any(code[1:2] == "0" for code in bare)  # In 101, the 0 is no level: it is part of the top, 10.
    highest = {first: max((int(code[1]) for code in seconds if code[0] == first), default=0) for first in firsts}
    is_counted = len(seconds) > NOT_COUNTED * sum(highest.values())
    if has_inner_zero and not is_counted:
        return 2
    if (has_inner_zero and width > 3) or (seconds and not is_counted and width > 4):  # Dewey's three digits are levels.
        lower = min(seconds or {code for code in bare if code[1:]})
        raise UserError(
            f"{place}: the code {lower.ljust(width, '0')} may be under {lower[0].ljust(width, '0')} or beside it. Say "
            "how many digits count at each level, as in `code_lengths: [1, 2, 3]` or `code_lengths: [2, 3, 4]`."
        )
    return 1


def _without_padding(place: str, codes: Sequence[str], lengths: Sequence[int] | None) -> list[str]:
    """Cuts the zeros from codes of one length, so that 10100000 becomes 1010 and lies under 10.

    If some codes are padded with letters, as 53Cxx is, then those letters are cut, and every zero is a digit.
    """
    if sum(bool(_WILDCARD.search(code)) for code in codes) > 1:
        return [_WILDCARD.sub("", code) for code in codes]
    whole = [code for code in codes if "." not in code]
    if 2 * len(whole) > len(codes) > len(whole) and {len(code.split(".")[0]) for code in codes} == {3}:  # Dewey's.
        short = dict(zip(whole, _without_padding(place, whole, lengths), strict=True))
        return [short.get(code, code) for code in codes]
    if len(set(map(len, codes))) > 1 or not any(re.search(r"0(-\d)?$", code) for code in codes):
        return list(codes)
    digits = [_MARK.sub("", re.sub(r"(?<=\d{6})-\d$", "", code)) for code in codes]  # -\d is a check digit.
    bare = [code.rstrip("0") for code in digits]
    if lengths:
        return [code.ljust(min((n for n in lengths if n >= len(code)), default=0), "0") for code in bare]
    if all(map(str.isdecimal, codes)) and len(codes) > NOT_COUNTED * (int(max(codes)) - int(min(codes))):
        return list(codes)  # These only count the rows.
    listed, even = set(bare), [code for code in bare if len(code) % 2 == 0 and code[2:]]
    if 2 * sum(code[:-1] in listed for code in even) < len(even):  # Each level has two digits.
        return [code + "0" * (len(code) % 2) or "00" for code in bare]
    top = _top_length(place, bare, len(digits[0])) if all(map(str.isdecimal, digits)) else 1
    return [code.ljust(top, "0") for code in bare]


def _stems(place: str, codes: Sequence[str], lengths: Sequence[int] | None) -> list[str]:
    """Returns for each code the text that its children's codes start with."""
    stems = _without_padding(place, [code.rstrip(".") for code in codes], lengths)
    if any("." in code for code in stems):  # A spreadsheet turns 01.1 into 1.1, but leaves 01.1.1 as it is.
        stems = [re.sub(r"^0+(?=\d+(\.|$))", "", code) for code in stems]
    return stems


def _ranges(stems: Collection[str]) -> dict[str, tuple[str, str]]:
    """Returns the ends of each code that is a range, such as 31-33 or A00-B99. The innermost come first."""
    if 10 * sum("-" in stem for stem in stems) >= len(stems) and any(stem.count("-") > 1 for stem in stems):
        return {}
    ends = {stem: (found[1], found[2]) for stem in stems if (found := _RANGE.fullmatch(stem))}

    def is_range(low: str, high: str) -> bool:
        """11-12 is no range but a part of 11, if that is listed. A00-A09 and 100-199 are ranges all the same."""
        is_plain = (low[0].isalpha() and high[0].isalpha()) or (low[1:] + high[1:]).strip("09") == "" != low[2:]
        return len(low) == len(high) and low < high and (low not in stems or is_plain)

    by_high = sorted((stem for stem in ends if is_range(*ends[stem])), key=lambda stem: ends[stem][1])
    return {stem: ends[stem] for stem in sorted(by_high, key=lambda stem: ends[stem][0], reverse=True)}


def _fullness(stems: Collection[str]) -> float:
    """Says how nearly the codes' last parts count up from 1. If they do, 1.10 follows 1.9, and is not under 1.1."""
    numbers = defaultdict(set)
    for stem in stems:
        if found := re.fullmatch(r"(.*\D)?([1-9]\d{0,8})", stem):
            numbers[found[1]].add(int(found[2]))
    long = [own for own in numbers.values() if any(n > 9 and n // 10 in own for n in own)]
    return sum(map(len, long)) / sum(map(max, long)) if long else 0


def _prefixes(stem: str, by_part: bool, has_marks: bool) -> Iterator[str]:
    """Yields the codes that could be the parent's, longest first. Among dotted codes, 12 is never under 1."""
    for end in range(len(stem) - 1, 0, -1):
        is_boundary = bool(_MARK.match(stem[end])) or stem[end - 1].isalpha() != stem[end].isalpha()
        if is_boundary or not (by_part or (has_marks and not _MARK.search(stem[:end]) and _MARK.search(stem))):
            yield stem[:end]


def _require_regular(place: str, stems: Mapping[str, str], codes: Sequence[str], parents: Sequence[str | None]) -> None:
    """Raises if cutting zeros gave codes of one length parents of many. Such a last zero may be a digit like any."""
    if len(set(map(len, codes))) > 1:
        return
    links = [(code, parent) for code, parent in zip(codes, parents, strict=True) if parent]
    steps = Counter((len(stems[code]), len(stems[parent])) for code, parent in links)
    usual = dict(step for step, _ in reversed(steps.most_common()))
    is_padded = any(parent.endswith("0") for _, parent in links)
    if is_padded and sum(steps[step] for step in usual.items()) < LEAST_REGULAR * len(links):
        code, parent = max(links, key=lambda link: len(stems[link[1]]))
        raise UserError(
            f"{place}: the code {code} may be under {parent} or beside it. Say how many digits count at each level, "
            "as in `code_lengths: [2, 3, 5]`."
        )


def _parents(place: str, codes: Sequence[str], suite: Settings) -> list[str | None] | None:
    """Returns each code's parent, or None if the codes do not form a tree."""
    stems, separator = _stems(place, codes, suite.code_lengths), suite.separator
    owners = dict(zip(stems, codes, strict=True))
    ranges = _ranges(owners)
    has_marks = 2 * sum(bool(_MARK.search(stem)) for stem in owners if stem not in ranges) > len(owners)
    fullness = _fullness([stem for stem in owners if not has_marks or _MARK.search(stem)])
    if has_marks and separator is None and NOT_COUNTED < fullness < COUNTED:
        raise UserError(
            f'{place}: a code such as 1.12 may be under 1.1 or beside it. Set `separator: "."` if it is beside it, and '
            '`separator: ""` if it is under it.'
        )
    by_part = fullness > NOT_COUNTED if separator is None else bool(separator)

    is_roman = "II" in owners and all(re.fullmatch("[IVX]+", code) for code in owners if code.isalpha())

    def parent_of(stem: str) -> str | None:
        low, high = ranges.get(stem, (stem, stem))
        numeral = re.match("[IVX]*" if is_roman else "", stem)
        prefixes = (one for one in _prefixes(low, by_part, has_marks) if numeral and len(one) >= numeral.end())
        found = "" if has_marks and stem.isdecimal() else next((one for one in prefixes if one in owners), "")
        for other, (first, last) in ranges.items():
            if other != stem and len(found) < len(first) <= len(low) and first <= low and high[: len(last)] <= last:
                return owners[other]
        return owners.get(found)

    parents = list(map(parent_of, stems))
    plain = [(len(stem), parent) for stem, parent in zip(stems, parents, strict=True) if stem not in ranges]
    lengths = Counter(length for length, parent in plain if parent)
    orphans = 0 if ranges else sum(not parent and length in lengths for length, parent in plain)
    if not lengths or orphans > 0.1 * lengths.total():
        return None
    if not suite.code_lengths:
        _require_regular(place, dict(zip(codes, stems, strict=True)), codes, parents)
    section, has_sections = None, not any(a.isalpha() and b.isalpha() for a, b in pairwise(codes))
    for at, code in enumerate(codes):  # A lettered section holds the numbers that follow it, as in ISIC and NACE.
        if code.isalpha():
            section = code
        elif has_sections and not parents[at] and code[0].isdigit():
            parents[at] = section
    return parents


def _candidates(sheet: Sheet, wanted: str | None) -> Iterator[tuple[Table, int]]:
    """Yields each column that is full of codes, with the table that starts at its first one."""
    for column in range(max(map(len, sheet.rows), default=0)):
        cells = [row[column] if column < len(row) else "" for row in sheet.rows]
        is_code = [bool(CODE.fullmatch(cell)) and not re.search(r"(?i)^id$|^[a-z]{4,}\d$", cell) for cell in cells]
        if any(is_code[:HEADER_WITHIN]) and sum(is_code) >= 0.9 * sum(map(bool, cells[is_code.index(True) :])):
            table = Table.from_row(sheet, is_code.index(True))
            if has_headings([table.header[column]], wanted):
                yield table, column


def read_codes(sheet: Sheet, suite: Settings, earlier: Collection[str]) -> Listing | None:
    for table, column in _candidates(sheet, suite.columns.code):
        rows = [(place, row) for place, row in table.rows if CODE.fullmatch(row[column])]
        codes, names = [row[column] for _, row in rows], table.find(suite.columns.label)
        names = table.name_column([column], suite.language) if names is None else names
        if names is None or 3 * min(len(set(codes)), len({row[names] for _, row in rows})) <= len(table.rows):
            continue
        parents = _parents(sheet.place, codes, suite)
        if parents and (suite.chosen_layout or not _may_be_chance(table, column, names, codes, parents)):
            table.check()
            _refuse_twins(rows, column, names)
            if not suite.code_lengths:
                _refuse_accounts(table, names, codes, parents)
            _refuse_lost_zeros(sheet.place, codes)
            entries = [
                Entry(row[column], row[names], [parent] if parent else [], place, row)
                for (place, row), parent in zip(rows, parents, strict=True)
            ]
            layout = f"{table.title(names)} is under the row whose code starts its own, in {table.title(column)}"
            skipped = [place for place, row in table.rows if not CODE.fullmatch(row[column])]
            return table.listing(layout, entries, [column, names], True, {"rows with no code, left out": skipped})
    return None


def _may_be_chance(table: Table, column: int, names: int, codes: Sequence[str], parents: Sequence[str | None]) -> bool:
    """Prices and serial numbers start with each other by chance, so plain numbers need more to be taken for codes.

    Their heading must call them codes. If it calls them ids, or there is none, each must follow its parent's branch.
    """
    heading = table.header[column]
    if _CODE_HEADING.search(heading) or not all(re.fullmatch(r"(0|[1-9]\d*)(\.\d+)?", code) for code in codes):
        return False
    if not (is_id_heading(heading) or _NUMBER_HEADING.search(heading) if heading else column < names):
        return True
    branch, strays = list[str](), 0
    for code, parent in zip(codes, parents, strict=True):
        strays += bool(parent) and parent not in branch
        branch = [*(branch[: branch.index(parent) + 1] if parent and parent in branch else ()), code]
    return 10 * strays > len(codes)


def _refuse_accounts(table: Table, names: int, codes: Sequence[str], parents: Sequence[str | None]) -> None:
    """In a chart of accounts, 6010 may just follow 6000. Short padded codes count only if they go three levels down."""
    if len(set(map(len, codes))) > 1 or len(codes[0]) > ACCOUNT_DIGITS or not all(map(str.isdecimal, codes)):
        return
    above, grouping = dict(zip(codes, parents, strict=True)), table.find(*_GROUPINGS)
    if grouping not in (None, names) or not any(above[parent] for parent in parents if parent):
        code = next(code for code in codes if above[code])
        other = table.header[grouping] if grouping is not None else "..."
        raise UserError(
            f"{table.sheet.place}: the code {code} may be under {above[code]} or beside it. If it is under it, say how "
            "many digits count at each level, as in `code_lengths: [1, 2, 3]`. If a column gives the parents, set "
            f"`columns: {{child: {table.header[names] or '...'}, parent: {other}}}`."
        )


def _refuse_lost_zeros(place: str, codes: Sequence[str]) -> None:
    """Without their zeros, 01, 011, 10 and 101 would put 10 under 1. It shows in codes that start over."""
    numbers = [code for code in codes if code.isdecimal()]
    falls = [at for at in range(1, len(numbers)) if numbers[at] < numbers[at - 1]]
    if len(falls) == 1 and len(set(map(len, first := numbers[: falls[0]]))) > 1:
        is_nested_order = any(later.startswith(earlier) for earlier, later in pairwise(numbers[falls[0] :]))
        if is_nested_order and not first[0].startswith("0") and numbers[falls[0]].startswith(first[0]):
            raise UserError(
                f"{place}: the codes from {first[0]} to {first[-1]} seem to have lost a zero at their start, as "
                f"{numbers[falls[0]]} follows them. Format their column as text, and paste them in again."
            )


def _refuse_twins(rows: Sequence[tuple[str, Sequence[str]]], column: int, names: int) -> None:
    seen: dict[str, str] = {}
    for place, row in rows:
        if seen.setdefault(row[column], row[names]) != row[names]:
            raise UserError(
                f"{place} has the code {row[column]}, as {seen[row[column]]} has. A spreadsheet may have cut zeros "
                "from the codes. Format their column as text, and paste them in again."
            )
