"""The `words` baseline, which guesses from a question's words without reading the context."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import cache, lru_cache, partial, reduce
from operator import add

from entailbench.core import seeds
from entailbench.core.item import Item
from entailbench.tasks.registry import task_of

FOLDS = 10
WORDS_REMEMBERED = 100_000


@cache
def _fold(group: str) -> int:
    return int(seeds.digest("fold", group)[:8], 16) % FOLDS


def _words(item: Item) -> list[str]:
    """Returns the question's distinct words, and the empty word, whose count is thus the number of questions."""
    return sorted({"", *re.findall(r"[^\W_]+", item.question.casefold())})


class Words:
    """Guesses a label by naive Bayes. The groups are split into folds, and a question's own fold is not counted."""

    def __init__(self, items: Sequence[Item]) -> None:
        self._all: dict[tuple[str, str], Counter[str]] = defaultdict(Counter)
        self._by_fold: dict[tuple[str, str, int], Counter[str]] = defaultdict(Counter)
        self._weights = lru_cache(WORDS_REMEMBERED)(self._weigh)
        for item in items:
            if task_of(item.answer_type).labels:
                key, words = (item.setting, item.gold[0]), _words(item)
                self._all[key].update(words)
                self._by_fold[*key, _fold(item.held_out_with)].update(words)

    def _count_in_other_folds(self, setting: str, fold: int, label: str, word: str) -> int:
        return self._all[setting, label][word] - self._by_fold[setting, label, fold][word]

    def _weigh(self, setting: str, fold: int, labels: tuple[str, ...], word: str) -> list[float]:
        """Returns what the word adds to each label's log probability. The empty word gives the labels' priors."""
        sizes = {label: self._count_in_other_folds(setting, fold, label, "") + 1 for label in labels}
        if not word:
            return [math.log(size) for size in sizes.values()]
        # Each label's rate is smoothed by the same amount, or a rare word would favour the rarer label.
        smoothing = len(labels) / sum(sizes.values())
        rates = (self._count_in_other_folds(setting, fold, label, word) / size for label, size in sizes.items())
        return [math.log(rate + smoothing) for rate in rates]

    def guess(self, item: Item) -> tuple[list[str], float]:
        """Returns the likeliest label, and its estimated probability as the confidence."""
        weights = partial(self._weights, item.setting, _fold(item.held_out_with), tuple(item.options))
        columns = zip(*map(weights, _words(item)), strict=True)
        logs = {label: reduce(add, column) for label, column in zip(item.options, columns, strict=True)}
        most = max(logs.values())
        best = [label for label, value in logs.items() if value == most]
        if len(best) > 1:  # Ties must not favour a label.
            order = seeds.generator("words", item.question).sample(item.options, len(item.options))
            best.sort(key=order.index)
        return best[:1], 1 / sum(math.exp(value - most) for value in logs.values())
