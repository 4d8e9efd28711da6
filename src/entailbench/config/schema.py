"""The config's JSON Schema, for editors. Running this module prints workflow/schemas/config.schema.json."""

import json
from collections.abc import Mapping
from typing import Any

from entailbench.config.check import General, model_classes, suite_classes
from entailbench.validation.sections import Section


def config_schema() -> dict[str, Any]:
    schema = General.model_json_schema()
    definitions = schema.setdefault("$defs", {})
    sections: dict[str, Mapping[str, type[Section]]] = {"suites": suite_classes(), "models": model_classes()}
    everything = [schema]
    for key, classes in sections.items():
        choices = [one.model_json_schema() for one in classes.values()]
        everything += choices
        for choice in choices:
            definitions |= choice.pop("$defs", {})
        schema["properties"][key] = {"type": "object", "additionalProperties": {"oneOf": choices}}
    for section in everything:
        for key, field in section["properties"].items():
            if "oneOf" in field:
                field["anyOf"] = field.pop("oneOf")
            if "anyOf" in field:
                field["anyOf"] += [one["items"] for one in field["anyOf"] if "items" in one]
            if field.get("type") == "array":  # One value may stand for a list of one.
                section["properties"][key] = {"anyOf": [field, field["items"]]}
    return {"$schema": "https://json-schema.org/draft/2020-12/schema", **schema, "title": "entailbench config"}


if __name__ == "__main__":
    print(json.dumps(config_schema(), indent=1))
