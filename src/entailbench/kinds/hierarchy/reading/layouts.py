"""Finds the layout of a file that is not RDF, and reads it. The layouts that are hardest to mistake are tried first."""

import json
import re
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from textwrap import shorten

from entailbench.core.errors import UserError
from entailbench.core.text_files import decode_text
from entailbench.kinds.hierarchy.config import Settings
from entailbench.kinds.hierarchy.reading import codes, outlines, parents, paths, tiers, trees
from entailbench.kinds.hierarchy.reading.accounts import with_every_column
from entailbench.kinds.hierarchy.reading.entries import Listing, add_listing, heading_key, is_code
from entailbench.kinds.hierarchy.reading.tables import HEADER_WITHIN, share
from entailbench.kinds.hierarchy.statements import Statements
from entailbench.sources.sheets import Sheet, sheets_of, tidy
from entailbench.validation.yaml_files import parse_tree

Reader = Callable[[Sheet, Settings, Collection[str]], Listing | None]
_BY_HEADINGS: list[tuple[str, Reader]] = [("tiers", tiers.read_tiers), ("parents", parents.read_parents)]
_BY_LINES: list[tuple[str, Reader]] = [("paths", paths.read_paths), ("codes", codes.read_codes)]
_BY_VALUES: list[tuple[str, Reader]] = [
    ("parents", parents.read_parent_paths),
    *_BY_LINES,
    ("outline", outlines.read_levels),
    ("parents", parents.read_unheaded_parents),
    ("tiers", tiers.read_unheaded_tiers),
]
_TABLE_FILE = re.compile(r"(?i)\.(csv|tsv|tab)$")
_ID_AND_REST = re.compile(r"(\S+)\s+(?:[-:=\u2013]\s+)?(.+)")


def _without_columns(sheet: Sheet, headings: Collection[str]) -> Sheet:
    keys = set(map(heading_key, headings))
    found = ({at for at, cell in enumerate(row) if heading_key(cell) in keys} for row in sheet.rows[:HEADER_WITHIN])
    columns = next(filter(None, found), None)
    if not columns:
        return sheet
    return sheet._replace(rows=[[cell for at, cell in enumerate(row) if at not in columns] for row in sheet.rows])


def _first_fit(
    sheets: Sequence[Sheet], readers: Iterable[tuple[str, Reader]], suite: Settings, into: Statements
) -> bool:
    """Reads the sheets with the first reader that fits any. A text file's "sheets" are other parses of its rows."""
    for _, reader in (one for one in readers if suite.chosen_layout in (None, one[0])):
        unread, earlier = [], len(into.layouts)
        for sheet in sheets:
            if listing := reader(_without_columns(sheet, suite.columns.ignore or ()), suite, into.labels):
                add_listing(with_every_column(listing, suite), suite.property, into)
                if sheet.is_text:
                    return True
            elif any(map(any, sheet.rows)):
                unread.append(sheet.place)
        if len(into.layouts) > earlier:
            into.warn("sheets with another layout or none, left out", unread)
            return True
    return False


def _lines_as_sheet(name: str, text: str) -> Sheet:
    """Returns a row for each line. If nearly all start with an id, as in "12 - Garden", that is a cell of its own."""
    lines = ["" if line.lstrip().startswith("#") else tidy(line) for line in text.splitlines()]

    def cells(line: str) -> list[str]:
        found = _ID_AND_REST.fullmatch(line)
        is_id = found and (is_code(found[1]) or "://" in found[1] or re.match(r"[A-Z] |\S+ [-:] ", line))
        return list(found.groups()) if found and is_id else [line]

    has_ids = share(lambda line: cells(line)[1:], list(filter(None, lines))) > 0.7
    has_ids = has_ids and len({cells(line)[0] for line in lines}) > 0.9 * len(set(lines))
    return Sheet(
        name, [(cells(line) if cells(line)[1:] else ["", line]) if has_ids else [line] for line in lines], unit="line"
    )


def _read_lines(name: str, text: str, suite: Settings, into: Statements) -> bool:
    if _first_fit([_lines_as_sheet(name, text)], _BY_LINES, suite, into):
        return True
    is_markdown = name.lower().endswith((".md", ".markdown")) or re.search(r"(?m)^## |\A\s*# .*\s+[-*] ", text)
    tables = [outlines.markdown_table(name, text)] if is_markdown else []
    if _first_fit(tables, _BY_HEADINGS, suite, into):
        return True
    if not (suite.chosen_layout or _TABLE_FILE.search(name)) and outlines.is_prose(text):
        raise UserError(
            f"{name} is mostly sentences, so it is not taken for a taxonomy. If it is a policy, write its rules in "
            "YAML for a suite of `kind: rules`, and give this file as that suite's `text`. If its headings and lists "
            "are a taxonomy, set `layout: outline`."
        )
    if _first_fit(tables, _BY_VALUES, suite, into):
        return True
    if suite.chosen_layout not in (None, "outline"):
        return False
    if listing := (outlines.read_markdown if is_markdown else outlines.read_indented)(name, text):
        add_listing(listing, suite.property, into)
    return bool(listing)


