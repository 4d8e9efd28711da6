"""Spaces requests evenly, so that no minute holds more of them, or of their tokens, than allowed."""

import asyncio
import time

MINUTE = 61.0  # One second more, for the jitter between sending a request and its arrival.


class Pace:
    def __init__(self, requests_per_minute: float | None, tokens_per_minute: float | None) -> None:
        self._requests, self._tokens = requests_per_minute, tokens_per_minute
        self._free_at = 0.0
        self._queue = asyncio.Lock()

    async def take_turn(self, tokens: int, stopped: asyncio.Event) -> None:
        """Waits until a request of about so many tokens may be sent, or until `stopped` is set."""
        if not (self._requests or self._tokens):
            return
        async with self._queue:
            while not stopped.is_set() and (wait := self._free_at - time.monotonic()) > 0:
                await asyncio.sleep(min(wait, 0.2))
            if not stopped.is_set():
                gap = MINUTE / self._requests if self._requests else 0
                self._free_at = time.monotonic() + max(gap, self._seconds(tokens))

    def charge(self, tokens: int) -> None:
        """Delays the next request to make up for `tokens` that a reply used beyond those expected."""
        if tokens > 0 and self._tokens:
            self._free_at = max(self._free_at, time.monotonic()) + self._seconds(tokens)

    async def finish(self) -> None:
        """Waits until the next request would be due, since the next shard does not know of this one's requests."""
        await asyncio.sleep(max(0, self._free_at - time.monotonic()))

    def _seconds(self, tokens: int) -> float:
        """Returns the pause after a request of so many tokens. It allows for one more request at a minute's end."""
        return MINUTE * tokens / max(self._tokens - tokens, self._tokens / 2) if self._tokens else 0
