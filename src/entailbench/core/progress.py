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


class Progress:
    def __init__(self, what: str, total: int) -> None:
        self._what, self._total, self._done = what, total, 0
        self._started = self._shown = time.monotonic()

    def advance(self, count: int = 1) -> None:
        self._done += count
        now = time.monotonic()
        if self._done and now - self._shown >= SECONDS_BETWEEN_LINES:
            self._shown = now
            left = (now - self._started) * max(self._total - self._done, 0) / self._done
            log.info("%s: %d of %d, about %.0f s left", self._what, self._done, self._total, left)


def tracked(what: str, things: Sequence[T]) -> Iterator[T]:
    """Yields the things, and logs progress and the time left every few seconds."""
    progress = Progress(what, len(things))
    for thing in things:
        yield thing
        progress.advance()


def tolerate_any_locale() -> None:
    """Makes standard output print an escape, and not fail, for a character that the terminal cannot show."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
