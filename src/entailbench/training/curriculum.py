"""A curriculum: it draws each skill at the level where the model succeeds about half the time."""

from __future__ import annotations

from collections.abc import Sequence
from threading import Lock
from typing import TYPE_CHECKING

from entailbench.core import seeds
from entailbench.core.errors import UserError
from entailbench.core.item import Item

if TYPE_CHECKING:  # A worker that only computes rewards should not wait for the kinds.
    from entailbench.api import Benchmark

_RECORDING = Lock()


class Curriculum:
    """Keeps a level for each skill of a generated suite, which starts at the suite's lowest.

    A success raises it, and a failure lowers it. It rests where success, corrected for chance, is a half, which is the
    model's breaking level. `pace` is how far one reply can move it. `levels` can be saved, and set again to resume.
    """

    def __init__(self, benchmark: Benchmark, pace: float = 0.1, split: str | None = None) -> None:
        if not 0 < pace <= 1:
            raise UserError(f"A curriculum's pace must be above 0 and at most 1, and not {pace}.")
        self._benchmark, self._pace, self._split = benchmark, pace, split
        self._ladders = {skill: sorted(levels) for skill, levels in benchmark.levels().items()}
        self.levels = {skill: float(levels[0]) for skill, levels in self._ladders.items()}

    def draw(self, seed: int) -> Item:
        """Returns an item of any skill, at one of the suite's two levels that are nearest to that skill's."""
        rng = seeds.generator("curriculum", seed)
        skill = rng.choice(list(self._ladders))
        below, above = _around(self._ladders[skill], self.levels[skill])
        level = above if rng.uniform(below, above) < self.levels[skill] else below
        return self._benchmark.draw(seed, skill, level, split=self._split)

    def record(self, skill: str, reward: float, chance: float = 0.0) -> None:
        """Takes the reward of one reply, and how often a guess is right. Only a full reward is a success."""
        ladder, surprise = self._ladders[skill], (reward >= 1) - (1 + chance) / 2
        with _RECORDING:
            self.levels[skill] = min(max(self.levels[skill] + self._pace * surprise, ladder[0]), ladder[-1])


def _around(ladder: Sequence[int], level: float) -> tuple[int, int]:
    below = max((one for one in ladder if one <= level), default=ladder[0])
    return below, min((one for one in ladder if one >= level), default=ladder[-1])
