"""Estimates with 95% intervals that allow for the correlation within a group of items.

Every statistic is a function of a cell's column totals. Its variance comes from leaving out one group at a time (the
cluster jackknife), and its degrees of freedom from the groups' sizes (Bell and McCaffrey), so that a few large groups
do not pass for many.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.special import ndtr, stdtr, stdtrit

Array = np.ndarray
LEVEL = 0.05
_NO_VARIATION = 1e-9


class Grouping:
    """The groups of several cells, in order. `starts` has each cell's first group, and `sizes` each group's size."""

    def __init__(self, starts: Array, sizes: Array) -> None:
        self._starts, self.sizes = starts, sizes
        self.groups, self.n = np.diff(starts, append=len(sizes)), self.total(sizes)
        n = self.per_group(self.n)
        weight, self.n_without = sizes / n, n - sizes
        pull = weight**2 / (1 - weight)
        freedom = 1 / (self.total(weight**2 - pull**2) + self.total(pull) ** 2)
        self.freedom = np.where(self.groups > 1, np.maximum(freedom, 1), np.nan)
        self.student = np.asarray(stdtrit(self.freedom, 1 - LEVEL / 2))

    def total(self, values: Array) -> Array:
        """Takes a value for each group, and returns their sum in each cell."""
        return np.asarray(np.add.reduceat(values, self._starts, dtype=float))

    def per_group(self, values: Array) -> Array:
        """Takes a value for each cell, and repeats it for each of the cell's groups."""
        return np.repeat(values, self.groups)

    @property
    def unseen_share(self) -> Array:
        """The largest share of groups that could differ from all those seen, and still have been missed by chance."""
        return np.asarray(1 - (LEVEL / 2) ** (1 / self.groups))


class Spread(NamedTuple):
    """A statistic's `value` and standard `error` in each cell. `sums` has each column's sum in each group."""

    value: Array
    error: Array
    cells: Grouping
    sums: Sequence[Array]

    @property
    def half_width(self) -> Array:
        return np.asarray(self.cells.student * self.error)


Bounds = Callable[[Spread], tuple[Array, Array]]


@dataclass(frozen=True)
class Statistic:
    """`value` takes the number of rows and each column's total. Rows whose first column is NaN are skipped."""

    name: str
    columns: Sequence[str]
    value: Callable[..., Array]
    bounds: Bounds


def share(spread: Spread) -> tuple[Array, Array]:
    """Returns Wilson's interval for a proportion, at the effective sample size.

    A few errors cannot show how strongly errors cluster. So the fewer there are, the nearer that size is moved to
    what it would be if each group were all right or all wrong.
    """
    mean, t = np.clip(spread.value, 0, 1), spread.cells.student
    least = spread.cells.n**2 / spread.cells.total(spread.cells.sizes**2)
    seen = np.where(spread.error > _NO_VARIATION, mean * (1 - mean) / spread.error**2, least)
    size = seen * np.minimum(least / seen, 1) ** (1 / (1 + seen * np.minimum(mean, 1 - mean)))
    centre = (mean + t**2 / (2 * size)) / (1 + t**2 / size)
    half_width = t * np.sqrt(mean * (1 - mean) / size + t**2 / (4 * size**2)) / (1 + t**2 / size)
    return _clipped(spread, centre - half_width, centre + half_width, 0, 1)


def change(spread: Spread) -> tuple[Array, Array]:
    """Returns Student's interval for a difference of shares. If no group varies, it allows for unseen groups."""
    is_flat, value, unseen = spread.error <= _NO_VARIATION, spread.value, spread.cells.unseen_share
    low = np.where(is_flat, value - unseen * (1 + value), value - spread.half_width)
    high = np.where(is_flat, value + unseen * (1 - value), value + spread.half_width)
    return _clipped(spread, low, high, -1, 1)


def amount(spread: Spread, least: float = 0) -> tuple[Array, Array]:
    """Returns Student's interval for a mean that has no upper bound."""
    return _clipped(spread, spread.value - spread.half_width, spread.value + spread.half_width, least, np.inf)


def correlation(spread: Spread) -> tuple[Array, Array]:
    """Returns Student's interval for a correlation, computed on Fisher's z scale."""
    value = np.clip(spread.value, -1, 1)
    error = np.where(spread.error > _NO_VARIATION, spread.error / (1 - value**2), 1 / np.sqrt(spread.cells.groups))
    low, high = (np.tanh(np.arctanh(value) + sign * spread.cells.student * error) for sign in (-1, 1))
    low = np.where(value > 1 - _NO_VARIATION, 1 - 2 * spread.cells.unseen_share, low)
    return _clipped(spread, low, np.where(value < _NO_VARIATION - 1, 2 * spread.cells.unseen_share - 1, high), -1, 1)


def gaps(spread: Spread) -> tuple[Array, Array]:
    """Returns an interval for a sum of absolute gaps, such as the ECE, lowered by the bias that noise adds to it.

    For the lower end, the bias is estimated as if each gap were one standard error nearer to 0.
    """
    cells, inflation = spread.cells, np.zeros((2, len(spread.value)))
    for sums in spread.sums:
        gap = cells.total(sums) / cells.n
        noise = np.sqrt(cells.total((sums - cells.sizes * cells.per_group(gap)) ** 2)) / cells.n
        z = np.maximum(np.abs(gap) / noise - [[1], [0]], 0)
        inflation += np.nan_to_num(2 * noise * (np.exp(-(z**2) / 2) / np.sqrt(2 * np.pi) - z * ndtr(-z)))
    half_width = np.where(spread.error > _NO_VARIATION, spread.half_width, spread.cells.unseen_share)
    return _clipped(spread, spread.value - inflation[0] - half_width, spread.value - inflation[1] + half_width, 0, 1)


def _clipped(spread: Spread, low: Array, high: Array, least: float, most: float) -> tuple[Array, Array]:
    """Clips each interval to the range and extends it to the value. An undefined interval becomes the whole range."""
    is_unknown, value = np.isnan(low + high + spread.error + spread.cells.freedom), np.clip(spread.value, least, most)
    low, high = np.clip(low, least, value), np.clip(high, value, most)
    return np.where(is_unknown, least, low), np.where(is_unknown, most, high)


def mean(name: str, bounds: Bounds = share) -> Statistic:
    return Statistic(name, [name], lambda n, total: total / n, bounds)


def jackknife(statistic: Statistic, cells: Grouping, sums: Sequence[Array]) -> Spread:
    """Computes the statistic in each cell, and its standard error by leaving out one group at a time."""
    totals = [cells.total(column) for column in sums]
    value = statistic.value(cells.n, *totals)
    rests = (cells.per_group(total) - column for total, column in zip(totals, sums, strict=True))
    shifts = statistic.value(cells.n_without, *rests) - cells.per_group(value)
    return Spread(value, np.sqrt(cells.total(shifts**2) * (cells.groups - 1) / cells.groups), cells, sums)


def p_value(spread: Spread) -> Array:
    """Returns the two-sided p of Student's test that the mean is 0, but no less than a sign test could give."""
    floor = 2.0 ** (1 - spread.cells.total(np.abs(spread.sums[0]) > _NO_VARIATION))
    student = 2 * stdtr(spread.cells.freedom, -np.abs(spread.value / spread.error))
    return np.asarray(np.clip(np.fmax(student, floor), 0, 1))
