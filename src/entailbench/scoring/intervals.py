"""Estimates with 95% intervals that allow for items sharing a group.

Each function takes tables of sums and counts, indexed by a cell's keys and then by group.
"""

import numpy as np
import pandas as pd
from scipy.special import stdtrit

OUTCOMES = ["tp", "fp", "fn", "tn"]


def cluster_means(sums: pd.DataFrame, counts: pd.DataFrame) -> pd.DataFrame:
    """From each group's sums and counts: the mean, and a 95% Wilson interval at the effective sample size."""
    table = _moments(sums, counts)
    n, groups = table["n"].to_numpy(float), table["groups"].to_numpy(float)
    mean = table["total"].to_numpy(float) / n
    with np.errstate(divide="ignore", invalid="ignore"):
        variance = table["spread"].to_numpy(float) / n**2 * groups / (groups - 1)
        # With no variation to go by, each group counts as one observation.
        size = np.where(variance > 1e-18, np.minimum(mean * (1 - mean) / variance, n), groups)
        t = _student(groups)
        centre = (mean + t**2 / (2 * size)) / (1 + t**2 / size)
        reach = t * np.sqrt(mean * (1 - mean) / size + t**2 / (4 * size**2)) / (1 + t**2 / size)
    bounds = {"low": np.clip(centre - reach, 0, mean), "high": np.clip(centre + reach, mean, 1)}
    return pd.DataFrame({"value": mean, **bounds, "n": n.astype(int)}, index=table.index).reset_index()


def cluster_changes(sums: pd.DataFrame, counts: pd.DataFrame) -> pd.DataFrame:
    """Mean differences between two shares on the same items, with Student's interval over the groups."""
    table = _moments(sums, counts)
    n, groups = table["n"].to_numpy(float), table["groups"].to_numpy(float)
    mean = table["total"].to_numpy(float) / n
    with np.errstate(divide="ignore", invalid="ignore"):
        error = np.sqrt(table["spread"].to_numpy(float) * groups / (groups - 1)) / n
        # With no variation to go by, as many groups could differ as could have been missed by chance.
        reach = np.where(
            error > 1e-9, _student(groups) * error, np.where(groups > 1, 1 - 0.025 ** (1 / groups), np.nan)
        )
    bounds = {"low": np.maximum(mean - reach, -1), "high": np.minimum(mean + reach, 1)}
    return pd.DataFrame({"value": mean, **bounds, "n": n.astype(int)}, index=table.index).reset_index()


def cluster_mcc(sums: pd.DataFrame) -> pd.DataFrame:
    """Matthews' correlation from each group's `OUTCOMES`, by the delta method on Fisher's scale.

    It is left out where the gold is all alike. It is 0 where the answers are, and has no interval there or at -1 or 1.
    """
    sums = sums[OUTCOMES][sums[OUTCOMES].sum(axis=1) > 0]
    cell = list(sums.index.names[:-1])
    totals = sums.groupby(cell).transform("sum")
    sums = sums[(totals["tp"] + totals["fn"] > 0) & (totals["tn"] + totals["fp"] > 0)]
    tp, fp, fn, tn = sums.groupby(cell).transform("sum").to_numpy(float).T
    said_yes, is_yes, said_no, is_no = tp + fp, tp + fn, tn + fn, tn + fp
    with np.errstate(divide="ignore", invalid="ignore"):
        scale = np.sqrt(said_yes * is_yes * said_no * is_no)
        value = np.where(scale > 0, (tp * tn - fp * fn) / scale, 0)
        margins = [(tn, said_yes, is_yes), (-fn, said_yes, is_no), (-fp, said_no, is_yes), (tp, said_no, is_no)]
        slopes = np.array([other / scale - value * (1 / row + 1 / column) / 2 for other, row, column in margins])
        pull = (slopes.T * sums.to_numpy(float)).sum(axis=1)  # These add up to 0, as the value is free of scale.
        each = pd.DataFrame({"value": value, "spread": pull**2, "n": sums.sum(axis=1), "groups": 1}, index=sums.index)
        table = each.groupby(cell).agg({"value": "first", "spread": "sum", "n": "sum", "groups": "sum"})
        value, groups = table["value"].to_numpy(float), table["groups"].to_numpy(float)
        error = np.sqrt(table["spread"].to_numpy(float) * groups / (groups - 1))
        reach = np.where(error > 1e-9, _student(groups) * error / (1 - value**2), np.nan)
        bounds = {"low": np.tanh(np.arctanh(value) - reach), "high": np.tanh(np.arctanh(value) + reach)}
    found = pd.DataFrame({"metric": "mcc", "value": value, **bounds, "n": table["n"].astype(int)}, index=table.index)
    return found.reset_index()


def _student(groups: np.ndarray) -> np.ndarray:
    return np.asarray(stdtrit(np.where(groups > 1, groups - 1, np.nan), 0.975))


def _moments(sums: pd.DataFrame, counts: pd.DataFrame) -> pd.DataFrame:
    cell = list(sums.index.names[:-1])
    expected = counts * (sums.groupby(cell).transform("sum") / counts.groupby(cell).transform("sum"))
    parts = {"total": sums, "n": counts, "groups": counts > 0, "spread": (sums - expected) ** 2}
    table = pd.DataFrame(
        {name: part.groupby(cell).sum().rename_axis(columns="metric").stack() for name, part in parts.items()}
    )
    return table[table["n"] > 0]
