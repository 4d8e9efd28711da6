"""Prompt and question wording, which lives in YAML files that users may edit."""

from collections.abc import Collection, Mapping
from pathlib import Path
from string import Template

from entailbench.core.errors import UserError
from entailbench.core.files import resource
from entailbench.validation.yaml_files import load_yaml


class Templates:
    def __init__(self, path: Path) -> None:
        self._path, self._tree = path, load_yaml(path)

    def choose(self, key: str, choice: int, values: Mapping[str, str], needed: Collection[str], unfit: set[str]) -> str:
        """Fills one of a list of wordings, among those that use no `unfit` name.

        Each must use every `needed` name, or a form of it such as $Name_ask.
        """
        node = self._node(key)
        found = [self._checked(key, text, values) for text in (node if isinstance(node, list) and node else [node])]
        for template in found:
            if missing := sorted(set(needed) - {name.lower().split("_")[0] for name in template.get_identifiers()}):
                raise UserError(f"{self._path}: each wording of {key} must use ${missing[0]}. Put it back.")
        if not (fit := [template for template in found if unfit.isdisjoint(template.get_identifiers())]):
            raise UserError(f"{self._path}: {key} needs a wording with none of ${', $'.join(sorted(unfit))}. Add one.")
        return fit[choice % len(fit)].substitute(values)

    def _node(self, key: str) -> object:
        node: object = self._tree
        for part in key.split("."):
            node = node.get(part) if isinstance(node, dict) else None
        return node

    def _checked(self, key: str, text: object, known: Collection[str]) -> Template:
        if not isinstance(text, str):
            raise UserError(f"{self._path}: {key} is missing, or is not text. Add it.")
        template = Template(text)
        if not template.is_valid() or set(template.get_identifiers()) - set(known):
            names = ", ".join(f"${name}" for name in known) or "no placeholder"
            raise UserError(f"{self._path}: {key} can use {names}. Write $$ for a dollar sign.")
        return template

    def fill(self, key: str, /, **values: str) -> str:
        """Values are inserted once, and never read as templates themselves."""
        template = self._checked(key, self._node(key), values)
        used = set(template.get_identifiers())
        if missing := sorted(
            name
            for name in ("context", "question", "rules", "facts", "manner", "sentence")
            if name in set(values) - used
        ):
            raise UserError(f"{self._path}: {key} must use ${missing[0]}. Put it back.")
        return template.substitute(values)


def templates_path(name: str) -> Path:
    """Returns the project's own resources/prompts/NAME.yaml, or else the one that came with entailbench."""
    return Path(resource(f"resources/prompts/{name}.yaml"))
