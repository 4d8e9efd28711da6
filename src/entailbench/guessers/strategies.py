"""The guessers that answer one item at a time, by the names that a baseline's `strategy` takes."""

from collections.abc import Callable, Sequence
from functools import cache, cached_property

from entailbench.core import seeds
from entailbench.core.item import Item
from entailbench.guessers.bounded import bounded_guess
from entailbench.guessers.prior import Prior
from entailbench.guessers.words import Words
from entailbench.tasks.registry import task_of

Guess = tuple[list[str], float]  # An answer, with its confidence.
IN_WORDS = {
    "always_true": "always says yes",
    "always_false": "always says no",
    "random": "answers at random",
    "prior": "gives the usual answer to such questions",
    "words": "guesses from the question's words",
    "lookup": "finds only the facts that are stated",
    "bounded": "reasons correctly but stops after {steps} steps",
    "oracle": "copies the right answer",
    "look_up_all": "looks up every fact that it can, and copies the right answer",
}


class Guessers:
    """`prior` and `words` learn from the items that `load` returns, and `bounded` stops after so many `steps`."""

    def __init__(self, load: Callable[[], Sequence[Item]], seed: int, steps: int = 0) -> None:
        self._load, self._seed, self._steps = cache(load), seed, steps
        self._sets: dict[str, Guess] = {}

    @cached_property
    def _prior(self) -> Prior:
        return Prior(self._load())

    @cached_property
    def _words(self) -> Words:
        return Words(self._load())

    def guess(self, strategy: str, item: Item) -> Guess:
        task = task_of(item.answer_type)
        labels = task.labels
        match strategy:
            case "bounded":
                return bounded_guess(self._steps, item)
            case "prior" | "words" if labels:
                return (self._prior if strategy == "prior" else self._words).guess(item)
            case "prior" | "words":  # Among names, the two give the same guess.
                if item.item_id not in self._sets:
                    self._sets[item.item_id] = self._prior.guess(item)
                return self._sets[item.item_id]
            case "random":
                rng = seeds.generator("random", self._seed, item.item_id)
                if task.picks_one:
                    return [rng.choice(item.options)], 1 / len(item.options)
                return [option for option in item.options if rng.random() < 0.5], 0.5
        yes, no = item.options, list[str]()
        if task.picks_one:
            yes, no = ([one] for one in (labels or item.options)[:2])
        stated = item.stated or no
        return {"lookup": stated, "always_true": yes, "always_false": no}.get(strategy, item.gold), 1.0
