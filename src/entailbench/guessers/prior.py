"""The `prior` baseline, which guesses from a question's subject, predicate and object without reading the context."""

import math
from collections import Counter, defaultdict
from collections.abc import Sequence

from entailbench.core import seeds
from entailbench.core.item import Item
from entailbench.english.name_cues import number_gap, share_a_word
from entailbench.english.spelling import local_name
from entailbench.tasks.registry import task_of

Feature = tuple[object, ...]


def _features(item: Item) -> list[Feature]:
    subject, predicate, target = item.subject, item.predicate, item.object
    names = [item.subject_label or local_name(subject or ""), item.object_label or local_name(target or "")]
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
    """Guesses a label by naive Bayes, and a set by taking the names that are usually right for the predicate.

    A question's own group is left out of the counts, so neither its gold nor that of its near miss informs the guess.
    """

    def __init__(self, items: Sequence[Item]) -> None:
        self._all: dict[Feature, Counter[str]] = defaultdict(Counter)
        self._by_group: dict[Feature, list[str]] = defaultdict(list)
        for item in items:
            if task_of(item.answer_type).labels:
                seen = dict.fromkeys(_features(item), item.gold)
            else:
                seen = {("options", item.predicate): item.options, ("gold", item.predicate): item.gold}
            for feature, names in seen.items():
                self._all[item.setting, feature].update(names)
                self._by_group[item.held_out_with, item.setting, feature] += names

    def _count_in_other_groups(self, item: Item, feature: Feature, names: Sequence[str]) -> dict[str, int]:
        every = self._all.get((item.setting, feature)) or Counter()
        counts = {name: every.get(name, 0) for name in names}
        for name in self._by_group.get((item.held_out_with, item.setting, feature), ()):
            if name in counts:
                counts[name] -= 1
        return counts

    def guess(self, item: Item) -> tuple[list[str], float]:
        """Returns the likeliest answer, and its estimated probability as the confidence."""
        rng = seeds.generator("prior", item.subject, item.predicate, item.object)
        options = rng.sample(item.options, len(item.options))  # Ties must not favour a label.
        if not task_of(item.answer_type).labels:
            right = self._count_in_other_groups(item, ("gold", item.predicate), options)
            offered = self._count_in_other_groups(item, ("options", item.predicate), options)
            chances = {name: (right[name] + 1) / (offered[name] + 2) for name in options}
            likely = [name for name in options if chances[name] >= 0.5 and not task_of(item.answer_type).picks_one]
            chosen = likely or [max(options, key=chances.__getitem__)]
            return chosen, sum(chances[name] for name in chosen) / len(chosen)
        weights = dict.fromkeys(options, 1)
        for feature in _features(item):
            counts = self._count_in_other_groups(item, feature, options)
            # A difference in counts that chance could explain is ignored. In a balanced sample it points away from
            # the gold of the group that was left out, so following it would score well below a coin.
            if max(counts.values()) - min(counts.values()) > 1 + math.sqrt(sum(counts.values())):
                weights = {label: weight * (counts[label] + 1) for label, weight in weights.items()}
        best = max(options, key=weights.__getitem__)
        return [best], weights[best] / sum(weights.values())
