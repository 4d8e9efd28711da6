"""Estimates the level at which a model's success, corrected for chance, falls to a half.

Success is taken to fall along a logistic curve. Its middle and steepness are unknown, and so are its top, since models
slip, and its bottom, since a model that is lost may guess or give no answer. Each such curve on a grid is weighed
by how well it fits, and the breaking level is read from the weights.
"""

import math
from collections.abc import Collection, Sequence
from functools import lru_cache
from itertools import product
from typing import NamedTuple

import numpy as np

from entailbench.metrics.intervals import LEVEL, Array

STEP, MARGIN = 0.05, 3  # The grid of breaking levels, and how far it reaches past the suite's own levels.
_SLOPES = (0.5, 0.8, 1.25, 2, 3.2, 5, 10)
_SLIPS = {0.002: 0.35, 0.02: 0.25, 0.05: 0.2, 0.1: 0.12, 0.2: 0.08}  # Each with its prior weight.
_BOTTOMS = {1: 0.6, 0.5: 0.15, 0.02: 0.25}  # As shares of the chance of a right guess.
_LEAST_SUCCESS = 0.002


class Tally(NamedTuple):
    """One group's replies: its level, their number, and the sum of their successes."""

    level: int
    replies: int
    successes: float


class Estimate(NamedTuple):
    """The 95% interval, whose end is infinite if it lies outside the levels. `value` is NaN if it lies outside too."""

    value: float
    low: float
    high: float


def success(score: float, is_set: bool) -> float:
    """A set counts only if it is wholly right, since listing every name earns part of its score."""
    return float(score == 1) if is_set else score


@lru_cache(maxsize=16)
def _curves(levels: tuple[int, ...], chance: float) -> tuple[Array, Array, Array]:
    """Returns the grid of breaking levels, each shape's prior weight, and success by level, grid point and shape."""
    grid = np.arange(min(levels) - MARGIN, max(levels) + MARGIN + STEP / 2, STEP)
    slope, slip, share = np.array(list(product(_SLOPES, _SLIPS, _BOTTOMS))).T
    weights = np.array([_SLIPS[a] * _BOTTOMS[b] for _, a, b in product(_SLOPES, _SLIPS, _BOTTOMS)])
    top, bottom, half = 1 - slip * (1 - chance), np.maximum(share * chance, _LEAST_SUCCESS), (1 + chance) / 2
    past = np.array(levels)[:, None, None] - grid[:, None]
    odds = (top - half) / (half - bottom) * np.exp(np.minimum(slope * past, 50))
    return grid, weights, bottom + (top - bottom) / (1 + odds)


class Fit:
    def __init__(self, levels: Collection[int], chance: float, tallies: Sequence[Tally]) -> None:
        """`levels` are all that the suite has, and `chance` is the success of a guess."""
        self._levels = tuple(sorted(levels))
        self._grid, prior, self._success = _curves(self._levels, chance)
        at = np.searchsorted(self._levels, [one.level for one in tallies])
        replies, wins = (np.array([one[column] for one in tallies], float) for column in (1, 2))
        right, asked = (np.bincount(at, own, len(self._levels)) for own in (wins, replies))
        seen = np.flatnonzero(asked)
        fit = np.tensordot(right[seen], np.log(self._success[seen]), 1)
        fit = fit + np.tensordot((asked - right)[seen], np.log1p(-self._success[seen]), 1)
        self._weights = self._normalised(fit, prior)
        # A group's replies go together. That makes them worth fewer independent ones, by the factor that they scatter.
        expected = self._expected()[at]
        variances = replies * expected * (1 - expected)
        if tallies:
            # Until some groups have been seen, the scatter is taken to be half of the most that it can be.
            scatter = (((wins - replies * expected) ** 2).sum() + 0.25 * replies.mean() ** 2) / (
                variances.sum() + 0.5 * replies.mean()
            )
            self._weights = self._normalised(fit / np.clip(scatter, 1, replies.max()), prior)

    @staticmethod
    def _normalised(fit: Array, prior: Array) -> Array:
        weights = np.exp(fit - fit.max()) * prior
        return np.asarray(weights / weights.sum())

    def _expected(self) -> Array:
        return np.tensordot(self._success, self._weights, 2)

    def estimate(self) -> Estimate:
        shares = self._weights.sum(axis=1).cumsum()
        low, value, high = np.interp([LEVEL / 2, 0.5, 1 - LEVEL / 2], shares, self._grid + STEP / 2).tolist()
        first, last = self._levels[0], self._levels[-1]
        low, high = -math.inf if low < first else min(low, last), math.inf if high > last else max(high, first)
        return Estimate(value if first <= value <= last else math.nan, low, high)

    def weights_within_levels(self) -> list[float]:
        """Returns the weight of each STEP from the first level to the last. What lies outside counts at the ends."""
        last = round((self._levels[-1] - self._levels[0]) / STEP)
        places = np.clip(np.round((self._grid - self._levels[0]) / STEP), 0, last).astype(int)
        return list(np.bincount(places, self._weights.sum(axis=1), last + 1).tolist())

    def gains(self) -> dict[int, float]:
        """Returns for each level how much one more reply there is expected to lower the breaking level's variance."""
        places = np.clip(self._grid, self._levels[0] - 1, self._levels[-1] + 1)  # How far outside is of no interest.
        centred, expected = places - places @ self._weights.sum(axis=1), self._expected()
        covariances = np.tensordot(self._success, self._weights * centred[:, None], 2)
        return dict(zip(self._levels, (covariances**2 / (expected * (1 - expected))).tolist(), strict=True))


def difference(first: Sequence[float], second: Sequence[float]) -> tuple[Estimate, float]:
    """Takes two fits' `weights_within_levels`, and returns the first's breaking level less the second's, and p.

    p is twice the weight on the less likely side of zero, zero included. How questions were chosen does not matter.
    """
    weights, zero = np.convolve(first, second[::-1]), len(second) - 1
    low, value, high = (np.searchsorted(weights.cumsum(), [LEVEL / 2, 0.5, 1 - LEVEL / 2]) - zero) * STEP
    p = 2 * min(weights[: zero + 1].sum(), weights[zero:].sum())
    return Estimate(float(value), float(low), float(high)), min(1.0, float(p))
