"""The breaking level's interval holds the truth, and the adaptive search needs few calls. The models are simulated."""

import math
import random
from dataclasses import dataclass, replace
from statistics import fmean, median

import pytest
from scipy.optimize import brentq

from entailbench.asking.rounds import BOUNDED, LIMIT, NO_ITEMS, search_in_rounds
from entailbench.core.item import partial_item
from entailbench.metrics.breaking import Fit, Tally, difference

LEVELS = range(1, 11)


@dataclass
class Model:
    """It solves a problem or else guesses, and may slip either way. It tends to solve a group's problems together."""

    middle: float
    slope: float
    slip: float
    chance: float
    together: float
    rng: random.Random

    def solves(self, level):
        return (1 - self.slip) / (1 + math.exp(self.slope * (level - self.middle)))

    @property
    def truth(self):
        return brentq(lambda level: self.solves(level) - 0.5, -20, 30)

    def scores(self, level, count=4):
        shared, rng = self.rng.random(), self.rng
        draws = [shared if rng.random() < self.together else rng.random() for _ in range(count)]
        return [float(draw < self.solves(level) or rng.random() < self.chance) for draw in draws]


def models(count, seed=0):
    rng = random.Random(seed)
    for _ in range(count):
        shape = rng.uniform(2.5, 8.5), math.exp(rng.uniform(-0.3, 1.4)), rng.uniform(0, 0.15)
        yield Model(*shape, rng.choice([0, 1 / 3, 0.5, 0.5]), rng.choice([0, 0.5, 0.9]), random.Random(rng.random()))


def evenly(model, groups):
    tallies = [Tally(level, 4, sum(model.scores(level))) for level in LEVELS for _ in range(groups)]
    return Fit(LEVELS, model.chance, tallies).estimate()


def adaptively(model, width, groups=100, limit=None):
    common = {"family": "f", "answer_type": "boolean", "chance": model.chance}
    keys = [(level, f"{level}-{group}", n) for level in LEVELS for group in range(groups) for n in range(4)]
    items = [
        partial_item(common | {"level": level, "group_id": one, "item_id": f"{one}-{n}"}) for level, one, n in keys
    ]

    def ask(chosen):
        scores = [score for item in chosen[::4] for score in model.scores(item.level)]
        return {item.item_id: [score] for item, score in zip(chosen, scores, strict=True)}

    search = search_in_rounds(items, ask, width, 0, limit)["f"]
    return search.fit().estimate(), 4 * len(search.tallies), search.stop


@pytest.mark.parametrize("groups", [3, 10, 30])
def test_the_interval_holds_the_true_level(groups):
    held = [low <= model.truth <= high for model in models(200) for _, low, high in [evenly(model, groups)]]
    print("coverage", groups, fmean(held))
    assert fmean(held) >= 0.9


@pytest.mark.parametrize("count", [30, pytest.param(200, marks=pytest.mark.slow)])
def test_the_adaptive_search_is_as_narrow_with_two_fifths_of_the_calls(count):
    held, shares = [], []
    for model in models(count, seed=1):
        # One even run's width is itself a matter of luck, so the target is the model's median over five.
        width = median(high - low for _, low, high in (evenly(model, 20) for _ in range(5)))
        (_, low, high), calls, _ = adaptively(model, width)
        held.append(low <= model.truth <= high)
        shares.append(calls / (len(LEVELS) * 20 * 4))
    print("adaptive", count, fmean(held), fmean(shares), median(shares))
    assert fmean(shares) <= 0.4 and (count < 200 or fmean(held) >= 0.9)


@pytest.mark.parametrize(("middle", "is_above"), [(30, True), (-15, False)])
def test_a_model_that_never_falls_or_never_rises_gets_a_bound(middle, is_above):
    model = Model(middle, 2, 0.02, 0.5, 0, random.Random(0))
    searched, calls, stop = adaptively(model, 1)
    assert stop == BOUNDED and calls < 200
    for value, low, high in (evenly(model, 10), searched):
        assert math.isnan(value) and (low > 9 and high == math.inf if is_above else high < 2 and low == -math.inf)


def test_replies_that_are_cut_off_count_as_failures_below_chance():
    tallies = [Tally(level, 4, 4 if level <= 6 else 0) for level in LEVELS for _ in range(10)]
    _, low, high = Fit(LEVELS, 0.5, tallies).estimate()
    assert 6 <= low < high <= 7


def test_a_search_ends_with_its_items_or_its_limit():
    model = Model(5, 2, 0, 0.5, 0, random.Random(0))
    assert adaptively(model, 0.01, groups=3)[2] == NO_ITEMS
    assert adaptively(model, 0.01, limit=50)[1:] == (48, LIMIT)


def test_two_models_differ_only_if_they_do():
    def p_between(first, second):
        fits = (
            Fit(LEVELS, one.chance, [Tally(level, 4, sum(one.scores(level))) for level in LEVELS for _ in range(10)])
            for one in (first, second)
        )
        gap, p = difference(*(fit.weights_within_levels() for fit in fits))
        return gap.value, p

    same = [p_between(model, model)[1] for model in models(100)]
    apart = [p_between(replace(model, middle=6.5), replace(model, middle=4)) for model in models(40)]
    assert sum(p < 0.05 for p in same) <= 7 and sum(p < 0.05 for _, p in apart) >= 30
    assert median(gap for gap, _ in apart) == pytest.approx(2.5, abs=0.2)
