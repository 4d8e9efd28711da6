"""Keeps a copy of a results file that someone has typed into, before a run writes over it."""

import shutil
from pathlib import Path

from entailbench.core.files import file_digest


def _record(path: Path) -> Path:
    return path.with_name(f".{path.name}.sha256")


def mark_as_written(path: Path) -> None:
    _record(path).write_text(file_digest(path), encoding="ascii")


def keep_if_edited(path: Path) -> Path | None:
    """Copies the file, unless it is as a run wrote it or was copied before. Returns the new copy."""
    if not path.is_file():
        return None
    digest = file_digest(path)
    copy = path.with_name(f"{path.stem}.edited-{digest[:8]}{path.suffix}")
    if copy.exists() or (_record(path).is_file() and _record(path).read_text(encoding="ascii") == digest):
        return None
    return Path(shutil.copyfile(path, copy))
