"""Computes the metrics that all kinds of suite share, over every split."""

from collections.abc import Collection

import pandas as pd

from entailbench.core.item import ENTAILED, MIRRORED
from entailbench.core.reply import FAILED, ZERO_SHOT
from entailbench.metrics.cells import CELL, FIGURES, GROUPS, KEYS, RUN, SPLITS, Labels, estimate_by_cell
from entailbench.metrics.intervals import Statistic, amount, change, mean
from entailbench.metrics.measures import LABELS, SLICED, WHOLE, measures
from entailbench.metrics.repeats import repeat_measures
from entailbench.metrics.scores import TOTALS

SHARED, MARGIN = "shared", "shortcut_margin"
LEFT_OUT, AT_LEAST, AT_MOST = "left_out", "accuracy_at_least", "accuracy_at_most"


def shared_among(scores: pd.DataFrame, unit: str, total: int) -> "pd.Index[str]":
    """Returns the ids in column `unit` that every model was asked. It is empty if all were asked all `total` ids."""
    askers = scores.drop_duplicates(["model", unit])[unit].value_counts()
    shared = askers.index[askers == scores["model"].nunique()]
    return shared[:0] if len(shared) == max(total, len(askers)) else shared


def compute_metrics(
    scores: pd.DataFrame, shortcuts: pd.DataFrame | None = None, shared: Collection[str] = ()
) -> pd.DataFrame:
    """Returns a table of metrics. `shortcuts` has each shortcut's score by `item_id`; `shared` items get a slice."""
    asked = scores.reset_index(drop=True).assign(repeat=lambda table: table["repeat"].fillna(0))
    scores = asked.dropna(subset="score").reset_index(drop=True)
    found = [_usage(asked), _failures(asked), *(_of_counted(scores, shortcuts, shared) if len(scores) else ())]
    metrics = pd.concat([table for table in found if len(table)])
    return metrics.sort_values(KEYS)[[*KEYS, *FIGURES]].reset_index(drop=True)


def _failures(asked: pd.DataFrame) -> pd.DataFrame:
    """Estimates the share of failed requests and, if any replies are left out, how far they could move the accuracy."""
    values = {FAILED: asked["status"] == FAILED}
    if (is_left_out := asked["score"].isna()).any():
        known = asked["score"].fillna(asked["own_score"].astype(float))
        values |= {LEFT_OUT: is_left_out, AT_LEAST: known.fillna(0), AT_MOST: known.fillna(1)}
    return estimate_by_cell(asked[[*RUN, *SPLITS, *GROUPS]].join(pd.DataFrame(values).astype(float)))


def _of_counted(scores: pd.DataFrame, shortcuts: pd.DataFrame | None, shared: Collection[str]) -> list[pd.DataFrame]:
    replies, dialogues, slices = measures(scores), _dialogue_scores(scores), slices_of(scores, shared)
    in_shared = pd.Series(SHARED, dialogues.index).where(dialogues["item_id"].isin(shared))
    return [
        estimate_by_cell(replies, slices, SLICED),
        estimate_by_cell(replies, (), WHOLE),
        estimate_by_cell(dialogues, [in_shared]),
        _group_accuracy(scores, shared),
        estimate_by_cell(repeat_measures(scores), slices),
        _mean_changes(_mode_changes(replies, "item_id", "accuracy"), slices),
        _mean_changes(_mode_changes(dialogues, "dialogue_id", "dialogue_accuracy")),
        _mean_changes(_noise_changes(replies, scores["clean_id"])),
        *([] if shortcuts is None else [_shortcut_margins(replies, shortcuts, slices)]),
    ]


def slices_of(scores: pd.DataFrame, shared: Collection[str] = ()) -> Labels:
    """Returns series that give the rows' slices, such as "depth=2". A row may be in a series twice, or not at all."""
    depth, is_turn = scores["depth"].astype("Int64"), scores["dialogue_id"].notna()
    own_slices = scores["slices"].explode()
    levelled = own_slices.index[own_slices.astype("string").str.startswith("level=", na=False)]
    depth = depth.mask(depth.index.isin(levelled))  # Generated problems have hundreds of depths, and are cut by level.
    own = scores.reindex(columns=["branch", "facts_joined", "true_in_source"])  # Only some kinds' items have these.
    labels = [
        (depth > 0).map({True: "inferred", False: "asserted"}),
        "depth=" + depth.astype("string"),
        "evidence=" + scores["evidence"].astype("string"),
        "family=" + scores["family"].astype("string"),
        own_slices,
        "branch=" + own["branch"].dropna().astype("string"),
        "facts_joined=" + own["facts_joined"].dropna().astype(int).astype("string"),
        own["true_in_source"][scores["evidence"] != ENTAILED].map(
            {True: "true_in_source=yes", False: "true_in_source=no"}
        ),
        pd.Series("single_turn", scores.index).where(~is_turn & bool(is_turn.any())),
        pd.Series(SHARED, scores.index).where(scores["item_id"].isin(shared)),
    ]
    return [one.dropna().astype(str) for one in labels]


