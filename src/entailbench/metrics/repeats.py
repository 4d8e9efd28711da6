"""The metrics of a model that is asked each item several times."""

from collections import Counter
from statistics import fmean

import pandas as pd

from entailbench.metrics.cells import GROUPS, RUN, SPLITS

_KEYS = [*RUN, "item_id"]


def _figures(answers: list[frozenset[str] | None], scores: list[float]) -> tuple[float, float, float]:
    """Returns whether any reply is right, the score of the commonest answer, and the share of pairs that agree.

    A reply with no answer has no vote, and agrees with nothing. Answers that tie share the result.
    """
    votes = Counter(answer for answer in answers if answer is not None)
    most = max(votes.values(), default=0)
    winning = [
        score for answer, score in zip(answers, scores, strict=True) if answer is not None and votes[answer] == most
    ]
    agreeing = sum(count * (count - 1) for count in votes.values()) / (len(answers) * (len(answers) - 1))
    return float(max(scores) == 1), fmean(winning or [0]), agreeing


def repeat_measures(scores: pd.DataFrame) -> pd.DataFrame:
    """Returns a row for each item that a run was asked more than once. It has the index of the first reply."""
    repeated = scores[scores.duplicated(_KEYS, keep=False)] if scores["repeat"].any() else scores[:0]
    answers = [None if pd.isna(one) is True else frozenset(one) for one in repeated["answer"].tolist()]
    values, places = repeated["score"].tolist(), repeated.groupby(_KEYS).indices.values()
    figures = [_figures([answers[at] for at in own], [values[at] for at in own]) for own in places]
    firsts = repeated.iloc[[own[0] for own in places]][[*RUN, *SPLITS, *GROUPS]]
    return firsts.join(
        pd.DataFrame(figures, firsts.index, ["pass_at_k", "majority_accuracy", "agreement"], dtype=float)
    )
