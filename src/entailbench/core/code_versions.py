"""Hashes of entailbench's own code. Snakemake does not look into imported code, so each rule tracks such a hash."""

import hashlib
import re
from collections.abc import Iterable
from functools import cache
from pathlib import Path

from entailbench.core.files import PACKAGE

_IMPORT = re.compile(r"^ *from (entailbench[\w.]*) import (\([^)]*|.*)", re.M)
_DOTTED_NAME = re.compile(r"(?:^ *import |\")(entailbench\.[\w.]+)", re.M)  # Also a module that is named in a string.
_TEMPLATES = (".html", ".css", ".js", ".jinja")


def _file_of(module: str) -> Path:
    return PACKAGE.parent.joinpath(*module.split(".")).with_name(module.rpartition(".")[2] + ".py")


@cache
def direct_imports(path: Path) -> set[Path]:
    """Returns the modules of entailbench that the file imports anywhere. This is faster than parsing the file."""
    code = path.read_text(encoding="utf-8")
    names = _DOTTED_NAME.findall(code)
    for module, imported in _IMPORT.findall(code):
        names += [module, *(f"{module}.{name}" for name in re.findall(r"\w+", imported))]
    return {file for file in map(_file_of, names) if file.is_file()}


def files_needed_by(module: str) -> list[Path]:
    """Returns the module's file, and those of all the modules that it imports, directly or not."""
    paths = [_file_of(module)]
    for path in paths:  # The list grows as it is read.
        paths += direct_imports(path).difference(paths)
    return sorted(paths)


@cache
def code_version(module: str, without: str = "") -> str:
    """Hashes the module, all that it imports but the folder `without`, and the templates beside those files."""
    paths = [path for path in files_needed_by(module) if path.parent.name != without]
    beside = (file for folder in {path.parent for path in paths} for file in folder.iterdir())
    return _hash([*paths, *(file for file in beside if file.suffix in _TEMPLATES)])


def package_version() -> str:
    """Hashes all of entailbench's code."""
    return _hash(path for path in PACKAGE.rglob("*.*") if path.suffix in (".py", *_TEMPLATES))


def _hash(paths: Iterable[Path]) -> str:
    return hashlib.sha256(b"".join(path.read_bytes() for path in sorted(paths))).hexdigest()[:12]
