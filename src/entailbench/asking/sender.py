"""Sends a round's requests to any model, many at a time, within its limits and the budget. Only this retries."""

import asyncio
import random
import time
from collections import deque
from collections.abc import Awaitable, Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from itertools import count
from typing import TypeVar

from entailbench.asking import costs
from entailbench.asking.config import Limits
from entailbench.asking.cuts import Cuts
from entailbench.asking.driver import Driver
from entailbench.asking.faults import UNCOUNTED, Crowded, FatalFault, Fault, PromptFault, TransientFault
from entailbench.asking.ledger import Ledger, nanodollars
from entailbench.asking.pace import Pace
from entailbench.asking.provider import checked_reply
from entailbench.asking.triage import Triage, is_too_long
from entailbench.core import retries, tokens
from entailbench.core.errors import UserError
from entailbench.core.reply import FILTERED, OK, Reply, Request

T = TypeVar("T")
Call = Callable[[Request], Awaitable[Reply]]  # Calls the model once, and may raise a Fault.
FAILURES_IN_A_ROW = 10  # So many requests that use up their retries mean an outage.
WAVE = 4  # If a filter turns away so many requests in a row, it may be turning away all.
TRIAL_PROMPTS = 4  # If a trial fails on fewer different requests, their prompts may be the cause.
RETRIES_IF_FAILED_BEFORE = 2
SECONDS_FOR_OTHER_JOBS = 5.0


class _Stopped(Exception):
    """Another request has stopped the job, and this one was not sent."""


def _length(request: Request) -> int:
    return len(request.text)


