"""Judges one model's scores against a bar: a least accuracy, or no fall from an earlier run."""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import pandas as pd
from scipy.stats import binom

from entailbench.core.item import ALL
from entailbench.metrics.intervals import LEVEL

HOLDS, FAILS, UNTOLD = "holds", "fails", "cannot be told"
MARGIN = 1.3  # A sample that is asked for is so much larger than the least that might do.


class Verdict(NamedTuple):
    """`about` is a rule, a family or ALL. `growth` says how many times larger the sample should be."""

    about: str
    outcome: str
    text: str
    growth: float | None = None


def against_least(value: float, low: float, high: float, least: float) -> Verdict:
    """The bar holds if the whole 95% interval is above it. A bar of 1 only asks that no reply is wrong."""
    text = f"its accuracy is {value:.1%} ({low:.1%} to {high:.1%}), against a bar of {least:.1%}"
    if low >= least or value == least == 1:
        return Verdict(ALL, HOLDS, text)
    if high < least or least == 1:
        return Verdict(ALL, FAILS, text)
    if math.isclose(value, least):
        return Verdict(ALL, UNTOLD, f"{text}, and no sample can tell those apart")
    ratio = ((value - low) if value > least else (high - value)) / abs(value - least)
    return Verdict(ALL, UNTOLD, text, MARGIN * ratio ** (1 if value in (0, 1) else 2))


def _parts(slices: Sequence[str] | None, family: str) -> list[str]:
    """An item counts under each rule that it turns on, and if it has none, under its family."""
    return [name for name in (() if slices is None else slices) if name.startswith("rule=")] or [f"family={family}"]


def with_parts(scores: pd.DataFrame) -> pd.DataFrame:
    """Returns each row once for each part that it is `about`, and once for ALL."""
    parts = [[ALL, *_parts(*pair)] for pair in zip(scores["slices"], scores["family"], strict=True)]
    return scores.assign(about=pd.Series(parts, scores.index, object)).explode("about")


def against_earlier(pairs: pd.DataFrame, tests: int = 1) -> Iterator[Verdict]:
    """Yields a verdict overall, and for each rule. `pairs` has each item's `score` and its score `before`.

    It is an exact sign test on groups, as a group's items are not independent. Half of the 5% chance of a false alarm
    goes to the overall test, and the rules share the rest. That chance is first shared among the gate's `tests`.
    """
    rows = with_parts(pairs.assign(change=pairs["score"] - pairs["before"]))
    count = rows["about"].nunique() - 1
    for about, own in rows.groupby("about"):
        changes = own.groupby(own["concept_id"].fillna(own["group_id"]))["change"].sum().round(9)
        worse, better = int((changes < 0).sum()), int((changes > 0).sum())
        threshold = LEVEL / tests / 2 / (1 if about == ALL else count)
        p, fewest = float(binom.sf(worse - 1, worse + better, 0.5)), math.ceil(-math.log2(threshold))
        text = f"its accuracy went from {own['before'].mean():.1%} to {own['score'].mean():.1%}"
        text += f", with {worse} of {len(changes)} groups worse and {better} better (p = {p:.2g})"
        is_suspect = worse > better and 2 * worse >= len(changes)
        if p <= threshold:
            yield Verdict(str(about), FAILS, text)
        elif (about == ALL and len(changes) < fewest) or is_suspect:
            yield Verdict(str(about), UNTOLD, text, MARGIN * max(2, 2 * fewest / len(changes)))
        else:
            yield Verdict(str(about), HOLDS, text + ("" if len(changes) >= fewest else "; too few to show a fall"))
