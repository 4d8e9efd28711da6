"""Computes each model's breaking level in each skill, from its scores."""

from collections.abc import Iterator

import pandas as pd

from entailbench.core.item import ALL, SET
from entailbench.core.reply import FAILED, TOO_LONG, TRUNCATED
from entailbench.metrics.breaking import Estimate, Fit, Tally, success
from entailbench.metrics.cells import RUN
from entailbench.results.tables import Row

BREAKING_LEVEL = "breaking_level"
ITEM_FIELDS = ["item_id", "family", "level", "chance"]
SCORE_FIELDS = [*RUN, "item_id", "group_id", "setting", "answer_type", "status", "score"]


def _estimate(rows: pd.DataFrame, levels: list[int]) -> Estimate:
    groups = rows.groupby(["level", "group_id"])["success"].agg(["size", "sum"]).reset_index()
    tallies = list(map(Tally, groups["level"], groups["size"], groups["sum"]))
    return Fit(levels, float(rows["chance"].iloc[0]), tallies).estimate()


def breaking_levels(items: pd.DataFrame, scores: pd.DataFrame) -> Iterator[Row]:
    """Yields a row of metrics for each run and skill, in all settings together and in each.

    It also has `cut_off`, the share of replies that were cut off, and `uncut`, the level had all of those been right.
    """
    rows = scores.merge(items, on="item_id")
    rows["success"] = list(map(success, rows["score"], rows["answer_type"] == SET))
    levels = items.groupby([items["item_id"].str.split("/").str[0], "family"])["level"].unique().to_dict()
    for (suite, model, mode, skill), own in rows.groupby([*RUN, "family"]):
        for setting, some in [(ALL, own), *own.groupby("setting")]:
            is_cut = some["status"].isin([TRUNCATED, TOO_LONG, FAILED])
            estimate = _estimate(some, levels[suite, skill].tolist())
            uncut = (
                _estimate(
                    some.assign(success=some["success"].astype(float).mask(is_cut, 1)), levels[suite, skill].tolist()
                )
                if is_cut.any()
                else estimate
            )
            yield {
                **{"suite": suite, "part": ALL, "model": model, "mode": mode, "setting": setting, "answer_type": ALL},
                **{"slice": f"family={skill}", "scoring": "strict", "metric": BREAKING_LEVEL, **estimate._asdict()},
                **{
                    "n": len(some),
                    "groups": some["group_id"].nunique(),
                    "cut_off": is_cut.mean(),
                    "uncut": uncut.value,
                },
            }
