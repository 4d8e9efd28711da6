"""Scores the shortcuts, which are baselines that do not reason, whether or not the config lists them."""

import math
from collections.abc import Iterator, Sequence

import pandas as pd

from entailbench.audit.finding import Finding, warning_if
from entailbench.core.item import ALL, Item
from entailbench.guessers.strategies import Guessers
from entailbench.metrics.cells import GROUPS, estimate_by_cell
from entailbench.results.schemas import OF_SOME_KINDS, SHORTCUTS, TRAINED
from entailbench.tasks.registry import task_of

Guesses = dict[str, dict[str, list[str]]]  # By guesser and item, the answer.
MOST_OVER_CHANCE, MOST_ON_SETS = 0.05, 0.5
_SETTING = "setting "


def _score(answer: list[str], item: Item) -> float:
    return task_of(item.answer_type).credit(item, answer)


def shortcut_scores(items: Sequence[Item]) -> pd.DataFrame:
    """Returns each shortcut's score on each item. `items` must be one part, since baselines learn from a part."""
    guess = Guessers(lambda: items, 0).guess
    scores = {name: [_score(guess(name, item)[0], item) for item in items] for name in SHORTCUTS}
    return pd.DataFrame(scores, dtype=float).assign(item_id=[item.item_id for item in items])


def with_guessers(scores: pd.DataFrame, items: Sequence[Item], guesses: Guesses) -> pd.DataFrame:
    """Adds the score on each item of each trained guesser, and of each reasoner that was tried on the suite.

    It is tested on a sample of a large suite, and any other item gets its mean on the items that are most alike. Where
    it was not trained at all, it gets the score of `lookup` on a control, and otherwise that of `prior`.
    """
    alike = pd.DataFrame(map(vars, items), columns=["answer_type", "setting", "family", "evidence", "depth"]).astype(
        str
    )
    has_controls = any(map(is_control, items))
    are_controls = pd.Series([has_controls and item.depth == 0 for item in items])
    scores = scores.assign(**dict.fromkeys(OF_SOME_KINDS, math.nan))
    for name, column in (TRAINED | {name: name for name in OF_SOME_KINDS if name in guesses}).items():
        answers = guesses.get(name, {})
        own = pd.Series([_score(answers[i.item_id], i) if i.item_id in answers else None for i in items], dtype=float)
        tested = own
        for width in range(len(alike.columns), 1, -1):
            own = own.fillna(tested.groupby([alike[key] for key in alike.columns[:width]]).transform("mean"))
        scores = scores.assign(**{column: own.fillna(scores["prior"]).mask(are_controls, scores["lookup"])})
    return scores


def is_control(item: Item) -> bool:
    """A control asks for a stated fact. It is meant to be looked up, so no check counts it, or its near miss."""
    return item.depth == 0 and item.stated == item.gold != ["false"]


def shortcut_baselines(items: Sequence[Item], scores: pd.DataFrame) -> Iterator[Finding]:
    """Yields a finding for each answer type, which warns if a shortcut scores too well in any family or setting."""
    rows = pd.DataFrame(map(vars, items), columns=[*GROUPS, "answer_type", "family", "setting"]).join(
        scores[list(SHORTCUTS)]
    )
    rows = rows.assign(suite=ALL, model=ALL, mode=ALL)
    if any(map(is_control, items)):
        rows = rows[[item.depth != 0 for item in items]]
    found = estimate_by_cell(rows, [rows["family"], _SETTING + rows["setting"]], splits=[["answer_type"]])
    found = found.sort_values("value", ascending=False, kind="stable")
    for answer_type, own in found.groupby("answer_type"):
        sizes = [len(item.options) for item in items if item.answer_type == answer_type]
        limit = 1 / min(sizes) + MOST_OVER_CHANCE if task_of(str(answer_type)).picks_one else MOST_ON_SETS
        whole, winners = own[own["slice"] == ALL], own[own["low"] > limit].drop_duplicates("slice")
        best, name = whole.iloc[0], task_of(str(answer_type)).title
        shortcut, score = best["metric"], best["value"]
        text = f"The best shortcut, {shortcut}, scores {score:.1%} on the {name} items that need reasoning."
        if len(winners) and ALL not in set(winners["slice"]):
            top = winners.iloc[0]
            where = top["slice"] if top["slice"].startswith(_SETTING) else f"family {top['slice']}"
            text += f" In the {where}, {top['metric']} scores {top['value']:.1%}."
        detail = [
            f"{row['slice']}: {row['metric']} {row['value']:.1%} ({row['low']:.1%} to {row['high']:.1%})"
            for row in [*whole.to_dict("records"), *winners[winners["slice"] != ALL].to_dict("records")]
        ]
        count = winners["metric"].nunique()
        yield Finding("shortcut_baselines", warning_if(count), count, len(SHORTCUTS), text, detail, str(answer_type))
