"""Marks the figures that should not be taken at face value."""

from collections.abc import Collection
from typing import Any

import numpy as np
import pandas as pd

from entailbench.core.item import ALL
from entailbench.core.reply import ZERO_SHOT
from entailbench.metrics.cells import CELL, RUN
from entailbench.metrics.ladders import BREAKING_LEVEL
from entailbench.metrics.limits import FEWEST_GROUPS, FEWEST_ROWS, LEAST_COVERAGE
from entailbench.metrics.measures import FAILURES
from entailbench.metrics.scores import TOTALS
from entailbench.metrics.standard import LEFT_OUT, MARGIN, SHARED

SMALL, LOW_COVERAGE, SHORTCUT, SUBSET = "small_n", "low_coverage", "no_better_than_shortcut", "subset"
ADAPTIVE = "adaptive"
_EXEMPT_FROM_COVERAGE = ["coverage", "steps_coverage", "no_confidence", "latency_seconds", LEFT_OUT, *FAILURES, *TOTALS]
_STEP_METRICS = ["reported_steps", "steps_less_depth", "steps_depth_correlation"]


def is_small(n: Any, groups: Any) -> Any:
    """Says whether a figure rests on too few rows or groups. It takes numbers, or columns of them."""
    return (n < FEWEST_ROWS) | (groups < FEWEST_GROUPS)


def flagged(
    metrics: pd.DataFrame,
    baselines: Collection[str],
    partial: Collection[tuple[str, str]],
    adaptive: Collection[tuple[str, str]] = (),
) -> pd.DataFrame:
    """Returns the metrics with a `flags` column. A low-coverage flag that a kind has already set is kept.

    `partial` has each (suite, model) where the model was not asked all of the suite's items, and `adaptive` each where
    it was asked in rounds.
    """
    metrics = metrics.reset_index(drop=True)
    name, strict = metrics["metric"], metrics[metrics["scoring"] == "strict"]

    def look_up(metric: str, column: str, **other: str) -> "pd.Series[float]":
        """Returns for each row the `column` of `metric` in the same cell. `other` replaces some of the cell's keys."""
        found = strict[strict["metric"] == metric].set_index(CELL)[column].rename("other")
        return metrics[CELL].assign(**other).join(found, on=CELL)["other"]

    is_unsplit = (strict[[key for key in CELL if key not in RUN]] == ALL).all(axis=1)
    whole = strict[(strict["metric"] == "coverage") & is_unsplit]
    coverage = look_up("coverage", "value").fillna(metrics[RUN].join(whole.set_index(RUN)["value"], on=RUN)["value"])
    pooled = whole.groupby(["model", "mode"])["value"].min()  # Rows that pool suites take the lowest coverage.
    coverage = coverage.fillna(metrics[RUN].join(pooled, on=["model", "mode"])["value"])
    # A change is also flagged if its reference has low coverage, and a step metric if few replies report steps.
    others = [
        look_up("coverage", "value", mode=ZERO_SHOT).where(name.isin(["accuracy_change", "dialogue_accuracy_change"])),
        look_up("coverage", "value", slice="noise=none").where(name == "noise_change"),
        look_up("steps_coverage", "value").where(name.isin(_STEP_METRICS)),
    ]
    is_low = (pd.concat([coverage, *others], axis=1) < LEAST_COVERAGE).any(axis=1)
    is_low |= metrics.get("flags", "") == LOW_COVERAGE
    # These metrics leave out some replies, so their own `n` shows their coverage.
    is_selective = name.isin(["brier", "ece"]) | ((metrics["scoring"] != "strict") & (name != "hallucination"))
    asked = look_up("calibration", "n").where(is_selective)
    is_partial = pd.MultiIndex.from_frame(metrics[["suite", "model"]]).isin(list(partial))
    is_partial |= (metrics["suite"] == ALL) & metrics["model"].isin([model for _, model in partial])
    is_adaptive = pd.MultiIndex.from_frame(metrics[["suite", "model"]]).isin(list(adaptive))
    flags = {
        SMALL: is_small(metrics["n"], metrics["groups"]) & ~name.isin(TOTALS),
        LOW_COVERAGE: (is_low | (metrics["n"] < LEAST_COVERAGE * asked)) & ~name.isin(_EXEMPT_FROM_COVERAGE),
        SHORTCUT: (look_up(MARGIN, "low") <= 0) & (name == "accuracy") & ~metrics["model"].isin(baselines),
        SUBSET: is_partial & ~is_adaptive & (metrics["slice"] != SHARED) & ~name.isin(TOTALS),
        ADAPTIVE: is_adaptive & ~name.isin([*TOTALS, BREAKING_LEVEL]),
    }
    # Each row's flags are packed into a bit mask, so that each combination is joined into text only once.
    words = [" ".join(flag for bit, flag in enumerate(flags) if code >> bit & 1) for code in range(2 ** len(flags))]
    codes = sum(np.asarray(is_set, int) << bit for bit, is_set in enumerate(flags.values()))
    return metrics.assign(flags=np.array(words, object)[codes])
