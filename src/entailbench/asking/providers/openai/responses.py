"""Sorts an endpoint's responses into replies, transient faults and fatal faults. A fault is never an answer."""

import json
import re
from dataclasses import dataclass
from typing import Any

from entailbench.core.reply import FILTERED, OK, REFUSED, TOO_LONG, TRUNCATED, Reply

_TOO_LONG = re.compile(
    r"context[_ ](length|size|window)|prompt is too long|input is too long|maximum number of tokens allowed", re.I
)
_OWN_LIMIT = re.compile(r"max_(completion_)?tokens'? is too large", re.I)
_WINDOW_AND_PROMPT = re.compile(r"context length is (\d+).*?(\d+) (?:in the messages|input tokens)", re.I)
_FILTERED = re.compile(
    r"content[_ ](filter|policy|management policy)|invalid_prompt|content exists risk|data_inspection_failed", re.I
)
_MODERATED = re.compile(r"input was flagged", re.I)  # OpenRouter's one 403 that is about a prompt, and not the key.
_RATE = re.compile(r"rate[_ ]limit|per minute", re.I)
_NO_CREDIT = re.compile(r"insufficient[_ ](quota|balance|credits)|credit balance|billing_hard_limit", re.I)
_FIXES = {
    401: "Check the key in the variable that `api_key_env` names.",
    402: "The account has no credit or quota left. Add some, and run again.",
    403: "The key may not use this model. Check its permissions.",
    404: "Check `model`, and `base_url`, which usually ends with /v1.",
}
_FINISHES = {"length": TRUNCATED, "content_filter": FILTERED, "refusal": REFUSED}
_BROKEN_FINISH = re.compile("error|abort|cancel|timeout|insufficient", re.I)


@dataclass(frozen=True)
class Response:
    code: int
    text: str
    retry_after: float | None = None


class TransientFault(Exception):
    """A retry may succeed. `wait` is the pause that the server asked for. `reached` says that a connection was made."""

    def __init__(self, cause: str, wait: float | None = None, reached: bool = True) -> None:
        super().__init__(cause)
        self.wait, self.reached = wait, reached


class FatalFault(Exception):
    """Every request would fail in the same way. The message has the cause and the fix."""


def raise_for(response: Response) -> None:
    """Raises a transient or a fatal fault unless the status is 200. It is for calls other than chat completions."""
    if response.code != 200:
        _error_reply(response.code, response.text, response.retry_after)
        raise FatalFault(f"HTTP {response.code}: {response.text[:400]}.")


def read_response(response: Response) -> Reply:
    """Returns the reply in the response to a chat completion, or raises TransientFault or FatalFault."""
    code, body, wait = response.code, response.text, response.retry_after
    try:
        document = json.loads(body)
    except ValueError:
        document = None
    if isinstance(document, list) and document:  # Gemini wraps its errors in a list.
        document = document[0]
    if code == 200:
        if not isinstance(document, dict):
            raise TransientFault("the response is not a JSON object")
        if not (error := document.get("error")):
            return _completion_reply(document)
        # An error inside a 200 response counts as its own HTTP code, or else as a 500.
        inner = str(error.get("code")) if isinstance(error, dict) else ""
        code = int(inner) if inner.isdecimal() and 400 <= int(inner) < 600 else 500
    detail = json.dumps(document.get("error", document)) if isinstance(document, dict) else body
    return _error_reply(code, detail, wait)


def _error_reply(code: int, detail: str, wait: float | None) -> Reply:
    """Returns a reply if the HTTP error says that the prompt is too long or filtered. Any other error is raised."""
    cause = f"HTTP {code}: {' '.join(detail.split())[:400]}"
    if _NO_CREDIT.search(detail):
        raise FatalFault(f"{cause}. {_FIXES[402]}")
    if code in (408, 409, 425, 429) or code >= 500 or (code == 413 and _RATE.search(detail)):
        raise TransientFault(cause, wait)
    sizes = _WINDOW_AND_PROMPT.search(detail)
    prompt_fits = _OWN_LIMIT.search(detail) or (sizes and int(sizes[2]) < int(sizes[1]))  # `max_tokens` is at fault.
    if code == 413 or (code in (400, 422) and _TOO_LONG.search(detail) and not prompt_fits):
        return Reply(TOO_LONG, prompt_tokens=0, completion_tokens=0)
    if (code == 400 and _FILTERED.search(detail)) or (code == 403 and _MODERATED.search(detail)):
        return Reply(FILTERED, prompt_tokens=0, completion_tokens=0)
    fix = _FIXES.get(code, _FIXES[404] if code < 400 else "Check `model`, `params` and the key.")
    raise FatalFault(f"{cause}. {fix}")


def _content_text(value: object) -> str:
    if isinstance(value, list):
        value = "".join(_content_text(part.get("text")) for part in value if isinstance(part, dict))
    # JSON can carry half a surrogate pair, which Parquet cannot.
    return value.encode(errors="replace").decode() if isinstance(value, str) else ""


def _completion_reply(document: dict[str, Any]) -> Reply:
    choices = document.get("choices")
    choice = choices[0] if isinstance(choices, list) and choices else None
    if not isinstance(choice, dict) or choice.get("error") or _BROKEN_FINISH.search(str(choice.get("finish_reason"))):
        raise TransientFault("the response has no finished choice")
    message, status = choice.get("message"), _FINISHES.get(str(choice.get("finish_reason")), OK)
    if not isinstance(message, dict):
        if status == OK:
            raise TransientFault("the response has no message")
        message = {}
    text, refusal = _content_text(message.get("content")), _content_text(message.get("refusal"))
    if not (text or refusal or choice.get("finish_reason") in ("stop", *_FINISHES)):
        raise TransientFault("the response is empty and unfinished")
    usage = document.get("usage")
    read, written, total = (_token_count(usage, f"{side}_tokens") for side in ("prompt", "completion", "total"))
    if read is not None and total is not None:  # Gemini counts thinking in the total alone.
        written = max(written or 0, total - read)
    details = usage.get("prompt_tokens_details") if isinstance(usage, dict) else None
    return Reply(
        REFUSED if refusal else status,
        text or refusal,
        _content_text(message.get("reasoning_content") or message.get("reasoning")) or None,
        read or None,  # A count of 0 prompt tokens means that the server does not count.
        written,
        cached_tokens=_token_count(details, "cached_tokens"),
    )


def _token_count(usage: object, name: str) -> int | None:
    value = usage.get(name) if isinstance(usage, dict) else None
    return value if isinstance(value, int) and 0 <= value < 2**40 else None
