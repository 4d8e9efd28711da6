"""The config keys of `provider: openai`, and its API key, which must reach no file or log."""

import json
import os
import re
from typing import Annotated, Any, Literal, Self
from urllib.parse import urlsplit

from pydantic import AfterValidator, model_validator

from entailbench.asking.config import Limits, Price, StoredModel
from entailbench.core.errors import UserError
from entailbench.core.reply import Request
from entailbench.validation.sections import Amount, Count, Url

SHORTEST_SECRET = 8  # A shorter key is a dummy, and may be a word that replies use.


def _check_variable_name(name: str) -> str:
    if not re.fullmatch(r"[A-Za-z_][A-Za-z0-9_]*", name):
        raise ValueError("must be the name of an environment variable, such as OPENAI_API_KEY, and not the key itself")
    return name


def _check_base_url(url: str) -> str:
    parts = urlsplit(url)
    if parts.username or parts.password or parts.query or not parts.hostname:
        raise ValueError("must have a host, and no user, password or query; give a key through `api_key_env`")
    if parts.path.rstrip("/").endswith("/chat/completions"):
        raise ValueError("must end before /chat/completions, usually with /v1")
    return url.rstrip("/")


def _check_params(params: dict[str, Any]) -> dict[str, Any]:
    if taken := sorted({"model", "messages", "stream", "n"} & set(params)):
        raise ValueError(f"cannot set {taken[0]}, which entailbench sets; remove it")
    try:
        json.dumps(params, allow_nan=False)
    except (TypeError, ValueError):
        raise ValueError("has a value that JSON cannot hold, such as a date; put it in quotes") from None
    return params


def _check_serve_command(command: str) -> str:
    if "{port}" not in command:
        raise ValueError("must hold {port}, where the server's port goes")
    return command


class OpenAI(Limits, StoredModel):
    provider: Literal["openai"]
    base_url: Annotated[Url, AfterValidator(_check_base_url)] | None = None
    """Any OpenAI-compatible endpoint, such as `http://127.0.0.1:8000/v1`."""
    serve: Annotated[str, AfterValidator(_check_serve_command)] | None = None
    """In place of `base_url`: a command that starts a server on `{port}`."""
    serve_seconds: Amount = 1800.0
    """How long that server may take to start."""
    api_key_env: Annotated[str, AfterValidator(_check_variable_name)] | None = None
    """The environment variable that holds the key. Without it, no key is sent."""
    params: Annotated[dict[str, Any], AfterValidator(_check_params)] = {}
    """Sent with each request as they are."""
    price: Price | None = None
    batch: bool = False
    """Use OpenAI's Batch API."""
    batch_tokens: Count | None = None
    """The most prompt tokens that the provider lets this model have in waiting batches."""
    structured_output: bool = False
    """Hold replies to a JSON schema, through `response_format`."""
    stream: bool = True
    """Have replies streamed, if the server can, so that no proxy drops a connection while the model thinks."""
    detect_cuts: bool = True
    """Stop if the server's token count shows that it cut a prompt."""
    may_drop_temperature: bool = False
    """If the model refuses the `temperature` in `params`, ask without it."""

    @model_validator(mode="after")
    def _has_one_address(self) -> Self:
        if bool(self.base_url) == bool(self.serve):
            raise ValueError("needs either `base_url` or `serve`, and not both")
        if self.serve and self.batch:
            raise ValueError("cannot have `batch` with `serve`; remove one")
        if self.structured_output and "response_format" in self.params:
            raise ValueError("cannot have `structured_output` with a `response_format` in `params`; remove one")
        return self

    def identity(self) -> dict[str, Any]:
        keys = {"provider", "model", "base_url", "serve", "params", "revision"}
        return self.model_dump(include=keys, exclude_none=True)

    @property
    def output_cap(self) -> int | None:
        caps = (self.params.get(name) for name in ("max_completion_tokens", "max_tokens"))
        return max((cap for cap in caps if isinstance(cap, int) and cap > 0), default=None)

    def body(self, request: Request) -> dict[str, Any]:
        body = {"model": self.model, "messages": request.conversation, **self.params}
        if request.tools:
            body["tools"] = request.tools
        if request.grammar:
            schema = {"name": "reply", "strict": True, "schema": json.loads(request.grammar)}
            body["response_format"] = {"type": "json_schema", "json_schema": schema}
        return body


def read_key(name: str, model: OpenAI) -> str | None:
    key = os.environ.get(model.api_key_env, "").strip() if model.api_key_env else None
    if key is not None and not (key and key.isascii() and key.isprintable()):
        # A key pasted into `api_key_env` can pass for a variable's name, so only a conventional name is shown.
        shown = model.api_key_env if str(model.api_key_env).isupper() else "the variable that `api_key_env` names"
        raise UserError(f"models.{name}: {shown} holds no usable key. Export the key in it.")
    return key


def without_key(key: str | None, text: str) -> str:
    """Replaces the key in the text with `[key]`. Servers repeat keys in errors and logs, sometimes JSON-escaped."""
    if key and len(key) >= SHORTEST_SECRET:
        escaped = json.dumps(key)[1:-1]
        for form in (key, escaped, escaped.replace("/", "\\/"), escaped.replace("=", "\\u003d")):
            text = text.replace(form, "[key]")
    return text
