"""Loads the config files of a run. Running this module checks those among Snakemake's arguments."""

import sys
from collections.abc import Mapping, Sequence
from itertools import takewhile
from pathlib import Path
from typing import Any

from entailbench.config.check import Config, check_config
from entailbench.core.errors import UserError
from entailbench.core.files import resource
from entailbench.validation.yaml_files import load_yaml

DEFAULT = "config/config.yaml"
# These keys hold names, so values such as `No`, `007` and `1.10` are read as text.
_NAMES = {
    "suites": {"top", "leaves", "property", "property_label", "columns", "language", "refresh", "license", "credit"},
    "models": {"model", "revision"},
}


def _merged(base: Mapping[str, Any], update: Mapping[str, Any]) -> dict[str, Any]:
    """Merges nested mappings, with `update` winning. It changes neither, since YAML anchors let entries share one."""
    both = {key for key in update if isinstance(update[key], dict) and isinstance(base.get(key), dict)}
    return {**base, **update} | {key: _merged(base[key], update[key]) for key in both}


def _holds_names(path: Sequence[str]) -> bool:
    return len(path) > 2 and path[2] in _NAMES.get(path[0], ())


def load_config(paths: Sequence[Path], overrides: Mapping[str, Any]) -> Config:
    """Merges the files and then `overrides`, and checks the result. With no `paths`, it reads the default file."""
    paths = paths or [Path(resource(DEFAULT))]
    paths = [path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path for path in paths]
    raw: dict[str, Any] = {}
    for path in paths:
        raw = _merged(raw, load_yaml(path, _holds_names))
    return check_config(_merged(raw, overrides), ", ".join(map(str, paths)))


def require_readable(paths: Sequence[Path]) -> None:
    """Raises UserError unless each file exists and is YAML in UTF-8. Snakemake would fail on it and not say why."""
    for path in paths:
        if not path.exists():
            raise UserError(
                f"--configfile names {path}, which is not in {Path.cwd()}. If it is a target, put it before "
                "--configfile."
            )
        load_yaml(path)
        try:
            path.read_text(encoding="utf-8")
        except UnicodeError:
            raise UserError(
                f"{path} is not UTF-8, which Snakemake needs of a --configfile. Save it as UTF-8."
            ) from None


if __name__ == "__main__":
    starts = [at + 1 for at, word in enumerate(sys.argv) if word in ("--configfile", "--configfiles")]
    names = [name for at in starts for name in takewhile(lambda word: word[:1] != "-", sys.argv[at:])]
    try:
        require_readable(list(map(Path, names)))
    except UserError as error:
        sys.exit(str(error))
