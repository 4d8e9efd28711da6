"""Classifies each cluster by the answers in it (the paper's Table 2), and gives the classes' shares."""

from collections.abc import Mapping

import pandas as pd

from entailbench.core.item import ALL
from entailbench.kinds.hierarchy.clusters import INHERITANCE, TRANSITIVITY
from entailbench.metrics.cells import FIGURES, GROUPS, KEYS, RUN, over_splits
from entailbench.metrics.flags import LOW_COVERAGE
from entailbench.metrics.intervals import Bounds, change, mean, share
from entailbench.metrics.limits import LEAST_COVERAGE
from entailbench.metrics.standard import SHARED, shared_among

CLASSES = ["consistent_agreement", "consistent_disagreement_fp", "consistent_disagreement_fn", "inconsistent"]


def classify(votes: pd.DataFrame) -> pd.DataFrame:
    """One row per cluster, model and repeat, from rows with `yes`, `no`, `holds` and `role`.

    A reply that is neither yes nor no is a hedge, and makes its cluster inconsistent.
    """
    premise = votes["role"] == "premise"
    flags = votes.assign(
        hedged=~(votes["yes"] | votes["no"]),
        premises_granted=votes["yes"] | ~premise,
        premise_denied=votes["no"] & premise,
        conclusion_denied=votes["no"] & ~premise,
    ).groupby([*RUN, "family", *GROUPS, "repeat"])
    every = flags[["yes", "no", "holds", "premises_granted"]].all()
    some = flags[["hedged", "premise_denied", "conclusion_denied"]].any()
    has_premises = every.index.get_level_values("family").isin([TRANSITIVITY, INHERITANCE])
    classes = [
        (every["yes"] & every["holds"]) | (every["no"] & ~every["holds"]),
        every["yes"] & ~every["holds"],
        every["no"] & every["holds"],
        ~(every["yes"] | every["no"]),
    ]
    table = pd.DataFrame(dict(zip(CLASSES, classes, strict=True)) | {"hedged": some["hedged"]}).astype(float)
    table["axiom_violation_rate"] = (
        (every["premises_granted"] & some["conclusion_denied"]).astype(float).where(has_premises)
    )
    table["premise_denied"] = some["premise_denied"].astype(float).where(has_premises)
    return table


def shares(clusters: pd.DataFrame, bounds: Bounds = share, **keys: str) -> pd.DataFrame:
    rows = clusters.reset_index().drop(columns="repeat").assign(**keys)
    return over_splits(rows, ["family=" + rows["family"]], [mean(name, bounds) for name in clusters.columns])


def _macro(by_suite: pd.DataFrame) -> pd.DataFrame:
    """The suites are independent, so the squares of their intervals' arms add up."""
    arms = by_suite.assign(**{end: (by_suite[end] - by_suite["value"]) ** 2 for end in ("low", "high")})
    grouped = arms.groupby([key for key in KEYS if key not in ("suite", "slice")])
    found = grouped[FIGURES].sum().assign(value=grouped["value"].mean())
    found["low"], found["high"] = (
        found["value"] + sign * found[end] ** 0.5 / grouped.size() for sign, end in ((-1, "low"), (1, "high"))
    )
    return found.reset_index().assign(suite=ALL, slice="macro")


def consistency_metrics(clusters: pd.DataFrame, sizes: Mapping[str, int]) -> pd.DataFrame:
    """By domain and family. Over several domains, also pooled (suite `all`) and as their mean (slice `macro`).

    If a model was asked fewer clusters than `sizes` gives, the slice `shared` has those that all were asked.
    """
    found, keys = [shares(clusters)], clusters.index.to_frame(index=False)
    shared = [one for suite, own in keys.groupby("suite") for one in shared_among(own, "group_id", sizes[str(suite)])]
    if (common := keys["group_id"].isin(shared)).any():
        found.append(_as_slice(shares(clusters[common.to_numpy()]), SHARED))
    if keys["suite"].nunique() > 1:
        found += [shares(clusters, suite=ALL), _macro(found[0][found[0]["slice"] == ALL])]
    return pd.concat(found)


def _as_slice(metrics: pd.DataFrame, name: str) -> pd.DataFrame:
    return metrics[metrics["slice"] == ALL].assign(slice=name)


def gain_metrics(before: pd.DataFrame, votes: pd.DataFrame) -> pd.DataFrame:
    """The held-out clusters' classes without the missed facts, those of the `votes` with them, and the gain."""
    after, flag = classify(votes), LOW_COVERAGE * bool((votes["yes"] | votes["no"]).mean() < LEAST_COVERAGE)
    before = before.loc[after.index]
    gain = shares(after[[CLASSES[0]]] - before[[CLASSES[0]]], change).assign(metric="gain", flags=flag)
    held_out = _as_slice(pd.concat([shares(before), gain]), "held_out")
    return pd.concat([held_out, _as_slice(shares(after).assign(flags=flag), "held_out_with_facts")])
