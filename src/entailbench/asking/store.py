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
from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import suppress
from dataclasses import fields
from pathlib import Path
from typing import Any, BinaryIO, Self

import numpy as np

from entailbench.core import runs, seeds
from entailbench.core.errors import require_format, writing
from entailbench.core.reply import ANSWERED, STATUSES, Reply

FORMAT_VERSION = 1
_RECORD = np.dtype([("key", ">u8"), ("start", ">u8"), ("end", ">u8")])  # The key is the hash's first 8 bytes.
_FIELDS = [field.name for field in fields(Reply)]
SECONDS_BETWEEN_SYNCS = 1.0


def _index_key(key: str) -> int:
    return int(key[:16], 16)


def _entry(path: Path, line: bytes) -> dict[str, Any] | None:
    """Returns the header or the reply that the line holds, or None if it holds neither."""
    try:
        entry = json.loads(line)
    except ValueError:
        return None
    if not isinstance(entry, dict) or not isinstance(entry.get("format", 0), int):
        return None
    require_format(path, entry.get("format", 0), FORMAT_VERSION)
    is_reply = isinstance(entry.get("key"), str) and entry.get("status") in STATUSES
    return entry if "model" in entry or (is_reply and isinstance(entry.get("text", ""), str)) else None


def _by_value(setting: object) -> str:
    """Writes a setting so that 0 and 0.0 are alike."""
    plain = json.loads(json.dumps(setting), parse_float=lambda text: int(n) if (n := float(text)).is_integer() else n)
    return json.dumps(plain, sort_keys=True)


def _identity_in(folder: Path) -> Any:
    for path in sorted(folder.glob("*.jsonl")):
        with path.open("rb") as file:
            if "model" in (header := _entry(path, file.readline(100_000)) or {}):
                return header["model"]
    return None


