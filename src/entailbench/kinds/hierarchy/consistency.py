"""Classifies each cluster by the answers in it (the paper's Table 2), and gives the classes' shares."""

from collections.abc import Mapping

import pandas as pd

from entailbench.core.item import ALL
from entailbench.kinds.hierarchy.clusters import INHERITANCE, TRANSITIVITY
from entailbench.metrics.cells import FIGURES, GROUPS, KEYS, RUN, estimate_by_cell
from entailbench.metrics.flags import LOW_COVERAGE
from entailbench.metrics.intervals import Bounds, change, mean, share
from entailbench.metrics.limits import LEAST_COVERAGE
from entailbench.metrics.standard import SHARED, shared_among

CLASSES = ["consistent_agreement", "consistent_disagreement_fp", "consistent_disagreement_fn", "inconsistent"]


def classify(votes: pd.DataFrame, as_in_paper: bool = False) -> pd.DataFrame:
    """Returns a row of flags for each cluster, run and repeat. The votes need `yes`, `no`, `holds` and `role`.

    A cluster is inconsistent if the wordings of one fact get different answers, if its premises are granted and its
    conclusion is denied, or if a reply is a hedge: neither yes nor no. The paper also counts one in which a premise is
    denied and another fact is granted, though that is no contradiction if the source is wrong.
    """
    keys = [*RUN, "family", *GROUPS, "repeat"]
    by_fact = votes.groupby([*keys, "subject", "object"])
    premise = votes["role"] == "premise"
    flags = votes.assign(
        wavers=by_fact["yes"].transform("any") & by_fact["no"].transform("any"),
        hedged=~(votes["yes"] | votes["no"]),
        premises_granted=votes["yes"] | ~premise,
        premise_denied=votes["no"] & premise,
        conclusion_denied=votes["no"] & ~premise,
    ).groupby(keys)
    every = flags[["yes", "no", "holds", "premises_granted"]].all()
    some = flags[["wavers", "hedged", "premise_denied", "conclusion_denied"]].any()
    has_premises = every.index.get_level_values("family").isin([TRANSITIVITY, INHERITANCE])
    is_violation = every["premises_granted"] & some["conclusion_denied"]
    is_inconsistent = (
        ~(every["yes"] | every["no"])
        if as_in_paper
        else some["wavers"] | some["hedged"] | (is_violation & has_premises)
    )
    classes = [
        (every["yes"] & every["holds"]) | (every["no"] & ~every["holds"]),
        every["yes"] & ~every["holds"],
        ~every["yes"] & every["holds"] & ~is_inconsistent,
        is_inconsistent,
    ]
    table = pd.DataFrame(dict(zip(CLASSES, classes, strict=True)) | {"hedged": some["hedged"]}).astype(float)
    table["axiom_violation_rate"] = is_violation.astype(float).where(has_premises)
    table["premise_denied"] = some["premise_denied"].astype(float).where(has_premises)
    return table


def shares(clusters: pd.DataFrame, bounds: Bounds = share, **keys: str) -> pd.DataFrame:
    """Estimates the mean of each column of `clusters`, overall and by family. `keys` overwrites key columns."""
    rows = clusters.reset_index().drop(columns="repeat").assign(**keys)
    return estimate_by_cell(rows, ["family=" + rows["family"]], [mean(name, bounds) for name in clusters.columns])


def _mean_of_suites(by_suite: pd.DataFrame) -> pd.DataFrame:
    """Averages the suites' metrics. Suites are independent, so their squared distances to each interval end add up."""
    squared = by_suite.assign(**{end: (by_suite[end] - by_suite["value"]) ** 2 for end in ("low", "high")})
    grouped = squared.groupby([key for key in KEYS if key not in ("suite", "slice")])
    found = grouped[FIGURES].sum().assign(value=grouped["value"].mean())
    found["low"] = found["value"] - found["low"] ** 0.5 / grouped.size()
    found["high"] = found["value"] + found["high"] ** 0.5 / grouped.size()
    return found.reset_index().assign(suite=ALL, slice="macro")


def consistency_metrics(clusters: pd.DataFrame, sizes: Mapping[str, int]) -> pd.DataFrame:
    """Returns the classes' shares by suite. Several suites are also pooled (suite `all`) and averaged (slice `macro`).

    If a model was asked fewer clusters than `sizes` gives, the slice `shared` has those that every model was asked.
    """
    found, keys = [shares(clusters)], clusters.index.to_frame(index=False)
    shared = [one for suite, own in keys.groupby("suite") for one in shared_among(own, "group_id", sizes[str(suite)])]
    if (common := keys["group_id"].isin(shared)).any():
        found.append(_as_slice(shares(clusters[common.to_numpy()]), SHARED))
    if keys["suite"].nunique() > 1:
        found += [shares(clusters, suite=ALL), _mean_of_suites(found[0][found[0]["slice"] == ALL])]
    return pd.concat(found)


def _as_slice(metrics: pd.DataFrame, name: str) -> pd.DataFrame:
    """Keeps the rows of the slice `all`, and renames that slice to `name`."""
    return metrics[metrics["slice"] == ALL].assign(slice=name)


def gain_metrics(before: pd.DataFrame, votes: pd.DataFrame) -> pd.DataFrame:
    """Compares the held-out clusters' classes `before` the missed facts were given with those of the new `votes`."""
    after = classify(votes)
    flag = LOW_COVERAGE if (votes["yes"] | votes["no"]).mean() < LEAST_COVERAGE else ""
    before = before.loc[after.index]
    gain = shares(after[[CLASSES[0]]] - before[[CLASSES[0]]], change).assign(metric="gain", flags=flag)
    held_out = _as_slice(pd.concat([shares(before), gain]), "held_out")
    return pd.concat([held_out, _as_slice(shares(after).assign(flags=flag), "held_out_with_facts")])
