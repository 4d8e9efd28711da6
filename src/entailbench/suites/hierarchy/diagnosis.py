"""From the scores of all hierarchy suites to their metrics, review queue and report sections."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import pandas as pd
import pyarrow as pa

from entailbench import tables
from entailbench.scoring.metrics import ALL
from entailbench.scoring.score import ITEM_COLUMNS, score_reply
from entailbench.suites.hierarchy.consistency import CLASSES, classify, consistency_metrics, gain_metrics
from entailbench.suites.hierarchy.review import review_queue, top_share, write_queue
from entailbench.suites.hierarchy.section import section
from entailbench.suites.hierarchy.votes import SCORED, votes_of

NOTE = (
    "A cluster's questions all have one answer. Consistent agreement: the model always gives it. Consistent "
    "disagreement: it always gives the other, a false yes (fp) or a false no (fn). Accuracy is per question. Yes and "
    "no are not balanced, so read all of these beside the baselines."
)


def write_diagnosis(
    items: Mapping[str, Path],
    scores: Sequence[Path],
    reminded: Sequence[Path],
    tops: Mapping[str, int],
    baselines: Sequence[str],
    metrics: Path,
    sections: Path,
    review: Path,
) -> None:
    scored = pd.concat([tables.read_table(path, SCORED).to_pandas() for path in scores])
    votes = {suite: votes_of(path, scored[scored["suite"] == suite]) for suite, path in items.items()}
    clusters = classify(pd.concat(votes.values(), ignore_index=True))
    found = [consistency_metrics(clusters)]
    for replies in filter(None, map(tables.read, reminded)):
        path = items[replies[0]["suite"]]
        known = {row["item_id"]: row for row in tables.read(path, ITEM_COLUMNS)}
        again = pd.DataFrame([score_reply(known[reply["item_id"]], reply) for reply in replies])
        found.append(gain_metrics(clusters, classify(votes_of(path, again))))
    queues = {suite: review_queue(own[~own["model"].isin(baselines)]) for suite, own in votes.items()}
    write_queue(review, queues)
    everyone = dict.fromkeys(["part", "model", "mode", "setting", "answer_type"], ALL) | {"scoring": "strict"}
    found += [
        pd.DataFrame([everyone]).assign(
            suite=suite,
            slice=f"top={tops[suite]}",
            metric="disagreement_share",
            value=top_share(queue, tops[suite]),
            n=len(queue),
        )
        for suite, queue in queues.items()
        if queue
    ]
    table = pd.concat(found)[tables.METRICS.names]
    tables.write_table(metrics, pa.Table.from_pandas(table, preserve_index=False).cast(tables.METRICS))
    rows = (
        {
            "suite": suite,
            "headline": CLASSES,
            "note": NOTE,
            "html": section(table[table["suite"] == suite], queues.get(suite, []), tops.get(suite, 0), baselines),
        }
        for suite in dict.fromkeys([*items, *table["suite"]])
    )
    tables.write(sections, tables.SECTIONS, rows)
