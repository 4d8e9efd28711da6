"""Prompt and question wording, which lives in YAML files that users may edit."""

from collections.abc import Collection, Mapping
from functools import lru_cache
from pathlib import Path
from string import Template

from entailbench.core.errors import UserError
from entailbench.core.files import BUNDLED, resource
from entailbench.validation.yaml_files import load_yaml


class Templates:
    def __init__(self, path: Path) -> None:
        self._path, self._tree = path, load_yaml(path)
        if (bundled := BUNDLED / "resources/prompts" / path.name).is_file():
            self._tree = load_yaml(bundled) | self._tree  # A project's copy lacks the sections of later releases.
        self._checked: dict[tuple[str, ...], Template] = {}

    def choose(self, key: str, choice: int, values: Mapping[str, str], needed: Collection[str], unfit: set[str]) -> str:
        """Fills one of the key's wordings: number `choice`, modulo their count, of those with no `unfit` placeholder.

        Every wording must use each `needed` placeholder, or a form of it such as $Name_ask.
        """
        node = self._look_up(key)
        texts = node if isinstance(node, list) and node else [node]
        found = [self._parse_template(key, text, values) for text in texts]
        for template in found:
            if missing := sorted(set(needed) - {name.lower().split("_")[0] for name in template.get_identifiers()}):
                raise UserError(f"{self._path}: each wording of {key} must use ${missing[0]}. Put it back.")
        if not (fit := [template for template in found if unfit.isdisjoint(template.get_identifiers())]):
            raise UserError(f"{self._path}: {key} needs a wording with none of ${', $'.join(sorted(unfit))}. Add one.")
        return fit[choice % len(fit)].substitute(values)

    def has(self, key: str) -> bool:
        return self._look_up(key) is not None

    def _look_up(self, key: str) -> object:
        node: object = self._tree
        for part in key.split("."):
            node = node.get(part) if isinstance(node, dict) else None
        return node

    def _parse_template(self, key: str, text: object, known: Collection[str]) -> Template:
        if not isinstance(text, str):
            raise UserError(f"{self._path}: {key} is missing, or is not text. Add it.")
        template = Template(text)
        if not template.is_valid() or set(template.get_identifiers()) - set(known):
            names = ", ".join(f"${name}" for name in known) or "no placeholder"
            raise UserError(f"{self._path}: {key} can use {names}. Write $$ for a dollar sign.")
        return template

    def fill(self, key: str, /, **values: str) -> str:
        """Returns the wording at a dotted key, with its placeholders filled. A $ inside a value is left as it is."""
        if (use := (key, *values)) not in self._checked:
            template = self._parse_template(key, self._look_up(key), values)
            required = {"context", "question", "rules", "facts", "manner", "sentence"} & set(values)
            if missing := sorted(required - set(template.get_identifiers())):
                raise UserError(f"{self._path}: {key} must use ${missing[0]}. Put it back.")
            self._checked[use] = template
        return self._checked[use].substitute(values)


def templates_path(name: str) -> Path:
    """Returns the project's own resources/prompts/NAME.yaml, or else the one that came with entailbench."""
    return Path(resource(f"resources/prompts/{name}.yaml"))


def templates_named(name: str) -> Templates:
    """Loads the templates at `templates_path(name)`. They are read again only if the file has changed."""
    path = templates_path(name)
    return _loaded(path.absolute(), path.stat().st_mtime_ns)


@lru_cache(maxsize=16)
def _loaded(path: Path, _changed: int) -> Templates:
    return Templates(path)
