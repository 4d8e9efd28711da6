"""Every metric that all suite kinds share, over every split."""

from collections.abc import Callable, Iterator, Sequence
from itertools import product

import pandas as pd

from entailbench.models.reply import FILTERED, MISSING, OK, REFUSED, TOO_LONG, TRUNCATED, ZERO_SHOT
from entailbench.scoring.intervals import OUTCOMES, cluster_changes, cluster_mcc, cluster_means
from entailbench.scoring.score import UNREADABLE, USAGE

ALL = "all"
FAILURES = (UNREADABLE, TRUNCATED, REFUSED, FILTERED, TOO_LONG, MISSING)
_ALWAYS = ["suite", "model", "mode"]
_SPLITS = ["part", "setting", "answer_type"]
KEYS = ["suite", "part", "model", "mode", "setting", "answer_type", "slice", "scoring", "metric"]
Estimate = Callable[[pd.DataFrame, pd.DataFrame], pd.DataFrame]


def compute_metrics(scores: pd.DataFrame) -> pd.DataFrame:
    scores = scores.reset_index(drop=True).assign(repeat=lambda table: table["repeat"].fillna(0))
    replies, dialogues = _replies(scores), _dialogues(scores)
    found = [
        *over_splits(replies, _slices(scores), _means_and_mcc),
        *over_splits(dialogues),
        *over_splits(_changes(replies, "item_id", "accuracy"), _slices(scores), cluster_changes),
        *over_splits(_changes(dialogues, "dialogue_id", "dialogue_accuracy"), (), cluster_changes),
        *over_splits(_noise_changes(replies, scores["clean_id"]), (), cluster_changes),
        *(_usage(scores, splits) for splits in ([], ["part"])),
    ]
    # A suite whose only part is called "all" gives each row twice.
    metrics = pd.concat(found).drop_duplicates(KEYS)
    return metrics.sort_values(KEYS)[[*KEYS, "value", "low", "high", "n"]].reset_index(drop=True)


def over_splits(
    rows: pd.DataFrame, slices: Sequence["pd.Series[str]"] = (), estimate: Estimate = cluster_means
) -> Iterator[pd.DataFrame]:
    """Each column of floats is a metric. A slice labels some of the rows, by their index, and may label one twice."""
    metrics, present = list(rows.select_dtypes(float)), [name for name in _SPLITS if name in rows]
    labelled = [rows.assign(slice=ALL), *(rows.join(labels.dropna().rename("slice"), how="inner") for labels in slices)]
    groups = pd.concat(labelled).groupby([*_ALWAYS, *present, "slice", "group_id"])[metrics]
    sums, counts = groups.sum(), groups.count()
    for kept in product((True, False), repeat=len(present)) if len(rows) else ():
        splits = [name for name, keep in zip(present, kept, strict=True) if keep]
        by = [*_ALWAYS, *splits, "slice", "group_id"]
        found = estimate(sums.groupby(by).sum(), counts.groupby(by).sum())
        yield found.assign(scoring="strict", **{name: ALL for name in _SPLITS if name not in splits})


def _replies(scores: pd.DataFrame) -> pd.DataFrame:
    """A reply with no answer counts as the wrong label."""
    is_ok, is_right, is_binary = scores["status"] == OK, scores["score"] == 1, scores["answer_type"] == "boolean"
    is_yes = scores["gold"].str[0] == "true"
    outcomes = [is_yes & is_right, ~is_yes & ~is_right, is_yes & ~is_right, ~is_yes & is_right]
    values = {
        "accuracy": scores["score"],
        "calibration": scores["calibration"],
        "hallucination": scores["hallucination"],
        "coverage": is_ok,
        **{status: scores["status"] == status for status in FAILURES},
        "no_confidence": (is_ok & scores["confidence"].isna()).where(scores["calibration"].notna()),
        **{name: flags & is_binary for name, flags in zip(OUTCOMES, outcomes, strict=True)},
    }
    return scores[[*_ALWAYS, *_SPLITS, "group_id", "item_id"]].join(pd.DataFrame(values).astype(float))


def _slices(scores: pd.DataFrame) -> list["pd.Series[str]"]:
    depth = scores["depth"].astype("Int64")
    return [
        (depth > 0).map({True: "inferred", False: "asserted"}),
        "depth=" + depth.astype("string"),
        "evidence=" + scores["evidence"].astype("string"),
        "family=" + scores["family"].astype("string"),
        scores["slices"].explode(),
    ]


def _means_and_mcc(sums: pd.DataFrame, counts: pd.DataFrame) -> pd.DataFrame:
    return pd.concat([cluster_means(sums.drop(columns=OUTCOMES), counts.drop(columns=OUTCOMES)), cluster_mcc(sums)])


def _dialogues(scores: pd.DataFrame) -> pd.DataFrame:
    turns = scores.groupby([*_ALWAYS, "part", "setting", "group_id", "dialogue_id", "repeat"])["score"]
    return (turns.min() == 1).astype(float).rename("dialogue_accuracy").reset_index().drop(columns="repeat")


def _less(rows: pd.DataFrame, base: pd.DataFrame, keys: list[str], metric: str, name: str) -> pd.DataFrame:
    """Each row's result, less the mean of the rows of `base` with the same keys. A row that has none is left out."""
    both = rows.join(base.groupby(keys)[metric].mean().rename("before"), on=keys).dropna(subset="before")
    return both.select_dtypes(exclude=float).assign(**{name: both[metric] - both["before"]})


def _changes(rows: pd.DataFrame, unit: str, metric: str) -> pd.DataFrame:
    """Each other mode's result, less the zero-shot mean of the same item or dialogue."""
    is_plain = rows["mode"] == ZERO_SHOT
    return _less(rows[~is_plain], rows[is_plain], ["suite", "model", unit], metric, f"{metric}_change")


def _noise_changes(rows: pd.DataFrame, clean_ids: "pd.Series[str]") -> pd.DataFrame:
    """Each noisy item's result, less the mean of its clean twin."""
    clean = rows[rows["item_id"].isin(clean_ids.dropna())]
    noisy = rows.assign(item_id=clean_ids.astype(rows["item_id"].dtype))[clean_ids.notna()]
    return _less(noisy, clean, [*_ALWAYS, "item_id"], "accuracy", "noise_change")


def _usage(scores: pd.DataFrame, splits: list[str]) -> pd.DataFrame:
    """Total tokens and cost, and the mean latency. `n` counts the replies for which each is known."""
    groups = scores[USAGE].astype(float).groupby([scores[name] for name in _ALWAYS + splits])
    parts = {"value": groups.sum().assign(seconds=groups.mean()["seconds"]), "n": groups.count()}
    table = pd.DataFrame({name: part.rename_axis(columns="metric").stack() for name, part in parts.items()})
    table = table[table["n"] > 0].reset_index().replace({"metric": {"seconds": "latency_seconds"}})
    return table.assign(scoring="strict", slice=ALL, **{name: ALL for name in _SPLITS if name not in splits})
