"""A guesser that never reads a policy. It learns each result or outcome from the answers to other cases."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from datetime import date

from entailbench.core import seeds
from entailbench.core.item import Item

FOLDS = 10
_FIGURE = re.compile(r"(?<![\w.-])(?:(\d{4}-\d\d-\d\d)|-?\d+(?:\.\d+)?)")


def _features(item: Item) -> dict[str, float]:
    """The case is the context's last paragraph. Each line is a feature, and its value is the line's figure, or 1."""
    features = {}
    for line in (item.context or "").rpartition("\n\n")[2].split("\n"):
        found = _FIGURE.search(line)
        figure = (date.fromisoformat(found[1]).toordinal() if found[1] else float(found[0])) if found else 1
        features[_FIGURE.sub("#", line, 1).replace("s ", " ").removesuffix("s.")] = float(figure)
    return features


def guesses_from_cases(items: Iterable[Item]) -> Iterator[tuple[str, list[str]]]:
    """Yields each item's id and a guess, from a decision tree that was not trained on the item's group."""
    alike = defaultdict(list)
    for item in items:
        fold = int(seeds.digest("fold", item.held_out_with)[:8], 16) % FOLDS
        alike[item.setting, item.predicate].append((item.item_id, fold, _features(item), tuple(item.gold)))
    for rows in alike.values():
        yield from _held_out(*zip(*rows, strict=True))


def _held_out(
    ids: Sequence[str], folds: Sequence[int], features: Sequence[dict[str, float]], golds: Sequence[tuple[str, ...]]
) -> Iterator[tuple[str, list[str]]]:
    import numpy as np
    from sklearn.feature_extraction import DictVectorizer
    from sklearn.tree import DecisionTreeRegressor

    answers = sorted(set(golds))
    matrix, targets = (
        DictVectorizer(sparse=False).fit_transform(features),
        np.eye(len(answers))[list(map(answers.index, golds))],
    )
    for fold in set(folds) if len(set(folds)) > 1 else ():
        is_tested = np.array(folds) == fold
        tree = DecisionTreeRegressor(random_state=0).fit(matrix[~is_tested], targets[~is_tested])
        best = tree.predict(matrix[is_tested]).reshape(is_tested.sum(), -1).argmax(axis=1)
        yield from (
            (ids[at], list(answers[own])) for at, own in zip(np.flatnonzero(is_tested).tolist(), best, strict=True)
        )
