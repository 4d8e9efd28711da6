"""Asks an OpenAI-compatible endpoint, many requests at a time."""

import asyncio
import os
import random
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from email.utils import parsedate_to_datetime

import openai

from entailbench.errors import UserError
from entailbench.models.config import OpenAI
from entailbench.models.reply import Reply, Request
from entailbench.models.responses import LastingFault, PassingFault, read_response

FIRST_WAIT, LONGEST_WAIT = 0.5, 60.0
LONGEST_RETRY_AFTER = 600.0
FAILURES_IN_A_ROW = 10  # This many requests that use up their retries mean an outage, and the job stops.


def ask_endpoint(name: str, model: OpenAI, requests: Sequence[Request], keep: Callable[[Request, Reply], None]) -> None:
    key = os.environ.get(model.api_key_env, "").strip() if model.api_key_env else None
    if key is not None and not (key and key.isascii() and key.isprintable()):
        raise UserError(
            f"models.{name}: the variable that `api_key_env` names holds no usable key. Export the key in it."
        )
    session = _Session(model, key, keep)
    asyncio.run(session.run(requests))
    if left := len(requests) - session.answered:
        cause = session.fault.replace(key, "[key]") if key else session.fault
        raise UserError(
            f"models.{name}: {cause}\n{left} of {len(requests)} requests have no reply. "
            "The next run asks only those; nothing is scored until they have one."
        )


def _retry_after(value: str | None) -> float | None:
    if not value:
        return None
    try:
        seconds = float(value) if value[0].isdigit() else parsedate_to_datetime(value).timestamp() - time.time()
    except ValueError:
        return None
    return min(max(seconds, 0.0), LONGEST_RETRY_AFTER)


class _Session:
    def __init__(self, model: OpenAI, key: str | None, keep: Callable[[Request, Reply], None]) -> None:
        self._model, self._key, self._keep = model, key, keep
        self.answered, self.fault = 0, ""
        self._failures = 0
        self._stopped = asyncio.Event()

    async def run(self, requests: Sequence[Request]) -> None:
        # The SDK would otherwise send OPENAI_API_KEY and its kin to whatever endpoint the config names.
        for variable in [name for name in os.environ if name.startswith("OPENAI_")]:
            del os.environ[variable]
        client = openai.AsyncOpenAI(
            base_url=self._model.base_url,
            api_key=self._key or "none",
            max_retries=0,
            timeout=None,
            http_client=openai.DefaultAioHttpClient(follow_redirects=False),
        )
        async with client:
            await self._work(client, iter(requests[:1]))  # One trial request, so that a bad setting costs one call.
            if self.answered:
                queue = iter(requests[1:])
                await asyncio.gather(*(self._work(client, queue) for _ in range(self._model.concurrency)))

    async def _work(self, client: openai.AsyncOpenAI, queue: Iterator[Request]) -> None:
        """After a stop, requests in flight still finish and are kept, since they are paid for."""
        while not self._stopped.is_set() and (request := next(queue, None)):
            try:
                reply = await self._persist(client, request)
            except LastingFault as fault:
                self.fault = str(fault)
                self._stopped.set()
            except PassingFault as fault:
                self._failures += 1
                if not self._stopped.is_set():
                    self.fault = f"{self._model.base_url} failed {self._model.retries + 1} times ({fault})."
                if self._failures >= FAILURES_IN_A_ROW:
                    self._stopped.set()
            else:
                self._keep(request, reply)
                self.answered, self._failures = self.answered + 1, 0

    async def _persist(self, client: openai.AsyncOpenAI, request: Request) -> Reply:
        for attempt in range(self._model.retries):
            try:
                return await self._attempt(client, request)
            except PassingFault as fault:
                backoff = min(FIRST_WAIT * 2 ** min(attempt, 20), LONGEST_WAIT) * random.uniform(0.5, 1)
                try:
                    await asyncio.wait_for(self._stopped.wait(), max(fault.wait or 0, backoff))
                except TimeoutError:
                    continue
                raise
        return await self._attempt(client, request)

    async def _attempt(self, client: openai.AsyncOpenAI, request: Request) -> Reply:
        model, started = self._model, time.monotonic()
        body = {
            "model": model.model,
            "messages": [{"role": "user", "content": request.prompt}],
            **model.params,
        }
        options: openai.RequestOptions = {} if self._key else {"headers": {"Authorization": openai.omit}}
        try:
            # A read timeout would not do: some servers send blank lines while a request waits in their queue.
            async with asyncio.timeout(model.timeout_seconds):
                code, wait = 200, None
                text = await client.post("/chat/completions", cast_to=str, body=body, options=options)
        except openai.APIStatusError as error:
            response = error.response
            code, text, wait = (
                response.status_code,
                response.text,
                _retry_after(response.headers.get("retry-after")),
            )
        except TimeoutError:
            raise PassingFault(f"no reply within `timeout_seconds`, {model.timeout_seconds:g}") from None
        except openai.APIConnectionError as error:
            raise PassingFault(f"the connection failed: {error.__cause__ or error}; is the server up?") from None
        if self._key and len(self._key) > 8:  # Servers echo keys in their errors. A dummy key may be a plain word.
            text = text.replace(self._key, "[key]")
        return replace(read_response(code, text, wait), seconds=time.monotonic() - started)
