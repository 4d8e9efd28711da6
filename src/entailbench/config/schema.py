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
    for key, sorts in sections.items():
        choices = [sort.model_json_schema() for sort in sorts.values()]
        everything += choices
        for choice in choices:
            definitions |= choice.pop("$defs", {})
        schema["properties"][key] = {"type": "object", "additionalProperties": {"oneOf": choices}}
    for section in everything:
        for key, field in section["properties"].items():
            field.update({"anyOf": field.pop("oneOf")} if "oneOf" in field else {})
            field.get("anyOf", []).extend([one["items"] for one in field.get("anyOf", []) if "items" in one])
            if field.get("type") == "array":  # One value may stand for a list of one.
                section["properties"][key] = {"anyOf": [field, field["items"]]}
    return {
        "$schema": "https://json-schema.org/draft/2020-12/schema",
        **schema,
        "title": "entailbench config",
    }


if __name__ == "__main__":
    print(json.dumps(config_schema(), indent=1))
