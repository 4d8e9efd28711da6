"""Finds the files in the working folder that a user's module rests on."""

import ast
import sys
from collections.abc import Iterable, Iterator
from pathlib import Path

from entailbench.core.files import PACKAGE

_STANDARD = Path(ast.__file__).resolve().parent  # Python itself may be installed in the working folder.


def files_run_by(module: str) -> list[str]:
    """Returns the files in the working folder that importing the module would run, or raises ValueError."""
    parts = module.split(".")
    if not any(path.is_file() for path in _possible_files(parts)):
        raise ValueError(f"needs the file {'/'.join(parts)}.py; paths start from {Path.cwd()}")
    found, waiting = set[Path](), [parts]
    while waiting:
        parts = waiting.pop()
        for path in (path for depth in range(len(parts)) for path in _possible_files(parts[: depth + 1])):
            if path not in found and path.is_file():
                found.add(path)
                waiting += _imported_by(path)
    return sorted(map(str, found))


def _possible_files(parts: list[str]) -> list[Path]:
    return [Path(*parts[:-1], f"{parts[-1]}.py"), Path(*parts, "__init__.py")]


def _imported_by(path: Path) -> Iterator[list[str]]:
    """Yields the parts of each dotted name that the file imports anywhere."""
    try:
        tree = ast.parse(path.read_bytes())
    except SyntaxError as error:
        raise ValueError(f"needs {path}, which is not valid Python at line {error.lineno}: {error.msg}") from None
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            yield from (alias.name.split(".") for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            package = [*path.parts[: -node.level], *filter(None, (node.module or "").split("."))]
            yield from ([*package, alias.name] for alias in node.names)


class NewImports:
    """Notices imports that reading the code does not show, as by `importlib` or after a change to `sys.path`."""

    def __init__(self, listed: Iterable[str]) -> None:
        self._listed, self._seen = {Path(path).resolve() for path in listed}, set(sys.modules)

    def unlisted(self) -> Path | None:
        """Returns a file of the working folder that has been imported since the start, and that is not listed."""
        for name in sorted(set(sys.modules) - self._seen):
            file = getattr(sys.modules.get(name), "__dict__", {}).get("__file__")
            path = Path(file).resolve() if isinstance(file, str) and Path(file).is_file() else PACKAGE
            is_library = any(map(path.is_relative_to, (PACKAGE, _STANDARD))) or "site-packages" in path.parts
            if path.is_relative_to(Path.cwd()) and not is_library and path not in self._listed:
                return path.relative_to(Path.cwd())
            self._seen.add(name)
        return None
