"""The providers, by name: the built-in ones, and those in the entry-point group `entailbench.providers`."""

from collections.abc import Mapping
from functools import cache
from typing import Any

from entailbench.asking.config import Model
from entailbench.asking.provider import Provider
from entailbench.asking.providers.baseline import BaselineProvider
from entailbench.asking.providers.embedded import EmbeddedProvider
from entailbench.asking.providers.function import FunctionProvider
from entailbench.asking.providers.imported import ImportedProvider
from entailbench.asking.providers.openai.provider import OpenAIProvider
from entailbench.asking.providers.simulated import SimulatedProvider
from entailbench.core.plugins import with_plugins


@cache
def providers() -> dict[str, type[Provider[Any]]]:
    models = {"openai": OpenAIProvider, "embedded": EmbeddedProvider, "python": FunctionProvider}
    others = {"imported": ImportedProvider, "baseline": BaselineProvider, "simulated": SimulatedProvider}
    return with_plugins({**models, **others}, "entailbench.providers", "provider")


def provider_of(name: str, config: Model | Mapping[str, Any]) -> Provider[Any]:
    """Returns the provider for an entry of `models`. A config that is a plain mapping is validated first."""
    provider_class = providers()[dict(config)["provider"]]
    return provider_class(name, provider_class.config_class.model_validate(config))
