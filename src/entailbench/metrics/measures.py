"""Turns each reply's score into columns to be summed, and defines the statistics that are computed from the sums."""

import numpy as np
import pandas as pd

from entailbench.core.item import DERIVATION, ENTAILED, INQUIRY, PROOF
from entailbench.core.reply import FAILED, FILTERED, MISSING, OK, REFUSED, TOO_LONG, TRUNCATED, UNREADABLE
from entailbench.metrics.cells import GROUPS, RUN, SPLITS
from entailbench.metrics.intervals import Array, Statistic, amount, correlation, gaps, mean, share
from entailbench.tasks.registry import tasks

FAILURES = (UNREADABLE, TRUNCATED, REFUSED, FILTERED, TOO_LONG, MISSING, FAILED)
LABELS = ("true", "false", "unknown")
BINS = 10
_CALL_COUNTS = ("spare_look_ups", "faulty_calls")


def _balanced_accuracy(_: Array, *totals: Array) -> Array:
    """Returns the mean recall of the labels that occur in the gold, or NaN if fewer than two do."""
    due, right = np.array(totals[: len(LABELS)]), np.array(totals[len(LABELS) :])
    labels = (due > 0).sum(axis=0)
    return np.where(labels > 1, np.where(due > 0, right / due, 0).sum(axis=0) / labels, np.nan)


def _matthews(n: Array, right: Array, *totals: Array) -> Array:
    """Returns Gorodkin's multiclass MCC. It is NaN if the gold has one label, and 0 if the answers are all alike."""
    due, said = np.array(totals[: len(LABELS)]), np.array(totals[len(LABELS) :])
    gold_variance = n**2 - (due**2).sum(axis=0)
    answer_variance = n**2 - (said**2).sum(axis=0) - (n - said.sum(axis=0)) ** 2
    value = (right * n - (due * said).sum(axis=0)) / np.sqrt(gold_variance * answer_variance)
    return np.where(gold_variance > 0, np.where(answer_variance > 0, value, 0), np.nan)


def _pearson(n: Array, x: Array, y: Array, xx: Array, yy: Array, xy: Array) -> Array:
    x_variance, y_variance = n * xx - x**2, n * yy - y**2
    value = (n * xy - x * y) / np.sqrt(x_variance * y_variance)
    return np.where(y_variance > 0, np.where(x_variance > 0, value, 0), np.nan)


def _per_label(prefix: str) -> list[str]:
    return [f"{prefix}_{label}" for label in LABELS]


SLICED = [  # These are computed for every slice.
    *map(mean, ("accuracy", "calibration", "hallucination", "coverage", "brier", "steps_coverage")),
    *map(mean, ("proof_valid", "label_accuracy", "unproved_label", "lucky_guess")),
    *(mean(name, amount) for name in _CALL_COUNTS),
    Statistic("balanced_accuracy", _per_label("due") + _per_label("right"), _balanced_accuracy, share),
    Statistic("mcc", ["right", *_per_label("due"), *_per_label("said")], _matthews, correlation),
    Statistic("ece", [f"gap_{i}" for i in range(BINS)], lambda n, *sums: sum(map(np.abs, sums)) / n, gaps),
    mean("reported_steps", amount),
    mean("steps_less_depth", lambda spread: amount(spread, -np.inf)),
]
WHOLE = [  # These are computed only for the slice `all`.
    *(mean(name) for name in (*FAILURES, "no_confidence") if name != FAILED),  # That one counts left-out replies too.
    Statistic("steps_depth_correlation", ["reported_steps", "depth", "xx", "yy", "xy"], _pearson, correlation),
]


def confidence_bin(confidence: "pd.Series[float]") -> "pd.Series[float]":
    """Returns each confidence's bin number. A bin includes its lower end, and the last one also includes 1."""
    return (confidence * BINS + 1e-9).floordiv(1).clip(upper=BINS - 1)


def measures(scores: pd.DataFrame) -> pd.DataFrame:
    """Returns each reply's keys, and the columns that the statistics sum. A column is NaN where it does not apply.

    `due_*` marks the gold label, and `said_*` the given one. A reply with no answer counts as the wrong one of two
    labels, or as a fourth beside three.
    """
    label_count = scores["answer_type"].map({name: len(one.labels) for name, one in tasks().items()})
    due, said = (scores[name].astype(object).str[0] for name in ("gold", "answer"))
    label_count = label_count.mask((scores["answer_type"] == PROOF) & due.isin(LABELS), 2)  # The others are choices.
    is_ok, is_right, is_label = scores["status"] == OK, scores["score"] == 1, label_count > 0
    has_label, valid = (said == due).astype(float), scores.reindex(columns=["proof_valid"])["proof_valid"].astype(float)
    is_said = is_right | (said == due)  # A proof's label may be right though its score is not 1.
    said = said.mask((label_count == 2) & ~is_said, due.map({"true": "false", "false": "true"}))
    confidence = scores["confidence"].astype(float).where(is_ok)
    gap, bins = confidence - is_right, confidence_bin(confidence)
    # Only an entailed fact has a proof. An unentailed item's depth is copied from the item that it is paired with.
    depth = scores["depth"].astype(float).where(scores["evidence"] == ENTAILED)
    steps = scores["steps"].astype(float).where(is_ok & depth.notna())
    labels = {"right": is_said}
    for label in LABELS:
        labels |= {f"due_{label}": due == label, f"said_{label}": said == label}
        labels[f"right_{label}"] = labels[f"due_{label}"] & is_said
    values = {
        "accuracy": scores["score"],
        "calibration": scores["calibration"],
        "hallucination": scores["hallucination"],
        "proof_valid": valid,
        "label_accuracy": has_label.where(scores["answer_type"].isin([PROOF, DERIVATION, INQUIRY])),
        **{name: scores.reindex(columns=[name])[name] for name in ("lucky_guess", *_CALL_COUNTS)},
        "unproved_label": (has_label * (1 - valid)),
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
