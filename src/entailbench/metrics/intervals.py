"""Estimates with 95% intervals that allow for the items of one group being alike.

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
    """The groups of some cells, cell after cell. `starts` has each cell's first, and `sizes` each group's rows."""

    def __init__(self, starts: Array, sizes: Array) -> None:
        self._starts, self.sizes = starts, sizes
        self.groups, self.n = np.diff(starts, append=len(sizes)), self.total(sizes)
        n = self.each(self.n)
        weight, self.n_without = sizes / n, n - sizes
        pull = weight**2 / (1 - weight)
        freedom = 1 / (self.total(weight**2 - pull**2) + self.total(pull) ** 2)
        self.freedom = np.where(self.groups > 1, np.maximum(freedom, 1), np.nan)
        self.student = np.asarray(stdtrit(self.freedom, 1 - LEVEL / 2))

    def total(self, values: Array) -> Array:
        """From a value for each group to their sum in each cell."""
        return np.asarray(np.add.reduceat(values, self._starts, dtype=float))

    def each(self, values: Array) -> Array:
        """From a value for each cell to a copy for each of its groups."""
        return np.repeat(values, self.groups)

    @property
    def unseen(self) -> Array:
        """The share of groups that could differ from all those seen, and have been missed by chance."""
        return np.asarray(1 - (LEVEL / 2) ** (1 / self.groups))


class Spread(NamedTuple):
    """`value` and `error` have one entry per cell. `sums` has each column's sum in each group."""

    value: Array
    error: Array
    cells: Grouping
    sums: Sequence[Array]

    @property
    def reach(self) -> Array:
        return np.asarray(self.cells.student * self.error)


Bounds = Callable[[Spread], tuple[Array, Array]]


@dataclass(frozen=True)
class Statistic:
    """`value` takes the number of rows, and then each column's total. Rows count where the first column has a value."""

    name: str
    columns: Sequence[str]
    value: Callable[..., Array]
    bounds: Bounds


def share(spread: Spread) -> tuple[Array, Array]:
    """Wilson's interval, at the effective sample size.

    A few misses cannot show how far misses cluster. So the fewer there are, the nearer that size is moved to what it
    would be if each group were all right or all wrong.
    """
    mean, t = np.clip(spread.value, 0, 1), spread.cells.student
    least = spread.cells.n**2 / spread.cells.total(spread.cells.sizes**2)
    seen = np.where(spread.error > _NO_VARIATION, mean * (1 - mean) / spread.error**2, least)
    size = seen * np.minimum(least / seen, 1) ** (1 / (1 + seen * np.minimum(mean, 1 - mean)))
    centre = (mean + t**2 / (2 * size)) / (1 + t**2 / size)
    reach = t * np.sqrt(mean * (1 - mean) / size + t**2 / (4 * size**2)) / (1 + t**2 / size)
    return _within(spread, centre - reach, centre + reach, 0, 1)


def change(spread: Spread) -> tuple[Array, Array]:
    """Student's interval, for a difference between two shares."""
    is_flat, value, reach = spread.error <= _NO_VARIATION, spread.value, spread.reach
    low = np.where(is_flat, value - spread.cells.unseen * (1 + value), value - reach)
    return _within(spread, low, np.where(is_flat, value + spread.cells.unseen * (1 - value), value + reach), -1, 1)


def amount(spread: Spread, least: float = 0) -> tuple[Array, Array]:
    """Student's interval, for a mean that has no upper bound."""
    return _within(spread, spread.value - spread.reach, spread.value + spread.reach, least, np.inf)


def correlation(spread: Spread) -> tuple[Array, Array]:
    """Student's interval on Fisher's scale."""
    value = np.clip(spread.value, -1, 1)
    error = np.where(spread.error > _NO_VARIATION, spread.error / (1 - value**2), 1 / np.sqrt(spread.cells.groups))
    low, high = (np.tanh(np.arctanh(value) + sign * spread.cells.student * error) for sign in (-1, 1))
    low = np.where(value > 1 - _NO_VARIATION, 1 - 2 * spread.cells.unseen, low)
    return _within(spread, low, np.where(value < _NO_VARIATION - 1, 2 * spread.cells.unseen - 1, high), -1, 1)


def gaps(spread: Spread) -> tuple[Array, Array]:
    """For a sum of absolute gaps, which noise inflates. The lower end takes each gap to be an error smaller."""
    cells, inflation = spread.cells, np.zeros((2, len(spread.value)))
    for sums in spread.sums:
        gap = cells.total(sums) / cells.n
        noise = np.sqrt(cells.total((sums - cells.sizes * cells.each(gap)) ** 2)) / cells.n
        z = np.maximum(np.abs(gap) / noise - [[1], [0]], 0)
        inflation += np.nan_to_num(2 * noise * (np.exp(-(z**2) / 2) / np.sqrt(2 * np.pi) - z * ndtr(-z)))
    reach = np.where(spread.error > _NO_VARIATION, spread.reach, spread.cells.unseen)
    return _within(spread, spread.value - inflation[0] - reach, spread.value - inflation[1] + reach, 0, 1)


def _within(spread: Spread, low: Array, high: Array, least: float, most: float) -> tuple[Array, Array]:
    """Where nothing can be said, as with one group, the interval is the whole range."""
    is_unknown, value = np.isnan(low + high + spread.error + spread.cells.freedom), np.clip(spread.value, least, most)
    return np.where(is_unknown, least, np.clip(low, least, value)), np.where(
        is_unknown, most, np.clip(high, value, most)
    )


def mean(name: str, bounds: Bounds = share) -> Statistic:
    return Statistic(name, [name], lambda n, total: total / n, bounds)


def spread_of(statistic: Statistic, cells: Grouping, sums: Sequence[Array]) -> Spread:
    totals = [cells.total(column) for column in sums]
    value = statistic.value(cells.n, *totals)
    rests = (cells.each(total) - column for total, column in zip(totals, sums, strict=True))
    shifts = statistic.value(cells.n_without, *rests) - cells.each(value)
    return Spread(value, np.sqrt(cells.total(shifts**2) * (cells.groups - 1) / cells.groups), cells, sums)


def p_value(spread: Spread) -> Array:
    """Of a mean difference, against none. It is never below what the signs of the groups that differ can show."""
    floor = 2.0 ** (1 - spread.cells.total(np.abs(spread.sums[0]) > _NO_VARIATION))
    student = 2 * stdtr(spread.cells.freedom, -np.abs(spread.value / spread.error))
    return np.asarray(np.clip(np.fmax(student, floor), 0, 1))
