"""Guessers that are trained on the cues in a suite's own texts, and answer groups that they have not seen."""

import re
from collections.abc import Iterator, Sequence
from itertools import combinations
from typing import Any, NamedTuple

import numpy as np
import numpy.typing as npt

from entailbench.core import seeds
from entailbench.core.item import Item
from entailbench.guessers.cues import Cues, Reader
from entailbench.tasks.registry import task_of

Array = npt.NDArray[Any]
BAGS, BOOSTED = ("roles", "paths", "words"), "boosted"
FOLDS, BOOSTED_FEATURES = 5, 60


class Example(NamedTuple):
    """A question or, for a set or a choice, one option of it. `label` is then whether the option is in the gold."""

    item_id: str
    group: str
    family: str
    question: str
    label: str
    cues: Cues
    option: str = ""


def examples_of(item: Item, reader: Reader) -> Iterator[Example]:
    context, group = reader.context(item.context or ""), item.held_out_with
    if task_of(item.answer_type).labels:
        yield Example(
            item.item_id, group, item.family, item.question, item.gold[0], context.cues(reader.question(item.question))
        )
        return
    question = item.question
    for spelling in item.spellings if task_of(item.answer_type).picks_one else ():  # A choice lists its candidates.
        question = re.sub(rf"(?<!\w){re.escape(spelling)}(?!\w)", "", question)
    for option, spelling in zip(item.options, item.spellings, strict=True):
        cues = context.cues(reader.question(f"{question} {spelling}"))
        yield Example(
            item.item_id, group, item.family, item.question, "true" if option in item.gold else "false", cues, option
        )


def held_out_scores(examples: Sequence[Example], targets: Array) -> dict[str, Array]:
    """Returns each guesser's scores for each row, from the other folds.

    `targets` has for each row, labelling and label a 0 or a 1. The linear guessers are trained on every labelling at
    once. The boosted one gets their scores, the counts and the commonest cues, and learns the first labelling alone.
    """
    from sklearn.ensemble import HistGradientBoostingClassifier
    from sklearn.feature_extraction.text import TfidfVectorizer
    from sklearn.kernel_ridge import KernelRidge
    from threadpoolctl import ThreadpoolController

    groups = sorted({one.group for one in examples}, key=lambda group: seeds.digest("fold", group))
    fold_of = {group: at % FOLDS for at, group in enumerate(groups)}
    folds = np.array([fold_of[one.group] for one in examples])
    flat = targets.reshape(len(examples), -1).astype(np.float32)
    kernels, columns = {}, [np.array([one.cues.counts for one in examples])]
    for bag in BAGS:
        matrix = TfidfVectorizer(analyzer=list, binary=True).fit_transform(
            [["", *getattr(one.cues, bag)] for one in examples]
        )
        kernels[bag] = (matrix @ matrix.T).toarray().astype(np.float32)
        shares = np.asarray((matrix > 0).mean(axis=0)).ravel()
        columns.append(matrix[:, np.argsort(abs(shares - 0.5), kind="stable")[:BOOSTED_FEATURES]].toarray() > 0)

    def held_out(kernel: Array, values: Array, test: Array) -> Array:
        middle, model = values[~test].mean(axis=0), KernelRidge(alpha=0.5, kernel="precomputed")
        model.fit(kernel[np.ix_(~test, ~test)], values[~test] - middle)
        return np.asarray(model.predict(kernel[np.ix_(test, ~test)]) + middle)

    found, real = {bag: np.zeros(flat.shape) for bag in BAGS}, flat[:, : targets.shape[2]]
    # For each fold, scores that owe nothing to that fold or to the row's own. The boosted guesser learns from them.
    inner = np.zeros((FOLDS, len(BAGS), *real.shape))
    for at, bag in enumerate(BAGS):
        for fold in range(FOLDS):
            found[bag][folds == fold] = held_out(kernels[bag], flat, folds == fold)
            inner[fold, at, folds == fold] = found[bag][folds == fold, : real.shape[1]]
        for a, b in combinations(range(FOLDS), 2):
            both = (folds == a) | (folds == b)
            scores = held_out(kernels[bag], real, both)
            inner[a, at, folds == b], inner[b, at, folds == a] = scores[folds[both] == b], scores[folds[both] == a]
    boosted, cores = np.zeros(real.shape), ThreadpoolController()
    for fold in range(FOLDS):
        train, test = folds != fold, folds == fold
        features, labels = np.hstack([*inner[fold], *columns]), real.argmax(axis=1)
        seen = np.unique(labels[train])
        if len(seen) == 1:
            boosted[test, seen[0]] = 1
            continue
        trees = HistGradientBoostingClassifier(max_iter=40, max_depth=4, max_bins=32, early_stopping=False)
        with cores.limit(limits=1, user_api="openmp"):  # Its threads would spin while other jobs hold the cores.
            boosted[np.ix_(test, seen)] = trees.fit(features[train], labels[train]).predict_proba(features[test])
    return {bag: scores.reshape(targets.shape) for bag, scores in found.items()} | {BOOSTED: boosted[:, None]}
