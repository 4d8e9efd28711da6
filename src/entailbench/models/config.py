"""The config keys of a model."""

import json
import re
from typing import Annotated, Any, Literal
from urllib.parse import urlsplit

from pydantic import AfterValidator, Field

from entailbench.config.base import Amount, Count, Section, Url, Whole


def _variable_name(name: str) -> str:
    if not re.fullmatch(r"[A-Za-z_][A-Za-z0-9_]*", name):
        raise ValueError("must be the name of an environment variable, such as OPENAI_API_KEY, and not the key itself")
    return name


def _endpoint(url: str) -> str:
    parts = urlsplit(url)
    if parts.username or parts.password or parts.query or not parts.hostname:
        raise ValueError("must have a host, and no user, password or query; give a key through `api_key_env`")
    if parts.path.rstrip("/").endswith("/chat/completions"):
        raise ValueError("must end before /chat/completions, usually with /v1")
    return url.rstrip("/")


def _request_fields(params: dict[str, Any]) -> dict[str, Any]:
    if taken := sorted({"model", "messages", "stream", "n"} & set(params)):
        raise ValueError(f"cannot set {taken[0]}, which entailbench sets; remove it")
    try:
        json.dumps(params, allow_nan=False)
    except (TypeError, ValueError):
        raise ValueError("has a value that JSON cannot hold, such as a date; put it in quotes") from None
    return params


class Model(Section):
    provider: Any
    limit: Count | None = None
    """The most items to ask per suite. Whole groups are taken, in an order that the seed decides."""


class OpenAI(Model):
    provider: Literal["openai"]
    model: str
    base_url: Annotated[Url, AfterValidator(_endpoint)]
    """Any OpenAI-compatible endpoint, such as `http://127.0.0.1:8000/v1`."""
    api_key_env: Annotated[str, AfterValidator(_variable_name)] | None = None
    """The environment variable that holds the key. Without it, no key is sent."""
    params: Annotated[dict[str, Any], AfterValidator(_request_fields)] = {}
    """Sent with each request as they are. Nothing else is."""
    concurrency: Count = 8
    """The most requests in flight to this model."""
    timeout_seconds: Amount = 600.0
    """The wall-clock limit of one attempt."""
    retries: Annotated[Whole, Field(ge=0)] = 6
    """Further attempts after a passing fault."""


class Embedded(Model):
    provider: Literal["embedded"]
    model: str
    """A Hugging Face model's name, or a folder with its safetensors files."""


class Baseline(Model):
    provider: Literal["baseline"]
    strategy: Literal["always_true", "always_false", "random", "prior", "lookup", "oracle"]


PROVIDERS: dict[str, type[Model]] = {"openai": OpenAI, "embedded": Embedded, "baseline": Baseline}
