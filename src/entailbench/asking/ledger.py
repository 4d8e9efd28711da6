"""Records what has been spent, in a way that jobs can share without a lock.

Each job appends its running totals to a file of its own. Before a request it claims the most that the request can cost,
and only then reads the other files. If two jobs race, at least one therefore sees the other's claim. A claim that a
crash left open stays counted, because that request may have been billed.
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

from entailbench.core import runs
from entailbench.core.errors import UserError, require_format, writing

NANO = 10**9  # Amounts are whole nanodollars, so that sums are exact.
FORMAT_VERSION = 1
SECONDS_TO_COUNT_AS_LIVE = 150
_TAIL_BYTES = 512


@dataclass(frozen=True)
class Totals:
    spent: int = 0
    claimed: int = 0


def nanodollars(usd: float) -> int:
    return math.ceil(round(usd * NANO, 3))


class Ledger:
    fell_short = False

    def __init__(self, store: Path, budget_usd: float | None, name: str | None = None) -> None:
        self._store, self._budget_usd = store, budget_usd
        self._folder, self._name = store / "spending", f"{name or uuid.uuid4().hex}.jsonl"
        self._path = str(self._folder / self._name)
        self._budget = None if budget_usd is None else nanodollars(budget_usd)
        self._closed: dict[str, Totals] = {}
        self._is_open = False
        self.own = Totals()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self._is_open:
            self._append_totals(self.own, closed=True)

    def account(self, name: str) -> "Ledger":
        """Returns a ledger with its own named file, for something that outlives a job, such as a batch."""
        return Ledger(self._store, self._budget_usd, name)

    def totals(self) -> Totals:
        everyone = [self.own]
        if self._is_open or self._folder.is_dir():
            names = (name for name in os.listdir(self._folder) if name != self._name)  # noqa: PTH208
            everyone += [self._closed.get(name) or self._last_totals(name) for name in names if name.endswith(".jsonl")]
        return Totals(sum(one.spent for one in everyone), sum(one.claimed for one in everyone))

    def remaining(self, ignore_claims: bool = False) -> float:
        """Returns the nanodollars of the budget that no job has spent or claimed."""
        if self._budget is None:
            return math.inf
        totals = self.totals()
        return self._budget - totals.spent - (0 if ignore_claims else totals.claimed)

    def claim(self, amount: int) -> bool:
        """Reserves `amount` nanodollars and returns True, or returns False if the budget cannot cover them."""
        if not amount:
            return True
        self._append_totals(Totals(self.own.spent, self.own.claimed + amount))
        if self._budget is not None:
            os.utime(self._folder)  # Makes an NFS client drop its cached listing.
        if self.remaining() >= 0:
            return True
        self.settle(amount, 0)
        return False

    def settle(self, claimed: int, spent: int) -> None:
        """Releases a claim, and records what its request really cost."""
        if claimed or spent:
            self._append_totals(Totals(self.own.spent + spent, self.own.claimed - claimed))

    def close_at(self, spent: int) -> None:
        """Closes this file with `spent` as its total and with no claim. A second call does no harm."""
        self._append_totals(Totals(spent), closed=True)

    def touch(self) -> None:
        """Updates this file's time, which tells other jobs that a live job still holds its claim."""
        with suppress(FileNotFoundError):
            os.utime(self._path)

    def others_will_settle(self) -> bool:
        """Says whether a live job holds a claim, which may free some of the budget when it is settled."""
        paths = [path for path in self._folder.glob("*.jsonl") if self._last_totals(path.name).claimed]
        return any(time.time() - path.stat().st_mtime < SECONDS_TO_COUNT_AS_LIVE for path in paths)

    def shortfall_message(self, needed: int) -> str:
        """Says that the budget has no room for a request, and sets `fell_short`."""
        totals, self.fell_short = self.totals(), True
        return (
            f"`budget_usd: {self._budget_usd:g}` cannot cover a request that may cost ${needed / NANO:.4f}: "
            f"${totals.spent / NANO:.4f} is spent, "
            f"and ${totals.claimed / NANO:.4f} is held for requests that are in flight or were cut off. "
            "Raise `budget_usd` to go on."
        )

    def _append_totals(self, totals: Totals, closed: bool = False) -> None:
        if not self._is_open:
            self._folder.mkdir(parents=True, exist_ok=True)
        line = {"format": FORMAT_VERSION, "spent": totals.spent, "claimed": totals.claimed, "closed": closed}
        # Other NFS clients see a write only once the file is closed. The leading newline ends any half-written line.
        # A new file gets its name only once it has a line, so a file without one has been damaged.
        path = self._path if self._is_open or Path(self._path).exists() else f"{self._path}.{os.getpid()}.new"
        with writing(self._path):
            with open(path, "ab") as file:  # noqa: PTH123
                file.write(b"\n" + json.dumps(line).encode())
            if path != self._path:
                Path(path).replace(self._path)
        self.own, self._is_open = totals, not closed

    def _last_totals(self, name: str) -> Totals:
        with (path := self._folder / name).open("rb") as file:
            for start in (max(0, file.seek(0, os.SEEK_END) - _TAIL_BYTES), 0):
                file.seek(start)
                for line in reversed(file.read().split(b"\n")[bool(start) :]):
                    if b"\0" in line:  # Later totals were lost.
                        break
                    with suppress(ValueError, KeyError, TypeError):  # A half-written or stray line.
                        require_format(path, (entry := json.loads(line))["format"], FORMAT_VERSION)
                        totals = Totals(int(entry["spent"]), int(entry["claimed"]))
                        if entry["closed"]:
                            self._closed[name] = totals
                        return totals
        damage = f"{path} is empty or damaged, so what it says was spent is unknown."
        if self._budget is not None:
            raise UserError(f"{damage} Restore it. Or else delete it, and lower `budget_usd` by what your bill shows.")
        runs.warn(damage)
        return self._closed.setdefault(name, Totals())
