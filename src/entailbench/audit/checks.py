"""Runs every check on a suite."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from itertools import chain

import pandas as pd

from entailbench.audit.answers import duplicates, label_balance, wrong_gold
from entailbench.audit.finding import Finding
from entailbench.audit.guessers import trained_guessers
from entailbench.audit.names import colliding_names, leaked_names
from entailbench.audit.shortcuts import shortcut_baselines, shortcut_scores
from entailbench.audit.splits import split_overlap
from entailbench.core.item import Item
from entailbench.core.part import Name


def audit_suite(
    parts: Sequence[Sequence[Item]], names: Sequence[Name], with_contexts: Callable[[], Iterable[Item]]
) -> tuple[list[Finding], pd.DataFrame]:
    """Returns the findings, and each shortcut's score on each item.

    The contexts of a large suite do not fit in memory. So `parts` may lack them, and `with_contexts` streams the items.
    """
    # Matched yeses and noes have families that are named for their answers, and that no question shows.
    items = [replace(item, family="matched") if item.match_id else item for item in chain.from_iterable(parts)]
    scores = pd.concat([shortcut_scores(part) for part in parts if part], ignore_index=True)
    findings = [
        *label_balance(items),
        *shortcut_baselines(items, scores),
        *trained_guessers(items, names, with_contexts()),
        duplicates(with_contexts()),
        colliding_names(names),
        leaked_names(names, with_contexts()),
        *wrong_gold(items),
        *split_overlap(items),
    ]
    return findings, scores
