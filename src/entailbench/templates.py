"""Prompt and question wording, which lives in YAML files that users may edit."""

from pathlib import Path
from string import Template

from entailbench.config.yaml_files import load_yaml
from entailbench.errors import UserError


class Templates:
    def __init__(self, path: Path) -> None:
        self._path, self._tree = path, load_yaml(path)

    def fill(self, key: str, /, **values: str) -> str:
        """Values are inserted once, and never read as templates themselves."""
        node: object = self._tree
        for part in key.split("."):
            node = node.get(part) if isinstance(node, dict) else None
        if not isinstance(node, str):
            raise UserError(f"{self._path}: {key} is missing, or is not text. Add it.")
        template = Template(node)
        used = set(template.get_identifiers())
        if not template.is_valid() or used - set(values):
            known = ", ".join(f"${name}" for name in values) or "no placeholder"
            raise UserError(f"{self._path}: {key} can use {known}. Write $$ for a dollar sign.")
        if missing := sorted(
            name for name in ("context", "question", "rules", "facts", "manner") if name in set(values) - used
        ):
            raise UserError(f"{self._path}: {key} must use ${missing[0]}. Put it back.")
        return template.substitute(values)
