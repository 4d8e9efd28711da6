"""The store's record of each batch, from before its submission until its replies are collected."""

import json
import os
from contextlib import suppress
from pathlib import Path
from typing import Any

from entailbench.core.errors import require_format, writing

FORMAT_VERSION = 1


class Record:
    """One batch's file. Each JSON line adds facts to `known`. The file ends in .open until the batch is collected."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.known: dict[str, Any] = {}
        for line in path.read_bytes().splitlines() if path.exists() else ():
            with suppress(ValueError, TypeError):  # A half-written or stray line.
                self.known |= json.loads(line)
        require_format(path, self.known.get("format", 0), FORMAT_VERSION)

    def note(self, **facts: object) -> None:
        """Adds the facts to `known`, and writes them to disk before it returns."""
        self.path.parent.mkdir(parents=True, exist_ok=True)
        with writing(self.path), self.path.open("ab") as file:
            file.write(b"\n" + json.dumps(facts).encode())
            file.flush()
            os.fsync(file.fileno())
        self.known |= facts


def open_records(folder: Path, keys: set[str]) -> list[Record]:
    """Returns the records of the uncollected batches that hold a request with any of these keys."""
    records = map(Record, sorted((folder / "batches").glob("*.open")))
    return [record for record in records if not keys.isdisjoint(record.known.get("claims", ()))]
