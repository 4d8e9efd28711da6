"""Puts the report together: its page, its chapters' tables and figures, and the terminal summary."""

import base64
import hashlib
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple

from tabulate import tabulate

from entailbench.core.item import ALL
from entailbench.metrics.presentation import Cell, Entry, Table
from entailbench.report.chapters import Chapter, Results, chapters
from entailbench.report.explorer import Packed, Texts, pack
from entailbench.report.introduction import example_of
from entailbench.report.records import provenance_tables
from entailbench.report.templates import render

MOST_BYTES = 24_000_000  # Many mail servers take no more.


class Report(NamedTuple):
    page: str
    summary: str
    chapters: list[Chapter]


def build_report(results: Results, texts: Texts, notices: Sequence[str] = ()) -> Report:
    """Renders the report. `notices` tell of missing models and replies, and stand out in page and summary."""
    found, origins = list(chapters(results)), provenance_tables(results.about)
    script, style = (Path(__file__).with_name(name).read_text(encoding="utf-8") for name in ("explorer.js", "page.css"))
    digest = base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
    values = {"chapters": found, "origins": origins, "about": results.about, "notices": notices}
    values["example"] = example_of(results.items, texts)
    page_with = partial(render, "page.html", script=script, digest=digest, style=style, **values)
    room = max(MOST_BYTES - len(page_with(explorer=Packed()).encode()), MOST_BYTES // 20)
    page = page_with(explorer=pack(results.items, results.scores, texts, results.baselines, room))
    summaries = [_terminal_summary(chapter) for chapter in found if chapter.name != ALL]
    summary = "".join([*summaries, *(f"\n{notice}\n" for notice in notices)])
    return Report(page, summary, [Chapter(ALL, "Provenance", tables=origins), *found])


def _entry_text(entry: Entry) -> str:
    return f"{entry}{entry.marks}" if isinstance(entry, Cell) else "-" if entry is None else str(entry)


def _table_text(table: Table) -> str:
    rows = [list(map(_entry_text, line.entries)) for line in table.lines]
    headers = [name.replace(" ", "\n") for name in table.columns]
    return tabulate(rows, headers, disable_numparse=True, colalign=["left", *["right"] * (len(headers) - 1)])


def _terminal_summary(chapter: Chapter) -> str:
    """Returns a suite's overview, cost and warnings as text for the terminal."""
    overview, parts = chapter.tables[0], ["No model is configured."]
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
