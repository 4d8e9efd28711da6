"""Asks an OpenAI-compatible endpoint, many requests at a time, within its limits and the budget."""

import asyncio
import random
import time
from collections import deque
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from itertools import count

from entailbench.asking import costs
from entailbench.asking.ledger import Ledger, nanodollars
from entailbench.asking.providers.openai.config import OpenAI
from entailbench.asking.providers.openai.connection import Connection
from entailbench.asking.providers.openai.cuts import Cuts
from entailbench.asking.providers.openai.pace import Pace
from entailbench.asking.providers.openai.responses import (
    FatalFault,
    PromptFault,
    Response,
    TransientFault,
    read_response,
)
from entailbench.asking.providers.openai.triage import Triage, is_too_long
from entailbench.core import tokens
from entailbench.core.errors import UserError
from entailbench.core.reply import TRUNCATED, Request
from entailbench.core.retries import RETRIES_IF_UNREACHED

FAILURES_IN_A_ROW = 10  # This many requests that use up their retries mean an outage.
MAY_BE_BILLED = (200, 408, 504, 524)  # After a gateway gives up, the model may still finish.
TRIAL_PROMPTS = 4  # If a trial fails on fewer different requests, their prompts may be the cause.
RETRIES_IF_FAILED_BEFORE = 2
SECONDS_FOR_OTHER_JOBS = 5.0


class _Stopped(Exception):
    """Another request has stopped the job, and this one was not sent."""


async def ask_live(connection: Connection, model: OpenAI, ledger: Ledger, triage: Triage) -> None:
    """Sends the triage's missing requests. A fault is raised only after those in flight have ended."""
    sender = _Sender(connection, model, ledger, triage)
    requests = sorted(triage.missing.values(), key=lambda request: request.failed_before)
    try:
        tried = await sender.send_trial(requests)
        queue = (request for request in requests if request.key in triage.missing and request is not tried)
        await asyncio.gather(*(sender.send_until_empty(queue) for _ in range(min(model.concurrency, len(requests)))))
    finally:
        await sender.pace.finish()
    for key, reply in sender.cuts.released():
        triage.keep(key, reply)
    if sender.fault:
        raise sender.fault


