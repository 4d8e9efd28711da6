"""Classifies each cluster by the answers in it (the paper's Table 2), and gives the classes' shares."""

import pandas as pd

from entailbench.scoring.intervals import cluster_changes, cluster_means
from entailbench.scoring.metrics import ALL, KEYS, Estimate
from entailbench.suites.hierarchy.clusters import INHERITANCE, TRANSITIVITY

CLASSES = ["consistent_agreement", "consistent_disagreement_fp", "consistent_disagreement_fn", "inconsistent"]
WHO = ["suite", "model", "mode"]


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
    ).groupby([*WHO, "family", "group_id", "repeat"])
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


def shares(
    clusters: pd.DataFrame, slices: "pd.Series[str] | str", pooled: bool = False, estimate: Estimate = cluster_means
) -> pd.DataFrame:
    where = clusters.index.to_frame().assign(slice=slices)
    if pooled:
        where["suite"] = ALL
    groups = clusters.groupby([where[name].to_numpy() for name in (*WHO, "slice", "group_id")])
    sums, counts = (table.rename_axis([*WHO, "slice", "group_id"]) for table in (groups.sum(), groups.count()))
    return estimate(sums, counts).assign(part=ALL, setting=ALL, answer_type=ALL, scoring="strict")


def consistency_metrics(clusters: pd.DataFrame) -> pd.DataFrame:
    """By domain and family. Over several domains, also pooled (suite `all`) and as their mean (slice `macro`)."""
    families = "family=" + clusters.index.to_frame()["family"]
    found = [shares(clusters, ALL), shares(clusters, families)]
    if found[0]["suite"].nunique() > 1:
        means = found[0].groupby([key for key in KEYS if key not in ("suite", "slice")])["value"]
        macro = means.agg(value="mean", n="size").reset_index().assign(suite=ALL, slice="macro")
        found += [shares(clusters, ALL, pooled=True), shares(clusters, families, pooled=True), macro]
    return pd.concat(found)


def gain_metrics(before: pd.DataFrame, after: pd.DataFrame) -> pd.DataFrame:
    """The held-out clusters' classes without and with the missed facts, and the change in agreement."""
    before = before.loc[after.index]
    better = after[[CLASSES[0]]] - before[[CLASSES[0]]]
    gain = shares(better, "held_out", estimate=cluster_changes).assign(metric="gain")
    return pd.concat([shares(before, "held_out"), shares(after, "held_out_with_facts"), gain])
