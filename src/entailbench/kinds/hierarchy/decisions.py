"""Reads the owner's verdicts on disputed facts. The file is only ever read."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from entailbench.core.errors import UserError
from entailbench.kinds.hierarchy.reading.tables import Table, tables_under
from entailbench.sources.files import SourceFile
from entailbench.sources.sheets import sheets_of

ACCEPTED, WRONG = "accepted", "wrong"
HEADER = "child,parent,decision,note\n"
_WORDS = dict.fromkeys(["accept", "accepted", "keep", "kept", "ok", "right", "correct", "confirmed"], ACCEPTED)
_WORDS |= dict.fromkeys(["wrong", "reject", "rejected", "fix", "fixed", "move", "remove", "incorrect"], WRONG)
_WORDS |= dict.fromkeys(["", "open", "unsure", "later"], "")
_COLUMNS = [("subject", "child", "subject_label"), ("object", "parent", "object_label"), ("decision", "verdict")]


class Decision(NamedTuple):
    """`subject` and `object` are ids or names. `verdict` is ACCEPTED, WRONG, or "" for a note alone."""

    subject: str
    object: str
    verdict: str
    note: str
    place: str


def _unescaped(cell: str) -> str:
    """Drops the apostrophe that `review.csv` puts before text that looks like a formula."""
    return cell[1:] if cell[:2] in ("'=", "'+", "'-", "'@") else cell


def _decisions_in(table: Table, suite: str | None) -> Iterator[Decision]:
    table.check()
    columns = [*(table.find(*names) for names in _COLUMNS), table.find("note", "notes", "comment"), table.find("suite")]
    for place, row in table.rows:
        subject, target, word, note, owner = ("" if i is None else _unescaped(row[i]) for i in columns)
        if word.casefold() not in _WORDS:
            raise UserError(
                f"{place} has the decision `{word}`. Write `accept` if the source is right, `wrong` if it is not, or "
                "nothing."
            )
        if (word or note) and (owner in ("", suite) or not suite):
            if not (subject and target):
                raise UserError(f"{place} has a decision or a note, but no child or no parent. Fill them in.")
            yield Decision(subject, target, _WORDS[word.casefold()], note, place)


def read_decisions(files: Sequence[SourceFile], suite: str | None) -> list[Decision]:
    """Reads tables with the columns child, parent, decision and note, or rows copied from `review.csv`."""

    def is_header(row: Sequence[str]) -> bool:
        return all(not {cell.casefold() for cell in row}.isdisjoint(names) for names in _COLUMNS)

    found: list[Decision] = []
    for name, content in (file for file in files if file.content.strip()):
        sheets = sheets_of(name, content, is_source=False)
        tables = [table for sheet in sheets for table in tables_under(sheet, is_header)]
        if not tables:
            raise UserError(f"{name} has no header row. Start it with the line: {HEADER.strip()}")
        found += (decision for table in tables for decision in _decisions_in(table, suite))
    return found
