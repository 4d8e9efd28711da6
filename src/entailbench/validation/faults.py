"""Checks a section of settings, and words each fault with its place and its fix."""

import re
import typing
from collections.abc import Mapping
from typing import Any, TypeVar

from pydantic import ValidationError

from entailbench.core.errors import UserError, suggestion
from entailbench.validation.sections import Download, Section

S = TypeVar("S", bound=Section)


def checked(model: type[S], raw: Mapping[str, Any], origin: str) -> S:
    """Returns `raw` validated as the model, or raises a UserError that lists each fault under the name `origin`."""
    faults: list[str] = []
    if (section := section_of(model, raw, "", faults)) is None:
        raise UserError("\n".join(f"{origin}: {fault}" for fault in faults))
    return section


def section_of(model: type[S], raw: Mapping[str, Any], place: str, faults: list[str]) -> S | None:
    """Returns `raw` validated as the model. If it is invalid, appends messages to `faults` and returns None."""
    try:
        return model.model_validate(raw)
    except ValidationError as failure:
        for error in failure.errors():
            path = [str(step) for step in error["loc"] if isinstance(step, str) and not step.startswith("<")]
            faults.append(f"{place}{'.'.join(path)}".rstrip(".") + " " + _complaint(model, path, error))
        return None


def _complaint(model: type[Section], path: list[str], error: Mapping[str, Any]) -> str:
    """Words one pydantic error as the end of a sentence whose subject is the setting at `path`."""
    match error["type"]:
        case "extra_forbidden" | "invalid_key":
            for step in path[:-1]:  # A step that is no field is an entry's name.
                if step in model.model_fields:
                    model = _section_in(model.model_fields[step].annotation) or Download
            known = [field.alias or name for name, field in model.model_fields.items()]
            return f"is not a setting{suggestion(path[-1] if path else '', known)}"
        case "missing":
            return "is missing; add it"
        case "value_error":
            return str(error["ctx"]["error"])
        case "literal_error":
            known = re.findall(r"'([^']*)'", error["ctx"]["expected"])
            return f"cannot be {error['input']}{suggestion(str(error['input']), known)}"
        case "model_type" | "dict_type":
            return "must hold `key: value` lines"
        case "too_short":
            return "is empty; give at least one value"
    # The value is left out, since a key pasted in the wrong place must not reach a log.
    return re.sub(r"^\w+ should", "must", str(error["msg"]))


def _section_in(annotation: object) -> type[Section] | None:
    """Returns the first Section class in a type annotation, such as `Rule` in `list[Rule]`, or None."""
    if isinstance(annotation, type) and issubclass(annotation, Section):
        return annotation
    return next(filter(None, map(_section_in, typing.get_args(annotation))), None)
