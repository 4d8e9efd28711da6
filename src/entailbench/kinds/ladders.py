"""The report's section on a suite that has levels: each model's breaking levels, and its curves."""

import math
from collections import defaultdict
from collections.abc import Sequence

from entailbench.answers.registry import ANSWER_TYPES
from entailbench.core.reply import model_label
from entailbench.english.phrases import listed
from entailbench.metrics.presentation import Curves, Line, Number, Presentation, Remark, Table
from entailbench.metrics.suite_metrics import SuiteMetrics
from entailbench.results.tables import Row

_NOTE = (
    "The level at which a model's success, corrected for chance, falls to a half, with its 95% interval. Level L takes "
    "about 2^L rule applications or solver conflicts. A model that never falls, or never rises, gets only a bound. A "
    "reply that is cut off counts as a failure, so where many are, the figure measures the token limit."
)
_CURVES = "Lines are 95% intervals, and a hollow point has a small n."


def level_text(row: Row) -> str:
    """Words an estimate, such as "4.5 (4.1 to 5.0)" or "above 9.6"."""
    value, low, high = row["value"], row["low"], row["high"]
    if math.isinf(low) and math.isinf(high):
        return "not known"
    if math.isinf(low) or math.isinf(high):
        return f"below {high:.1f}" if math.isinf(low) else f"above {low:.1f}"
    return f"{value:.1f} ({low:.1f} to {high:.1f})"


def _skill(row: Row) -> str:
    return str(row["slice"]).removeprefix("family=")


def _ranking(suite: SuiteMetrics, by_run: dict[str, list[Row]]) -> Table:
    skills, lines = sorted({_skill(row) for rows in by_run.values() for row in rows}), []
    for run in (run for run in suite.runs if run in by_run):
        rows = by_run[run]
        cells = {
            _skill(row): Remark(level_text(row), [f"It ended as {row['stop']}."] if row["stop"] else []) for row in rows
        }
        replies = sum(row["n"] for row in rows)
        cut = sum(row["cut_off"] * row["n"] for row in rows) / replies
        limit = rows[0]["token_limit"] or ("" if run in suite.baselines else "not set")
        lines.append(
            Line([run, *map(cells.get, skills), replies, limit, Number(cut, f"{cut:.1%}")], run in suite.baselines)
        )
    return Table("Breaking levels", _NOTE, ["model", *skills, "replies", "token limit", "cut off"], lines)


def _findings(runs: Sequence[str], by_run: dict[str, list[Row]]) -> list[str]:
    found = []
    for run in (run for run in runs if run in by_run):
        found.append(f"{run} breaks at: {'; '.join(f'{_skill(row)} {level_text(row)}' for row in by_run[run])}.")
        if short := [_skill(row) for row in by_run[run] if "budget" in (row["stop"] or "")]:
            found.append(f"The budget ran out before {run}'s search ended in {listed(short)}.")
    return found


def ladder_presentation(suite: SuiteMetrics) -> Presentation:
    by_run: dict[str, list[Row]] = defaultdict(list)
    for row in suite.diagnosis.get("breaking", ()):
        by_run[model_label(row["model"], row["mode"])].append(row)
    levels = {int(name): f"level{name}" for name in suite.slices("level=")}
    # Without a model, the baselines that come to break are shown.
    drawn = suite.contenders or [run for run, rows in by_run.items() if any(row["value"] for row in rows)]
    curves = []
    for skill, only in suite.slices("family=").items():
        lines = {
            run: {level: cell for level, part in levels.items() if (cell := suite.cell(run, part=part, **only))}
            for run in drawn
        }
        if shown := {run: cells for run, cells in lines.items() if cells}:
            curves.append(Curves(f"Accuracy against level: {skill}", _CURVES, "level", shown))
    tables = [
        suite.table(
            f"The ladder: {ANSWER_TYPES[name].title} questions by level", "", suite.slices("level=", answer_type=name)
        )
        for name in suite.values("answer_type")
    ]
    is_adaptive = any(row["stop"] for rows in by_run.values() for row in rows)
    findings = _findings(suite.contenders, by_run)
    return Presentation(
        tables=tables, curves=curves, ranking=_ranking(suite, by_run), findings=findings, is_adaptive=is_adaptive
    )
