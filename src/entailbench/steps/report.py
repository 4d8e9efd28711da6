"""The step that writes the report's page, its tables and figures, the provenance and the terminal summary."""

import json
from collections.abc import Collection, Iterator, Mapping, Sequence
from functools import partial
from operator import itemgetter
from pathlib import Path

import pandas as pd

from entailbench.asking.registry import provider_of
from entailbench.core.item import ALL, Item
from entailbench.kinds.stages.job import Job
from entailbench.metrics.cells import GROUPS
from entailbench.report import terminal
from entailbench.report.breakdowns import Usage
from entailbench.report.chapters import Results
from entailbench.report.explorer import ITEM_TEXTS, REPLY_KEY, SCORED, Texts
from entailbench.report.files import write_figures, write_tables
from entailbench.report.page import build_report
from entailbench.report.served import mixed_models
from entailbench.results import provenance, tables
from entailbench.results.parts import prompts_beside, read_items
from entailbench.results.tables import Row
from entailbench.steps.downloads import read_notices
from entailbench.steps.unfinished import notices_of

_ITEMS = [
    *GROUPS,
    "item_id",
    "question_id",
    "dialogue_id",
    "family",
    "answer_type",
    "depth",
    "gold",
    "evidence",
    "slices",
    "branch",
    "facts_joined",
    "true_in_source",
]
_SCORES = ["suite", "model", "mode", "item_id", "group_id", "status", "confidence", "score", "error_kind"]


def load_texts(items: Mapping[str, Sequence[Path]], scores: Path, replies: Sequence[Path]) -> Texts:
    """Returns the functions by which the explorer loads the long texts of just the items that it shows."""

    def items_at(suite: str, part: str, positions: Sequence[int], more: Sequence[str] = ()) -> Iterator[Item]:
        (path,) = (path for path in items[suite] if path.parent.name == part)
        return read_items(path, [*ITEM_TEXTS, *more], positions, prompts_beside(path))

    def scored_replies(item_ids: Collection[str]) -> Iterator[Row]:
        only, key = [("item_id", "in", [*item_ids, ""])], itemgetter(*REPLY_KEY)
        texts = {
            key(row): row
            for path in replies
            for row in tables.read(path, [*REPLY_KEY, "text", "thinking"], filters=only)
        }
        return (row | texts[key(row)] for row in tables.read(scores, [*REPLY_KEY, *SCORED, "clean_id"], filters=only))

    whole_items = partial(items_at, more=["context", "options", "spellings"])
    return Texts(items_at, whole_items, scored_replies, sum(path.stat().st_size for path in replies))


def load_item_frame(paths: Sequence[Path]) -> pd.DataFrame:
    return pd.concat([tables.read_frame(path, _ITEMS).assign(part=path.parent.name) for path in paths])


def _usage(by_purpose: Mapping[str, Sequence[str]], scored: Sequence[Path]) -> Iterator[Usage]:
    """Adds up one suite's unscored replies. A request counts once, and not at all if it is among the `scored`."""
    columns = ["prompt_tokens", "completion_tokens", "cost_usd"]
    seen = {row["request"] for path in scored if any(by_purpose.values()) for row in tables.read(path, ["request"])}
    for purpose, paths in by_purpose.items():
        frames = [tables.read_frame(Path(path), ["model", "request", *columns]) for path in paths]
        for model, own in pd.concat(frames).groupby("model") if frames else ():
            if len(own := own[~own["request"].isin(seen)].drop_duplicates("request")):
                seen.update(own["request"])
                known = own[columns].dropna(axis="columns", how="all")
                totals = {str(name): float(total) for name, total in known.sum().items()}
                yield Usage(str(model), purpose, len(own), len(known.dropna()), totals)


def report(job: Job) -> None:
    items = {name: list(map(Path, suite["items"])) for name, suite in job["suites"].items()}
    providers = {name: provider_of(name, config) for name, config in job["models"].items()}
    about = {
        "format": tables.FORMAT_VERSION,
        "seed": job["seed"],
        "versions": provenance.versions(),
        "suites": {
            name: provenance.describe_suite(one["config"], one["sources"]) for name, one in job["suites"].items()
        },
        "models": {name: provider.describe() for name, provider in providers.items()},
    }
    results = Results(
        about,
        baselines={name: job["models"][name].get("strategy", "") for name in job["baselines"]},
        items={name: load_item_frame(paths) for name, paths in items.items()},
        scores=tables.read_frame(job.input("scores"), _SCORES),
        **{name: tables.read_frame(job.input(name)) for name in ("metrics", "comparisons", "shortcuts")},
        audit=job.rows("audit"),
        funnel=job.rows("funnels"),
        diagnosis={path.stem: tables.read(path) for path in job.inputs("diagnosis")},
        models={name: provider.in_words() for name, provider in providers.items()},
        unscored={
            name: list(_usage(own, [path for path in job.inputs("replies") if path.parent.name == name]))
            for name, own in job.values.get("unscored", {}).items()
        },
    )
    texts = load_texts(items, job.input("scores"), job.inputs("replies"))
    notices = [*read_notices(job.inputs("downloads")), *notices_of(job.inputs("replies"))]
    notices += mixed_models(job.inputs("replies"))
    page, chapters = build_report(results, texts, notices)
    job.output("page").write_text(page, encoding="utf-8")
    ending = "".join(f"\n{line}\n" for line in [*notices, f"The full report: {job.output('page')}"])
    for name, words in {"summary": terminal.summary, "findings": terminal.findings}.items():
        text = "".join(words(chapter) for chapter in chapters if chapter.name != ALL)
        job.output(name).write_text(text + ending, encoding="utf-8")
    job.output("record").write_text(json.dumps(about, indent=1) + "\n", encoding="utf-8")
    job.output("figures").mkdir(parents=True, exist_ok=True)
    for chapter in chapters:
        write_tables(job.output("tables") / chapter.name, chapter.every_table)
        write_figures(
            job.output("figures") / chapter.name,
            [*chapter.curves, *chapter.figures, *chapter.reliability, *chapter.pictures],
        )
