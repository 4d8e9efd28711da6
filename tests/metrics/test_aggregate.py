import numpy as np
import pandas as pd
import pytest
from support.simulations import scores_of

from entailbench.metrics.aggregate import aggregate_scores
from entailbench.results import schemas, tables


@pytest.fixture(scope="module")
def inputs():
    """The first ten groups are easy, and `few` is asked only those. A shortcut gets the first 40 of 100 right."""
    rng, groups = np.random.default_rng(0), np.arange(100)
    models = {"good": 80, "few": 10, "guesser": 41, "mute": 80, "base": 40}
    frames = {
        name: scores_of(rng, np.full(100, 2), (groups < right) * 1.0, model=name) for name, right in models.items()
    }
    frames["few"] = frames["few"][:20]
    frames["mute"].loc[170:, "status"] = "refused"
    guessed = frames["base"].assign(
        **dict.fromkeys(schemas.SHORTCUT_SCORES.names[2:], 0.0) | {"prior": frames["base"].score}
    )
    scores = tables.from_frame(schemas.SCORES, pd.concat(frames.values()))
    return [scores], guessed[schemas.SHORTCUT_SCORES.names], [], ["base"]


@pytest.fixture(scope="module")
def results(inputs):
    return aggregate_scores(*inputs)


def figures(metrics, metric, slice_name):
    rows = metrics[(metrics[["setting", "answer_type"]] == "all").all(axis=1)]
    return rows[(rows.metric == metric) & (rows.slice == slice_name)].set_index("model")


def test_doubtful_figures_are_flagged(results):
    assert figures(results[0], "accuracy", "all")["flags"].to_dict() == {
        "good": "",
        "few": "small_n no_better_than_shortcut subset",
        "guesser": "no_better_than_shortcut",
        "mute": "low_coverage",
        "base": "",
    }
    assert figures(results[0], "shortcut_margin", "all").value["good"] == pytest.approx(0.4)


def test_models_are_compared_only_on_what_they_share(results):
    metrics, comparisons = results
    shared = figures(metrics, "accuracy", "shared")
    assert set(zip(shared.value, shared.n, strict=True)) == {(1, 20)} and len(shared) == 5
    tests = comparisons.set_index(["first", "second"])
    assert tests.loc[("few", "good"), ["difference", "second_accuracy", "n", "p"]].tolist() == [0, 1, 20, 1]
    assert tests.loc[("good", "guesser"), ["n", "tests"]].tolist() == [200, 6]  # Baselines are corrected apart.


def test_every_metric_has_an_n_and_an_interval(results):
    metrics = results[0]
    assert ((metrics.low <= metrics.value) & (metrics.value <= metrics.high) & (metrics.n > 0)).all()
    assert not metrics.duplicated(schemas.METRICS.names[:9]).any()


def test_threads_change_no_figure(inputs, results, monkeypatch):
    monkeypatch.setattr("entailbench.metrics.aggregate.FEWEST_FOR_THREADS", 0)
    for threaded, plain in zip(aggregate_scores(*inputs, threads=2), results, strict=True):
        assert len(plain) and threaded.equals(plain)
