"""Checks whether the trained guessers do better on a suite than they would by chance."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import compress
from typing import NamedTuple

import numpy as np

from entailbench.audit.finding import NOT_CHECKED, Finding, warning_if
from entailbench.audit.shortcuts import MOST_OVER_CHANCE, Guesses, is_control
from entailbench.core import seeds
from entailbench.core.item import ALL, Item
from entailbench.core.part import Name
from entailbench.guessers.cues import Reader
from entailbench.guessers.trained import FOLDS, Array, Example, examples_of, held_out_scores
from entailbench.tasks.registry import task_of

CHECK, SHUFFLES = "trained_guessers", 100
DEVIATIONS = 3.3  # A guesser with nothing to learn passes the threshold about once in 2,000 tries.
FEWEST_QUESTIONS, MOST_ROWS = 40, 2500  # Training takes time as the cube of the rows.
MOST_ON_SETS = 0.6


class Result(NamedTuple):
    """Each guesser's score on one family, or on all, with the score that it must pass to be a fault."""

    family: str
    n: int
    scores: dict[str, float]
    threshold: float

    @property
    def best(self) -> str:
        return max(self.scores, key=self.scores.__getitem__)

    @property
    def is_fault(self) -> bool:
        return self.scores[self.best] > self.threshold

    def __str__(self) -> str:
        scores = ", ".join(f"{name} {score:.1%}" for name, score in self.scores.items())
        return f"{self.family} (n={self.n:,}): {scores}; the threshold is {self.threshold:.1%}"


def judge_labels(examples: Sequence[Example]) -> tuple[list[Result], Guesses]:
    """Returns the accuracies, on all the examples and then on each family that is large enough, and the guesses.

    The threshold comes from labels that are exchanged at random: together for a question's mirrors, and for a group
    that has one label. The linear guessers are trained on those, and the boosted one is only scored on them.
    """
    names, labels = np.unique([one.label for one in examples], return_inverse=True)
    mixed = {
        group for group, n in Counter(group for group, _ in {(e.group, e.label) for e in examples}).items() if n > 1
    }
    units = [f"{one.group} {one.question if one.group in mixed else ''}" for one in examples]
    _, groups = np.unique(units, return_inverse=True)
    orders = np.random.default_rng(0).random((groups.max() + 1, 1 + SHUFFLES, len(names))).argsort(axis=2)
    orders[:, 0] = range(len(names))
    labellings = orders[groups, :, labels]
    predictions = held_out_scores(examples, np.eye(len(names))[labellings])
    right = {name: one.argmax(axis=2) == labellings for name, one in predictions.items()}
    families, results = np.array([one.family for one in examples]), []
    large = [name for name, n in sorted(Counter(families.tolist()).items()) if FEWEST_QUESTIONS <= n < len(examples)]
    for family in [ALL, *large]:
        rows = (families == family) | (family == ALL)
        by_chance = [own[rows, 1:].mean(axis=0) for own in right.values()]
        commonest = np.bincount(labels[rows]).max() / rows.sum()
        threshold = max(*(one.mean() + DEVIATIONS * one.std() for one in by_chance), commonest + MOST_OVER_CHANCE)
        scores = {name: float(own[rows, 0].mean()) for name, own in right.items()}
        results.append(Result(family, int(rows.sum()), scores, float(threshold)))
    said = {name: names[own[:, 0].argmax(axis=1)].tolist() for name, own in predictions.items()}
    return results, {name: {e.item_id: [a] for e, a in zip(examples, own, strict=True)} for name, own in said.items()}