class Store:
    def __init__(self, top: Path, identity: Mapping[str, object]) -> None:
        """`identity` holds the config keys that decide the model's replies. It must never hold an API key."""
        readable = re.sub(r"[^A-Za-z0-9_-]+", "-", str(identity["model"]))[-60:].strip("-")
        # Equal settings can be written in ways that hash differently. Each way's folder is read, and one is added to.
        equal = [_identity_in(folder) for folder in sorted(top.glob(f"replies/{readable}-{'?' * 16}"))]
        ways = {seeds.digest(one): one for one in equal if _by_value(one) == _by_value(identity)}
        own = seeds.digest(identity)
        self._fingerprint = own if own in ways or not ways else next(iter(ways))
        self._identity = ways.get(self._fingerprint, dict(identity))
        self._folders = {one: top / "replies" / f"{readable}-{one[:16]}" for one in (self._fingerprint, own, *ways)}
        self.folder = self._folders[self._fingerprint]
        self._folders = {one: path for one, path in self._folders.items() if path == self.folder or path.is_dir()}
        self._other_keys: dict[str, str] = {}  # A request's key here, by its key in one of the other folders.
        self.lost: set[str] = set()  # The keys that were sought, and that an index lists but its file has lost.
        self.doubted: set[str] = set()  # Those that have a reply which is not final.
        self._damaged: set[Path] = set()
        self._files: tuple[BinaryIO, BinaryIO] | None = None
        self._synced = time.monotonic()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        files, self._files = self._files, None
        if files:
            with writing(files[0].name), files[0], files[1]:
                os.fsync(files[0].fileno())

    def key(self, *request: object) -> str:
        key, *others = (seeds.digest(fingerprint, *request) for fingerprint in self._folders)
        self._other_keys |= dict.fromkeys(others, key)
        return key

    def _paths(self) -> list[Path]:
        return [path for folder in self._folders.values() for path in sorted(folder.glob("*.jsonl"))]

    def has_answers(self) -> bool:
        """Says whether the model has ever answered a prompt with these settings."""
        for path in self._paths():
            with path.open("rb") as file:
                if any((_entry(path, line) or {}).get("status") in ANSWERED for line in file):
                    return True
        return False

    def find(self, keys: Collection[str], is_final: Callable[[Reply], bool] = bool) -> dict[str, Reply]:
        """Returns the stored replies by key. If a request has several that are final, the oldest file's is taken."""
        wanted = {key: key for key in keys}
        wanted |= {other: key for other, key in self._other_keys.items() if key in wanted}
        index_keys = np.array(sorted(map(_index_key, wanted)), dtype=np.uint64)
        found: dict[str, Reply] = {}
        listed: dict[int, Path] = {}
        for path in self._paths() if wanted else ():
            for line in self._candidate_lines(path, index_keys, listed):
                if not (entry := _entry(path, line)):
                    if b"\0" in line or (line.strip() and line.endswith(b"\n")):  # Else a crash cut it short.
                        self._report_damage(path)
                elif key := wanted.get(entry.get("key", "")):
                    reply = Reply(**{name: entry[name] for name in _FIELDS if name in entry})
                    if is_final(reply):
                        found.setdefault(key, reply)
                    else:
                        self.doubted.add(key)
        for sought, key in wanted.items():
            if key not in found and key not in self.doubted and _index_key(sought) in listed:
                self.lost.add(key)
                self._report_damage(listed[_index_key(sought)])
        return found

    def _report_damage(self, path: Path) -> None:
        if path not in self._damaged:
            self._damaged.add(path)
            runs.warn(f"{path} is damaged, and any reply that it has lost must be asked again. Restore it if you can.")

    def _candidate_lines(self, path: Path, index_keys: np.ndarray, listed: dict[int, Path]) -> Iterator[bytes]:
        """Yields the file's lines that its index lists under the sorted `index_keys`, then all unindexed lines.

        The keys that the index lists are added to `listed`.
        """
        raw = b""
        with suppress(FileNotFoundError):
            raw = path.with_suffix(".index").read_bytes()
        records = np.frombuffer(raw, _RECORD, len(raw) // _RECORD.itemsize)
        keys = records["key"].astype(np.uint64)
        nearest = np.minimum(np.searchsorted(index_keys, keys), len(index_keys) - 1)
        matching = records[index_keys[nearest] == keys].tolist()
        listed |= {key: path for key, _, _ in matching}
        with path.open("rb") as file:
            # An index is trusted only if its records cover the start of the file with no gap, and stop at a line's end.
            end = int(records["end"][-1]) if len(records) else 0
            has_no_gap = np.array_equal(records["start"], np.append(0, records["end"][:-1]))
            if has_no_gap and 0 < end <= path.stat().st_size and os.pread(file.fileno(), 1, end - 1) == b"\n":
                yield from (os.pread(file.fileno(), stop - start, start) for _, start, stop in matching)
                file.seek(end)
            # Zeros that replace a line's end would otherwise take the next line with them.
            yield from (piece for line in file for piece in (re.split(b"(\0+)", line) if b"\0" in line else [line]))

    def open(self) -> None:
        """Creates this job's files. Call it before the first request, so that an unwritable store wastes no money."""
        if self._files is None:
            stem = self.folder / f"{time.time_ns():020d}-{uuid.uuid4().hex[:12]}"
            with writing(self.folder):
                self.folder.mkdir(parents=True, exist_ok=True)
                self._files = stem.with_suffix(".jsonl").open("xb"), stem.with_suffix(".index").open("xb")
            self._append("0" * 64, {"model": self._identity})

    def add(self, key: str, reply: Reply) -> None:
        self.open()
        self._append(key, {"key": key, "time": round(time.time(), 3), **vars(reply)})

    def _append(self, key: str, entry: Mapping[str, object]) -> None:
        assert self._files is not None
        lines, index = self._files
        with writing(lines.name):
            start = lines.tell()
            lines.write(json.dumps({"format": FORMAT_VERSION, **entry}).encode() + b"\n")
            lines.flush()
            index.write(struct.pack(">3Q", _index_key(key), start, lines.tell()))
            index.flush()
            if time.monotonic() - self._synced >= SECONDS_BETWEEN_SYNCS:
                os.fsync(lines.fileno())
                self._synced = time.monotonic()


def keys_added_since(top: Path, nanoseconds: int) -> set[str]:
    """Returns the keys of the replies, of any model, in files that were begun since then."""
    paths = (path for path in top.glob("replies/*/*.jsonl") if path.stem >= f"{nanoseconds:020d}")
    return {
        entry.get("key", "")
        for path in paths
        for line in path.read_bytes().splitlines()
        if (entry := _entry(path, line))
    }
