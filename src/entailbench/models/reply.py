"""What is asked of a model, and what comes back."""

from dataclasses import dataclass

OK, TRUNCATED, REFUSED, FILTERED, TOO_LONG = "ok", "truncated", "refused", "filtered", "too_long"
ZERO_SHOT = "zero_shot"


@dataclass(frozen=True)
class Request:
    """`key` is a hash of everything that is sent. `grammar` is a regular expression for the whole reply."""

    key: str
    prompt: str
    grammar: str | None = None


@dataclass(frozen=True)
class Reply:
    status: str
    text: str = ""
    thinking: str | None = None
    prompt_tokens: int | None = None
    completion_tokens: int | None = None
    seconds: float | None = None
