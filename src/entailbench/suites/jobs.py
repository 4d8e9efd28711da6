"""The workflow steps that all suite kinds share."""

import hashlib
from pathlib import Path
from typing import Any

from entailbench import sources, tables


@tables.without_frames
def list_parts(parts: dict[str, list[str]], out: Path) -> None:
    """Record each suite's parts. Those of earlier configs stay in the results folder, and must not be counted."""
    tables.write(out, tables.PARTS, ({"suite": suite, "part": part} for suite in parts for part in parts[suite]))


@tables.without_frames
def retrieve(source: list[Any], source_dirs: list[str], downloads: Path, out: Path) -> None:
    """Copy a suite's source files into one table, so that later steps need nothing else."""
    rows = []
    for entry in source:
        if isinstance(entry, str):
            name, content = entry, Path(entry).read_bytes()
        else:
            name = entry["url"]
            content = sources.fetch(name, entry["sha256"], source_dirs, downloads)
        rows.append({"name": name, "sha256": hashlib.sha256(content).hexdigest(), "content": content})
    tables.write(out, tables.SOURCES, rows)
