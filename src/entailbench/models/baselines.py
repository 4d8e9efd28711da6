"""Answers that take no reasoning. They are written as replies, and go through the same parser as any model's."""

from collections.abc import Sequence
from functools import cached_property

from entailbench import seeds
from entailbench.models.prior import Prior
from entailbench.models.words import Words
from entailbench.replies import OK, Reply
from entailbench.tables import Row

Guess = tuple[list[str], float]  # An answer, with its confidence.
COLUMNS = [
    *("item_id", "group_id", "setting", "answer_type", "subject", "predicate", "object"),
    *("question", "gold", "options", "spellings", "stated"),
]


class Guesser:
    """The strategies that learn do so from `everything`."""

    def __init__(self, everything: Sequence[Row], seed: int) -> None:
        self._everything, self._seed, self._sets = everything, seed, dict[str, Guess]()

    @cached_property
    def _prior(self) -> Prior:
        return Prior(self._everything)

    @cached_property
    def _words(self) -> Words:
        return Words(self._everything)

    def guess(self, strategy: str, item: Row) -> Guess:
        if strategy not in ("prior", "words"):
            return _guess(strategy, item, self._seed)
        if item["answer_type"] != "set":
            return (self._prior if strategy == "prior" else self._words).guess(item)
        if item["item_id"] not in self._sets:  # Both guess a set in the same way.
            self._sets[item["item_id"]] = self._prior.guess(item)
        return self._sets[item["item_id"]]


def baseline_replies(strategy: str, everything: Sequence[Row], asked: Sequence[Row], seed: int) -> list[Reply]:
    replies, guesser = [], Guesser(everything, seed)
    for item in asked:
        answer, confidence = guesser.guess(strategy, item)
        spelled = dict(zip(item["options"], item["spellings"], strict=True))
        names = ", ".join(spelled[member] for member in answer)
        replies.append(Reply(OK, f"ANSWER: {names}\nCONFIDENCE: {confidence:.2f}\nREASONING_STEPS: 0"))
    return replies


def _guess(strategy: str, item: Row, seed: int) -> Guess:
    is_set, options = item["answer_type"] == "set", item["options"]
    if strategy == "random":
        rng = seeds.generator("random", seed, item["item_id"])
        if is_set:
            return [option for option in options if rng.random() < 0.5], 0.5
        return [rng.choice(options)], 1 / len(options)
    answers = {
        "oracle": item["gold"],
        "lookup": item["stated"],
        "always_true": options if is_set else ["true"],
        "always_false": [] if is_set else ["false"],
    }
    return answers[strategy], 1.0
