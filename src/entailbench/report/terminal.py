"""What the terminal shows at the end of a run: each suite's tables, or only its findings."""

import textwrap

from tabulate import tabulate

from entailbench.english.phrases import counted
from entailbench.metrics.presentation import Cell, Entry, Table
from entailbench.report.chapters import Chapter

WIDTH = 118


def findings(chapter: Chapter) -> str:
    """Returns a suite's findings and warnings in sentences."""
    lines = [
        *chapter.findings,
        *(f"Audit: {text}" for text in chapter.cautions),
    ]
    if chapter.notes:
        lines.append(f"The report has {counted(len(chapter.notes), 'note')} on what the build left out or doubts.")
    listed = (textwrap.fill(line, WIDTH, initial_indent="- ", subsequent_indent="  ") for line in lines)
    return "\n".join(["", textwrap.fill(f"{chapter.name}: {chapter.description}", WIDTH), *listed, ""])


def _entry_text(entry: Entry) -> str:
    return f"{entry}{entry.marks}" if isinstance(entry, Cell) else "-" if entry is None else str(entry)


def _table_text(table: Table) -> str:
    rows = [list(map(_entry_text, line.entries)) for line in table.lines]
    headers = [name.replace(" ", "\n") for name in table.columns]
    return tabulate(rows, headers, disable_numparse=True, colalign=["left", *["right"] * (len(headers) - 1)])


def summary(chapter: Chapter) -> str:
    """Returns a suite's overview, cost and warnings as text for the terminal."""
    overview, parts = chapter.tables[0], ["No model has results."]
    if overview:
        lines = [
            line._replace(entries=[run, first.n if isinstance(first, Cell) else 0, first, *rest])
            for line in overview.lines
            for run, first, *rest in [line.entries]
        ]
        table = Table("", "", ["model", "replies", *overview.columns[1:]], lines)
        parts = ["\n".join([_table_text(table), *table.legend]), *([_table_text(chapter.cost)] if chapter.cost else [])]
    parts = [_table_text(chapter.ranking), *parts] if chapter.ranking else parts
    notes = [*(f"Audit: {text}\n" for text in chapter.cautions), *(f"Note: {text}\n" for text in chapter.notes)]
    return f"\nSuite {chapter.name}\n\n" + "\n\n".join(parts) + "\n" + "".join(notes)
