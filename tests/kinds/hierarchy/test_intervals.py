"""A fact is a premise of many clusters, and one stored reply stands for it in all of them."""

import numpy as np
import pandas as pd
import pytest
from support.hierarchies import APPLIANCES, build, read
from support.simulations import clustered

from entailbench.metrics.cells import GROUPS, over_splits
from entailbench.metrics.comparisons import compare
from entailbench.kinds.hierarchy.consistency import classify, shares
from entailbench.kinds.hierarchy.votes import votes_of

TRIALS, ACCURACY = 500, 0.85
ALIKE = {
    "question": (["question"], 1e-6),
    "fact": (["subject", "predicate", "object"], 0.5),
    "concept": (["subject"], 0.2),
}


@pytest.fixture(scope="module")
def items(tmp_path_factory):
    folder = tmp_path_factory.mktemp("appliances")
    built = build(read(folder, APPLIANCES.read_bytes(), property="used for"), top="home appliance")[0]
    built.to_parquet(folder / "all.parquet")
    return folder / "all.parquet"


def trials(rng, items, unit, model):
    """Each trial is a part."""
    items, (columns, correlation) = pd.read_parquet(items), ALIKE[unit]
    units, prompts = (items.groupby(by).ngroup().to_numpy() for by in (columns, ["question"]))
    chances = clustered(rng, (TRIALS, units.max() + 1), ACCURACY, correlation)[:, units]
    is_right = rng.random((TRIALS, prompts.max() + 1))[:, prompts] < chances
    known = {
        "suite": "s",
        "model": model,
        "mode": "zero_shot",
        "status": "ok",
        "repeat": 0,
        "score": is_right.ravel() * 1.0,
    }
    rows = items[[*GROUPS, "item_id", "question_id", "setting", "answer_type"]].iloc[np.tile(items.index, TRIALS)]
    return rows.reset_index(drop=True).assign(part=np.repeat(np.arange(TRIALS), len(items)).astype(str), **known)


def covers(found, truth):
    assert len(found) == TRIALS
    return ((found.low <= truth) & (truth <= found.high)).mean()


@pytest.mark.parametrize("unit", ALIKE)
def test_intervals_and_tests_allow_for_shared_premises(items, unit):
    rng = np.random.default_rng(0)
    one, other = (trials(rng, items, unit, model) for model in "ab")
    covered, by_cluster = (
        covers(over_splits(rows, splits=[["part"]]), ACCURACY) for rows in (one, one.drop(columns="concept_id"))
    )
    both = pd.concat([one, other])
    level = (compare(both.assign(item_id=both.part + both.item_id), []).query("part != 'all'").p < 0.05).mean()
    clusters = classify(votes_of(items, one.assign(repeat=one.part)))[["inconsistent"]]
    found = shares(clusters, part=clusters.index.get_level_values("repeat"))
    of_clusters = covers(found.query("slice == 'all' and part != 'all'"), clusters.inconsistent.mean())
    print(unit, covered, by_cluster, level, of_clusters)
    assert covered >= 0.93 and level <= 0.065 and of_clusters >= 0.93 and by_cluster < 0.9