def _likeliest(sheets: Sequence[Sheet]) -> Sequence[Sheet]:
    """Of a text file's parses, keeps the one that splits most rows alike. With no headings to go by, any could fit."""

    def evenness(sheet: Sheet) -> float:
        widths = Counter(len(row) for row in sheet.rows if any(row))
        return max(max((n for width, n in widths.items() if width > 1), default=0) / max(widths.total(), 1), 0.25)

    return [max(sheets, key=evenness)] if sheets and sheets[0].is_text else sheets


def _parse_document(name: str, content: bytes) -> object:
    if not name.lower().endswith(".json"):
        return parse_tree(name, content)

    def without_repeats(pairs: list[tuple[str, object]]) -> dict[str, object]:
        if len(found := dict(pairs)) < len(pairs):
            key = next(key for at, (key, _) in enumerate(pairs) if key in dict(pairs[:at]))
            raise UserError(f"{name} gives {key} twice in one object, so one would be lost. Merge them.")
        return found

    try:
        return json.loads(decode_text(name, content), object_pairs_hook=without_repeats, parse_float=str)
    except (ValueError, RecursionError) as error:
        raise UserError(f"{name} is not JSON ({error}). Mend it there.") from None


def _headings(sheets: Iterable[Sheet]) -> Iterator[list[str]]:
    return ([cell for cell in row if cell] for sheet in sheets for row in sheet.rows[:HEADER_WITHIN])


def _no_layout_error(name: str, sheets: Sequence[Sheet], suite: Settings) -> UserError:
    rows = list(_headings(sheets))
    headings = next((row for row in rows if len(row) > 1), max(rows, key=len, default=[]))
    seen = f"Its headings seem to be: {shorten(', '.join(headings), 300) or 'none'}."
    for key, value in suite.columns.model_dump(exclude_none=True, exclude={"children"}).items():
        for wanted in value if isinstance(value, list) else [value]:
            if heading_key(wanted) not in map(heading_key, headings):
                return UserError(f"{name} has no column {wanted} for `columns.{key}`. {seen}")
    if suite.layout:
        return UserError(f"{name} does not have the layout `{suite.layout}`. {seen} Check `layout` and `columns`.")
    return UserError(
        f"{name} does not seem to be a taxonomy: it has no header row with a child and a parent column, and no paths, "
        f"tiers, codes or indentation. {seen} If it is one, call two columns `child` and `parent`, or name yours with "
        "`columns`, as in `{child: ..., parent: ...}`, `{tiers: [...]}` or `{code: ...}`."
    )


def read_layout(name: str, content: bytes, suite: Settings, into: Statements) -> None:
    """Adds the file's statements to `into`, or raises an error that says what is missing."""
    if name.lower().endswith((".json", ".yaml", ".yml")):
        tree = _parse_document(name, content)
        sheet = None if suite.chosen_layout == "outline" else trees.flat_sheet(name, tree, suite)
        if sheet and not _first_fit([sheet], [*_BY_HEADINGS, *_BY_VALUES], suite, into):
            raise _no_layout_error(name, [sheet], suite)
        if not sheet:
            add_listing(trees.read_nested(name, tree, suite), suite.property, into)
        return
    sheets = [] if name.lower().endswith((".md", ".markdown")) else list(sheets_of(name, content))
    if _first_fit(sheets, _BY_HEADINGS, suite, into):
        return
    text = decode_text(name, content) if all(sheet.is_text for sheet in sheets) else ""
    # In a .txt file a comma is seldom a separator. A tab is if it follows some text, and ; if every line has it.
    lines_first = not _TABLE_FILE.search(name) and not re.search(r"\S *\t[\t ]*\S", text)
    lines_first = lines_first and share(lambda line: re.search(r"\S;\S", line), text.strip().splitlines()) < 0.9
    if lines_first and text and _read_lines(name, text, suite, into):
        return
    if not (_first_fit(_likeliest(sheets), _BY_VALUES, suite, into) or (text and _read_lines(name, text, suite, into))):
        raise _no_layout_error(name, sheets, suite)
