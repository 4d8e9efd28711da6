"""A request to a model, the model's reply, and the reply's score."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

OK, TRUNCATED, REFUSED, FILTERED, TOO_LONG = "ok", "truncated", "refused", "filtered", "too_long"
MISSING, UNREADABLE = "missing", "unreadable"
ZERO_SHOT = "zero_shot"


@dataclass(frozen=True)
class Request:
    """`key` is a hash of everything that is sent. `grammar` is a regular expression for the whole reply.

    `history` holds a dialogue's earlier prompts, each followed by the model's reply to it.
    """

    key: str
    prompt: str
    grammar: str | None = None
    history: tuple[str, ...] = ()

    @property
    def messages(self) -> list[dict[str, str]]:
        texts = [*self.history, self.prompt]
        return [{"role": "assistant" if i % 2 else "user", "content": text} for i, text in enumerate(texts)]

    @property
    def text(self) -> str:
        """All that the model reads, for counting tokens."""
        return "\n".join([*self.history, self.prompt])


@dataclass(frozen=True)
class Reply:
    status: str
    text: str = ""
    thinking: str | None = None
    prompt_tokens: int | None = None
    completion_tokens: int | None = None
    seconds: float | None = None
    cached_tokens: int | None = None


class Score(NamedTuple):
    """`answer` has the form of the item's `gold`, or is None if the reply has none. docs/metrics.md has the rest."""

    score: float
    status: str
    answer: list[str] | None = None
    confidence: float | None = None
    steps: int | None = None
    calibration: float | None = None
    hallucination: float | None = None


Keep = Callable[[str, Reply], None]  # Takes a request's key, and its reply.


def model_label(model: str, mode: str) -> str:
    """How reports name a model in a mode."""
    return model if mode == ZERO_SHOT else f"{model} ({mode})"