def judge_names(examples: Sequence[Example], picks_one: bool) -> tuple[list[Result], Guesses]:
    """Returns the mean overlap with the gold, and the guesses. For a set, they name each option near the best."""
    gold, rows = np.array([one.label == "true" for one in examples]), defaultdict(list)
    for at, one in enumerate(examples):
        rows[one.item_id].append(at)
    scores, guesses = {}, {}
    for name, found in held_out_scores(examples, np.eye(2)[gold.astype(int)][:, None]).items():
        chosen = [(_picks(found[own, 0, 1], picks_one), gold[own]) for own in rows.values()]
        scores[name] = float(np.mean([(a & b).sum() / max(1, (a | b).sum()) for a, b in chosen]))
        guesses[name] = {
            item_id: [examples[at].option for at in compress(own, picks)]
            for (item_id, own), (picks, _) in zip(rows.items(), chosen, strict=True)
        }
    threshold = threshold_over(float(gold.mean()), len(rows)) if picks_one else MOST_ON_SETS
    return [Result(ALL, len(rows), scores, threshold)], guesses


def _picks(scores: Array, picks_one: bool) -> Array:
    return np.asarray(np.arange(len(scores)) == scores.argmax() if picks_one else scores >= scores.max() / 2)


def threshold_over(chance: float, n: int) -> float:
    """Returns the score that a guesser must pass, on n questions, to be a fault."""
    return chance + max(MOST_OVER_CHANCE, DEVIATIONS * math.sqrt(chance * (1 - chance) / n))


def _sampled_ids(items: Sequence[Item]) -> set[str]:
    """Chooses whole groups for each setting and answer type, up to MOST_ROWS examples."""
    rows, chosen, full = Counter[tuple[str, str]](), set(), dict[tuple[str, str, str], bool]()
    for item in sorted(items, key=lambda item: seeds.digest("guessers", item.held_out_with)):
        key = item.setting, item.answer_type
        if not full.setdefault((*key, item.held_out_with), rows[key] >= MOST_ROWS) and rows[key] < 2 * MOST_ROWS:
            rows[key] += 1 if task_of(item.answer_type).labels else len(item.options)
            chosen.add(item.item_id)
    return chosen


def trained_guessers(
    items: Sequence[Item], names: Sequence[Name], with_contexts: Iterable[Item], guesses: Guesses
) -> Iterator[Finding]:
    """Yields a finding for each setting and answer type. It warns if a guesser does too well, there or in a family.

    Each guesser's answers, to items that it was not trained on, are added to `guesses`.
    """
    has_controls = any(map(is_control, items))
    known = {item.item_id: item for item in items if not (has_controls and item.depth == 0)}
    wanted, examples = _sampled_ids(list(known.values())), defaultdict[tuple[str, str], list[Example]](list)
    readers = {
        setting: Reader(row for row in names if row.setting == setting) for setting in {one.setting for one in items}
    }
    for text in (text for text in with_contexts if text.item_id in wanted):
        item = replace(known[text.item_id], context=text.context)
        examples[item.answer_type, item.setting] += examples_of(item, readers[item.setting])
    for (answer_type, setting), own in sorted(examples.items()):
        n, kind = len({one.item_id for one in own}), task_of(answer_type)
        what = f"{n:,} {kind.title} questions in the {setting.replace('_', ' ')} setting"
        if (
            n < (FEWEST_QUESTIONS if kind.labels else FOLDS * 4)
            or len({one.group for one in own}) < FOLDS
            or len({one.label for one in own}) < 2
        ):
            text_of_finding = f"The {what} are too few, or too alike, to train guessers on."
            yield Finding(CHECK, NOT_CHECKED, None, n, text_of_finding, (), answer_type, setting)
            continue
        results, answers = judge_labels(own) if kind.labels else judge_names(own, kind.picks_one)
        for name, by_item in answers.items():
            guesses.setdefault(name, {}).update(by_item)
        whole, *families = results
        faults = [result for result in results if result.is_fault]
        said = f"The best trained guesser, {whole.best}, scores {whole.scores[whole.best]:.1%} on {what}"
        said += f", against a threshold of {whole.threshold:.1%}."
        for one in [family for family in families if family.is_fault and not whole.is_fault][:1]:
            said += f" In the family {one.family}, {one.best} scores {one.scores[one.best]:.1%}."
        yield Finding(CHECK, warning_if(faults), len(faults), n, said, list(map(str, results)), answer_type, setting)
