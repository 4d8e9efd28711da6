"""The workflow step that writes the report page, its tables and figures, and the terminal summary."""

import base64
import hashlib
import json
from pathlib import Path
from typing import Any

import pandas as pd

from entailbench import provenance, tables
from entailbench.replies import LEFT_OUT
from entailbench.report import explorer, files
from entailbench.report.chapters import Results, chapters
from entailbench.report.pages import render
from entailbench.report.records import provenance_tables
from entailbench.report.summary import summary_of
from entailbench.scoring.cells import GROUPS

MOST_BYTES = 24_000_000  # Many mail servers take no more.
_ITEMS = ["item_id", "question_id", *GROUPS, "dialogue_id", "family", "answer_type", "depth", "gold"]
_SCORES = ["suite", "model", "mode", "item_id", "group_id", "status", "confidence", "score"]
_HERE = Path(__file__).parent


def report(
    suites: dict[str, Any],
    models: dict[str, Any],
    seed: int,
    metrics: Path,
    scores: Path,
    comparisons: Path,
    audit: Path,
    shortcuts: Path,
    replies: list[Path],
    sections: list[Path],
    downloads: list[Path],
    page: Path,
    summary: Path,
    record: Path,
    table_folder: Path,
    figure_folder: Path,
) -> None:
    """`suites` gives each one's `settings`, and the paths of its `sources` and `items`."""
    items = {name: list(map(Path, suite["items"])) for name, suite in suites.items()}
    about = {
        "format": tables.FORMAT_VERSION,
        "seed": seed,
        "versions": provenance.versions(),
        "suites": {name: provenance.describe_suite(one["settings"], one["sources"]) for name, one in suites.items()},
        "models": {name: provenance.describe_model(settings) for name, settings in models.items()},
    }
    results = Results(
        about,
        {
            name: pd.concat([tables.read_frame(path, _ITEMS).assign(part=path.parent.name) for path in paths])
            for name, paths in items.items()
        },
        tables.read_frame(scores, _SCORES),
        metrics=tables.read_frame(metrics),
        comparisons=tables.read_frame(comparisons),
        shortcuts=tables.read_frame(shortcuts),
        audit=tables.read(audit),
        funnel=[
            row for paths in items.values() for path in paths for row in tables.read(path.with_name("funnel.parquet"))
        ],
        sections={row["suite"]: row for path in sections for row in tables.read(path)},
    )
    found, origins = list(chapters(results)), provenance_tables(about)
    script, style = ((_HERE / name).read_text(encoding="utf-8") for name in ("explorer.js", "page.css"))
    digest = base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
    values = {"chapters": found, "origins": origins, "about": about, "script": script, "digest": digest, "style": style}
    notices = [text for path in downloads if (text := path.read_text(encoding="utf-8")).startswith(LEFT_OUT)]
    values["notices"] = notices
    room = MOST_BYTES - len(render(_HERE / "page.html", explorer=explorer.Packed(), **values).encode())
    packed = explorer.pack(items, scores, replies, results.baselines, max(room, MOST_BYTES // 20))
    page.write_text(render(_HERE / "page.html", explorer=packed, **values), encoding="utf-8")
    figure_folder.mkdir(parents=True, exist_ok=True)
    files.write_tables(table_folder / tables.ALL, origins)
    for chapter in found:
        files.write_tables(table_folder / chapter.name, chapter.every_table)
        files.write_figures(figure_folder / chapter.name, [*chapter.figures, *chapter.reliability, *chapter.pictures])
    record.write_text(json.dumps(about, indent=1) + "\n", encoding="utf-8")
    texts = (summary_of(chapter) for chapter in found if chapter.name in suites)
    summary.write_text(
        "".join(texts) + "".join(f"\n{text}\n" for text in notices) + f"\nThe full report: {page}\n", encoding="utf-8"
    )
