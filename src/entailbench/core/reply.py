"""A request to a model, the model's reply, and the reply's score."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

OK, TRUNCATED, REFUSED, FILTERED, TOO_LONG = "ok", "truncated", "refused", "filtered", "too_long"
MISSING, UNREADABLE = "missing", "unreadable"
FAILED = "failed"  # The request kept failing while others were answered. It is tried again in the next run.
UNANSWERED = "unanswered"  # The model was stopped first. It then gets no scores, so no score has this status.
STATUSES = (OK, TRUNCATED, REFUSED, FILTERED, TOO_LONG, MISSING, FAILED)  # A provider's. A score can be UNREADABLE too.
ANSWERED = (OK, TRUNCATED, REFUSED)  # These show that the model's settings work.
UNGRADED = "ungraded"  # The status of a score whose proof the reasoner could not decide.
# The starts of the errors of failed requests that count against the model, since they fall on hard items.
TIMED_OUT, CALLED_A_TOOL = "no reply within `timeout_seconds`", "the model called a tool"
_GATEWAY_TIME_OUTS = ("HTTP 408", "HTTP 504", "HTTP 524")
ZERO_SHOT = "zero_shot"


@dataclass(frozen=True)
class Request:
    """One call to a model. `key` hashes all that is sent, and `grammar` is what the reply will be held to.

    `history` holds a dialogue's earlier prompts, each followed by the model's reply to it.
    """

    key: str
    prompt: str
    grammar: str | None = None
    history: tuple[str, ...] = ()
    failed_before: bool = False

    @property
    def messages(self) -> list[dict[str, str]]:
        texts = [*self.history, self.prompt]
        return [{"role": "assistant" if i % 2 else "user", "content": text} for i, text in enumerate(texts)]

    @property
    def text(self) -> str:
        """Returns all the text that the model reads, for counting tokens."""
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
    cache_write_tokens: int | None = None
    error: str | None = None  # Why the request failed or is unanswered.


class Score(NamedTuple):
    """A reply's score (see docs/metrics.md). `answer` has the form of the item's `gold`, or is None if it has none."""

    score: float
    status: str
    answer: list[str] | None = None
    confidence: float | None = None
    steps: int | None = None
    calibration: float | None = None
    hallucination: float | None = None
    proof_valid: float | None = None
    proof_note: str | None = None


Keep = Callable[[str, Reply], None]  # A callback that stores a reply under its request's key.


def is_servers_fault(status: str, error: str | None) -> bool:
    causes = (TIMED_OUT, CALLED_A_TOOL, *_GATEWAY_TIME_OUTS)
    return status == FAILED and not any(cause in (error or "") for cause in causes)


def is_left_out(status: str, error: str | None) -> bool:
    """Says whether a score with this status, and its reply's error, says nothing of the model."""
    return status == UNGRADED or is_servers_fault(status, error)


def model_label(model: str, mode: str) -> str:
    """Returns the name that reports give to a model in a mode."""
    return model if mode == ZERO_SHOT else f"{model} ({mode})"
