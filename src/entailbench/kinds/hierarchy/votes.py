"""Reads each reply as a vote for or against its item's fact."""

import pandas as pd

from entailbench.core.item import ENTAILED
from entailbench.core.reply import OK

VOTED_ON = ["item_id", "group_id", "concept_id", "family", "role", "subject", "predicate", "object", "question"]
VOTED_ON += ["subject_label", "object_label", "predicate_label", "path", "links", "evidence"]
SCORED = ["suite", "model", "mode", "repeat", "item_id", "status", "score"]


def votes_of(items: pd.DataFrame, scores: pd.DataFrame) -> pd.DataFrame:
    """Joins scores to their items, and adds `yes` and `no` (the reply) and `holds` (the source's answer)."""
    about = items[VOTED_ON]
    # Intervals group rows by concept. A cluster must stay in one group, so it takes its most often asked concept.
    uses = about["concept_id"].map(about["concept_id"].value_counts())
    by_use = about.assign(uses=uses).sort_values(["uses", "concept_id"])
    about["concept_id"] = by_use.groupby("group_id")["concept_id"].transform("last")
    votes = scores[SCORED].merge(about, on="item_id")
    holds, answered, right = votes["evidence"] == ENTAILED, votes["status"] == OK, votes["score"] == 1
    return votes.assign(holds=holds, yes=answered & (right == holds), no=answered & (right != holds))