def _mean_changes(changes: pd.DataFrame, slices: Labels = ()) -> pd.DataFrame:
    return estimate_by_cell(changes, slices, [mean(name, change) for name in changes.select_dtypes(float).columns])


def _shortcut_margins(replies: pd.DataFrame, shortcuts: pd.DataFrame, slices: Labels) -> pd.DataFrame:
    """Estimates the lead in accuracy over each shortcut, and keeps the smallest value and interval ends per cell.

    The lower end is never above that of a perfect score, whose lead can vary more. A cell with one label has no lead.
    """
    theirs, keys = shortcuts.reindex(replies["item_id"]).set_axis(replies.index), replies.select_dtypes(exclude=float)
    columns = [theirs.rsub(replies["accuracy"], axis=0), theirs.rsub(1).add_prefix("perfect_")]
    found = _mean_changes(keys.join([*columns, replies[[f"due_{label}" for label in LABELS]].fillna(0.0)]), slices)
    is_label, is_perfect = (found["metric"].str.startswith(prefix) for prefix in ("due_", "perfect_"))
    leads = found[~is_label & ~is_perfect].groupby([*CELL, "scoring"])[FIGURES].min()
    leads["low"] = found[~is_label].groupby([*CELL, "scoring"])["low"].min()
    one_label = found[is_label & (found["value"] == 1)].set_index([*CELL, "scoring"]).index
    return leads[~leads.index.isin(one_label)].reset_index().assign(metric=MARGIN)


def _dialogue_scores(scores: pd.DataFrame) -> pd.DataFrame:
    """Returns a row for each dialogue, run and repeat. Its `dialogue_accuracy` is 1 if every turn is right."""
    turns = scores.groupby([*RUN, "part", "setting", "group_id", "dialogue_id", "repeat"])
    found = turns.agg(dialogue_accuracy=("score", "min"), item_id=("item_id", "first")).reset_index()
    return found.drop(columns="repeat").assign(dialogue_accuracy=(found["dialogue_accuracy"] == 1).astype(float))


def _group_accuracy(scores: pd.DataFrame, shared: Collection[str]) -> pd.DataFrame:
    """Estimates how often all the mirrors of a group are right in one setting. Noisy twins are a separate group."""
    labels, keys = scores["slices"].explode(), [*RUN, *SPLITS, "group_id", "repeat", "is_noisy"]
    mirrored = scores.assign(is_noisy=scores["clean_id"].notna()).loc[labels.index[labels == MIRRORED]]
    mirrored["group_accuracy"] = (mirrored.groupby(keys)["score"].transform("min") == 1).astype(float)
    rows = mirrored.drop_duplicates(keys)[[*RUN, *SPLITS, *GROUPS, "family", "item_id", "group_accuracy"]]
    slices = ["family=" + rows["family"].astype(str), pd.Series(SHARED, rows.index).where(rows["item_id"].isin(shared))]
    return estimate_by_cell(rows, slices)


def _differences(rows: pd.DataFrame, base: pd.DataFrame, keys: list[str], metric: str, name: str) -> pd.DataFrame:
    """Returns as `name` each row's `metric` minus the mean of the `base` rows with its keys. Drops unmatched rows."""
    both = rows.join(base.groupby(keys)[metric].mean().rename("before"), on=keys).dropna(subset="before")
    return both.select_dtypes(exclude=float).assign(**{name: both[metric] - both["before"]})


def _mode_changes(rows: pd.DataFrame, unit: str, metric: str) -> pd.DataFrame:
    """Returns each result in another mode, minus the zero-shot mean of the same item or dialogue."""
    is_plain = rows["mode"] == ZERO_SHOT
    return _differences(rows[~is_plain], rows[is_plain], ["suite", "model", unit], metric, f"{metric}_change")


def _noise_changes(rows: pd.DataFrame, clean_ids: "pd.Series[str]") -> pd.DataFrame:
    """Returns each noisy item's accuracy, minus the mean accuracy of the same item without noise."""
    clean = rows[rows["item_id"].isin(clean_ids.dropna())]
    noisy = rows.assign(item_id=clean_ids.astype(rows["item_id"].dtype))[clean_ids.notna()]
    return _differences(noisy, clean, [*RUN, "item_id"], "accuracy", "noise_change")


def _usage(scores: pd.DataFrame) -> pd.DataFrame:
    """Returns the exact totals of tokens and cost, and the mean latency. `n` counts the replies that report each."""
    values = scores[[*TOTALS, "seconds"]].astype(float).rename(columns={"seconds": "latency_seconds"})
    totals = [Statistic(name, [name], lambda _, total: total, lambda of: (of.value, of.value)) for name in TOTALS]
    rows = scores[[*RUN, *SPLITS, *GROUPS]].join(values)
    return estimate_by_cell(rows, (), [*totals, mean("latency_seconds", amount)], [[], ["part"]])
