"""Reads a tree in which each concept follows its parent: an indented or Markdown outline, or rows with a level."""

import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from markdown_it import MarkdownIt
from markdown_it.token import Token

from entailbench.core.errors import UserError
from entailbench.kinds.hierarchy.config import Settings
from entailbench.kinds.hierarchy.reading.codes import CODE
from entailbench.kinds.hierarchy.reading.entries import DEEPEST, Lineage, Listing, entries_of
from entailbench.kinds.hierarchy.reading.tables import Table, has_headings, tables_under
from entailbench.sources.sheets import Sheet, tidy

_INDENT = re.compile(r"(?:[\s│¦]|[|+`\\](?=[\s-]{2})|[├└]|─+|-{2,}(?=\s))*")
_BULLET = re.compile(r"^(?:[-*+•◦▪·]|\d+(?:\.\d+)*[.)]|\d+(?:\.\d+)+|[a-z][.)])\s+(?:\[[ xX]\]\s+)?")
_SENTENCE = re.compile(r"(?<!\.\w)(?<!etc)[.:!?]\W?$|\b(must|may|can|cannot|shall|will|is|are|gets?|[Ii]f|unless)\b")
_THESAURUS_LINK = re.compile(r"(?m)^[ \t]+[BN]T\d?:?[ \t]")
_LEVEL_HEADINGS = ("level", "depth", "tier", "indent", "indentation")
BELOW_HEADINGS = 10
MOST_LONE = 0.7  # The share of the lines that may have no parent and no child.
LONGEST_NAME = 4  # In words. A longer line is a sentence if it has a mark of one.


class Line(NamedTuple):
    depth: int
    name: str
    place: str
    id: str = ""
    cells: Sequence[str] = ()


def _lineages(lines: Iterable[Line]) -> Iterator[Lineage]:
    """Puts each line under the last one before it that is less deep."""
    above: list[Line] = []
    for line in lines:
        while above and above[-1].depth >= line.depth:
            above.pop()
        above.append(line)
        if line.name:  # The children of a line with no name go to its parent.
            yield Lineage([one.name for one in above if one.name], line.place, line.id, line.cells)


def _listing(place: str, layout: str, lines: Sequence[Line], skipped: Sequence[str] = ()) -> Listing | None:
    if all(a.depth >= b.depth for a, b in pairwise(lines)):
        return None
    warnings = {"paragraphs that are neither headings nor list items, left out": skipped}
    return Listing(place, layout, entries_of(_lineages(lines)), warnings=warnings)


def _require_even_steps(lines: Sequence[Line]) -> None:
    """Raises for a line that a stray space may have moved. It is between two levels, or just one space in."""
    steps: list[tuple[int, Line]] = []
    levels: list[int] = []
    for line in lines:
        if levels and line.depth > levels[-1]:
            steps.append((line.depth - levels[-1], line))
        elif levels and line.depth not in levels:
            steps.append((0, line))
        levels = [*(depth for depth in levels if depth < line.depth), line.depth]
    widest = max((step for step, _ in steps), default=0)
    for step, line in steps:
        if step < min(widest, 2):
            raise UserError(
                f"{line.place} ({line.name}) is not indented like any level above it, so its parent is in doubt. "
                "Indent it as its siblings are."
            )


def is_prose(text: str) -> bool:
    """Says whether most of the text's words are in sentences, as a policy's are, and not in headings or names."""
    lines = [line.split() for line in text.splitlines()]
    sentences = (words for words in lines if len(words) > LONGEST_NAME and _SENTENCE.search(" ".join(words)))
    return 2 * sum(map(len, sentences)) > sum(map(len, lines))


