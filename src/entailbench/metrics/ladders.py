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
EFFORTS = ["completion_tokens", "cost_usd"]  # Their means are over the replies at the levels beside the breaking level.
SCORE_FIELDS = [*RUN, "item_id", "group_id", "setting", "answer_type", "status", "score", "own_score", *EFFORTS]
DOUBTS = ["cut_off", "uncut", "left_out", "at_least", "at_most"]
DETAILS = [*DOUBTS, *EFFORTS, "weights"]


def _fit(rows: pd.DataFrame, scores: "pd.Series[float]", levels: list[int]) -> Fit:
    wins = rows.assign(success=list(map(success, scores, rows["answer_type"] == SET)))
    groups = wins.groupby(["level", "group_id"])["success"].agg(["size", "sum"]).reset_index()
    tallies = list(map(Tally, groups["level"], groups["size"], groups["sum"]))
    return Fit(levels, float(rows["chance"].iloc[0]), tallies)


def _estimate(rows: pd.DataFrame, scores: "pd.Series[float]", levels: list[int]) -> Estimate:
    return _fit(rows, scores, levels).estimate()


def _level(asked: pd.DataFrame, levels: list[int]) -> Row:
    rows = asked.dropna(subset="score")
    fit, is_cut = _fit(rows, rows["score"], levels), rows["status"].isin([TRUNCATED, TOO_LONG, FAILED])
    estimate = fit.estimate()
    found = estimate._asdict() | {"n": len(rows), "groups": rows["group_id"].nunique(), "cut_off": is_cut.mean()}
    found["uncut"] = _estimate(rows, rows["score"].mask(is_cut, 1), levels).value if is_cut.any() else estimate.value
    found |= {"left_out": len(asked) - len(rows), "weights": fit.weights_within_levels()}
    near = rows[(rows["level"] - estimate.value).abs() < 1]
    found |= {name: near[name].astype(float).mean() for name in EFFORTS}
    for name, guess in (("at_least", 0), ("at_most", 1)) if found["left_out"] else ():
        found[name] = _estimate(asked, asked["own_score"].fillna(guess), levels).value
    return found


def breaking_levels(items: pd.DataFrame, scores: pd.DataFrame) -> Iterator[Row]:
    """Yields a row of metrics for each run and skill, in all settings together and in each.

    It also has the DOUBTS: the share of replies that were cut off and the level had those been right, and the number
    that are left out and the levels had their unknown scores been wrong or right.
    """
    rows = scores.merge(items, on="item_id")
    levels = items.groupby([items["item_id"].str.split("/").str[0], "family"])["level"].unique().to_dict()
    for (suite, model, mode, skill), own in rows.groupby([*RUN, "family"]):
        for setting, some in [(ALL, own), *own.groupby("setting")]:
            if some["score"].notna().any():
                yield {
                    **{"suite": suite, "part": ALL, "model": model, "mode": mode, "setting": setting},
                    **{"answer_type": ALL, "slice": f"family={skill}", "scoring": "strict", "metric": BREAKING_LEVEL},
                    **_level(some, levels[suite, skill].tolist()),
                }
