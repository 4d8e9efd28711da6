"""Sends HTTP requests to an endpoint, and retries them. The SDK's own retries are turned off."""

import asyncio
import os
from collections.abc import Awaitable, Callable
from contextlib import suppress
from typing import Any, Self, TypeVar

import aiohttp
import openai

from entailbench.asking.providers.openai.config import OpenAI
from entailbench.asking.providers.openai.keys import without_key
from entailbench.asking.providers.openai.responses import Response, TransientFault
from entailbench.core import retries

T = TypeVar("T")


def _never_connected(error: BaseException | None) -> bool:
    """Says whether no connection was made. The SDK has one error type for that and for a drop, which may be billed."""
    return error is not None and (isinstance(error, aiohttp.ClientConnectorError) or _never_connected(error.__cause__))


class Connection:
    def __init__(self, model: OpenAI, base_url: str, key: str | None) -> None:
        self._model, self.base_url, self._key = model, base_url, key
        self.stopped = asyncio.Event()

    async def __aenter__(self) -> Self:
        # The SDK would otherwise send OPENAI_API_KEY and other OPENAI_ variables to whatever endpoint the config names.
        hidden = {name: os.environ.pop(name) for name in list(os.environ) if name.startswith("OPENAI_")}
        self._client = openai.AsyncOpenAI(
            base_url=self.base_url,
            api_key=self._key or "none",
            max_retries=0,
            timeout=None,
            http_client=openai.DefaultAioHttpClient(follow_redirects=False),
        )
        os.environ.update(hidden)
        return self

    async def __aexit__(self, *_: object) -> None:
        await self._client.close()

    async def send(self, path: str, body: object = None, files: Any = None) -> Response:
        """Sends one POST, or a GET if `body` is None. A timeout or a failed connection raises TransientFault."""
        path = self.base_url + path  # The SDK is slow to join them.
        headers: dict[str, Any] = {} if self._key else {"Authorization": openai.omit}
        if files:
            headers["Content-Type"] = "multipart/form-data"
        options: openai.RequestOptions = {"headers": headers}
        try:
            # A read timeout would not do: some servers send blank lines while a request waits in their queue.
            async with asyncio.timeout(self._model.timeout_seconds):
                if body is None:
                    text = await self._client.get(path, cast_to=str, options=options)
                else:
                    text = await self._client.post(path, cast_to=str, body=body, files=files, options=options)
        except openai.APIStatusError as error:
            wait = retries.retry_after(error.response.headers.get("retry-after"))
            return Response(error.response.status_code, without_key(self._key, error.response.text), wait)
        except TimeoutError:
            raise TransientFault(f"no reply within `timeout_seconds`, {self._model.timeout_seconds:g}") from None
        except openai.APIConnectionError as error:
            cause = without_key(self._key, f"the connection failed: {error.__cause__ or error}")
            raise TransientFault(cause, reached=not _never_connected(error)) from None
        return Response(200, without_key(self._key, text))

    async def retry(self, attempt: Callable[[], Awaitable[T]], most: int | None = None) -> T:
        """Calls `attempt`, and again after each TransientFault, up to the model's `retries` or `most` times."""
        for tried in range(self._model.retries if most is None else most):
            try:
                return await attempt()
            except TransientFault as fault:
                await self.pause(tried, fault)
                if self.stopped.is_set():
                    raise
        return await attempt()

    async def pause(self, tried: int, fault: TransientFault) -> None:
        with suppress(TimeoutError):
            await asyncio.wait_for(self.stopped.wait(), retries.pause(tried, fault.wait))