def read_indented(name: str, text: str) -> Listing | None:
    if len(_THESAURUS_LINK.findall(text)) > 1:
        raise UserError(
            f"{name} is a thesaurus with BT or NT lines. Export it as SKOS, or as a table with a BT column."
        )
    lines, last, has_dashes = [], "", re.search(r"(?m)^-- ", text)
    # Where both plain lines and bullets stand at the margin, the plain lines are headings, and all else lies below.
    has_sections = re.search(r"(?m)^[^\W\d][^\n]*\n\s*?^[-*•] ", text) and not re.search(r"(?m)\A\s*^[-*•] ", text)
    is_numbered = 2 * len(re.findall(r"(?m)^\s*\d[\d.]*\s", text)) > len(re.findall(r"(?m)^\s*\S", text))
    for number, line in enumerate(text.splitlines(), 1):
        indent = (has_dashes and re.match(r"-+(?= )", line)) or _INDENT.match(line)
        assert indent
        words, place = tidy(line[indent.end() :]), f"{name}, line {number}"
        if is_numbered or not re.match(r"\d+\.\d+ ", words):  # "3.5 litre bottles" is a name.
            words = _BULLET.sub("", words)
        if not words or words.startswith(("# ", "//")) or re.fullmatch(r"[|+=_*-]{3,}|\|", words):
            continue
        spaces = re.sub(r"[^\t]", " ", indent[0])
        if not (spaces.startswith(last) or last.startswith(spaces)):
            raise UserError(f"{place} is indented with tabs, and a line near it with spaces. Use one or the other.")
        last = spaces
        is_heading = bool(has_sections and not has_dashes and line[0].isalpha())
        words = words.removesuffix(":") if is_heading else words
        lines.append(Line(len(spaces.expandtabs(4)) - 2 * is_heading, words if re.search(r"\w", words) else "", place))
    least = min((line.depth for line in lines), default=0)
    lone = sum(a.depth == b.depth == least for a, b in pairwise(lines))
    if lone > MOST_LONE * len(lines):  # A list or a table with a few stray spaces is no outline.
        return None
    _require_even_steps(lines)
    return _listing(name, "an indented outline", lines)


def _plain_text(inline: Token) -> str:
    """Returns a heading's or an item's text without markup. A further line counts only if it starts in lower case."""
    parts, tokens = [], inline.children or []
    for at, token in enumerate(tokens):
        if token.type == "softbreak" and tokens[at + 1 :] and tokens[at + 1].content[:1].islower():
            parts.append(" ")
        elif token.type in ("softbreak", "hardbreak"):
            break
        if token.type in ("text", "code_inline"):
            parts.append(token.content)
    return re.sub(r"^\[[ xX]\] ", "", tidy("".join(parts)))


def _tokens(text: str) -> list[Token]:
    without_front_matter = re.sub(r"(?s)\A---\r?\n.*?\n---\s", lambda found: "\n" * found[0].count("\n"), text)
    return MarkdownIt("commonmark", {"maxNesting": 2 * DEEPEST + 9}).enable("table").parse(without_front_matter)


def _refuse_short_indents(name: str, rows: Sequence[str], tokens: Sequence[Token]) -> None:
    """Markdown takes an item that is indented too little for a sibling, which its writer seldom meant."""
    items = [(token.level, token.map[0]) for token in tokens if token.type == "list_item_open" and token.map]
    for (level, before), (own, at) in pairwise(items):
        if own == level and len(rows[at]) - len(rows[at].lstrip()) > len(rows[before]) - len(rows[before].lstrip()):
            raise UserError(
                f"{name}, line {at + 1} is indented, but too little to lie under the item before it. Start it below "
                "that item's first letter, or in line with that item."
            )


def read_markdown(name: str, text: str) -> Listing | None:
    """Reads headings and nested lists. A list lies under the heading before it."""
    lines, skipped, tokens = [], [], _tokens(text)
    _refuse_short_indents(name, text.splitlines(), tokens)
    for before, opening, token in zip([None, *tokens], tokens, tokens[1:], strict=False):
        if token.type == "list_item_open":  # It ends the item before it, even if it has no text.
            lines.append(Line(BELOW_HEADINGS + token.level + 2, "", name))
        if token.type != "inline" or not token.map or not (words := _plain_text(token)):
            continue
        place = f"{name}, line {token.map[0] + 1}"
        if opening.type == "heading_open" and not opening.level:
            lines.append(Line(int(opening.tag[1]), _BULLET.sub("", words), place))
        elif before and before.type == "list_item_open":
            lines.append(Line(BELOW_HEADINGS + token.level, words, place))
        elif opening.type == "paragraph_open" and not opening.level and re.fullmatch(r"\*\*[^*]+\*\*:?", token.content):
            lines.append(Line(BELOW_HEADINGS - 1, words.removesuffix(":"), place))  # A bold line serves as a heading.
        elif opening.type == "paragraph_open":
            skipped.append(place)
    return _listing(name, "a Markdown outline", lines, skipped)


