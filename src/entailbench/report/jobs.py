"""The workflow step that writes the report page and the terminal summary."""

from dataclasses import dataclass
from pathlib import Path

import pandas as pd
from tabulate import tabulate

from entailbench import seeds, tables
from entailbench.report.grids import Grid, SuiteMetrics, first_count, percent
from entailbench.report.pages import render
from entailbench.tables import Row

MISTAKES_SHOWN = 5
_SHOWN = ["item_id", "setting", "context", "question", "gold", "evidence", "explanation", "depth"]
_SCORED = ["suite", "model", "mode", "item_id", "clean_id", "status", "answer", "score"]


@dataclass(frozen=True)
class SuiteView:
    name: str
    grids: list[Grid]
    section: str
    usage: list[list[str]]
    funnel: list[Row]
    mistakes: dict[str, list[Row]]

    @property
    def warnings(self) -> list[str]:
        parts: dict[str, list[str]] = {}
        for row in self.funnel:
            if row["warning"]:
                parts.setdefault(f"{row['step']} ({row['count']})", []).append(row["part"])
        return [f"{', '.join(names)}: {warning}".removeprefix("all: ") for warning, names in parts.items()]


def report(
    metrics: Path,
    scores: Path,
    items: list[Path],
    funnels: list[Path],
    sections: list[Path],
    baselines: list[str],
    page: Path,
    summary: Path,
) -> None:
    """Write one self-contained page, and the short table that ends a run."""
    measured = tables.read_table(metrics).to_pandas()
    scored = tables.read_table(scores, _SCORED).to_pandas()
    mistakes = _mistakes(scored[~scored["model"].isin(baselines)], items)
    steps = [row for path in funnels for row in tables.read(path)]
    views = []
    own = {row["suite"]: row for path in sections for row in tables.read(path)}
    for name in dict.fromkeys([*(row["suite"] for row in steps), *own]):
        suite, section = SuiteMetrics(measured[measured["suite"] == name], baselines), own.get(name)
        if section:
            grids = [suite.headline(section["headline"], section["note"]), *suite.slices()]
        else:
            grids = [suite.headline(), *suite.breakdowns(), *suite.slices()] if suite.models else []
        funnel = [row for row in steps if row["suite"] == name]
        views.append(
            SuiteView(name, grids, section["html"] if section else "", suite.usage(), funnel, mistakes.get(name, {}))
        )
    html = render(Path(__file__).with_name("page.html"), suites=views, baselines=baselines)
    page.write_text(html, encoding="utf-8")
    summary.write_text(
        "".join(_as_text(view) for view in views if view.funnel) + f"\nThe full report: {page}\n", encoding="utf-8"
    )


def _mistakes(scored: pd.DataFrame, items: list[Path]) -> dict[str, dict[str, list[Row]]]:
    """A few wrong answers per suite and model, chosen by hash so that they are not all of one root.

    Those whose clean twin was answered rightly get their own few.
    """
    chosen: list[Row] = []
    right = scored[scored["score"] == 1].set_index(["model", "mode", "item_id"]).index
    scored = scored.assign(is_noise=scored.set_index(["model", "mode", "clean_id"]).index.isin(right))
    for _, wrong in scored[scored["score"] < 1].groupby(["suite", "model", "is_noise"]):
        rows = [{str(key): value for key, value in row.items()} for row in wrong.to_dict("records")]
        chosen += sorted(rows, key=lambda row: seeds.digest(row["item_id"]))[:MISTAKES_SHOWN]
    wanted = {row["item_id"] for row in chosen}
    known: dict[str, Row] = {}
    for path in items if wanted else ():
        positions = [i for i, row in enumerate(tables.read(path, ["item_id"])) if row["item_id"] in wanted]
        known |= {row["item_id"]: row for row in tables.stream(path, _SHOWN, positions)}
    found: dict[str, dict[str, list[Row]]] = {}
    for row in chosen:
        found.setdefault(row["suite"], {}).setdefault(row["model"], []).append(row | known[row["item_id"]])
    return found


def _as_text(view: SuiteView) -> str:
    table = "No model is configured."
    if view.grids:
        grid = view.grids[0]
        rows = [[model, first_count(cells), *map(percent, cells)] for model, cells in grid.rows.items()]
        headers = ["model", "replies", *(name.replace(" ", "\n") for name in grid.columns)]
        table = tabulate(rows, headers, disable_numparse=True, colalign=["left", *["right"] * (len(headers) - 1)])
    if view.usage:
        table += "\n\n" + tabulate(view.usage, "firstrow", disable_numparse=True)
    return f"\nSuite {view.name}\n\n{table}\n" + "".join(f"Note: {warning}\n" for warning in view.warnings)
