"""Loads YAML so that a repeated key is an error, and a name such as `No` or `007` can stay text."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import yaml

from entailbench.core.errors import UserError
from entailbench.core.text_files import decode_text

IsText = Callable[[Sequence[str]], bool]  # Takes the keys that lead to a value.
_TEXT, _MERGE = "tag:yaml.org,2002:str", "<<"


class _TextLoader(yaml.SafeLoader):
    yaml_implicit_resolvers = {"<": yaml.SafeLoader.yaml_implicit_resolvers["<"]}  # The merge key.

    def compose_node(self, parent: yaml.Node | None, index: yaml.Node | int | None) -> yaml.Node:
        event = self.peek_event()  # type: ignore[no-untyped-call]
        if (getattr(event, "tag", None) or "").startswith("!"):
            problem = "YAML would drop this `!`. For a denial, write `not`; for a name, put it in quotes"
            raise yaml.MarkedYAMLError(problem=problem, problem_mark=event.start_mark)
        return super().compose_node(parent, index)


def _prepare(node: yaml.Node, path: list[str], is_text: IsText, seen: set[tuple[int, bool]]) -> None:
    """Walks the YAML tree, refuses repeated keys, and tags as strings the values whose path `is_text` accepts."""
    if (id(node), is_text(path)) in seen:  # An alias.
        return
    seen.add((id(node), is_text(path)))
    if isinstance(node, yaml.ScalarNode):
        if is_text(path) and node.value not in ("", "~", "null"):
            node.tag = _TEXT
        return
    keys: set[str] = set()
    for entry in node.value:
        key, value = entry if isinstance(node, yaml.MappingNode) else (None, entry)
        name = key.value if isinstance(key, yaml.ScalarNode) else _MERGE
        if name in keys - {_MERGE}:
            raise yaml.MarkedYAMLError(problem=f"{name} is given twice", problem_mark=entry[0].start_mark)
        keys.add(name)
        _prepare(value, path if name == _MERGE else [*path, name], is_text, seen)


def load_yaml(path: Path, is_text: IsText = lambda _: False) -> dict[str, Any]:
    try:
        text = decode_text(str(path), path.read_bytes(), is_source=False)
        return _mapping(str(path), _parse(str(path), yaml.SafeLoader, text, is_text))
    except OSError as error:
        raise UserError(f"{path}: {error.strerror}. Check the path.") from None


def parse_as_text(name: str, text: str) -> dict[str, Any]:
    """Parses YAML with every key and value as text, so that `No`, `007` or `null` stays as it is written."""
    return _mapping(name, _parse(name, _TextLoader, text, lambda _: False))


def parse_tree(name: str, content: bytes) -> object:
    """Parses YAML as `parse_as_text` does, but allows a list at the top."""
    return _parse(name, _TextLoader, decode_text(name, content), lambda _: False)


def _parse(name: str, loader_class: type[yaml.SafeLoader], text: str, is_text: IsText) -> object:
    try:
        loader, tree = loader_class(text), None
        if node := loader.get_single_node():
            _prepare(node, [], is_text, set())
            tree = loader.construct_document(node)
    except yaml.MarkedYAMLError as error:
        line = f", line {error.problem_mark.line + 1}" if error.problem_mark else ""
        fix = "Indent with spaces, not tabs" if "'\\t'" in str(error.problem) else "Mend the YAML there"
        raise UserError(f"{name}{line}: {error.problem}. {fix}.") from None
    except (yaml.YAMLError, ValueError, RecursionError) as error:
        raise UserError(f"{name} is not YAML ({' '.join(str(error).split())}). Mend it.") from None
    return tree


def _mapping(name: str, tree: object) -> dict[str, Any]:
    if not isinstance(tree, dict):
        raise UserError(f"{name} must hold `key: value` lines. See config/README.md.")
    return tree
