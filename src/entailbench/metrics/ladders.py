"""Computes each model's breaking level in each skill, from its scores."""

from collections.abc import Iterator

import pandas as pd

from entailbench.core.item import ALL, SET
from entailbench.core.reply import TOO_LONG, TRUNCATED
from entailbench.metrics.breaking import Fit, Tally, success
from entailbench.metrics.cells import RUN
from entailbench.results.tables import Row

BREAKING_LEVEL = "breaking_level"
ITEM_FIELDS = ["item_id", "family", "level", "chance"]
SCORE_FIELDS = [*RUN, "item_id", "group_id", "setting", "answer_type", "status", "score"]


def breaking_levels(items: pd.DataFrame, scores: pd.DataFrame) -> Iterator[Row]:
    """Yields a row of metrics for each run and skill, in all settings together and in each. It also has `cut_off`."""
    rows = scores.merge(items, on="item_id")
    rows["success"] = list(map(success, rows["score"], rows["answer_type"] == SET))
    levels = items.groupby([items["item_id"].str.split("/").str[0], "family"])["level"].unique().to_dict()
    for (suite, model, mode, skill), own in rows.groupby([*RUN, "family"]):
        for setting, some in [(ALL, own), *own.groupby("setting")]:
            groups = some.groupby(["level", "group_id"])["success"].agg(["size", "sum"]).reset_index()
            tallies = list(map(Tally, groups["level"], groups["size"], groups["sum"]))
            estimate = Fit(levels[suite, skill].tolist(), float(some["chance"].iloc[0]), tallies).estimate()
            yield {
                **{"suite": suite, "part": ALL, "model": model, "mode": mode, "setting": setting, "answer_type": ALL},
                **{"slice": f"family={skill}", "scoring": "strict", "metric": BREAKING_LEVEL, **estimate._asdict()},
                **{"n": len(some), "groups": len(groups), "cut_off": some["status"].isin([TRUNCATED, TOO_LONG]).mean()},
            }