def _trial_prompts(requests: Sequence[Request]) -> list[Request]:
    """Returns the shortest request, and others from all over the shard, as neighbours may share a fault."""
    untried = [request for request in requests if not request.failed_before] or requests
    shortest = min(untried, key=lambda request: len(request.prompt) + sum(map(len, request.history)))
    others = [request for request in untried if request is not shortest]
    return [shortest, *others[:: -max(1, len(others) // (TRIAL_PROMPTS - 1))][: TRIAL_PROMPTS - 1]]


class _Sender:
    def __init__(self, connection: Connection, model: OpenAI, ledger: Ledger, triage: Triage) -> None:
        self._connection, self._model, self._ledger, self._triage = connection, model, ledger, triage
        self._stopped, self._claiming = connection.stopped, asyncio.Lock()
        self.pace, self.cuts = Pace(model.requests_per_minute, model.tokens_per_minute), Cuts(model)
        self.fault: Exception | None = None
        self._failures, self._refused = set[str](), set[str]()

    def _retries(self, request: Request) -> int:
        return min(self._model.retries, RETRIES_IF_FAILED_BEFORE) if request.failed_before else self._model.retries

    async def send_trial(self, requests: Sequence[Request]) -> Request | None:
        """Sends requests one at a time until one gets a reply, and returns it. So a bad setting costs few calls.

        Each attempt takes another request, because the fault may lie in one prompt.
        """
        waiting, faults, is_hopeless = deque(_trial_prompts(requests)), dict[str, Exception](), False
        for tried in count():
            try:
                await self._attempt(request := waiting.popleft())
            except PromptFault as fault:
                faults[request.key], is_hopeless = fault, fault.blames_settings and not self._triage.has_answered
            except TransientFault as fault:
                if not fault.reached and tried >= min(RETRIES_IF_UNREACHED, self._retries(request)):
                    raise self._outage(fault) from None
                faults[request.key] = fault
                waiting += [request] if tried < self._retries(request) else []
                if waiting:
                    await self._connection.pause(tried, fault)
            else:
                self._triage.give_up({key: one for key, one in faults.items() if isinstance(one, PromptFault)})
                return request
            if is_hopeless or not waiting:
                break
        self._end_trial(faults, is_hopeless or (len(faults) == TRIAL_PROMPTS and not request.failed_before))
        return None

    def _end_trial(self, faults: dict[str, Exception], is_hopeless: bool) -> None:
        """Ends a trial in which no request got a reply. The failures are noted, so the next run starts elsewhere."""
        if unreached := [one for one in faults.values() if isinstance(one, TransientFault) and not one.reached]:
            raise self._outage(unreached[0])
        last = [*faults.values()][-1]
        if not is_hopeless or any(map(is_too_long, faults.values())):
            return self._triage.give_up(faults)
        with suppress(UserError):
            self._triage.give_up(faults)
        raise self._outage(last) if isinstance(last, TransientFault) else FatalFault(str(last))

    async def send_until_empty(self, queue: Iterator[Request]) -> None:
        while not self._stopped.is_set() and (request := next(queue, None)):
            try:
                await self._send(request)
            except _Stopped:
                return
            except (FatalFault, UserError) as fault:
                self._stop(fault)

    async def _send(self, request: Request) -> None:
        try:
            await self._connection.retry(partial(self._attempt, request), self._retries(request))
            self._failures.clear()
        except PromptFault as fault:
            self._triage.give_up({request.key: fault})
        except TransientFault as fault:
            self._failures.update([] if request.failed_before else [request.prompt])
            if not fault.reached or len(self._failures) >= FAILURES_IN_A_ROW:
                raise self._outage(fault) from None
            if not self._stopped.is_set():
                self._triage.give_up({request.key: fault})

    def _stop(self, fault: Exception) -> None:
        if not self._stopped.is_set():
            self.fault = fault
            self._stopped.set()

    def _outage(self, fault: TransientFault) -> FatalFault:
        return FatalFault(f"{self._connection.base_url} keeps failing ({fault}). Check `base_url`, or try later.")

    async def _claim(self, amount: int) -> None:
        """Claims `amount` of the budget, and waits if need be: requests in flight usually cost less than claimed."""
        async with self._claiming:
            room, since = None, time.monotonic()
            while not self._stopped.is_set():
                if (room is None or room >= amount) and self._ledger.claim(amount):
                    return
                if room != (room := self._ledger.remaining()) or self._ledger.own.claimed:
                    since = time.monotonic()
                is_spent = self._ledger.remaining(ignore_claims=True) < amount
                if is_spent or time.monotonic() - since > SECONDS_FOR_OTHER_JOBS:
                    raise FatalFault(self._ledger.shortfall_message(amount))
                await asyncio.sleep(random.uniform(0.005, 0.03))
        raise _Stopped

    async def _attempt(self, request: Request) -> None:
        """Sends the request once, within the budget and the rate limits, and keeps its reply."""
        model = self._model
        ceiling = nanodollars(costs.ceiling(model, request.text))
        expected = tokens.estimate(request.text) + (model.output_cap or 0) if model.tokens_per_minute else 0
        await self._claim(ceiling)
        spent = 0
        try:
            await self.pace.take_turn(expected, self._stopped)
            if self._stopped.is_set():
                raise _Stopped
            started, spent = time.monotonic(), ceiling  # Until the response says otherwise, it may be billed.
            response = await self._post(request)
            if response.code not in MAY_BE_BILLED:
                spent = 0
            reply = replace(read_response(response), seconds=time.monotonic() - started)
            spent = ceiling if reply.status == TRUNCATED else spent  # Even if it came as an error.
            if (cost := costs.reply_cost(model.price, reply)) is not None:
                spent = nanodollars(cost)
            self.pace.charge((reply.prompt_tokens or 0) + (reply.completion_tokens or 0) - expected)
            if kept := self.cuts.checked(request, reply):
                self._triage.keep(request.key, kept)
        except TransientFault as fault:
            if not fault.reached:
                spent = 0
            raise
        finally:
            self._ledger.settle(ceiling, spent)

    async def _post(self, request: Request) -> Response:
        """Sends the request. With `may_drop_temperature`, a temperature that the model refuses is left out."""
        body = {key: value for key, value in self._model.body(request).items() if key not in self._refused}
        response = await self._connection.send("/chat/completions", body)
        may_drop = self._model.may_drop_temperature and "temperature" in body
        if may_drop and response.code in (400, 422) and "temperature" in response.text:
            self._refused.add("temperature")
            return await self._post(request)
        return response
