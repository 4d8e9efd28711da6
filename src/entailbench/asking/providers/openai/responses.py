"""Sorts an endpoint's responses into replies and three kinds of fault. A fault is never an answer."""

import json
import re
from dataclasses import dataclass
from typing import Any

from entailbench.core.reply import CALLED_A_TOOL, FAILED, FILTERED, OK, REFUSED, TOO_LONG, TRUNCATED, Reply

NO_CREDIT, PASSING, SETTINGS = "no credit", "passing", "settings"
_BAD_REQUEST, _ANY = (400, 422), range(1000)
# The errors that services are known to send: their HTTP codes, words in their bodies, and what they mean. The first
# that matches counts. An error that is not listed is judged by its code alone.
_KNOWN_ERRORS = [
    (codes, re.compile(words, re.I), meaning)
    for codes, words, meaning in [
        ((402,), "in_flight_budget_exhausted", PASSING),
        (_ANY, "insufficient[_ ](quota|balance|credits)|credit balance|billing_hard_limit", NO_CREDIT),
        ((413,), "rate[_ ]limit|per minute", PASSING),
        ((413,), "", TOO_LONG),
        ((500,), "context size has been exceeded", TOO_LONG),
        ((400,), "could not finish the message because max_tokens", TRUNCATED),
        (_BAD_REQUEST, "context[_ ](length|size|window)|(prompt|input) is too long", TOO_LONG),
        (_BAD_REQUEST, "maximum number of tokens allowed", TOO_LONG),
        (_BAD_REQUEST, "content[_ ](filter|policy|management policy)|(bio|cyber)_policy|invalid_prompt", FILTERED),
        (_BAD_REQUEST, "content exists risk|data_inspection_failed", FILTERED),
        ((403,), "input was flagged", FILTERED),
        (_BAD_REQUEST, "(unsupported|unrecognized|unknown) (parameter|value|request argument|field|name)", SETTINGS),
        (_BAD_REQUEST, r"max_(completion_)?tokens|temperature|response_format|api.key|invalid model", SETTINGS),
        (_BAD_REQUEST, "model.{0,80}not (be )?(found|exist)|not a valid model", SETTINGS),
    ]
]
_WINDOW = re.compile(r"context length (?:is|of) (?:only )?(\d{1,9})", re.I)
_PROMPT_TOKENS = re.compile(r"(?<!at least )\b(\d{1,9}) (?:in the messages|input tokens|of text input)", re.I)
_FIXES = {
    401: "Check the key in the variable that `api_key_env` names.",
    402: "The account has no credit or quota left. Add some, and run again.",
    403: "The key may not use this model. Check its permissions.",
    404: "Check `model`, and `base_url`, which usually ends with /v1.",
}
_FINISHES = {"length": TRUNCATED, "model_length": TRUNCATED, "content_filter": FILTERED, "refusal": REFUSED}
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


class PromptFault(Exception):
    """Sending this request again would not help, but other requests may be answered.

    `blames_settings` says that all would probably fail. `window` is the context length that the error states.
    """

    def __init__(
        self, cause: str, status: str = FAILED, blames_settings: bool = False, window: int | None = None
    ) -> None:
        super().__init__(cause)
        self.status, self.blames_settings, self.window = status, blames_settings, window


def raise_for(response: Response) -> None:
    """Raises a transient or a fatal fault unless the status is 200. It is for calls other than chat completions."""
    if response.code != 200:
        try:
            _error_reply(response.code, response.text, response.retry_after)
        except PromptFault as fault:
            raise FatalFault(str(fault)) from None
        raise FatalFault(f"HTTP {response.code}: {response.text[:400]}.")


def read_response(response: Response) -> Reply:
    """Returns the reply in the response to a chat completion, or raises one of the three faults."""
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
    """Returns a reply if the HTTP error says that the request was filtered or cut off. Any other error is raised."""
    cause = f"HTTP {code}: {' '.join(detail.split())[:400]}"
    meaning = next((one for codes, words, one in _KNOWN_ERRORS if code in codes and words.search(detail)), None)
    if meaning == FILTERED:
        return Reply(FILTERED, prompt_tokens=0, completion_tokens=0)
    if meaning == TRUNCATED:
        return Reply(TRUNCATED)
    if meaning == TOO_LONG:
        window, prompt = (int(found[1]) if (found := one.search(detail)) else 0 for one in (_WINDOW, _PROMPT_TOKENS))
        # The error itself shows that the reply's limit takes up most of the window.
        raise PromptFault(f"{cause}.", TOO_LONG, 0 < prompt < window / 2, window or None)
    if meaning == PASSING or (not meaning and (code in (408, 409, 425, 429) or code >= 500)):
        raise TransientFault(cause, wait)
    if meaning == NO_CREDIT or code in (401, 402) or code < 400:
        raise FatalFault(f"{cause}. {_FIXES[402] if meaning else _FIXES.get(code, _FIXES[404])}")
    fix = _FIXES.get(code, "If other prompts fail too, check `model`, `params` and the key.")
    raise PromptFault(f"{cause}. {fix}", blames_settings=meaning == SETTINGS or code not in _BAD_REQUEST)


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
    finish = str(choice.get("finish_reason")).partition(":")[0]  # Gemini adds the filter's name.
    message, status = choice.get("message"), _FINISHES.get(finish, OK)
    if not isinstance(message, dict):
        if status == OK:
            raise TransientFault("the response has no message")
        message = {}
    text, refusal = _content_text(message.get("content")), _content_text(message.get("refusal"))
    if not (text or refusal) and status == OK and (message.get("tool_calls") or message.get("function_call")):
        raise PromptFault(f"{CALLED_A_TOOL}, and gave no answer.")
    if not (text or refusal or finish in ("stop", *_FINISHES)):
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
        cache_write_tokens=_token_count(details, "cache_write_tokens"),
    )


def _token_count(usage: object, name: str) -> int | None:
    value = usage.get(name) if isinstance(usage, dict) else None
    return value if isinstance(value, int) and 0 <= value < 2**40 else None