def markdown_table(name: str, text: str) -> Sheet:
    """Returns the rows of the text's Markdown tables, each at its line's number."""
    rows: list[list[str]] = [[] for _ in text.split("\n")]
    for opening, token in pairwise(_tokens(text)):
        if opening.type in ("th_open", "td_open") and token.map:
            rows[token.map[0]].append(_plain_text(token))
    return Sheet(name, rows, unit="line")


def _stepped_codes(table: Table) -> list[int]:
    """Returns the columns of which each row fills just one, with a code. The column then gives the row's level."""
    columns = [i for i in table.columns if (cells := table.filled(i)) and len(cells) < len(table.rows)]
    columns = [i for i in columns if all(CODE.fullmatch(cell.replace(":", "")) for cell in table.filled(i))]
    while columns and any(sum(bool(row[i]) for i in columns) > 1 for _, row in table.rows):
        columns.pop()
    is_whole = all(any(row[i] for i in columns) for _, row in table.rows[:-1])
    return columns if columns[1:] and is_whole else []


def read_levels(sheet: Sheet, suite: Settings, earlier: Collection[str]) -> Listing | None:
    """Reads rows that give their level: as a number, or by the column in which their code stands."""
    for table in tables_under(sheet, lambda row: sum(map(bool, row)) > 1 and not any(map(CODE.fullmatch, row[:1]))):
        level, steps = table.find(*_LEVEL_HEADINGS), []
        if level is None or not all(row[level].isdecimal() for _, row in table.rows):
            level, steps = None, _stepped_codes(table)
        used = steps if level is None else [level]
        if not used or not has_headings(table.header, suite.columns.label):
            if sum(map(bool, table.header)) > len(table.columns) / 2:
                return None  # This was the header, and the later rows are data.
            continue
        if (names := table.find(suite.columns.label)) is None and (
            names := table.name_column(used, suite.language)
        ) is None:
            return None
        table.check()
        ids, lines = table.id_column([*used, names]), []
        for place, row in table.rows:
            step = next((i for i in steps if row[i]), None)
            if level is not None or step is not None:
                depth, key = (step or 0, step) if level is None else (int(row[level]), ids)
                lines.append(Line(depth, row[names], place, "" if key is None else row[key], row))
        _refuse_jumps(lines, steps)
        layout = f"{table.title(names)} is under the last row of a higher level, by {', '.join(map(table.title, used))}"
        read = {line.place for line in lines if line.name}
        unread = {"rows with no name or no level, left out": [place for place, _ in table.rows if place not in read]}
        return table.listing(layout, entries_of(_lineages(lines)), [*used, names, ids or names], True, unread)
    return None


def _refuse_jumps(lines: Sequence[Line], steps: Sequence[int]) -> None:
    """Rows that were sorted no longer follow their parents. That shows in levels that are skipped, or never return."""
    depths = [steps.index(line.depth) if steps else line.depth for line in lines]
    is_sorted_by_level = depths == sorted(depths) and depths.count(min(depths, default=0)) > 1
    jumps = [line for line, (a, b) in zip(lines[1:], pairwise(depths), strict=True) if b > a + 1]
    if lines and (is_sorted_by_level or depths[0] > min(depths) or len(jumps) > 0.02 * len(lines)):
        raise UserError(
            f"{(jumps or lines)[0].place}: the rows have levels, but do not seem to follow their parents. Put them in "
            "the tree's order, or add a parent column."
        )
