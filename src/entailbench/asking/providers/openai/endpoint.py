"""Asks an OpenAI-compatible endpoint, many requests at a time, within its limits and the budget."""

import asyncio
import random
import time
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import cycle

from entailbench.asking import costs
from entailbench.asking.ledger import Ledger, nanodollars
from entailbench.asking.providers.openai.config import OpenAI
from entailbench.asking.providers.openai.connection import Connection
from entailbench.asking.providers.openai.pace import Pace
from entailbench.asking.providers.openai.responses import FatalFault, Response, TransientFault, read_response
from entailbench.core import tokens
from entailbench.core.reply import TOO_LONG, Keep, Reply, Request

FAILURES_IN_A_ROW = 10  # This many requests that use up their retries mean an outage.
MAY_BE_BILLED = (200, 408, 504, 524)  # After a gateway gives up, the model may still finish.
FEWEST_FOR_AN_OUTAGE = 4  # If a trial fails on fewer different requests, their prompts may be the cause.
RETRIES_IF_UNREACHED = 3
SECONDS_FOR_OTHER_JOBS = 5.0


class _Stopped(Exception):
    """Another request has stopped the job, and this one was not sent."""


async def ask_live(
    connection: Connection, model: OpenAI, ledger: Ledger, requests: Sequence[Request], keep: Keep
) -> None:
    """Sends the requests and passes each reply to `keep`. A fault is raised only after those in flight have ended."""
    sender = _Sender(connection, model, ledger, keep)
    try:
        tried = await sender.send_trial(requests)
        queue = (request for request in requests if request is not tried)
        await asyncio.gather(*(sender.send_until_empty(queue) for _ in range(min(model.concurrency, len(requests)))))
    finally:
        await sender.pace.finish()
    if sender.fault:
        raise sender.fault


class _Sender:
    def __init__(self, connection: Connection, model: OpenAI, ledger: Ledger, keep: Keep) -> None:
        self._connection, self._model, self._ledger, self._keep = connection, model, ledger, keep
        self._stopped, self._claiming = connection.stopped, asyncio.Lock()
        self.pace = Pace(model.requests_per_minute, model.tokens_per_minute)
        self.fault: Exception | None = None
        self._failures, self._refused = 0, set[str]()

    async def send_trial(self, requests: Sequence[Request]) -> Request:
        """Sends one request alone, so that a bad setting costs one call, and returns the request that got a reply.

        Each retry takes the next request, because the fault may lie in one prompt.
        """
        candidates = cycle(requests)
        try:
            return await self._connection.retry(lambda: self._attempt(next(candidates)), RETRIES_IF_UNREACHED)
        except TransientFault as fault:
            if fault.reached and min(len(requests), self._model.retries + 1) < FEWEST_FOR_AN_OUTAGE:
                raise
            raise self._outage(fault) from None

    async def send_until_empty(self, queue: Iterator[Request]) -> None:
        while not self._stopped.is_set() and (request := next(queue, None)):
            try:
                await self._connection.retry(partial(self._attempt, request))
                self._failures = 0
            except _Stopped:
                return
            except TransientFault as fault:
                self._failures += 1
                self.fault = self.fault or fault
                if self._failures >= FAILURES_IN_A_ROW:
                    self._stop(self._outage(fault))
            except FatalFault as fault:
                self._stop(fault)

    def _stop(self, fault: FatalFault) -> None:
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

    async def _attempt(self, request: Request) -> Request:
        """Sends the request once, within the budget and the rate limits, and keeps its reply. Returns the request."""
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
            if (cost := costs.reply_cost(model.price, reply)) is not None:
                spent = nanodollars(cost)
            self.pace.charge((reply.prompt_tokens or 0) + (reply.completion_tokens or 0) - expected)
            self._keep(request.key, self._check_for_cut(request, reply))
            return request
        except TransientFault as fault:
            if not fault.reached:
                spent = 0
            raise
        finally:
            self._ledger.settle(ceiling, spent)

    async def _post(self, request: Request) -> Response:
        """Sends the request. A temperature that the user did not choose is dropped if the model refuses it."""
        body = {key: value for key, value in self._model.body(request).items() if key not in self._refused}
        response = await self._connection.send("/chat/completions", body)
        may_drop = self._model.may_drop_temperature and "temperature" in body
        if may_drop and response.code in (400, 422) and "temperature" in response.text:
            self._refused.add("temperature")
            return await self._post(request)
        return response

    def _check_for_cut(self, request: Request, reply: Reply) -> Reply:
        """Returns the reply, marked too long if its prompt filled the window. Raises if the server cut the prompt."""
        counted, window = reply.prompt_tokens, self._model.context_window
        if counted is None or not self._model.detect_cuts:
            return reply
        if window and counted >= window - 4:  # The prompt filled the window, although the estimate let it through.
            return replace(reply, status=TOO_LONG)
        if tokens.was_cut(request.text, counted):
            raise FatalFault(
                f"the server read {counted} tokens of a prompt of about {tokens.estimate(request.text)}, so it cuts "
                "prompts. Give it a larger context (Ollama: OLLAMA_CONTEXT_LENGTH), or set `context_window` to the "
                "size that it has. If it only counts wrongly, set `detect_cuts: false`."
            )
        return reply
