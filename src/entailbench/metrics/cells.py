"""Cuts rows into cells, one for each combination of the `CELL` keys, and estimates statistics in each."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import product

import numpy as np
import pandas as pd
from scipy import sparse

from entailbench.core.item import ALL
from entailbench.metrics.intervals import Array, Grouping, Statistic, jackknife, mean, p_value

RUN = ["suite", "model", "mode"]
SPLITS = ["part", "setting", "answer_type"]
CELL = ["suite", "part", "model", "mode", "setting", "answer_type", "slice"]
KEYS = [*CELL, "scoring", "metric"]
GROUPS = ["group_id", "concept_id"]  # Rows that share either are correlated. Only some suites have the second.
FIGURES = ["value", "low", "high", "n", "groups"]
Labels = Sequence["pd.Series[str]"]


def _subsets(columns: Sequence[str]) -> list[list[str]]:
    choices = product((False, True), repeat=len(columns))
    return [[name for name, is_kept in zip(columns, kept, strict=True) if is_kept] for kept in choices]


def estimate_by_cell(
    rows: pd.DataFrame,
    slices: Labels = (),
    statistics: Sequence[Statistic] | None = None,
    splits: Sequence[Sequence[str]] | None = None,
    tested: bool = False,
) -> pd.DataFrame:
    """Estimates statistics for each suite, model and mode, in each slice, split by each list of columns in `splits`.

    The defaults are the means of the float columns, and every subset of `SPLITS`. Each of `slices` labels some rows
    by their index, and may label a row twice. If `tested`, each mean gets a `p` for its difference from 0.
    """
    names = [*KEYS, *FIGURES, "p"] if tested else [*KEYS, *FIGURES]
    if rows.empty:
        return pd.DataFrame({name: [] for name in names})
    statistics = statistics or [mean(name) for name in rows.select_dtypes(float).columns]
    splits = splits or _subsets([name for name in SPLITS if name in rows])
    labels = pd.concat([pd.Series(ALL, rows.index), *(one.dropna() for one in slices)]).astype("category")
    positions, which = rows.index.get_indexer(labels.index), labels.cat.codes.to_numpy()
    runs = rows.groupby(RUN, observed=True).ngroup().to_numpy()
    found: list[dict[str, Array]] = []
    owners = np.where(positions < 0, -1, runs[positions])
    for run in np.unique(runs):
        own, is_own = np.flatnonzero(runs == run), owners == run
        members = np.searchsorted(own, positions[is_own])
        given = (rows.iloc[own], members, which[is_own], labels.cat.categories.to_numpy(object))
        groupings = [_Cells(*given, name) for name in GROUPS if name in rows and given[0][name].notna().all()]
        estimates = [cells.estimates(splits, statistics, tested) for cells in groupings]
        found += map(_most_cautious, zip(*estimates, strict=True))
    table = pd.DataFrame({name: np.concatenate([part[name] for part in found]) if found else [] for name in names})
    return table.drop_duplicates(KEYS)  # A suite whose only part is called "all" gives each row twice.


def _most_cautious(parts: Sequence[dict[str, Array]]) -> dict[str, Array]:
    """Merges the same cells' figures under each grouping, keeping the widest interval, fewest groups and largest p."""
    choices = {"low": np.min, "high": np.max, "groups": np.min, "p": np.max}
    merged = {name: pick([part[name] for part in parts], axis=0) for name, pick in choices.items() if name in parts[0]}
    return parts[0] | merged


