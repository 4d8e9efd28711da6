"""The short text that ends a run."""

from tabulate import tabulate

from entailbench.metrics.presentation import Cell, Entry, Table
from entailbench.report.chapters import Chapter


def _text(entry: Entry) -> str:
    return f"{entry}{entry.marks}" if isinstance(entry, Cell) else "-" if entry is None else str(entry)


def _plain(table: Table) -> str:
    rows = [list(map(_text, line.entries)) for line in table.lines]
    headers = [name.replace(" ", "\n") for name in table.columns]
    return tabulate(rows, headers, disable_numparse=True, colalign=["left", *["right"] * (len(headers) - 1)])


def summary_of(chapter: Chapter) -> str:
    overview, parts = chapter.tables[0], ["No model is configured."]
    if overview:
        lines = [
            line._replace(entries=[run, first.n if isinstance(first, Cell) else 0, first, *rest])
            for line in overview.lines
            for run, first, *rest in [line.entries]
        ]
        table = Table("", "", ["model", "replies", *overview.columns[1:]], lines)
        parts = ["\n".join([_plain(table), *table.legend]), *([_plain(chapter.cost)] if chapter.cost else [])]
    notes = [*(f"Audit: {text}\n" for text in chapter.cautions), *(f"Note: {text}\n" for text in chapter.notes)]
    return f"\nSuite {chapter.name}\n\n" + "\n\n".join(parts) + "\n" + "".join(notes)
