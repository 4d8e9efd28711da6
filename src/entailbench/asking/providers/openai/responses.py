"""Sorts an endpoint's responses into replies and faults."""

import json
import re
from dataclasses import replace
from typing import Any, NamedTuple

from entailbench.asking.faults import UNCOUNTED, Crowded, FatalFault, Fault, PromptFault, TransientFault
from entailbench.core.reply import FILTERED, OK, REFUSED, TOO_LONG, TRUNCATED, Reply

NO_CREDIT, PASSING, CROWDED, SETTINGS = "no credit", "passing", "crowded", "settings"
MAY_BE_BILLED = (200, 408, 504, 524)  # After a gateway gives up, the model may still finish.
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
        (_ANY, "context size has been exceeded", CROWDED),  # llama.cpp's requests share one cache.
        (_BAD_REQUEST, "invalid_prompt", PASSING),  # It comes in waves, for any prompt.
        ((400,), "could not finish the message because max_tokens", TRUNCATED),
        (_BAD_REQUEST, "context[_ ](length|size|window)|(prompt|input) is too long", TOO_LONG),
        (_BAD_REQUEST, "maximum number of tokens allowed", TOO_LONG),
        (_BAD_REQUEST, "content[_ ](filter|policy|management policy)|(bio|cyber)_policy", FILTERED),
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


class Response(NamedTuple):
    code: int
    text: str
    retry_after: float | None = None


def meaning_of(code: int, detail: str) -> str | None:
    return next((meaning for codes, words, meaning in _KNOWN_ERRORS if code in codes and words.search(detail)), None)


def raise_for(response: Response) -> None:
    """Raises a transient or a fatal fault unless the status is 200. It is for calls other than chat completions."""
    if response.code != 200:
        try:
            _error_reply(*response)
        except PromptFault as fault:
            raise FatalFault(str(fault)) from None
        raise FatalFault(f"HTTP {response.code}: {response.text[:400]}.")


def read_response(response: Response) -> Reply:
    """Returns the reply in the response to a chat completion, or raises a Fault."""
    try:
        return _reply(*response)
    except Fault as fault:
        fault.billed = UNCOUNTED if response.code in MAY_BE_BILLED else None
        raise


def _reply(code: int, body: str, wait: float | None) -> Reply:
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
        inner = str(_field(error, "code"))
        code = int(inner) if inner.isdecimal() and 400 <= int(inner) < 600 else 500
    detail = json.dumps(document.get("error", document)) if isinstance(document, dict) else body
    return _error_reply(code, detail, wait)


def _error_reply(code: int, detail: str, wait: float | None) -> Reply:
    """Returns a reply if the HTTP error says that the request was filtered or cut off. Any other error is raised."""
    cause, meaning = f"HTTP {code}: {' '.join(detail.split())[:400]}", meaning_of(code, detail)
    if meaning == FILTERED:
        return Reply(FILTERED, prompt_tokens=0, completion_tokens=0, error=cause)
    if meaning == TRUNCATED:
        return Reply(TRUNCATED, error=cause)
    if meaning == TOO_LONG:
        window, prompt = (int(found[1]) if (found := one.search(detail)) else 0 for one in (_WINDOW, _PROMPT_TOKENS))
        # The error itself shows that the reply's limit takes up most of the window.
        raise PromptFault(f"{cause}.", TOO_LONG, 0 < prompt < window / 2, window or None)
    if meaning == CROWDED:
        raise Crowded(f"{cause}, even with one request at a time. Give the server a larger context")
    if meaning == PASSING or (not meaning and (code in (408, 409, 425, 429) or code >= 500)):
        raise TransientFault(cause, wait)
    if meaning == NO_CREDIT or code in (401, 402) or code < 400:
        raise FatalFault(f"{cause}. {_FIXES[402] if meaning else _FIXES.get(code, _FIXES[404])}")
    fix = _FIXES.get(code, "If other prompts fail too, check `model`, `params` and the key.")
    if "response_format" in detail:
        fix = "The server cannot hold replies to a schema, so remove `structured_output`, or that entry of `params`."
    raise PromptFault(f"{cause}. {fix}", blames_settings=meaning == SETTINGS or code not in _BAD_REQUEST)


