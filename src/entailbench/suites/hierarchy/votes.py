"""Each reply as a vote on its item's fact."""

from pathlib import Path

import pandas as pd

from entailbench import tables

_ABOUT = ["item_id", "group_id", "family", "role", "subject", "predicate", "object", "question"]
_ABOUT += ["subject_label", "object_label", "path", "links", "evidence"]
SCORED = ["suite", "model", "mode", "repeat", "item_id", "status", "score"]


def votes_of(items: Path, scores: pd.DataFrame) -> pd.DataFrame:
    votes = scores[SCORED].merge(tables.read_table(items, _ABOUT).to_pandas(), on="item_id")
    holds, answered, right = votes["evidence"] == "entailed", votes["status"] == "ok", votes["score"] == 1
    return votes.assign(holds=holds, yes=answered & (right == holds), no=answered & (right != holds))
