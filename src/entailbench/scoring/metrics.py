"""Means of the scores over every split, with intervals that allow for items sharing a group."""

from itertools import product

import numpy as np
import pandas as pd
from scipy.special import stdtrit

from entailbench.models.reply import FILTERED, MISSING, OK, REFUSED, TOO_LONG, TRUNCATED
from entailbench.scoring.score import UNREADABLE, USAGE

ALL = "all"
FAILURES = (UNREADABLE, TRUNCATED, REFUSED, FILTERED, TOO_LONG, MISSING)
_ALWAYS = ["suite", "model", "mode"]
_SPLITS = ["part", "setting", "answer_type"]
KEYS = ["suite", "part", "model", "mode", "setting", "answer_type", "slice", "scoring", "metric"]


def compute_metrics(scores: pd.DataFrame) -> pd.DataFrame:
    values = pd.DataFrame(
        {
            "accuracy": scores["score"],
            "calibration": scores["calibration"],
            "hallucination": scores["hallucination"],
            "coverage": scores["status"] == OK,
            **{status: scores["status"] == status for status in FAILURES},
            "no_confidence": (scores["status"] == OK) & scores["confidence"].isna(),
        }
    ).astype(float)
    depth = scores["depth"].astype("Int64")
    slices = [
        pd.Series(ALL, index=scores.index),
        (depth > 0).map({True: "inferred", False: "asserted"}),
        "depth=" + depth.astype("string"),
        "evidence=" + scores["evidence"].astype("string"),
        "family=" + scores["family"].astype("string"),
    ]
    found = []
    for labels, kept in product(slices, product((True, False), repeat=len(_SPLITS))):
        splits = [name for name, keep in zip(_SPLITS, kept, strict=True) if keep]
        by = [*(scores[name] for name in _ALWAYS + splits), labels.rename("slice"), scores["group_id"]]
        groups = values.groupby(by)
        means = cluster_means(groups.sum(), groups.count())
        found.append(means.assign(scoring="strict", **{name: ALL for name in _SPLITS if name not in splits}))
    found += [_usage(scores, splits) for splits in ([], ["part"])]
    # A suite whose only part is called "all" gives each row twice.
    metrics = pd.concat(found).drop_duplicates(KEYS)
    return metrics.sort_values(KEYS)[[*KEYS, "value", "low", "high", "n"]].reset_index(drop=True)


def _usage(scores: pd.DataFrame, splits: list[str]) -> pd.DataFrame:
    """Total tokens and cost, and the mean latency. `n` counts the replies for which each is known."""
    groups = scores[USAGE].astype(float).groupby([scores[name] for name in _ALWAYS + splits])
    parts = {"value": groups.sum().assign(seconds=groups.mean()["seconds"]), "n": groups.count()}
    table = pd.DataFrame({name: part.rename_axis(columns="metric").stack() for name, part in parts.items()})
    table = table[table["n"] > 0].reset_index().replace({"metric": {"seconds": "latency_seconds"}})
    return table.assign(scoring="strict", slice=ALL, **{name: ALL for name in _SPLITS if name not in splits})


def cluster_means(sums: pd.DataFrame, counts: pd.DataFrame) -> pd.DataFrame:
    """From each group's sums and counts: the mean, and a 95% Wilson interval at the effective sample size."""
    cell = list(sums.index.names[:-1])
    expected = counts * (sums.groupby(cell).transform("sum") / counts.groupby(cell).transform("sum"))
    parts = {"total": sums, "n": counts, "groups": counts > 0, "spread": (sums - expected) ** 2}
    table = pd.DataFrame(
        {name: part.groupby(cell).sum().rename_axis(columns="metric").stack() for name, part in parts.items()}
    )
    table = table[table["n"] > 0]
    n, groups = table["n"].to_numpy(float), table["groups"].to_numpy(float)
    mean = table["total"].to_numpy(float) / n
    with np.errstate(divide="ignore", invalid="ignore"):
        variance = table["spread"].to_numpy(float) / n**2 * groups / (groups - 1)
        # With no variation to go by, each group counts as one observation.
        size = np.where(variance > 1e-18, np.minimum(mean * (1 - mean) / variance, n), groups)
        t = stdtrit(np.where(groups > 1, groups - 1, np.nan), 0.975)
        centre = (mean + t**2 / (2 * size)) / (1 + t**2 / size)
        reach = t * np.sqrt(mean * (1 - mean) / size + t**2 / (4 * size**2)) / (1 + t**2 / size)
    bounds = {"low": np.clip(centre - reach, 0, mean), "high": np.clip(centre + reach, mean, 1)}
    return pd.DataFrame({"value": mean, **bounds, "n": n.astype(int)}, index=table.index).reset_index()
