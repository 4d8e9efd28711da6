"""Finds the kinds and providers that other installed packages add through entry points."""

from collections.abc import Mapping
from importlib.metadata import entry_points
from typing import Any, get_args

from entailbench.core.errors import UserError


def with_plugins(built_in: Mapping[str, Any], group: str, key: str) -> dict[str, Any]:
    """Returns the built-in classes and those of the entry-point group, by name. A plugin cannot replace another.

    `key` is the config key, such as `kind`, whose value picks the class.
    """
    classes = dict(built_in)
    for entry in sorted(entry_points(group=group), key=lambda entry: entry.name):
        place = f"The entry point `{entry.name} = {entry.value}` in {group}"
        if entry.name in classes:
            raise UserError(f"{place} has a name that is taken. Rename it, or uninstall its package.")
        try:
            classes[entry.name] = entry.load()
        except (ImportError, AttributeError) as error:
            raise UserError(f"{place} cannot be loaded ({error}). Mend or uninstall its package.") from None
        field = getattr(getattr(classes[entry.name], "config_class", None), "model_fields", {}).get(key)
        if not field or get_args(field.annotation) != (entry.name,):
            wanted = f'a class whose `config_class` has `{key}: Literal["{entry.name}"]`'
            raise UserError(f"{place} must name {wanted}. Mend or uninstall its package.")
    return classes
