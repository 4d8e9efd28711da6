"""The baselines, which need no language model. Their answers are written as replies, and parsed like any model's."""

from collections.abc import Sequence
from functools import cached_property, partial
from typing import Literal, Self

from pydantic import model_validator

from entailbench.answers.registry import ANSWER_TYPES
from entailbench.answers.reply_forms import written_reply
from entailbench.asking.baselines.bounded import bounded_guess
from entailbench.asking.baselines.prior import Prior
from entailbench.asking.baselines.words import Words
from entailbench.asking.config import Model
from entailbench.asking.provider import ITEM_COLUMNS, Exchange, Prompt, Provider, Session, Shard
from entailbench.core import seeds
from entailbench.core.item import Item
from entailbench.core.reply import OK, Reply
from entailbench.validation.sections import Count

Guess = tuple[list[str], float]  # An answer, with its confidence.
_IN_WORDS = {
    "always_true": "always says yes",
    "always_false": "always says no",
    "random": "answers at random",
    "prior": "gives the usual answer to such questions",
    "words": "guesses from the question's words",
    "lookup": "finds only the facts that are stated",
    "bounded": "reasons correctly but stops after {steps} steps",
    "oracle": "copies the right answer",
}


class Baseline(Model):
    provider: Literal["baseline"]
    strategy: Literal["always_true", "always_false", "random", "prior", "words", "lookup", "bounded", "oracle"]
    steps: Count | None = None
    """For `bounded`: the rule applications, or solver conflicts, after which it stops."""

    @model_validator(mode="after")
    def _check_steps(self) -> Self:
        if self.strategy == "bounded" and not self.steps:
            raise ValueError("has `strategy: bounded`, which needs `steps`; add it, as in `steps: 16`")
        if self.steps and self.strategy != "bounded":
            raise ValueError("has `steps`, which only `strategy: bounded` takes; remove it")
        return self


class Guesser:
    """Answers an item by any baseline strategy. `prior` and `words` learn from `items`."""

    def __init__(self, items: Sequence[Item], seed: int) -> None:
        self._items, self._seed, self._sets = items, seed, dict[str, Guess]()

    @cached_property
    def _prior(self) -> Prior:
        return Prior(self._items)

    @cached_property
    def _words(self) -> Words:
        return Words(self._items)

    def guess(self, strategy: str, item: Item) -> Guess:
        if strategy not in ("prior", "words"):
            return _guess_without_learning(strategy, item, self._seed)
        if ANSWER_TYPES[item.answer_type].labels:
            return (self._prior if strategy == "prior" else self._words).guess(item)
        if item.item_id not in self._sets:  # For a set, `words` gives the same guess as `prior`.
            self._sets[item.item_id] = self._prior.guess(item)
        return self._sets[item.item_id]


class BaselineProvider(Provider[Baseline]):
    config_class, is_baseline = Baseline, True

    def check(self, budget_usd: float | None) -> str:
        return "a baseline"

    def in_words(self) -> str:
        return f"a program that {_IN_WORDS[self.config.strategy].format(steps=self.config.steps)}"

    def item_columns(self) -> list[str]:
        return [*ITEM_COLUMNS, *(["formal_problem", "evidence", "depth"] if self.config.steps else [])]

    def answer(self, shard: Shard, session: Session) -> list[Exchange]:
        if self.config.steps:
            guess = partial(bounded_guess, self.config.steps)
        else:
            guess = partial(Guesser(shard.part_items(), session.seed).guess, self.config.strategy)

        def reply(item: Item) -> Reply:
            answer, confidence = guess(item)
            has_proof = self.config.strategy in ("oracle", "bounded") and confidence == 1
            return Reply(OK, written_reply(item, answer, confidence, 0, has_proof))

        return [Exchange(Prompt(item), reply(item)) for item in shard.items]


def _guess_without_learning(strategy: str, item: Item, seed: int) -> Guess:
    is_set, options = not ANSWER_TYPES[item.answer_type].labels, item.options
    if strategy == "random":
        rng = seeds.generator("random", seed, item.item_id)
        if is_set:
            return [option for option in options if rng.random() < 0.5], 0.5
        return [rng.choice(options)], 1 / len(options)
    answers = {
        "oracle": item.gold,
        "lookup": item.stated,
        "always_true": options if is_set else ["true"],
        "always_false": [] if is_set else ["false"],
    }
    return answers[strategy], 1.0