def _field(value: object, *names: str) -> Any:
    """Returns what lies under these keys, each within the last, or None."""
    for name in names:
        value = value.get(name) if isinstance(value, dict) else None
    return value


def _text(value: object, part: str = "text") -> str:
    """Reads a text, or one `part` of a list of chunks. Mistral sends both thinking and text in one such list."""
    if isinstance(value, list):
        return "".join(_text(one if isinstance(one, str) and part == "text" else _field(one, part)) for one in value)
    # JSON can carry half a surrogate pair, which Parquet cannot.
    return value.encode(errors="replace").decode() if isinstance(value, str) and part == "text" else ""


def _tool_call(call: dict[str, Any], number: int) -> dict[str, Any]:
    """Returns the call with every field that it must have. Any others are kept, as Gemini wants them back."""
    arguments = _field(call, "function", "arguments")
    function = {"name": _text(_field(call, "function", "name"))}
    function["arguments"] = _text(arguments) if isinstance(arguments, str) else json.dumps(arguments or {})
    return call | {"id": _text(call.get("id")) or f"call_{number}", "type": "function", "function": function}


def message_reply(message: dict[str, Any], status: str) -> Reply:
    """Reads an assistant's message."""
    content, refusal, calls = message.get("content"), _text(message.get("refusal")), message.get("tool_calls")
    calls = [one for one in calls if isinstance(one, dict)] if isinstance(calls, list) else []
    return Reply(
        REFUSED if refusal else status,
        _text(content) or refusal,
        _text(message.get("reasoning_content") or message.get("reasoning")) or _text(content, "thinking") or None,
        tool_calls=json.dumps([_tool_call(call, number) for number, call in enumerate(calls)]) if calls else None,
    )


def _completion_reply(document: dict[str, Any]) -> Reply:
    choices = document.get("choices")
    choice = choices[0] if isinstance(choices, list) and choices else None
    if not isinstance(choice, dict) or choice.get("error") or _BROKEN_FINISH.search(str(choice.get("finish_reason"))):
        raise TransientFault("the response has no finished choice")
    finish = str(choice.get("finish_reason")).partition(":")[0]  # Gemini adds the filter's name.
    message = choice["message"] if isinstance(choice.get("message"), dict) else {}
    reply = message_reply(message, _FINISHES.get(finish, OK))
    if not (reply.text or reply.tool_calls or finish in ("stop", *_FINISHES)):
        raise TransientFault("the response is empty and unfinished")

    def tokens(*names: str) -> int | None:
        value = _field(document, "usage", *names)
        return value if isinstance(value, int) and 0 <= value < 2**40 else None

    read, written, total = (tokens(f"{side}_tokens") for side in ("prompt", "completion", "total"))
    thought = tokens("completion_tokens_details", "reasoning_tokens")
    if read is not None and total is not None and total > read + (written or 0):  # Gemini counts thinking only here.
        thought, written = thought or (None if written is None else total - read - written), total - read
    cached, cost = tokens("prompt_tokens_details", "cached_tokens"), _field(document, "usage", "cost")
    return replace(
        reply,
        prompt_tokens=read or None,  # A count of 0 means that the server does not count.
        completion_tokens=written,
        reasoning_tokens=thought,
        cached_tokens=tokens("prompt_cache_hit_tokens") or cached,  # The first is DeepSeek's.
        cache_write_tokens=tokens("prompt_tokens_details", "cache_write_tokens"),
        reported_cost_usd=float(cost) if isinstance(cost, int | float) and 0 <= cost < 1e6 else None,
        served_model=_text(document.get("model")) or None,
        served_by=_text(document.get("provider")) or None,
        fingerprint=_text(document.get("system_fingerprint")) or None,
    )
