"""A model is said to beat the shortcuts only if it beats them all, and where there is something to beat."""

import numpy as np
import pandas as pd
import pytest
from support.simulations import scores_of

from entailbench.metrics.aggregate import aggregate_scores
from entailbench.results import schemas, tables


def model(name, is_right, size=2):
    scores = scores_of(np.random.default_rng(0), np.full(len(is_right), size), is_right * 1.0, model=name)
    return scores.assign(evidence=scores.gold.str[0].map({"true": "entailed", "false": "undetermined"}))


def metrics_of(models, **guessers):
    guessed = models[0].assign(**dict.fromkeys(schemas.SHORTCUT_SCORES.names[2:], 0.0) | guessers)
    scores = tables.from_frame(schemas.SCORES, pd.concat(models))
    metrics, _ = aggregate_scores([scores], guessed[schemas.SHORTCUT_SCORES.names], [], [])
    whole = (metrics[["part", "setting", "answer_type"]] == "all").all(axis=1) & (metrics.scoring == "strict")
    return metrics[whole].set_index(["model", "metric", "slice"]).sort_index()


def test_a_model_below_a_trained_guesser_is_not_said_to_beat_the_shortcuts():
    groups = np.arange(100)
    plain, trained = (model("", groups < right).score for right in (50, 90))
    found = metrics_of([model("m", groups < 80)], prior=plain, trained_paths=trained)
    assert found.value["m", "shortcut_margin", "all"] == pytest.approx(-0.1)
    assert found["flags"]["m", "accuracy", "all"] == "no_better_than_shortcut"


def test_a_slice_with_one_label_gets_no_verdict():
    oracle = model("m", np.ones(100))
    found = metrics_of([oracle], always_true=(oracle.evidence == "entailed") * 1.0).loc["m"]
    assert list(found.loc["shortcut_margin"].index) == ["all"]
    assert found["flags"]["accuracy", "evidence=entailed"] == ""


@pytest.mark.parametrize("count", [6, 12, 30])
def test_a_perfect_score_never_gets_a_weaker_verdict_than_a_lower_one(count):
    groups = np.arange(count)
    for guessed in range(count // 2, count, max(1, count // 6)):
        models = [model(str(right), groups < right) for right in range(guessed, count + 1)]
        lows = metrics_of(models, prior=models[0].score).low[:, "shortcut_margin", "all"]
        assert lows[str(count)] == lows.max()
