"""YAML as users write it, where a repeated key is an error and not a silent overwrite."""

from pathlib import Path
from typing import Any

import yaml

from entailbench.errors import UserError
from entailbench.text_files import decoded


class _Loader(yaml.SafeLoader):
    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Any, Any]:
        seen: set[str] = set()
        for key, _ in node.value:
            if isinstance(key, yaml.ScalarNode) and key.value != "<<":
                if key.value in seen:
                    raise yaml.MarkedYAMLError(problem=f"{key.value} is given twice", problem_mark=key.start_mark)
                seen.add(key.value)
        return super().construct_mapping(node, deep)


class _TextLoader(_Loader):
    """Every value is text, so that a name such as `No`, `007` or `null` stays as it is written."""

    yaml_implicit_resolvers = {"<": yaml.SafeLoader.yaml_implicit_resolvers["<"]}  # The merge key.


def load_yaml(path: Path) -> dict[str, Any]:
    try:
        return parse_yaml(str(path), path.read_bytes())
    except OSError as error:
        raise UserError(f"{path}: {error.strerror}. Check the path.") from None


def parse_yaml(name: str, content: bytes, as_text: bool = False) -> dict[str, Any]:
    try:
        tree = yaml.load(decoded(content), _TextLoader if as_text else _Loader)
    except yaml.MarkedYAMLError as error:
        line = f", line {error.problem_mark.line + 1}" if error.problem_mark else ""
        raise UserError(f"{name}{line}: {error.problem}. Mend the YAML there.") from None
    except (yaml.YAMLError, ValueError, RecursionError) as error:
        raise UserError(f"{name} is not YAML ({' '.join(str(error).split())}). Mend it.") from None
    if not isinstance(tree, dict):
        raise UserError(f"{name} must hold `key: value` lines. See config/README.md.")
    return tree
