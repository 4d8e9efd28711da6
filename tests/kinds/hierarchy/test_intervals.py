"""Intervals must hold although a fact is a premise of many clusters, and one reply to it counts in all of them."""

import numpy as np
import pandas as pd
import pytest
from support.hierarchies import APPLIANCES, build, read
from support.simulations import clustered

from entailbench.kinds.hierarchy.consistency import classify, shares
from entailbench.kinds.hierarchy.votes import votes_of
from entailbench.metrics.cells import GROUPS, estimate_by_cell
from entailbench.metrics.comparisons import compare

TRIALS, ACCURACY, MODELS = 500, 0.85, ["a", "b"]
CORRELATED_BY = {
    "question": (["question"], 1e-6),
    "fact": (["subject", "predicate", "object"], 0.5),
    "concept": (["subject"], 0.2),
}


@pytest.fixture(scope="module")
def items():
    source = read(APPLIANCES.read_bytes(), property="used for")
    return build(source, top="home appliance", negatives="random", own_values="add")[0]


def trials(rng, items, unit, model):
    """Simulates a model's scores, with errors that are correlated within the `unit`. Each trial is one part."""
    columns, correlation = CORRELATED_BY[unit]
    units, prompts = (items.groupby(by).ngroup().to_numpy() for by in (columns, ["question"]))
    chances = clustered(rng, (TRIALS, units.max() + 1), ACCURACY, correlation)[:, units]
    is_right = rng.random((TRIALS, prompts.max() + 1))[:, prompts] < chances
    rows = items[[*GROUPS, "item_id", "question_id", "setting", "answer_type"]]
    rows = rows.assign(suite="s", model=pd.Categorical([model] * len(rows), MODELS), mode="zero_shot", status="ok")
    rows = rows.astype("category").iloc[np.tile(items.index, TRIALS)].reset_index(drop=True)
    parts = pd.Categorical(np.arange(TRIALS).astype(str)).repeat(len(items))
    return rows.assign(part=parts, repeat=0, score=is_right.ravel() * 1.0)


def coverage(found, truth):
    assert len(found) == TRIALS
    return ((found.low <= truth) & (truth <= found.high)).mean()


@pytest.mark.parametrize("unit", CORRELATED_BY)
def test_intervals_and_tests_allow_for_shared_premises(items, unit):
    rng = np.random.default_rng(0)
    one, other = (trials(rng, items, unit, model) for model in MODELS)
    covered, by_cluster = (
        coverage(estimate_by_cell(rows, splits=[["part"]]), ACCURACY) for rows in (one, one.drop(columns="concept_id"))
    )
    both = pd.concat([rows.assign(item_id=rows.index) for rows in (one, other)])
    level = (compare(both, []).query("part != 'all'").p < 0.05).mean()
    clusters = classify(votes_of(items, one.assign(repeat=one.part)))[["inconsistent"]]
    found = shares(clusters, part=clusters.index.get_level_values("repeat"))
    of_clusters = coverage(found.query("slice == 'all' and part != 'all'"), clusters.inconsistent.mean())
    print(unit, covered, by_cluster, level, of_clusters)
    assert covered >= 0.93 and level <= 0.065 and of_clusters >= 0.93 and by_cluster < 0.9
