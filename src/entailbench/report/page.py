"""Puts the report's page together."""

import base64
import hashlib
import re
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote

from entailbench.core.item import ALL
from entailbench.report.chapters import Chapter, Results, chapters
from entailbench.report.explorer import Packed, Texts, pack
from entailbench.report.introduction import example_of
from entailbench.report.records import provenance_tables
from entailbench.report.templates import render

MOST_BYTES = 24_000_000  # Many mail servers take no more.


class Report(NamedTuple):
    page: str
    chapters: list[Chapter]


def _text_of(name: str) -> str:
    return Path(__file__).with_name(name).read_text(encoding="utf-8")


def build_report(results: Results, texts: Texts, notices: Sequence[str] = ()) -> Report:
    """Renders the report. `notices` tell of missing models and replies, and stand out on the page."""
    found, origins = list(chapters(results)), provenance_tables(results.about)
    script, style = _text_of("explorer.js") + _text_of("page.js"), _text_of("page.css")
    digest = base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
    values = {"chapters": found, "origins": origins, "about": results.about, "notices": notices}
    values["example"] = example_of(results.items, texts)
    page_with = partial(render, "page.html", script=script, digest=digest, style=style, **values)
    frame = page_with(explorer=Packed())
    room = max(MOST_BYTES - len(frame.encode()), MOST_BYTES // 20)
    linked = set(map(unquote, re.findall(r'href="#search=([^"&]+)', frame)))
    marked = [pair for chapter in found for pair in chapter.marked_replies.items()]
    page = page_with(explorer=pack(results.items, results.scores, texts, results.baselines, room, linked, marked))
    return Report(page, [Chapter(ALL, "Provenance", tables=origins), *found])
