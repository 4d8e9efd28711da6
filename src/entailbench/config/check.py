"""Checks a whole config before any job runs, and says what to mend."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, TypeVar

from pydantic import AfterValidator, BeforeValidator

from entailbench.asking.config import Model, StoredModel
from entailbench.asking.registry import providers
from entailbench.core.errors import UserError, suggestion
from entailbench.core.item import TRAIN
from entailbench.kinds.config import ProblemSuite, Suite
from entailbench.kinds.registry import kinds
from entailbench.tasks.registry import require_support
from entailbench.validation.faults import section_of
from entailbench.validation.sections import NAME, Count, Money, Section, Whole, as_list

S = TypeVar("S", bound=Section)


def suite_classes() -> dict[str, type[Suite]]:
    return {name: kind.config_class for name, kind in kinds().items()}


def model_classes() -> dict[str, type[Model]]:
    return {name: provider.config_class for name, provider in providers().items()}


def _existing_folder(name: str) -> str:
    if not (path := Path(name).expanduser()).is_dir():
        raise ValueError(f"names {name}, which is not a folder; paths start from {Path.cwd()}")
    return str(path)


def _split_at_commas(value: object) -> object:
    return value.split(",") if isinstance(value, str) else value


class General(Section):
    seed: Whole = 0
    """Decides the sample, the abstract names, and the groups that `limit` takes."""
    source_dirs: Annotated[list[Annotated[str, AfterValidator(_existing_folder)]], BeforeValidator(as_list)] = []
    """Folders that are searched by checksum before any download."""
    budget_usd: Money | None = None
    """The most that all runs on this store may spend, together."""
    ask_again: bool = False
    """Lets a run pay again for a large share of what a model has answered."""
    shard_size: Count = 5000
    """The most requests in one job that asks a model."""
    skip_models: Annotated[list[str], BeforeValidator(_split_at_commas)] = []
    """Entries of `models` to leave out of this run."""
    suites: dict[Any, Any]
    models: dict[Any, Any] | None = None


@dataclass(frozen=True)
class Config:
    general: General
    suites: dict[str, Suite]
    models: dict[str, Model]


def check_config(raw: Mapping[str, Any], origin: str, has_models: bool = True) -> Config:
    """Returns the enabled suites and models, or raises UserError with every fault. `origin` starts each message."""
    strays = {
        name: where
        for name, body in raw.items()
        for where, key in (("suites", "kind"), ("models", "provider"))
        if name not in General.model_fields and isinstance(body, dict) and key in body
    }
    faults = [f"{name} is not a setting; indent it under `{where}:`" for name, where in strays.items()]
    general = section_of(General, {name: body for name, body in raw.items() if name not in strays}, "", faults)
    suites = _entries("suites", "kind", suite_classes(), raw.get("suites"), faults)
    models = _entries("models", "provider", model_classes(), raw.get("models"), faults)
    faults += [
        f"models.{model}.suites names {name}, which is not in suites{suggestion(name, list(suites))}"
        for model, config in ({} if faults else models).items()
        for name in config.suites or ()
        if name not in suites
    ]
    suites = {name: suite for name, suite in suites.items() if suite.enabled}
    faults += filter(None, (_fault_in_task(name, suite) for name, suite in suites.items()))
    if not suites and not faults:
        faults.append("suites is empty; add or enable one")
    for name in general.skip_models if general and not faults else ():
        if not models.pop(name, None):
            faults.append(f"skip_models names {name}, which is not in models{suggestion(name, list(models))}")
    models = {name: model for name, model in models.items() if model.enabled}
    if not faults:
        fix = "which must be an openai, embedded or python model of this run"
        if not has_models:
            fix = "and only the workflow asks models. Remove it, or run the workflow and use `load_items`"
        faults += [
            f"suites.{name} names {helper} as {role}, {fix}"
            for name, suite in suites.items()
            for helper, role in suite.helper_models().items()
            if not isinstance(models.get(helper), StoredModel)
        ]
        faults += [
            f"no model is asked suites.{name}; add it to a model's `suites`, or give it `enabled: false`"
            for name, suite in suites.items()
            if models and not suite.is_recorded and not any(config.is_asked(name) for config in models.values())
        ]
        faults += [
            f"suites.{name} has the part {part}, but a part's name can have only small letters and digits"
            for name, suite in suites.items()
            for part in suite.parts()
            if not re.fullmatch(r"[a-z0-9]+", part)
        ]
        faults += [
            f"models.{model} has `shots`, which come from a train split, and suites.{name} has none; add `splits`"
            for name, suite in suites.items()
            for model, config in models.items()
            if _has_shots(config, name) and not suite.is_recorded and TRAIN not in suite.split_names()
        ]
        faults += [
            f"models.{model} has `shots`, so it cannot be asked the train split; change suites.{name}.asked_splits"
            for name, suite in suites.items()
            for model, config in models.items()
            if _has_shots(config, name) and suite.asked_splits == [TRAIN]
        ]
    if faults or not general:
        raise UserError("\n".join(f"{origin}: {fault}" for fault in faults))
    return Config(general, suites, models)


def _fault_in_task(name: str, suite: Suite) -> str | None:
    try:
        if isinstance(suite, ProblemSuite):
            require_support(suite.answers, suite.lacks())
    except UserError as error:
        return f"suites.{name}.{error}"
    return None


def _has_shots(model: Model, suite: str) -> bool:
    return bool(getattr(model, "shots", 0)) and model.is_asked(suite)


def _entries(where: str, key: str, classes: Mapping[str, type[S]], raw: object, faults: list[str]) -> dict[str, S]:
    """Returns the valid entries of the section `where`, each as the class that its `key` names. Adds to `faults`."""
    entries: dict[str, S] = {}
    seen: set[str] = set()
    for name, body in raw.items() if isinstance(raw, dict) else ():
        place = f"{where}.{name}"
        if not isinstance(name, str):
            faults.append(f"{place} is not text in YAML; put it in quotes")
        elif not re.fullmatch(NAME, name) or name == "all":
            faults.append(f"{place} needs another name: unaccented letters, digits, '-', '_' and '.', and not 'all'")
        elif name.lower() in seen:  # Some file systems would put both in one folder.
            faults.append(f"{place} differs from another name only in case; rename it")
        elif not isinstance(body, dict) or key not in body:
            faults.append(f"{place} needs `{key}`, one of {', '.join(classes)}")
        elif str(body[key]) not in classes:
            faults.append(f"{place}.{key} cannot be {body[key]}{suggestion(str(body[key]), list(classes))}")
        elif entry := section_of(classes[body[key]], body, f"{place}.", faults):
            entries[name] = entry
        seen.add(str(name).lower())
    return entries
