"""The config keys that providers share. Each provider has a subclass with its own."""

import re
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BeforeValidator, Field

from entailbench.core.errors import UserError
from entailbench.core.retries import RETRIES
from entailbench.core.text_files import decode_text
from entailbench.validation.sections import Amount, Count, LocalFile, Money, Section, Several, Whole, as_list

SECRET_NAME = re.compile(r"key(?!_env$)|secret|passw|authoriz|credential|header|token$", re.I)


def _cluster_resources(resources: dict[str, int | str]) -> dict[str, int | str]:
    for name, value in resources.items():
        if not name.isidentifier() or name.startswith(("_", "api_")):
            raise ValueError(f"cannot set {name}; use Snakemake's names, such as mem_mb, runtime or gres")
        if name in ("threads", "mem_mb", "runtime"):
            if not str(value).isdecimal() or not int(value):
                raise ValueError(f"needs a whole number for {name}")
            resources[name] = int(value)
    return resources


def _with_no_limits(suites: object) -> object:
    """Turns one name, or a list of names, into a mapping in which no suite has a limit."""
    names = as_list(suites)
    if isinstance(names, list) and all(isinstance(name, str) for name in names):
        return dict.fromkeys(names)
    return suites


def read_system_prompt(path: str) -> str:
    return re.sub(r"\r\n?", "\n", decode_text(path, Path(path).read_bytes(), is_source=False)).strip()


def _check_system_prompt(path: str) -> str:
    if not (text := read_system_prompt(path)) or "\0" in text:
        raise ValueError(f"names {path}, which is empty or is not plain text")
    return path


Mode = Literal["zero_shot", "cot"]


class Price(Section):
    """US dollars per million tokens."""

    input: Money
    output: Money
    cached_input: Money | None = None
    cache_write_input: Money | None = None
    """For tokens that the server says it wrote to its cache. By default they cost 1.25 times `input`."""


class Model(Section):
    provider: Any
    enabled: bool = True
    """False leaves the entry out of runs, as `skip_models` does."""
    suites: (
        Annotated[
            dict[str, Count | None],
            BeforeValidator(_with_no_limits, json_schema_input_type=dict[str, Count | None] | list[str] | str),
            Field(min_length=1),
        ]
        | None
    ) = None
    """The suites that the model is asked, as a list or each with its own `limit`. By default, all."""
    limit: Count | None = None
    """The most items to ask per suite. Whole groups are taken, in an order that the seed decides."""

    def is_asked(self, suite: str) -> bool:
        return self.suites is None or suite in self.suites

    def in_suite(self, suite: str) -> Self:
        """Returns the config as it applies to one suite, with that suite's `limit`."""
        return self.model_copy(update={"suites": None, "limit": (self.suites or {}).get(suite) or self.limit})

    def identity(self) -> dict[str, Any]:
        """Returns the keys that can change a reply. Two entries with one identity share their stored replies."""
        no_effect = {"enabled", "suites", "limit", "modes", "repeats", "context_window", "resources", "price"}
        in_prompt = {"shots", "system", "tool_calling"}
        keys = self.model_dump(exclude=no_effect | in_prompt, exclude_none=True)
        if secret := next(filter(SECRET_NAME.search, keys), None):
            fix = "Have the provider read it from an environment variable."
            raise UserError(f"The provider {self.provider} would write `{secret}` into store/. {fix}")
        return keys


class LanguageModel(Model):
    modes: Several[Mode] = ["zero_shot"]
    """`cot` asks the model to reason step by step before it answers."""
    repeats: Count = 1
    """How often each prompt is asked."""


class StoredModel(LanguageModel):
    """A model whose replies go through the store."""

    model: str
    revision: Annotated[str | None, BeforeValidator(lambda value: value if value is None else str(value))] = None
    """Part of every request's key. Change it when the model behind a name has changed."""
    system: Annotated[LocalFile, AfterValidator(_check_system_prompt)] | None = None
    """A text file that is sent as the system prompt."""
    shots: Annotated[Whole, Field(ge=0)] = 0
    """The number of worked examples, from the train split, that go before each prompt."""
    tool_calling: bool = True
    """False is for a model that has none. It then writes its calls out, as in `LOOK UP: name`."""
    context_window: Count | None = None
    """Prompts estimated to have more tokens are not sent."""
    resources: Annotated[dict[str, int | str], AfterValidator(_cluster_resources)] = {}
    """Snakemake resources, and `threads`, for this model's jobs."""


class Limits(Section):
    """Limits on how fast a model is called, and on how long and how often one request is tried."""

    concurrency: Count = 8
    """The most requests in flight."""
    requests_per_minute: Amount | None = None
    tokens_per_minute: Amount | None = None
    timeout_seconds: Amount = 600.0
    """The wall-clock limit of one attempt."""
    retries: Annotated[Whole, Field(ge=0)] = RETRIES
    """Further attempts after a fault that may pass, such as a timeout."""
