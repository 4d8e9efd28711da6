"""What has been spent, shared between jobs without a lock.

Each job appends its running totals to a file of its own. Before a request it writes down the most that the request
can cost, and only then reads the other files. Of two jobs that race, at least one therefore sees the other's claim.
A claim that a crash left open stays counted, because that request may have been billed.
"""

import json
import math
import os
import time
import uuid
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from entailbench.core.errors import require_format

NANO = 10**9  # Amounts are whole nanodollars, so that sums are exact.
FORMAT_VERSION = 1
SECONDS_TO_COUNT_AS_LIVE = 150
_TAIL_BYTES = 512


@dataclass(frozen=True)
class Totals:
    spent: int = 0
    claimed: int = 0


def nano(usd: float) -> int:
    return math.ceil(round(usd * NANO, 3))


class Ledger:
    def __init__(self, store: Path, budget_usd: float | None, name: str | None = None) -> None:
        self._store, self._budget_usd = store, budget_usd
        self._folder, self._name = store / "spending", f"{name or uuid.uuid4().hex}.jsonl"
        self._path = str(self._folder / self._name)
        self._budget = None if budget_usd is None else nano(budget_usd)
        self._closed: dict[str, Totals] = {}
        self._is_open = False
        self.own = Totals()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self._is_open:
            self._write(self.own, closed=True)

    def account(self, name: str) -> "Ledger":
        """A file for something that outlives a job, such as a batch."""
        return Ledger(self._store, self._budget_usd, name)

    def totals(self) -> Totals:
        everyone = [self.own]
        if self._is_open or self._folder.is_dir():
            names = (name for name in os.listdir(self._folder) if name != self._name)  # noqa: PTH208
            everyone += [self._closed.get(name) or self._read(name) for name in names if name.endswith(".jsonl")]
        return Totals(sum(one.spent for one in everyone), sum(one.claimed for one in everyone))

    def room(self, claims_count: bool = True) -> float:
        if self._budget is None:
            return math.inf
        totals = self.totals()
        return self._budget - totals.spent - totals.claimed * claims_count

    def claim(self, amount: int) -> bool:
        if not amount:
            return True
        self._write(Totals(self.own.spent, self.own.claimed + amount))
        if self._budget is not None:
            os.utime(self._folder)  # Makes an NFS client drop its cached listing.
        if self.room() >= 0:
            return True
        self.settle(amount, 0)
        return False

    def settle(self, claimed: int, spent: int) -> None:
        if claimed or spent:
            self._write(Totals(self.own.spent + spent, self.own.claimed - claimed))

    def close_at(self, spent: int) -> None:
        """Replace this file's totals. Doing it twice does no harm."""
        self._write(Totals(spent), closed=True)

    def touch(self) -> None:
        """Show that someone is waiting for this claim to end."""
        with suppress(FileNotFoundError):
            os.utime(self._path)

    def others_will_settle(self) -> bool:
        """Whether a live job holds a claim, which will leave room when it ends."""
        paths = [path for path in self._folder.glob("*.jsonl") if self._read(path.name).claimed]
        return any(time.time() - path.stat().st_mtime < SECONDS_TO_COUNT_AS_LIVE for path in paths)

    def exhausted(self, needed: int) -> str:
        totals = self.totals()
        return (
            f"`budget_usd: {self._budget_usd:g}` cannot cover a request that may cost ${needed / NANO:.4f}: "
            f"${totals.spent / NANO:.4f} is spent, "
            f"and ${totals.claimed / NANO:.4f} is held for requests that are in flight or were cut off. "
            "Raise `budget_usd` to go on."
        )

    def _write(self, totals: Totals, closed: bool = False) -> None:
        if not self._is_open:
            self._folder.mkdir(parents=True, exist_ok=True)
        line = {"format": FORMAT_VERSION, "spent": totals.spent, "claimed": totals.claimed, "closed": closed}
        # Closing the file is what shows a write to other NFS clients. The newline first ends any torn line.
        file = os.open(self._path, os.O_WRONLY | os.O_APPEND | os.O_CREAT, 0o666)
        try:
            if os.write(file, entry := b"\n" + json.dumps(line).encode()) < len(entry):
                raise OSError(f"{self._path} could not be written. Is the disk full?")
        finally:
            os.close(file)
        self.own, self._is_open = totals, not closed

    def _read(self, name: str) -> Totals:
        with (self._folder / name).open("rb") as file:
            file.seek(max(0, file.seek(0, os.SEEK_END) - _TAIL_BYTES))
            lines = file.read().split(b"\n")[1:]
        for line in reversed(lines):
            try:
                entry = json.loads(line)
            except ValueError:
                continue
            require_format(self._folder / name, entry["format"], FORMAT_VERSION)
            totals = Totals(entry["spent"], entry["claimed"])
            if entry["closed"]:
                self._closed[name] = totals
            return totals
        return Totals()
