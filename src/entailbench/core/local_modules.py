"""Finds the files of a user's module without running it."""

import ast
from collections.abc import Iterator
from pathlib import Path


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
