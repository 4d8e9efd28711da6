"""Logs progress as plain lines, which stay readable when several jobs share a terminal."""

import io
import logging
import sys
import time
from collections.abc import Iterator, Sequence
from typing import TypeVar

T = TypeVar("T")
log = logging.getLogger("entailbench")
SECONDS_BETWEEN_LINES = 10.0
STEPS_TO_ESTIMATE = 10


class Progress:
    def __init__(self, what: str, total: int) -> None:
        self._what, self._total, self._done = what, total, 0
        self._shown = time.monotonic()
        self._first_line: tuple[float, int] | None = None

    def advance(self, count: int = 1) -> None:
        self._done += count
        now = time.monotonic()
        if self._done and now - self._shown >= SECONDS_BETWEEN_LINES:
            self._shown, steps = now, {"steps": (self._done, self._total)}
            log.info("%s: %d of %d%s", self._what, self._done, self._total, self._time_left(now), extra=steps)

    def _time_left(self, now: float) -> str:
        """Goes by the pace since the first line. It waits for a few steps, as one slow step says little."""
        since, before = self._first_line = self._first_line or (now, self._done)
        if (steps := self._done - before) < min(STEPS_TO_ESTIMATE, self._total / 20):
            return ""
        return f", about {(now - since) * max(self._total - self._done, 0) / steps:.0f} s left" if steps else ""


def tracked(what: str, things: Sequence[T]) -> Iterator[T]:
    """Yields the things, and logs progress and the time left every few seconds."""
    progress = Progress(what, len(things))
    for thing in things:
        yield thing
        progress.advance()


def job_label(log_file: str) -> str:
    """Returns the name that starts each of a job's messages, such as "kinship/1hop/reason-0"."""
    return log_file.removesuffix(".log").rpartition("logs/")[2]


def tolerate_any_locale() -> None:
    """Makes standard output print an escape, and not fail, for a character that the terminal cannot show."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
