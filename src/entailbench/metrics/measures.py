"""What each reply counts towards, and the statistics that are made of those counts."""

import numpy as np
import pandas as pd

from entailbench.answers.registry import ANSWER_TYPES
from entailbench.core.item import ENTAILED
from entailbench.core.reply import FILTERED, MISSING, OK, REFUSED, TOO_LONG, TRUNCATED, UNREADABLE
from entailbench.metrics.cells import GROUPS, RUN, SPLITS
from entailbench.metrics.intervals import Array, Statistic, amount, correlation, gaps, mean, share

FAILURES = (UNREADABLE, TRUNCATED, REFUSED, FILTERED, TOO_LONG, MISSING)
LABELS = ("true", "false", "unknown")
BINS = 10


def _balanced(_: Array, *totals: Array) -> Array:
    """The mean recall of the labels that occur. It needs two of them."""
    due, right = np.array(totals[: len(LABELS)]), np.array(totals[len(LABELS) :])
    labels = (due > 0).sum(axis=0)
    return np.where(labels > 1, np.where(due > 0, right / due, 0).sum(axis=0) / labels, np.nan)


def _matthews(n: Array, right: Array, *totals: Array) -> Array:
    """Gorodkin's form, for any number of labels. It needs two in the gold, and is 0 if the answers are all alike."""
    due, said = np.array(totals[: len(LABELS)]), np.array(totals[len(LABELS) :])
    of_gold = n**2 - (due**2).sum(axis=0)
    of_answers = n**2 - (said**2).sum(axis=0) - (n - said.sum(axis=0)) ** 2
    value = (right * n - (due * said).sum(axis=0)) / np.sqrt(of_gold * of_answers)
    return np.where(of_gold > 0, np.where(of_answers > 0, value, 0), np.nan)


def _pearson(n: Array, x: Array, y: Array, xx: Array, yy: Array, xy: Array) -> Array:
    of_x, of_y = n * xx - x**2, n * yy - y**2
    return np.where(of_y > 0, np.where(of_x > 0, (n * xy - x * y) / np.sqrt(of_x * of_y), 0), np.nan)


def _each(prefix: str) -> list[str]:
    return [f"{prefix}_{label}" for label in LABELS]


SLICED = [
    *map(mean, ("accuracy", "calibration", "hallucination", "coverage", "brier", "steps_coverage")),
    Statistic("balanced_accuracy", _each("due") + _each("right"), _balanced, share),
    Statistic("mcc", ["right", *_each("due"), *_each("said")], _matthews, correlation),
    Statistic("ece", [f"gap_{i}" for i in range(BINS)], lambda n, *sums: sum(map(np.abs, sums)) / n, gaps),
    mean("reported_steps", amount),
    mean("steps_less_depth", lambda spread: amount(spread, -np.inf)),
]
WHOLE = [
    *map(mean, (*FAILURES, "no_confidence")),
    Statistic("steps_depth_correlation", ["reported_steps", "depth", "xx", "yy", "xy"], _pearson, correlation),
]


def confidence_bin(confidence: "pd.Series[float]") -> "pd.Series[float]":
    """A bin holds its lower end, and the last holds 1 too."""
    return (confidence * BINS + 1e-9).floordiv(1).clip(upper=BINS - 1)


def measures(scores: pd.DataFrame) -> pd.DataFrame:
    """A reply with no answer counts as the wrong label, or where there are three, as a fourth."""
    label_count = scores["answer_type"].map({name: len(one.labels) for name, one in ANSWER_TYPES.items()})
    is_ok, is_right, is_label = scores["status"] == OK, scores["score"] == 1, label_count > 0
    due, said = (scores[name].astype(object).str[0] for name in ("gold", "answer"))
    said = said.mask((label_count == 2) & ~is_right, due.map({"true": "false", "false": "true"}))
    confidence = scores["confidence"].astype(float).where(is_ok)
    gap, bins = confidence - is_right, confidence_bin(confidence)
    # A near miss has its twin's depth, so only an entailed fact has one of its own.
    depth = scores["depth"].astype(float).where(scores["evidence"] == ENTAILED)
    steps = scores["steps"].astype(float).where(is_ok & depth.notna())
    labels = {"right": is_right}
    for label in LABELS:
        labels |= {f"due_{label}": due == label, f"said_{label}": said == label}
        labels[f"right_{label}"] = labels[f"due_{label}"] & is_right
    values = {
        "accuracy": scores["score"],
        "calibration": scores["calibration"],
        "hallucination": scores["hallucination"],
        "coverage": is_ok,
        **{status: scores["status"] == status for status in FAILURES},
        "no_confidence": (is_ok & confidence.isna()).astype(float).where(scores["calibration"].notna()),
        **{name: flags.astype(float).where(is_label) for name, flags in labels.items()},
        "brier": gap**2,
        **{f"gap_{i}": gap * (bins == i) for i in range(BINS)},
        "reported_steps": steps,
        "steps_coverage": steps.notna().astype(float).where(depth.notna() & scores["calibration"].notna()),
        "steps_less_depth": steps - depth,
        **{"depth": depth, "xx": steps**2, "yy": depth**2, "xy": steps * depth},
    }
    return scores[[*RUN, *SPLITS, *GROUPS, "item_id"]].join(pd.DataFrame(values).astype(float))
