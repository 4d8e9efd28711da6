"""A form of answer that the parser can read, such as one label or a set of names."""

from typing import Protocol

from entailbench.answers.members import Options


class AnswerForm(Protocol):
    """An answer is a list of the item's `options`. If it is one of a few `labels`, the last is that of no proof."""

    labels: tuple[str, ...] = ()

    def read(self, text: str, options: Options) -> list[str] | None:
        """Reads the text that follows `ANSWER:`. Returns None if it is no clear answer."""

    def read_opening(self, text: str, options: Options, confidence_follows: bool) -> list[str] | None:
        """Reads the start of a reply that has no `ANSWER:`, which may simply continue the prompt."""
