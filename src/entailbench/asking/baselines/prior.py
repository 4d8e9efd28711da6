"""The best guess from the question alone, learned from the answers to other groups' questions."""

import math
from collections import Counter, defaultdict
from collections.abc import Sequence

from entailbench.answers.registry import ANSWER_TYPES
from entailbench.core import seeds
from entailbench.core.item import Item
from entailbench.english.name_cues import number_gap, share_a_word
from entailbench.english.spelling import local_name

Cue = tuple[object, ...]


def _cues(item: Item) -> list[Cue]:
    subject, predicate, target = item.subject, item.predicate, item.object
    names = [local_name(name or "") for name in (subject, target)]
    return [
        ("numbers", predicate, number_gap(*names)),
        ("words", predicate, share_a_word(*names)),
        ("subject", subject),
        ("predicate", predicate),
        ("object", target),
        ("subject, predicate", subject, predicate),
        ("predicate, object", predicate, target),
        ("itself", predicate, subject == target),
    ]


class Prior:
    """Naive Bayes for labels. For sets, the names that are usually right for the predicate.

    A question's own group is left out of the counts, so its answer and its near miss's never inform it.
    """

    def __init__(self, items: Sequence[Item]) -> None:
        self._all: dict[Cue, Counter[str]] = defaultdict(Counter)
        self._own: dict[Cue, list[str]] = defaultdict(list)
        for item in items:
            if not ANSWER_TYPES[item.answer_type].labels:
                seen: dict[Cue, Sequence[str]] = {
                    ("options", item.predicate): item.options,
                    ("gold", item.predicate): item.gold,
                }
            else:
                seen = dict.fromkeys(_cues(item), tuple(item.gold))
            for cue, names in seen.items():
                self._all[item.setting, cue].update(names)
                self._own[item.group_id, item.setting, cue] += names

    def _counts(self, item: Item, cue: Cue, names: Sequence[str]) -> dict[str, int]:
        every = self._all.get((item.setting, cue)) or Counter()
        counts = {name: every.get(name, 0) for name in names}
        for name in self._own.get((item.group_id, item.setting, cue), ()):
            if name in counts:
                counts[name] -= 1
        return counts

    def guess(self, item: Item) -> tuple[list[str], float]:
        rng = seeds.generator("prior", item.subject, item.predicate, item.object)
        options = rng.sample(item.options, len(item.options))  # Ties must not favour a label.
        if not ANSWER_TYPES[item.answer_type].labels:
            right, offered = (self._counts(item, (key, item.predicate), options) for key in ("gold", "options"))
            chances = {name: (right[name] + 1) / (offered[name] + 2) for name in options}
            chosen = [name for name in options if chances[name] >= 0.5] or [max(options, key=chances.__getitem__)]
            return chosen, sum(chances[name] for name in chosen) / len(chosen)
        weights = dict.fromkeys(options, 1)
        for cue in _cues(item):
            counts = self._counts(item, cue, options)
            # A lean within chance is ignored. In a balanced sample it only mirrors the group that was left
            # out, and following it would score well below a coin.
            if max(counts.values()) - min(counts.values()) > 1 + math.sqrt(sum(counts.values())):
                weights = {label: weight * (counts[label] + 1) for label, weight in weights.items()}
        best = max(options, key=weights.__getitem__)
        return [best], weights[best] / sum(weights.values())
