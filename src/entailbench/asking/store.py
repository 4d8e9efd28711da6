"""Keeps replies on disk, so that each is paid for once.

A folder holds one model's replies. Each job appends to a JSON Lines file of its own, so nothing is locked or
rewritten, which is what network file systems need. Beside each is an index of fixed-size records. The index only
saves time: lines that it lacks are found by reading on from its last record.
"""

import json
import os
import re
import struct
import time
import uuid
from collections.abc import Collection, Iterator, Mapping
from dataclasses import fields
from pathlib import Path
from typing import BinaryIO, Self

import numpy as np

from entailbench.core import seeds
from entailbench.core.errors import require_format
from entailbench.core.reply import Reply

FORMAT_VERSION = 1
_RECORD = np.dtype([("key", ">u8"), ("start", ">u8"), ("end", ">u8")])  # The key is the hash's first 8 bytes.
_FIELDS = [field.name for field in fields(Reply)]
SECONDS_BETWEEN_SYNCS = 1.0


def _index_key(key: str) -> int:
    return int(key[:16], 16)


class Store:
    def __init__(self, top: Path, identity: Mapping[str, object]) -> None:
        """`identity` holds the config keys that decide the model's replies. It must never hold an API key."""
        self._identity, self._fingerprint = dict(identity), seeds.digest(identity)
        readable = re.sub(r"[^A-Za-z0-9_-]+", "-", str(identity["model"]))[-60:].strip("-")
        self.folder = top / "replies" / f"{readable}-{self._fingerprint[:16]}"
        self._files: tuple[BinaryIO, BinaryIO] | None = None
        self._synced = time.monotonic()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self._files:
            os.fsync(self._files[0].fileno())
            for file in self._files:
                file.close()
        self._files = None

    def key(self, *request: object) -> str:
        return seeds.digest(self._fingerprint, *request)

    def find(self, keys: Collection[str]) -> dict[str, Reply]:
        """Returns the stored replies by key. If a request has several, the one in the oldest file is taken."""
        wanted = set(keys)
        index_keys = np.array(sorted(map(_index_key, wanted)), dtype=np.uint64)
        found: dict[str, Reply] = {}
        for path in sorted(self.folder.glob("*.jsonl")) if wanted else ():
            for line in self._candidate_lines(path, index_keys):
                try:
                    entry = json.loads(line)
                except ValueError:  # A crash cut this line short, so its request is asked again.
                    continue
                if not isinstance(entry, dict):
                    continue
                require_format(path, entry.get("format", 0), FORMAT_VERSION)
                if entry.get("key") in wanted:
                    found.setdefault(entry["key"], Reply(**{name: entry[name] for name in _FIELDS if name in entry}))
        return found

    def _candidate_lines(self, path: Path, index_keys: np.ndarray) -> Iterator[bytes]:
        """Yields the file's lines that its index lists under the sorted `index_keys`, then all unindexed lines."""
        try:
            raw = path.with_suffix(".index").read_bytes()
        except FileNotFoundError:
            raw = b""
        records = np.frombuffer(raw, _RECORD, len(raw) // _RECORD.itemsize)
        with path.open("rb") as file:
            # An index is trusted only if its records cover the start of the file with no gap, and stop at a line's end.
            end = int(records["end"][-1]) if len(records) else 0
            has_no_gap = np.array_equal(records["start"], np.append(0, records["end"][:-1]))
            if has_no_gap and 0 < end <= path.stat().st_size and os.pread(file.fileno(), 1, end - 1) == b"\n":
                keys = records["key"].astype(np.uint64)
                nearest = np.minimum(np.searchsorted(index_keys, keys), len(index_keys) - 1)
                for _, start, stop in records[index_keys[nearest] == keys].tolist():
                    yield os.pread(file.fileno(), stop - start, start)
                file.seek(end)
            yield from file

    def open(self) -> None:
        """Creates this job's files. Call it before the first request, so that an unwritable store wastes no money."""
        if self._files is None:
            self.folder.mkdir(parents=True, exist_ok=True)
            stem = self.folder / f"{time.time_ns():020d}-{uuid.uuid4().hex[:12]}"
            self._files = stem.with_suffix(".jsonl").open("xb"), stem.with_suffix(".index").open("xb")
            self._append("0" * 64, {"model": self._identity})

    def add(self, key: str, reply: Reply) -> None:
        self.open()
        self._append(key, {"key": key, "time": round(time.time(), 3), **vars(reply)})

    def _append(self, key: str, entry: Mapping[str, object]) -> None:
        assert self._files is not None
        lines, index = self._files
        start = lines.tell()
        lines.write(json.dumps({"format": FORMAT_VERSION, **entry}).encode() + b"\n")
        lines.flush()
        index.write(struct.pack(">3Q", _index_key(key), start, lines.tell()))
        index.flush()
        if time.monotonic() - self._synced >= SECONDS_BETWEEN_SYNCS:
            os.fsync(lines.fileno())
            self._synced = time.monotonic()