class _Cells:
    """The cells of one run. Row number `members[i]` is in the slice `names[labels[i]]`, and `group` names a column."""

    def __init__(self, rows: pd.DataFrame, members: Array, labels: Array, names: Array, group: str) -> None:
        groups = pd.factorize(rows[group])[0][members]
        order = np.argsort(groups, kind="stable")
        self._members, self._labels, self._groups = members[order], labels[order].astype(np.int64), groups[order]
        self._rows, self._names = rows, names
        self._codes = {name: pd.factorize(rows[name]) for name in SPLITS if name in rows}
        self._run = {name: rows[name].iloc[0] for name in RUN} | dict.fromkeys(SPLITS, ALL) | {"scoring": "strict"}

    def estimates(
        self, splits: Sequence[Sequence[str]], statistics: Sequence[Statistic], tested: bool
    ) -> Iterator[dict[str, Array]]:
        """Yields the metric table's columns for each split and statistic. Splits that cut alike are estimated once."""
        batches, known = self._batches(statistics), {}
        for split in splits:
            varying = tuple(name for name in split if len(self._codes[name][1]) > 1)
            if varying not in known:
                with np.errstate(divide="ignore", invalid="ignore"):
                    known[varying] = dict(self._estimate(varying, batches, tested))
            for name in (one.name for one in statistics if one.name in known[varying]):
                yield self._with_keys(split, name, **known[varying][name])

    def _batches(self, statistics: Sequence[Statistic]) -> list["_Batch"]:
        alike: dict[bytes, list[Statistic]] = defaultdict(list)
        for statistic in statistics:
            if (is_counted := self._rows[statistic.columns[0]].notna().to_numpy()).any():
                alike[is_counted.tobytes()].append(statistic)
        return [_Batch(self._rows, own) for own in alike.values()]

    def _with_keys(self, split: Sequence[str], metric: str, first: Array, **figures: Array) -> dict[str, Array]:
        """Adds the key columns to the figures. It reads each cell's keys from the cell's `first` member."""
        keys = {name: np.full(len(first), value, object) for name, value in (self._run | {"metric": metric}).items()}
        for name in split:
            codes, values = self._codes[name]
            keys[name] = np.asarray(values, object)[codes[self._members[first]]]
        return keys | {"slice": self._names[self._labels[first]]} | figures

    def _estimate(
        self, split: Sequence[str], batches: Sequence["_Batch"], tested: bool
    ) -> Iterator[tuple[str, dict[str, Array]]]:
        """Yields each statistic's name and its figures by cell. `first` is the position of a cell's first member."""
        key = self._labels
        for codes, values in (self._codes[name] for name in split):
            key = key * len(values) + codes[self._members]
        ordered = np.argsort(key.astype(np.min_scalar_type(key.max())), kind="stable")  # Short keys sort faster.
        members, key, groups = self._members[ordered], key[ordered], self._groups[ordered]
        for batch in batches:
            kept = np.flatnonzero(batch.is_counted[members])
            opens_cell = np.diff(key[kept], prepend=-1) != 0
            starts = np.flatnonzero(opens_cell | (np.diff(groups[kept], prepend=-1) != 0))
            cells = Grouping(np.flatnonzero(opens_cell[starts]), np.diff(starts, append=len(kept)).astype(float))
            sums = batch.sums(members[kept], starts)
            shared = {"first": ordered[kept[opens_cell]], "n": cells.n.astype(int), "groups": cells.groups}
            for statistic in batch.statistics:
                spread = jackknife(statistic, cells, [sums[name] for name in statistic.columns])
                low, high = statistic.bounds(spread)
                part = shared | {"value": spread.value, "low": low, "high": high}
                part |= {"p": p_value(spread)} if tested else {}
                yield statistic.name, {name: values[~np.isnan(spread.value)] for name, values in part.items()}


class _Batch:
    """Statistics that count the same rows, and so share their groups."""

    def __init__(self, rows: pd.DataFrame, statistics: Sequence[Statistic]) -> None:
        self.statistics, self.is_counted = statistics, rows[statistics[0].columns[0]].notna().to_numpy()
        self._names = list(dict.fromkeys(name for statistic in statistics for name in statistic.columns))
        self._values = np.ascontiguousarray(rows[self._names].to_numpy(float))

    def sums(self, members: Array, starts: Array) -> dict[str, Array]:
        """Sums each column over consecutive stretches of the rows `members`. The stretches begin at `starts`."""
        layout = (np.ones(len(members)), members, np.append(starts, len(members)))
        sums = sparse.csr_array(layout, shape=(len(starts), len(self._values))) @ self._values
        return dict(zip(self._names, np.ascontiguousarray(sums.T), strict=True))
