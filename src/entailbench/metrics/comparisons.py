"""Paired tests of accuracy between models, settings and modes, on the items that both sides have."""

from collections.abc import Collection, Iterator
from itertools import combinations

import numpy as np
import pandas as pd

from entailbench.core.item import ALL
from entailbench.core.reply import ZERO_SHOT, model_label
from entailbench.metrics.cells import GROUPS, RUN, SPLITS, estimate_by_cell
from entailbench.metrics.intervals import change, mean
from entailbench.results.schemas import COMPARISONS

COLUMNS = [*RUN, *SPLITS, *GROUPS, "question_id", "item_id", "score"]
_STATISTICS = [mean("difference", change), mean("first_accuracy"), mean("second_accuracy")]


def compare(scores: pd.DataFrame, baselines: Collection[str]) -> pd.DataFrame:
    """Returns one suite's paired tests, with Holm-adjusted p-values. An item's repeats are averaged first."""
    scores = scores.dropna(subset="score")
    if scores.empty:
        return pd.DataFrame(columns=COMPARISONS.names)
    items = scores.drop_duplicates("item_id").set_index("item_id")[["suite", *SPLITS, *GROUPS, "question_id"]]
    results = scores.groupby(["item_id", "model", "mode"], observed=True)["score"].mean().unstack(["model", "mode"])
    tests = _all_tests(items.loc[results.index].astype("category"), pd.DataFrame(results))
    if not (found := [table for table in tests if len(table)]):
        return pd.DataFrame(columns=COMPARISONS.names)
    table = pd.concat(found, ignore_index=True)
    of_models = table["between"] == "model"
    has_baseline = table["model"].isin(baselines) | (of_models & table[["first", "second"]].isin(baselines).any(axis=1))
    families = table.groupby([table["between"], has_baseline, (table[SPLITS] == ALL).all(axis=1)])["p"]
    return table.assign(tests=families.transform("size"), p_adjusted=families.transform(holm))


def holm(p: "pd.Series[float]") -> "pd.Series[float]":
    """Applies Holm's correction, which bounds the chance of any false finding however the tests are related."""
    ordered = p.sort_values()
    return (ordered * np.arange(len(p), 0, -1)).cummax().clip(upper=1).reindex(p.index)


def _all_tests(items: pd.DataFrame, results: pd.DataFrame) -> Iterator[pd.DataFrame]:
    """Yields the tests between each pair of runs, and then between each pair of settings within each run."""
    runs = [(str(run[0]), str(run[1])) for run in results.columns]
    runs.sort(key=lambda run: (run[0], run[1] == ZERO_SHOT))
    for (model, mode), (other, other_mode) in combinations(runs, 2):
        sides = results[model, mode], results[other, other_mode]
        if model == other:
            yield paired_test(items, *sides).assign(between="mode", first=mode, second=other_mode, model=model)
        elif mode == other_mode:
            yield paired_test(items, *sides).assign(between="model", first=model, second=other, mode=mode)
        else:
            first, second = model_label(model, mode), model_label(other, other_mode)
            yield paired_test(items, *sides).assign(between="model", first=first, second=second)
    questions = items.drop_duplicates("question_id").set_index("question_id").drop(columns="setting")
    by_setting = results.set_axis(pd.MultiIndex.from_frame(items[["setting", "question_id"]].astype(str)))
    for first, second in combinations(sorted(items["setting"].unique()), 2):
        one, two = (by_setting.xs(setting).reindex(questions.index.astype(str)) for setting in (first, second))
        for model, mode in runs:
            tested = paired_test(questions, one[model, mode], two[model, mode])
            yield tested.assign(between="setting", first=first, second=second, model=model, mode=mode)


def paired_test(units: pd.DataFrame, first: "pd.Series[float]", second: "pd.Series[float]") -> pd.DataFrame:
    """Tests `first` minus `second` on the units that have both: overall, and split by one column at a time."""
    values = {"first_accuracy": first.to_numpy(float), "second_accuracy": second.to_numpy(float)}
    values["difference"] = values["first_accuracy"] - values["second_accuracy"]
    rows = units.reset_index(drop=True).assign(model=ALL, mode=ALL, **values).dropna(subset="difference")
    splits = [[name] for name in SPLITS if name in rows and rows[name].nunique() > 1]
    found = estimate_by_cell(rows, (), _STATISTICS, [[], *splits], tested=True)
    sides = {name: found["value"][found["metric"] == name].to_numpy() for name in values}
    return found[found["metric"] == "difference"].assign(**sides)
