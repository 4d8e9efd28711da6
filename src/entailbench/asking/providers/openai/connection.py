"""Sends HTTP requests to an endpoint, and retries them."""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import suppress
from typing import Self, TypeVar
from urllib.parse import unquote, urlsplit

import aiohttp
from requests.utils import get_environ_proxies, select_proxy

from entailbench.asking.providers.openai.config import OpenAI
from entailbench.asking.providers.openai.keys import without_key
from entailbench.asking.providers.openai.responses import FatalFault, Response, TransientFault
from entailbench.core import retries
from entailbench.core.reply import TIMED_OUT

T = TypeVar("T")
IDLE_SECONDS = 4  # Many servers close a connection after 5 idle seconds, and a request that meets that may be billed.
_NEVER_CONNECTED = (aiohttp.ClientConnectorError, aiohttp.ClientHttpProxyError, aiohttp.InvalidURL)


def _without_url(error: aiohttp.ClientError) -> str:
    """Words the error without the URL that it came from, as a proxy's URL may hold a password."""
    return f"{error.status} {error.message}" if isinstance(error, aiohttp.ClientResponseError) else str(error)


def _proxy_for(url: str) -> str | None:
    """Returns the proxy that the environment sets for the URL. A fault's message must not show its password.

    aiohttp's own `trust_env` looks for a proxy at every request, and would send the passwords in ~/.netrc.
    """
    if not (proxy := select_proxy(url, get_environ_proxies(url))):
        return None
    with suppress(ValueError):
        parts = urlsplit(proxy := proxy if "://" in proxy else f"http://{proxy}")
        unquote(parts.netloc).encode("latin-1")  # As a password must be, to be sent.
        is_whole = proxy.count("@") == parts.netloc.count("@")
        if parts.scheme in ("http", "https") and parts.hostname and parts.port != 0 and is_whole:
            return proxy
    raise FatalFault(
        "the proxy in http_proxy, https_proxy or all_proxy cannot be used. Give it as http://USER:PASSWORD@HOST:PORT, "
        "with a sign such as # in the password written as %23, or list the endpoint's host in no_proxy."
    )


class Connection:
    def __init__(self, model: OpenAI, base_url: str, key: str | None) -> None:
        self._model, self.base_url, self._key = model, base_url, key
        self._headers = {"Authorization": f"Bearer {key}"} if key else {}
        self.stopped = asyncio.Event()

    async def __aenter__(self) -> Self:
        proxy = _proxy_for(self.base_url)
        self._session = aiohttp.ClientSession(
            connector=aiohttp.TCPConnector(limit=0, keepalive_timeout=IDLE_SECONDS),
            headers={"User-Agent": "entailbench", "Accept": "application/json"},
            proxy=proxy,
            timeout=aiohttp.ClientTimeout(),
        )
        return self

    async def __aexit__(self, *_: object) -> None:
        await self._session.close()

    async def send(self, path: str, body: object = None) -> Response:
        """Posts `body` as JSON or as a form, or sends a GET if it is None.

        A timeout or a failed connection raises TransientFault.
        """
        form, document = (body, None) if isinstance(body, aiohttp.FormData) else (None, body)
        method, url = "GET" if body is None else "POST", self.base_url + path
        try:
            # A read timeout would not do: some servers send blank lines while a request waits in their queue.
            async with (
                asyncio.timeout(self._model.timeout_seconds),
                self._session.request(
                    method, url, data=form, json=document, headers=self._headers, allow_redirects=False
                ) as response,
            ):
                text = without_key(self._key, await response.text("utf-8", "replace"))
        except aiohttp.ClientError as error:
            cause = without_key(self._key, f"the connection failed: {_without_url(error)}")
            raise TransientFault(cause, reached=not isinstance(error, _NEVER_CONNECTED)) from None
        except TimeoutError:
            raise TransientFault(f"{TIMED_OUT}, {self._model.timeout_seconds:g}") from None
        if 200 <= response.status < 300:
            return Response(200, text)
        return Response(response.status, text, retries.retry_after(response.headers.get("retry-after")))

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
