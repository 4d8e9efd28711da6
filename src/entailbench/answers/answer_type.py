"""What an answer type provides. Its instructions to the model are in resources/prompts/."""

from abc import abstractmethod
from collections.abc import Collection
from typing import Protocol

from entailbench.answers.members import Options


class AnswerType(Protocol):
    """A form of answer, such as one label or a set of names. An answer is a list of the item's `options`."""

    name: str  # As the column `answer_type` holds it.
    title: str  # As the report calls such questions.
    labels: tuple[str, ...] = ()  # If an answer is one of a few labels. The last is the label of an unproved fact.

    @abstractmethod
    def read(self, text: str, options: Options) -> list[str] | None:
        """Reads the text that follows `ANSWER:`. Returns None if it is no clear answer."""

    @abstractmethod
    def read_opening(self, text: str, options: Options, confidence_follows: bool) -> list[str] | None:
        """Reads the start of a reply that has no `ANSWER:`, which may simply continue the prompt."""

    @abstractmethod
    def grammar(self, option: str, count: int) -> str:
        """Returns a regular expression for an answer, given one that matches any of the item's `count` options."""

    def score(self, answer: Collection[str], gold: Collection[str]) -> float:
        """Returns the answer's credit from 0 to 1. By default that is its overlap with the gold (Jaccard's index)."""
        return len(set(answer) & set(gold)) / len({*answer, *gold}) if answer or gold else 1.0

    def hallucination(self, answer: Collection[str], gold: Collection[str]) -> float | None:
        """Returns the share of the answer that is invented, or None if that does not apply."""
        return None
