"""Sets two runs' items side by side, and tests their models on the items that are the same."""

from collections.abc import Iterator
from itertools import product

import pandas as pd

from entailbench.core.item import ALL
from entailbench.core.reply import model_label
from entailbench.metrics.cells import GROUPS
from entailbench.metrics.comparisons import holm, paired_test

SAME, PROMPT, GOLD, ONLY_FIRST, ONLY_SECOND = "the same", "other prompt", "other gold", "only in A", "only in B"
OUTCOMES = (SAME, PROMPT, GOLD, ONLY_FIRST, ONLY_SECOND)


def item_changes(first: pd.DataFrame, second: pd.DataFrame) -> pd.DataFrame:
    """Returns each item of either run, by id, with its `change`. A turn after a changed turn has changed too."""
    a, b = (items.set_index("item_id") for items in (first, second))
    both = a.index.intersection(b.index)
    texts = ["prompt", "cot_prompt", "question"]
    prompts = (a.loc[both, texts].fillna("") != b.loc[both, texts].fillna("")).any(axis=1)
    prompts = prompts.groupby(a.loc[both, "dialogue_id"].fillna(both.to_series())).cummax()
    golds = a.loc[both, "gold"].map(frozenset) != b.loc[both, "gold"].map(frozenset)
    items = pd.concat([a.assign(change=ONLY_FIRST), b.drop(both).assign(change=ONLY_SECOND)])
    items.loc[both, "change"] = pd.Series(SAME, both).mask(prompts, PROMPT).mask(golds, GOLD)
    return items[["suite", *GROUPS, "change"]]


def _by_run(scores: pd.DataFrame) -> dict[str, "pd.Series[float]"]:
    runs = scores.groupby(["model", "mode"])
    return {model_label(str(model), str(mode)): own.groupby("item_id")["score"].mean() for (model, mode), own in runs}


def _tests(items: pd.DataFrame, first: pd.DataFrame, second: pd.DataFrame) -> Iterator[pd.DataFrame]:
    for suite, same in items[items["change"] == SAME].drop(columns="change").groupby("suite"):
        a, b = (_by_run(scores[scores["suite"] == suite]) for scores in (first, second))
        pairs = [(run, run) for run in a if run in b] + list(product(sorted(a.keys() - b), sorted(b.keys() - a)))
        for one, other in pairs:
            tests = paired_test(same, b[other].reindex(same.index), a[one].reindex(same.index))
            yield tests[tests["part"] == ALL].assign(a=one, b=other)


def tests_between_runs(items: pd.DataFrame, first: pd.DataFrame, second: pd.DataFrame) -> pd.DataFrame:
    """Tests B minus A for each model that both runs have, and between the models that only one has.

    `items` is from `item_changes`, and the other two are scores. The p-values are corrected together.
    """
    if not (found := [table for table in _tests(items, first, second) if len(table)]):
        return pd.DataFrame()
    table = pd.concat(found, ignore_index=True)
    return table.assign(p_adjusted=holm(table["p"]))
