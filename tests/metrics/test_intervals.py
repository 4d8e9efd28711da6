"""Seeded simulations with clustered errors. Each trial is a slice of one table, so all are estimated at once."""

import numpy as np
import pandas as pd
import pytest
from support.simulations import SIZES, clustered, scores_of

from entailbench.metrics.cells import estimate_by_cell
from entailbench.metrics.comparisons import compare, holm
from entailbench.metrics.measures import SLICED, measures

TRIALS = 2000


@pytest.mark.parametrize(
    ("shape", "groups", "accuracy", "correlation"),
    [("even", 30, 0.7, 0.5), ("uneven", 40, 0.6, 0.1), ("uneven", 80, 0.8, 0.3), ("even", 100, 0.9, 0.3)],
)
def test_intervals_cover_the_truth(shape, groups, accuracy, correlation):
    rng = np.random.default_rng(0)
    sizes = SIZES[shape](rng, TRIALS * groups)
    scores = scores_of(rng, sizes, clustered(rng, len(sizes), accuracy, correlation))
    scores["confidence"] = rng.choice([0.35, 1.0], len(scores))
    trials = (scores.group_id.astype(int) // groups).astype(str)
    found = estimate_by_cell(measures(scores), [trials], SLICED, [[]]).query("slice != 'all'")
    truths = dict.fromkeys(["accuracy", "balanced_accuracy"], accuracy) | {"mcc": 2 * accuracy - 1, "ece": 0.65 / 2}
    truths["brier"] = (accuracy * 0.65**2 + (1 - accuracy) * (0.35**2 + 1)) / 2
    covered = {
        name: ((own.low <= truth) & (truth <= own.high)).mean()
        for name, truth in truths.items()
        for own in [found[found.metric == name]]
    }
    print(covered)
    assert all(0.93 <= share <= 0.97 for share in covered.values())
    naive = found[found.metric == "accuracy"].eval(f"abs(value - {accuracy}) < 1.96 * sqrt(value * (1 - value) / n)")
    assert naive.mean() < 0.9  # The errors are clustered enough to matter.


def test_the_ece_of_a_calibrated_model_is_not_shown_to_be_above_zero():
    rng = np.random.default_rng(0)
    chances = rng.uniform(0.3, 1, 500 * 60)
    scores = scores_of(rng, np.full(len(chances), 5), chances, confidence=np.repeat(chances, 5))
    found = estimate_by_cell(measures(scores), [(scores.group_id.astype(int) // 60).astype(str)], SLICED, [[]])
    ece = found.query("metric == 'ece' and slice != 'all'")
    assert ece.value.mean() > 0.04 and (ece.low == 0).mean() >= 0.93


def rivals(rng, sizes, leads, **columns):
    """Two or more models, each with its own good and bad groups, on items of shared difficulty."""
    hardness = rng.normal(0.8, 1, len(sizes))
    chances = (1 / (1 + np.exp(-hardness - lead - rng.normal(0, 1.2, len(sizes)))) for lead in leads)
    return pd.concat([scores_of(rng, sizes, own, model=f"m{n}", **columns) for n, own in enumerate(chances)])


@pytest.mark.parametrize(("shape", "groups"), [("even", 25), ("uneven", 60)])
def test_the_paired_test_holds_its_level(shape, groups):
    rng = np.random.default_rng(0)
    scores = rivals(rng, SIZES[shape](rng, TRIALS * groups), [0, 0])
    scores["part"] = (scores.group_id.astype(int) // groups).astype(str)
    tests = compare(scores, []).query("part != 'all'")
    level, covered = (tests.p < 0.05).mean(), ((tests.low <= 0) & (tests.high >= 0)).mean()
    print(level, covered)
    assert len(tests) == TRIALS and 0.03 <= level <= 0.065 and 0.93 <= covered <= 0.97
    assert not (tests.p_adjusted < 0.05).any()


def test_the_paired_test_finds_a_real_lead():
    (test,) = compare(rivals(np.random.default_rng(0), np.full(200, 6), [1, 0]), []).itertuples()
    assert (test.first, test.second, test.tests) == ("m0", "m1", 1) and test.p_adjusted < 0.001 and test.low > 0


def test_holms_correction_is_that_worked_out_on_paper():
    assert holm(pd.Series([0.04, 0.01, 0.5, 0.03])).tolist() == pytest.approx([0.09, 0.04, 0.5, 0.09])


def test_a_few_groups_that_agree_prove_nothing():
    rng, sizes = np.random.default_rng(0), np.full(3, 100)
    scores = pd.concat([scores_of(rng, sizes, np.full(3, chance), model=f"m{chance}") for chance in (0, 1)])
    (test,) = compare(scores, []).itertuples()
    assert (test.difference, test.n, test.groups, test.p) == (-1, 300, 3, 0.25) and test.high > 0


def test_settings_and_modes_are_paired_by_question_and_repeats_are_averaged():
    rng, sizes = np.random.default_rng(0), np.full(40, 2)

    def part(right, setting, **more):
        scores = scores_of(rng, sizes, (np.arange(40) < right) * 1.0, setting=setting, **more)
        return scores.assign(item_id=scores.item_id + setting)

    cot = [part(40, "natural", mode="cot"), part(20, "natural", mode="cot", repeat=1)]
    tests = compare(pd.concat([part(20, "natural"), part(10, "formal")[:60], *cot]), [])
    found = {row.between: (row.first, row.first_accuracy, row.second_accuracy, row.n) for row in tests.itertuples()}
    assert found == {"mode": ("cot", 0.75, 0.5, 80), "setting": ("formal", 1 / 3, 2 / 3, 60)}
