"""The config keys of a model."""

import json
import re
from typing import Annotated, Any, Literal, Self
from urllib.parse import urlsplit

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from entailbench.replies import Request
from entailbench.settings.sections import Amount, Count, LocalFile, Money, Section, Several, Url, Whole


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


def _with_port(command: str) -> str:
    if "{port}" not in command:
        raise ValueError("must hold {port}, where the server's port goes")
    return command


def _cluster_resources(resources: dict[str, int | str]) -> dict[str, int | str]:
    for name, value in resources.items():
        if not name.isidentifier() or name.startswith(("_", "api_")):
            raise ValueError(f"cannot set {name}; use Snakemake's names, such as mem_mb, runtime or gres")
        if name in ("threads", "mem_mb", "runtime"):
            if not str(value).isdecimal() or not int(value):
                raise ValueError(f"needs a whole number for {name}")
            resources[name] = int(value)
    return resources


Mode = Literal["zero_shot", "cot"]


class Price(Section):
    """US dollars per million tokens."""

    input: Money
    output: Money
    cached_input: Money | None = None


class Model(Section):
    provider: Any
    enabled: bool = True
    """False leaves the entry out of runs, as `skip_models` does."""
    limit: Count | None = None
    """The most items to ask per suite. Whole groups are taken, in an order that the seed decides."""


class LanguageModel(Model):
    modes: Several[Mode] = ["zero_shot"]
    """`cot` asks the model to reason step by step before it answers."""
    repeats: Count = 1
    """How often each prompt is asked."""


class Asked(LanguageModel):
    """A model whose replies go through the store."""

    model: str
    revision: Annotated[str | None, BeforeValidator(lambda value: value if value is None else str(value))] = None
    """Part of every request's key. Change it when the model behind a name has changed."""
    context_window: Count | None = None
    """Prompts estimated to have more tokens are not sent."""
    resources: Annotated[dict[str, int | str], AfterValidator(_cluster_resources)] = {}
    """Snakemake resources, and `threads`, for this model's jobs."""

    def identity(self) -> dict[str, Any]:
        """All that this model's requests have in common. Nothing else may change a reply."""
        return self.model_dump(
            include={"provider", "model", "base_url", "serve", "params", "revision"}, exclude_none=True
        )


class OpenAI(Asked):
    provider: Literal["openai"]
    base_url: Annotated[Url, AfterValidator(_endpoint)] | None = None
    """Any OpenAI-compatible endpoint, such as `http://127.0.0.1:8000/v1`."""
    serve: Annotated[str, AfterValidator(_with_port)] | None = None
    """In place of `base_url`: a command that starts a server on `{port}`."""
    serve_seconds: Amount = 1800.0
    """How long that server may take to start."""
    api_key_env: Annotated[str, AfterValidator(_variable_name)] | None = None
    """The environment variable that holds the key. Without it, no key is sent."""
    params: Annotated[dict[str, Any], AfterValidator(_request_fields)] = {}
    """Sent with each request as they are. Nothing else is."""
    price: Price | None = None
    batch: bool = False
    """Use OpenAI's Batch API."""
    concurrency: Count = 8
    """The most requests in flight to the endpoint."""
    requests_per_minute: Amount | None = None
    tokens_per_minute: Amount | None = None
    timeout_seconds: Amount = 600.0
    """The wall-clock limit of one attempt."""
    retries: Annotated[Whole, Field(ge=0)] = 10
    """Further attempts after a passing fault."""
    detect_cuts: bool = True
    """Stop if the server's token count shows that it cut a prompt."""

    @model_validator(mode="after")
    def _has_one_address(self) -> Self:
        if bool(self.base_url) == bool(self.serve):
            raise ValueError("needs either `base_url` or `serve`, and not both")
        if self.serve and self.batch:
            raise ValueError("cannot have `batch` with `serve`; remove one")
        return self

    @property
    def output_cap(self) -> int | None:
        caps = (self.params.get(name) for name in ("max_completion_tokens", "max_tokens"))
        return max((cap for cap in caps if isinstance(cap, int) and cap > 0), default=None)

    def body(self, request: Request) -> dict[str, Any]:
        return {"model": self.model, "messages": request.messages, **self.params}


class Embedded(Asked):
    provider: Literal["embedded"]
    optional: bool = False
    """If the model cannot be downloaded, the run leaves it out and says so. Otherwise the run fails."""

    @model_validator(mode="after")
    def _is_asked_once(self) -> Self:
        if self.repeats > 1:
            raise ValueError("runs at temperature 0, so `repeats` would give copies; remove it")
        return self


class Imported(LanguageModel):
    provider: Literal["imported"]
    source: LocalFile
    """A JSON Lines file, with `item_id` and `text` in each line."""
    missing: Literal["error", "wrong"] = "error"
    """What an item with no line is."""


class Baseline(Model):
    provider: Literal["baseline"]
    strategy: Literal["always_true", "always_false", "random", "prior", "words", "lookup", "oracle"]


PROVIDERS: dict[str, type[Model]] = {"openai": OpenAI, "embedded": Embedded, "imported": Imported, "baseline": Baseline}
