"""Runs every check on a suite."""

from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import replace
from itertools import chain

import pandas as pd

from entailbench.audit.answers import duplicates, label_balance, wrong_gold
from entailbench.audit.finding import Finding
from entailbench.audit.guessers import trained_guessers
from entailbench.audit.names import colliding_names, leaked_names
from entailbench.audit.policies import case_guesser
from entailbench.audit.reasoners import careless_reasoners
from entailbench.audit.shortcuts import Guesses, shortcut_baselines, shortcut_scores, with_guessers
from entailbench.audit.splits import split_overlap
from entailbench.core.item import DECISION, Item
from entailbench.core.part import Name
from entailbench.tasks.registry import task_of


def audit_suite(
    parts: Sequence[Sequence[Item]],
    names: Sequence[Name],
    with_contexts: Callable[[], Iterable[Item]],
    premises: Collection[str] = (),
    has_foreign_gold: bool = False,
    with_problems: Callable[[], Iterable[Item]] | None = None,
) -> tuple[list[Finding], pd.DataFrame]:
    """Returns the findings, and each shortcut's score on each item.

    The contexts of a large suite do not fit in memory. So `parts` may lack them, and `with_contexts` streams the items.
    `with_problems` does the same for the column `formal_problem`. `premises` are the ids of the items that ask a
    premise of their group. Only gold that was published elsewhere is checked: a kind's own is certified as it is built.
    """
    # Matched yeses and noes have families that are named for their answers, and that no question shows.
    items = [replace(item, family="matched") if item.match_id else item for item in chain.from_iterable(parts)]
    scores = pd.concat([shortcut_scores(part) for part in parts if part], ignore_index=True)
    guesses: Guesses = {}
    own_families = list(chain.from_iterable(parts))
    results = {one.item_id for one in own_families if one.family == DECISION and not task_of(one.answer_type).labels}
    guessable = [one for one in items if not (task_of(one.answer_type).needs_evidence or one.item_id in results)]
    findings = [
        *label_balance(items),
        *shortcut_baselines(items, scores),
        *trained_guessers(guessable, names, with_contexts(), guesses),
        *case_guesser(own_families, with_contexts, guesses),
        *careless_reasoners(items, (with_problems or with_contexts)(), guesses),
        duplicates(with_contexts(), premises),
        colliding_names(names),
        leaked_names(names, with_contexts()),
        *(wrong_gold(items) if has_foreign_gold else ()),
        *split_overlap(items),
    ]
    return findings, with_guessers(scores, items, guesses)
