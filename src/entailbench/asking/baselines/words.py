"""The best guess from the question's words alone, learned from the answers to other groups' questions."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import cache, lru_cache, partial, reduce
from operator import add

from entailbench.answers.registry import ANSWER_TYPES
from entailbench.core import seeds
from entailbench.core.item import Item

FOLDS = 10
WORDS_REMEMBERED = 100_000


@cache
def _fold(group: str) -> int:
    return int(seeds.digest("fold", group)[:8], 16) % FOLDS


def _words(item: Item) -> list[str]:
    """The empty word is in every question, and so counts them."""
    return sorted({"", *re.findall(r"[^\W_]+", item.question.casefold())})


class Words:
    """Naive Bayes, for labels. The groups are cut into folds, and a question's own fold is left out of the counts."""

    def __init__(self, items: Sequence[Item]) -> None:
        self._all: dict[tuple[str, str], Counter[str]] = defaultdict(Counter)
        self._own: dict[tuple[str, str, int], Counter[str]] = defaultdict(Counter)
        self._weights = lru_cache(WORDS_REMEMBERED)(self._weigh)
        for item in items:
            if ANSWER_TYPES[item.answer_type].labels:
                key, words = (item.setting, item.gold[0]), _words(item)
                self._all[key].update(words)
                self._own[*key, _fold(item.group_id)].update(words)

    def _count(self, setting: str, fold: int, label: str, word: str) -> int:
        return self._all[setting, label][word] - self._own[setting, label, fold][word]

    def _weigh(self, setting: str, fold: int, labels: tuple[str, ...], word: str) -> list[float]:
        """What the word adds to each label's logarithm."""
        sizes = {label: self._count(setting, fold, label, "") + 1 for label in labels}
        if not word:
            return [math.log(size) for size in sizes.values()]
        # Each label's rate is smoothed by the same amount, or a rare word would favour the rarer label.
        least = len(labels) / sum(sizes.values())
        return [math.log(self._count(setting, fold, label, word) / size + least) for label, size in sizes.items()]

    def guess(self, item: Item) -> tuple[list[str], float]:
        weights = partial(self._weights, item.setting, _fold(item.group_id), tuple(item.options))
        columns = zip(*map(weights, _words(item)), strict=True)
        logs = {label: reduce(add, column) for label, column in zip(item.options, columns, strict=True)}
        most = max(logs.values())
        best = [label for label, value in logs.items() if value == most]
        if len(best) > 1:  # Ties must not favour a label.
            order = seeds.generator("words", item.question).sample(item.options, len(item.options))
            best.sort(key=order.index)
        return best[:1], 1 / sum(math.exp(value - most) for value in logs.values())
