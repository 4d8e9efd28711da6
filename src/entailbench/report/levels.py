"""Compares the models' breaking levels: with each other, and with what a reply takes in tokens and in dollars."""

import math
from collections import defaultdict
from collections.abc import Iterator
from itertools import combinations

import pandas as pd

from entailbench.core.reply import model_label
from entailbench.metrics.breaking import Estimate, difference
from entailbench.metrics.comparisons import holm
from entailbench.metrics.intervals import LEVEL
from entailbench.metrics.presentation import Line, Number, Table
from entailbench.metrics.suite_metrics import SuiteMetrics
from entailbench.report import plots
from entailbench.report.differences import p_and_verdict
from entailbench.report.figures import Figure
from entailbench.results.tables import Row

_TESTS = (
    "Differences in levels, with 95% intervals. They hold whichever questions each model was asked. A breaking level "
    "outside the suite's levels counts as the nearest of them, so such a difference may be larger. p is corrected by "
    "Holm's method."
)
_EFFORTS = {"completion_tokens": ("tokens", "tokens in a reply"), "cost_usd": ("cost", "US dollars for a reply")}
_EFFORT_NOTE = (
    "Each mean is over the replies at the two levels beside the model's breaking level. Lines are 95% intervals. A "
    "model with only a bound is left out."
)


def _by_skill(suite: SuiteMetrics) -> dict[str, dict[str, Row]]:
    """Baselines count only if no model was asked, and then only those that break within the levels."""
    found = defaultdict[str, dict[str, Row]](dict)
    for row in suite.diagnosis.get("breaking", ()):
        run = model_label(row["model"], row["mode"])
        if run in suite.contenders or (not suite.contenders and math.isfinite(row["value"] or math.nan)):
            found[row["slice"].removeprefix("family=")][run] = row
    return found


def level_differences(suite: SuiteMetrics) -> tuple[Table, list[str]]:
    """Returns a table of the tests between each two models in each skill, and a sentence on each skill's first two."""
    tests, lines, findings = [], [], dict[str, str]()
    for skill, rows in _by_skill(suite).items():
        means = {run: sum(at * one for at, one in enumerate(row["weights"])) for run, row in rows.items()}
        for first, second in combinations(sorted(rows, key=lambda run: -means[run]), 2):
            tests.append((skill, first, second, *difference(rows[first]["weights"], rows[second]["weights"])))
    for (skill, first, second, gap, _), p in zip(tests, holm(pd.Series([one[-1] for one in tests])), strict=True):
        figures = [Number(round(one, 2), f"{one:+.1f}") for one in gap]
        lines.append(Line([skill, first, second, *figures, *p_and_verdict(p)]))
        lead = f"breaks {gap.value:.1f} levels later than {second} ({gap.low:+.1f} to {gap.high:+.1f})"
        text = lead if p < LEVEL else f"is not shown to break later than {second}"
        findings.setdefault(skill, f"On {skill} problems, {first} {text}.")
    columns = ["skill", "first", "second", "difference", "low", "high", "p", "the first is"]
    return Table("Differences between breaking levels", _TESTS, columns, lines), list(findings.values())


def effort_figures(suite: SuiteMetrics) -> Iterator[Figure]:
    for skill, rows in _by_skill(suite).items():
        for column, (name, x_label) in _EFFORTS.items():
            points = {
                run: (row[column], level)
                for run, row in rows.items()
                for level in [Estimate(row["value"], row["low"], row["high"])]
                if (row[column] or 0) > 0 and math.isfinite(level.high - level.low)
            }
            if points:
                yield Figure(f"Breaking level against {name}: {skill}", _EFFORT_NOTE, plots.levels(points, x_label))
