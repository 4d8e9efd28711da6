"""Puts the report together: its page, its chapters' tables and figures, and the terminal summary."""

import base64
import hashlib
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple

from entailbench.core.item import ALL
from entailbench.report.chapters import Chapter, Results, chapters
from entailbench.report.explorer import Packed, Texts, pack
from entailbench.report.records import provenance_tables
from entailbench.report.summary import summary_of
from entailbench.report.templates import render

MOST_BYTES = 24_000_000  # Many mail servers take no more.


class Report(NamedTuple):
    page: str
    summary: str
    chapters: list[Chapter]


def build_report(results: Results, texts: Texts, notices: Sequence[str] = ()) -> Report:
    """Renders the report. `notices` tell of models that were left out, and stand out in both page and summary."""
    found, origins = list(chapters(results)), provenance_tables(results.about)
    script, style = (Path(__file__).with_name(name).read_text(encoding="utf-8") for name in ("explorer.js", "page.css"))
    digest = base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
    values = {"chapters": found, "origins": origins, "about": results.about, "notices": notices}
    page_with = partial(render, "page.html", script=script, digest=digest, style=style, **values)
    room = max(MOST_BYTES - len(page_with(explorer=Packed()).encode()), MOST_BYTES // 20)
    page = page_with(explorer=pack(results.items, results.scores, texts, results.baselines, room))
    summaries = [summary_of(chapter) for chapter in found if chapter.name != ALL]
    summary = "".join([*summaries, *(f"\n{notice}\n" for notice in notices)])
    return Report(page, summary, [Chapter(ALL, "Provenance", tables=origins), *found])
