"""A request to a model, the model's reply, and the reply's score."""

import json
from collections.abc import Sequence
from copy import deepcopy
from dataclasses import dataclass
from typing import Any, NamedTuple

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
FEW_TOKENS = 64  # A reply with no text but more tokens than this is taken for hidden thinking, and not for a blank.


Message = dict[str, Any]  # In the form of OpenAI's chat completions, as are tools and their calls.


@dataclass(frozen=True)
class Request:
    """One call to a model. `key` hashes all that is sent, and `grammar` is what the reply will be held to."""

    key: str
    conversation: tuple[Message, ...]
    grammar: str | None = None
    tools: Sequence[dict[str, Any]] = ()
    failed_before: bool = False

    @property
    def messages(self) -> list[Message]:
        """Returns a copy of the conversation, which the caller may change."""
        return deepcopy(list(self.conversation))

    @property
    def prompt(self) -> str:
        """Returns the last message's text."""
        return str(self.conversation[-1]["content"])

    @property
    def text(self) -> str:
        """Returns all the text that the model reads, for counting tokens."""
        texts = [message["content"] or "" for message in self.conversation]
        calls = [call for message in self.conversation for call in message.get("tool_calls", ())]
        return "\n".join([*texts, *map(json.dumps, [*self.tools, *calls])])


@dataclass(frozen=True)
class Reply:
    """docs/results.md describes the fields."""

    status: str
    text: str = ""
    thinking: str | None = None
    prompt_tokens: int | None = None
    completion_tokens: int | None = None
    seconds: float | None = None
    cached_tokens: int | None = None
    cache_write_tokens: int | None = None
    error: str | None = None
    reasoning_tokens: int | None = None
    reported_cost_usd: float | None = None
    served_model: str | None = None
    served_by: str | None = None
    fingerprint: str | None = None
    tool_calls: str | None = None

    @property
    def is_blank(self) -> bool:
        """Says whether the reply ended normally, with no sign that the model ran."""
        has_written = (self.completion_tokens or 0) > FEW_TOKENS  # Its thinking may be hidden.
        signs = self.text.strip(), self.thinking, self.reasoning_tokens, self.tool_calls, has_written
        return self.status == OK and not any(signs)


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
    error_kind: str | None = None
    wrong_step: str | None = None
    step_scores: list[float] | None = None
    looked_up: list[str] | None = None
    lucky_guess: float | None = None
    spare_look_ups: int | None = None
    faulty_calls: int | None = None


def calls_as_json(calls: Sequence[tuple[str, str]]) -> str | None:
    """Returns a reply's `tool_calls`, given each tool's name and arguments."""
    functions = ({"name": name, "arguments": arguments} for name, arguments in calls)
    found = [{"id": f"call_{at}", "type": "function", "function": own} for at, own in enumerate(functions)]
    return json.dumps(found) if found else None


def is_servers_fault(status: str, error: str | None) -> bool:
    causes = (TIMED_OUT, CALLED_A_TOOL, *_GATEWAY_TIME_OUTS)
    return status == FAILED and not any(cause in (error or "") for cause in causes)


def is_left_out(status: str, error: str | None) -> bool:
    """Says whether a score with this status, and its reply's error, says nothing of the model."""
    return status == UNGRADED or is_servers_fault(status, error)


def model_label(model: str, mode: str) -> str:
    """Returns the name that reports give to a model in a mode."""
    return model if mode == ZERO_SHOT else f"{model} ({mode})"
