"""Scores of simulated models, whose errors cluster by group."""

import numpy as np
import pandas as pd

from entailbench.results import schemas

SIZES = {
    "even": lambda rng, groups: np.full(groups, 6),
    "uneven": lambda rng, groups: np.ceil(rng.lognormal(1.3, 0.9, groups)).astype(int),
}


def scores_of(rng, sizes, chances, **columns):
    """Each group's items are right with that group's chance. Half of the gold is true."""
    group = np.repeat(np.arange(len(sizes)), sizes)
    is_right, is_true = rng.random(len(group)) < chances[group], rng.random(len(group)) < 0.5
    labels = np.empty(2, object)
    labels[:] = [["false"], ["true"]]
    ids = np.arange(len(group)).astype(str)
    known = {"suite": "s", "part": "all", "model": "m", "mode": "zero_shot", "setting": "natural", "status": "ok"}
    known |= {"item_id": ids, "question_id": ids, "group_id": group.astype(str), "answer_type": "boolean", "repeat": 0}
    known |= {"gold": labels[is_true * 1], "answer": labels[(is_true == is_right) * 1], "score": is_right * 1.0}
    return pd.DataFrame(dict.fromkeys(schemas.SCORES.names) | known | columns)


def clustered(rng, count, mean, correlation):
    """Groups' chances, such that two items of a group are correlated as given."""
    total = 1 / correlation - 1
    return rng.beta(mean * total, (1 - mean) * total, count)
