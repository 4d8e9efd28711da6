"""The figures that every suite gets, where it has the data."""

from collections.abc import Iterable, Iterator
from functools import partial
from typing import NamedTuple

import pandas as pd

from entailbench.core.item import ALL
from entailbench.core.reply import OK, model_label
from entailbench.metrics.cells import RUN, estimate_by_cell
from entailbench.metrics.flags import SMALL, is_small
from entailbench.metrics.measures import confidence_bin
from entailbench.metrics.presentation import MARKS, Cell, HeatMap
from entailbench.metrics.suite_metrics import SuiteMetrics, with_spaces
from entailbench.report import plots
from entailbench.report.breakdowns import DEPTH
from entailbench.tasks.registry import task_of

_BARS = "Lines are 95% intervals, and a hollow point has a small n."


class Figure(NamedTuple):
    title: str
    note: str
    svg: str


def heat_map_figure(shown: HeatMap) -> Figure:
    lines = [line.entries for line in shown.table.lines]
    cells = [[entry if isinstance(entry, Cell) else None for entry in line[1:]] for line in lines]
    svg = plots.heat_map([str(line[0]) for line in lines], shown.table.columns[1:], cells)
    return Figure(shown.title, ". ".join(shown.table.legend), svg)


def _legend_labels(suite: SuiteMetrics, answer_type: str) -> dict[str, str]:
    """Maps each run to draw to its label, with its accuracy's marks. Baselines are drawn only if no model was asked."""
    cells = ((run, suite.cell(run, answer_type=answer_type)) for run in suite.contenders or suite.runs)
    return {run: f"{run} {cell.marks}".strip() for run, cell in cells if cell}


def _explain_marks(labels: Iterable[str]) -> str:
    text = "".join(labels)
    return " ".join([_BARS, *(f"{mark} {meaning}." for mark, meaning in MARKS.values() if mark in text)])


def _depth_note(items: pd.DataFrame, answer_type: str) -> str:
    """Returns the note that explains depth. It names the gold if all the items that have a depth share one label."""
    golds = items[items["depth"].notna() & (items["answer_type"] == answer_type)]["gold"]
    labels = {gold[0].upper() for gold in golds} if task_of(answer_type).labels else set()
    return f"{DEPTH} Every item with a depth has the gold {min(labels)}." if len(labels) == 1 else DEPTH


def accuracy_figures(suite: SuiteMetrics) -> Iterator[Figure]:
    """Yields each answer type's figures of accuracy by depth and by setting, where there are several to compare."""
    answer_types, settings = suite.values("answer_type"), suite.values("setting")
    depths = {int(depth): only["slice"] for depth, only in suite.slices("depth=").items()}
    for answer_type in answer_types:
        runs, accuracy = _legend_labels(suite, answer_type), partial(suite.cell, answer_type=answer_type)
        suffix = f", {task_of(answer_type).title} questions" if len(answer_types) > 1 else ""
        note = _explain_marks(runs.values())
        by_depth = {
            label: {depth: cell for depth, name in depths.items() if (cell := accuracy(run, slice=name))}
            for run, label in runs.items()
        }
        if any(len(cells) > 1 for cells in by_depth.values()):
            svg = plots.curves({label: cells for label, cells in by_depth.items() if cells}, "depth of the proof")
            yield Figure(f"Accuracy against depth{suffix}", f"{_depth_note(suite.items, answer_type)} {note}", svg)
        by_setting = {
            with_spaces(name): {label: cell for run, label in runs.items() if (cell := accuracy(run, setting=name))}
            for name in settings
        }
        if runs and len(settings) > 1:
            title = " against ".join(by_setting).capitalize() + suffix
            yield Figure(title, note, plots.dots(by_setting, list(runs.values())))


def reliability_figures(suite: SuiteMetrics, scores: pd.DataFrame) -> Iterator[Figure]:
    """Yields a figure for each run, of how often it is wholly right at each confidence that it states."""
    rows = scores[(scores["status"] == OK) & scores["confidence"].notna() & scores["score"].notna()]
    rows = rows[~rows["model"].isin(suite.baselines)] if suite.contenders else rows
    measured = rows[[*RUN, "group_id", "confidence"]].assign(right=(rows["score"] == 1).astype(float))
    found = estimate_by_cell(measured, [confidence_bin(rows["confidence"]).astype(str)])
    for (model, mode), own in found[found["slice"] != ALL].sort_values("slice").groupby(["model", "mode"]):
        cells = []
        for row in own[own["metric"] == "right"].to_dict("records"):
            flags = [SMALL] if is_small(row["n"], row["groups"]) else []
            cells.append(Cell(row["value"], row["low"], row["high"], row["n"], flags=flags))
        run, confidences = model_label(str(model), str(mode)), own["value"][own["metric"] == "confidence"].tolist()
        ece = suite.cell(run, metric="ece")
        note = f"ECE {ece}{ece.marks} ({ece.interval}, n={ece.n:,})" if ece else ""
        yield Figure(f"Reliability of {run}", note, plots.reliability(run, confidences, cells))