def _trial_prompts(requests: Sequence[Request]) -> list[Request]:
    """Returns the shortest request, and others from all over the shard, as neighbours may share a fault."""
    untried = [request for request in requests if not request.failed_before] or requests
    shortest = min(untried, key=_length)
    others = [request for request in untried if request is not shortest]
    return [shortest, *others[:: -max(1, len(others) // (TRIAL_PROMPTS - 1))][: TRIAL_PROMPTS - 1]]


def _outage(fault: Exception) -> FatalFault:
    return FatalFault(f"it keeps failing ({fault}). Mend the cause, or try later.")


class Sender:
    """A model whose config has no `Limits` gets one request at a time, and no retries."""

    _call: Call

    def __init__(self, driver: Driver, ledger: Ledger) -> None:
        config = driver.model.config
        self.driver, self.triage, self.ledger = driver, Triage(driver), ledger
        self._limits = limits = config if isinstance(config, Limits) else Limits(concurrency=1, retries=0)
        self._cuts = Cuts(config)
        self._pace = Pace(limits.requests_per_minute, limits.tokens_per_minute)
        self._stopped, self._claiming = asyncio.Event(), asyncio.Lock()
        self._width, self._places = limits.concurrency, asyncio.Semaphore(limits.concurrency)
        self._fault: Exception | None = None
        self._failures: set[str] = set()  # The prompts that have used up their retries since the last reply.
        self._turned_away: dict[str, Reply] = {}  # The filter's refusals since then.
        self._waves: dict[str, Reply] | None = {}  # Those that came in a long row. None while the filter is believed.

    async def run(self, call: Call) -> None:
        await self.driver.run(partial(self.send_round, call))

    async def send_round(self, call: Call) -> None:
        """Sends the driver's missing requests. Those of a wave of refusals go again once the filter lets one by."""
        self._call, self._waves = call, {}
        await self._send_missing()
        is_over = not self._turned_away
        self._end_refusals()
        waves, self._waves = self._waves, None
        if waves and (is_over or await self._is_answering()):
            await self._send_missing()
        elif waves:
            fault = PromptFault(f"a content filter turns away every prompt. {[*waves.values()][-1].error or ''}")
            self.triage.give_up(dict.fromkeys(waves, fault))

    async def _is_answering(self) -> bool:
        """Sends the shortest request that has had an answer once more, and says whether it passes the filter."""
        made, replies = self.driver.made, self.driver.replies
        answered = [made[key][0] for key in made if key in replies and replies[key].status == OK]
        with suppress(TransientFault, PromptFault):
            return bool(answered) and (await self._paid_call(min(answered, key=_length))).status != FILTERED
        return False

    async def _send_missing(self) -> None:
        """A fault is raised only after the requests in flight have ended."""
        requests = sorted(self.driver.missing.values(), key=lambda request: request.failed_before)
        try:
            tried = await self._send_trial(requests)
            queue = (request for request in requests if request.key in self.driver.missing and request is not tried)
            await asyncio.gather(*(self._send_until_empty(queue) for _ in requests[: self._limits.concurrency]))
        finally:
            await self._pace.finish()
        for key, reply in self._cuts.released():
            self.triage.keep(key, reply)
        if self._fault:
            raise self._fault

    async def retry(self, attempt: Callable[[], Awaitable[T]], most: int | None = None) -> T:
        """Calls `attempt`, and again after each TransientFault, up to the model's `retries` or `most` times."""
        for tried in range(self._limits.retries if most is None else most):
            try:
                return await attempt()
            except TransientFault as fault:
                await self._pause(tried, fault)
                if self._stopped.is_set():
                    raise
        return await attempt()

    async def _pause(self, tried: int, fault: TransientFault) -> None:
        with suppress(TimeoutError):
            await asyncio.wait_for(self._stopped.wait(), retries.pause(tried, fault.wait))

    def _retries(self, request: Request) -> int:
        return min(self._limits.retries, RETRIES_IF_FAILED_BEFORE) if request.failed_before else self._limits.retries

    async def _send_trial(self, requests: Sequence[Request]) -> Request | None:
        """Sends requests one at a time until one gets a reply, and returns it. So a bad setting costs few calls.

        Each attempt takes another request, because the fault may lie in one prompt.
        """
        waiting, faults, is_hopeless = deque(_trial_prompts(requests)), dict[str, Exception](), False
        for tried in count():
            try:
                await self._attempt(request := waiting.popleft())
            except PromptFault as fault:
                faults[request.key], is_hopeless = fault, fault.blames_settings and not self.triage.has_answered
            except TransientFault as fault:
                if not fault.reached and tried >= min(retries.RETRIES_IF_UNREACHED, self._retries(request)):
                    raise _outage(fault) from None
                faults[request.key] = fault
                waiting += [request] if tried < self._retries(request) else []
                if waiting:
                    await self._pause(tried, fault)
            else:
                self.triage.give_up({key: one for key, one in faults.items() if isinstance(one, PromptFault)})
                return request
            if is_hopeless or not waiting:
                break
        self._end_trial(faults, is_hopeless or (len(faults) == TRIAL_PROMPTS and not request.failed_before))
        return None

    def _end_trial(self, faults: dict[str, Exception], is_hopeless: bool) -> None:
        """Ends a trial in which no request got a reply. The failures are noted, so the next run starts elsewhere."""
        if unreached := [one for one in faults.values() if isinstance(one, TransientFault) and not one.reached]:
            raise _outage(unreached[0])
        last = [*faults.values()][-1]
        if not is_hopeless or any(map(is_too_long, faults.values())):
            return self.triage.give_up(faults)
        with suppress(UserError):
            self.triage.give_up(faults)
        raise _outage(last) if isinstance(last, TransientFault) else FatalFault(str(last))

    async def _send_until_empty(self, queue: Iterator[Request]) -> None:
        try:
            while not self._stopped.is_set() and (request := next(queue, None)):
                await self._send(request)
        except (FatalFault, UserError, _Stopped) as fault:
            self._fault = self._fault or fault
            self._stopped.set()

    async def _send(self, request: Request) -> None:
        try:
            await self.retry(partial(self._attempt, request), self._retries(request))
            self._failures.clear()
        except PromptFault as fault:
            self.triage.give_up({request.key: fault})
        except TransientFault as fault:
            self._failures.update([] if request.failed_before else [request.prompt])
            if not fault.reached or len(self._failures) >= FAILURES_IN_A_ROW:
                raise _outage(fault) from None
            if not self._stopped.is_set():
                self.triage.give_up({request.key: fault})

    async def _attempt(self, request: Request) -> None:
        """Sends the request, and keeps its reply. A crowded server gets one request fewer at a time from then on."""
        while True:
            await self._places.acquire()
            is_place_lost = False
            try:
                return self._keep(request, await self._paid_call(request))
            except Crowded:
                is_place_lost = self._width > 1
                if not is_place_lost:
                    raise
                self._width -= 1
            finally:
                if not is_place_lost:
                    self._places.release()

    def _keep(self, request: Request, reply: Reply) -> None:
        if reply.status == FILTERED and self._waves is not None:
            self._turned_away[request.key] = reply
            return
        if kept := self._cuts.checked(request, reply):
            self.triage.keep(request.key, kept)
        self._end_refusals()

    def _end_refusals(self) -> None:
        refusals, self._turned_away = self._turned_away, {}
        if self._waves is not None and len(refusals) >= WAVE:
            return self._waves.update(refusals)
        for key, reply in refusals.items():
            self.triage.keep(key, reply)

    async def _paid_call(self, request: Request) -> Reply:
        """Calls the model once, within the budget and the rate limits."""
        model, text, billed = self.driver.model, request.text, None
        ceiling = nanodollars(costs.ceiling(model, text))
        expected = tokens.estimate(text) + (model.output_cap or 0) if self._limits.tokens_per_minute else 0
        await self._claim(ceiling)
        try:
            await self._pace.take_turn(expected, self._stopped)
            if self._stopped.is_set():
                raise _Stopped
            started, billed = time.monotonic(), UNCOUNTED
            billed = reply = checked_reply(model.name, await self._call(request))
            self._pace.charge((reply.prompt_tokens or 0) + (reply.completion_tokens or 0) - expected)
            return replace(reply, seconds=reply.seconds or time.monotonic() - started)
        except Fault as fault:
            billed = fault.billed
            raise
        finally:
            self.ledger.settle(ceiling, costs.charged(model.price, billed, ceiling))

    async def _claim(self, amount: int) -> None:
        """Claims `amount` of the budget, and waits if need be: requests in flight usually cost less than claimed."""
        async with self._claiming:
            room, since = None, time.monotonic()
            while not self._stopped.is_set():
                if (room is None or room >= amount) and self.ledger.claim(amount):
                    return
                if room != (room := self.ledger.remaining()) or self.ledger.own.claimed:
                    since = time.monotonic()
                is_spent = self.ledger.remaining(ignore_claims=True) < amount
                if is_spent or time.monotonic() - since > SECONDS_FOR_OTHER_JOBS:
                    raise FatalFault(self.ledger.shortfall_message(amount))
                await asyncio.sleep(random.uniform(0.005, 0.03))
        raise _Stopped
