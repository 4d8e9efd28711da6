"""Finds the kinds, tasks and providers that other installed packages add through entry points."""

from collections.abc import Callable, Collection, Mapping
from importlib.metadata import entry_points
from typing import Any, get_args

from entailbench.core.errors import UserError


def plugin_classes(group: str, taken: Collection[str], wanted: Callable[[str, Any], str | None]) -> dict[str, Any]:
    """Returns the classes of the entry-point group, by name. None may have a name that is `taken`.

    `wanted` takes a name and what it loads. If that will not do, it describes what would.
    """
    classes: dict[str, Any] = {}
    for entry in sorted(entry_points(group=group), key=lambda entry: entry.name):
        place = f"The entry point `{entry.name} = {entry.value}` in {group}"
        if entry.name in taken or entry.name in classes:
            raise UserError(f"{place} has a name that is taken. Rename it, or uninstall its package.")
        try:
            classes[entry.name] = entry.load()
        except (ImportError, AttributeError) as error:
            raise UserError(f"{place} cannot be loaded ({error}). Mend or uninstall its package.") from None
        description = wanted(entry.name, classes[entry.name])
        if description:
            raise UserError(f"{place} must name {description}. Mend or uninstall its package.")
    return classes


def with_plugins(built_in: Mapping[str, Any], group: str, key: str) -> dict[str, Any]:
    """Returns the built-in classes and those of the group. The config key `key`, such as `kind`, picks among them."""

    def wanted(name: str, loaded: object) -> str | None:
        field = getattr(getattr(loaded, "config_class", None), "model_fields", {}).get(key)
        is_named = field and get_args(field.annotation) == (name,)
        return None if is_named else f'a class whose `config_class` has `{key}: Literal["{name}"]`'

    return {**built_in, **plugin_classes(group, built_in, wanted)}
