"""Turns the scores of all hierarchy suites into consistency metrics and review queues."""

from collections.abc import Collection, Iterable, Mapping

import pandas as pd

from entailbench.core.item import ALL
from entailbench.kinds.hierarchy.consistency import CLASSES, classify, consistency_metrics, gain_metrics
from entailbench.kinds.hierarchy.curation import Curation
from entailbench.kinds.hierarchy.review import Entry, review_queue, top_share
from entailbench.kinds.hierarchy.votes import votes_of


def diagnose_clusters(
    items: Mapping[str, pd.DataFrame],
    scores: pd.DataFrame,
    reminded: Iterable[pd.DataFrame],
    tops: Mapping[str, int],
    baselines: Collection[str],
    curations: Mapping[str, Curation],
) -> tuple[pd.DataFrame, dict[str, list[Entry]]]:
    """Returns the consistency metrics, and each suite's review queue.

    `items`, `tops` (the key `review_top`) and `curations` are by suite. Each of `reminded` has one model's scores
    `with_facts`.
    """
    votes = {suite: votes_of(own, scores[scores["suite"] == suite]) for suite, own in items.items()}
    every_vote = pd.concat(votes.values(), ignore_index=True)
    clusters, sizes = classify(every_vote), {suite: own["group_id"].nunique() for suite, own in items.items()}
    by_paper = consistency_metrics(classify(every_vote, as_in_paper=True)[CLASSES], sizes).assign(scoring="paper")
    metrics = [consistency_metrics(clusters, sizes), by_paper]
    metrics += [gain_metrics(clusters, votes_of(items[again["suite"].iloc[0]], again)) for again in reminded]
    queues = {suite: review_queue(own[~own["model"].isin(baselines)], curations[suite]) for suite, own in votes.items()}
    everyone = dict.fromkeys(["part", "model", "mode", "setting", "answer_type"], ALL) | {"scoring": "strict"}
    for suite, queue in queues.items():
        if queue:
            where = {"suite": suite, "slice": f"top={tops[suite]}", "metric": "disagreement_share"}
            metrics.append(pd.DataFrame([everyone | where | top_share(queue, tops[suite])]))
    return pd.concat(metrics), queues
