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
# These hold names, so `No`, `007` and `1.10` stay as they are written.
_NAMES = {
    "suites": {"top", "leaves", "property", "property_label", "columns", "language", "refresh", "license", "credit"},
    "models": {"model", "revision"},
}


def _merged(base: Mapping[str, Any], update: Mapping[str, Any]) -> dict[str, Any]:
    """A copy, since YAML anchors let several entries share one mapping."""
    both = {key for key in update if isinstance(update[key], dict) and isinstance(base.get(key), dict)}
    return {**base, **update} | {key: _merged(base[key], update[key]) for key in both}


def _holds_names(path: Sequence[str]) -> bool:
    return len(path) > 2 and path[2] in _NAMES.get(path[0], ())


def load_config(paths: Sequence[Path], overrides: Mapping[str, Any]) -> Config:
    """With no paths, the default file. It is never added to others."""
    paths = paths or [Path(resource(DEFAULT))]
    paths = [path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path for path in paths]
    raw: dict[str, Any] = {}
    for path in paths:
        raw = _merged(raw, load_yaml(path, _holds_names))
    return check_config(_merged(raw, overrides), ", ".join(map(str, paths)))


def require_readable(paths: Sequence[Path]) -> None:
    """Snakemake opens the files of --configfile before the workflow starts, and does not say what is wrong with one."""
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
    try:
        require_readable(
            [Path(name) for at in starts for name in takewhile(lambda word: word[:1] != "-", sys.argv[at:])]
        )
    except UserError as error:
        sys.exit(str(error))
