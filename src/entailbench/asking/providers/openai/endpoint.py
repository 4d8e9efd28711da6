"""Makes single calls to an endpoint, through the `openai` package."""

import json
import re
from collections.abc import Awaitable
from contextlib import suppress
from typing import Any
from urllib.parse import unquote, urlsplit

import aiohttp
import openai
from requests.utils import get_environ_proxies, select_proxy

from entailbench.asking.faults import UNCOUNTED, FatalFault, Fault, PromptFault, TransientFault, require_answer, within
from entailbench.asking.providers.openai.config import OpenAI, without_key
from entailbench.asking.providers.openai.responses import Response, meaning_of, read_response
from entailbench.asking.providers.openai.streams import StreamedResponse
from entailbench.core import retries, runs
from entailbench.core.reply import OK, Reply, Request

IDLE_SECONDS = 4  # Many servers close a connection after 5 idle seconds, and a request that meets that may be billed.
STREAMS_TRIED = 3  # Until a stream has worked, one unstreamed call is tried after so many broken ones.
STREAMING = {"stream": True, "stream_options": {"include_usage": True}}
_HEADERS = ["host", "accept", "accept-encoding", "content-type", "content-length", "user-agent", "transfer-encoding"]
_HEADERS += ["x-stainless-raw-response"]  # The package reads this one back.
_Limits = type(openai.DEFAULT_CONNECTION_LIMITS)  # The package's versions rest on different HTTP libraries.
_NEVER_CONNECTED = (aiohttp.ClientConnectorError, aiohttp.ClientHttpProxyError, aiohttp.InvalidURL)


def _proxy_for(url: str) -> str | None:
    """Returns the proxy that the environment sets for the URL. A fault's message must not show its password."""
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


class Endpoint:
    """Close its `client` after use."""

    def __init__(self, model: OpenAI, base_url: str, key: str | None) -> None:
        self._model, self._key = model, key
        self._left_out = set() if model.stream else set(STREAMING)  # The fields that requests do without.
        self._has_streamed = self._has_guessed = self._is_schema_ignored = False
        self._prefers_whole: bool | None = None
        self._broken_streams = self._refused_streams = 0
        limits = _Limits(max_connections=model.concurrency, keepalive_expiry=IDLE_SECONDS)
        http = openai.DefaultAioHttpClient(proxy=_proxy_for(base_url), trust_env=False, limits=limits)
        http.event_hooks["request"].append(self._drop_other_headers)
        headers = {"Authorization": f"Bearer {key}", "User-Agent": "entailbench"}
        self.client = openai.AsyncOpenAI(
            api_key="unused", base_url=base_url, default_headers=headers, max_retries=0, timeout=None, http_client=http
        )

    async def _drop_other_headers(self, request: Any) -> None:
        """The package adds headers from the OPENAI_ variables, which are not meant for other companies' servers."""
        for name in set(request.headers).difference(_HEADERS, ["authorization"] if self._key else []):
            del request.headers[name]

    async def response(self, call: Awaitable[str]) -> Response:
        """Awaits a call of the client that gives the body. A timeout or a failed connection raises TransientFault."""
        try:
            return Response(200, without_key(self._key, await within(self._model.timeout_seconds, call)))
        except openai.APIStatusError as error:
            wait = retries.retry_after(error.response.headers.get("retry-after"))
            return Response(error.status_code, without_key(self._key, error.response.text), wait)
        except (openai.APIConnectionError, aiohttp.ClientError) as error:
            cause: BaseException = error
            while cause.__cause__ and not isinstance(cause, aiohttp.ClientError):
                cause = cause.__cause__
            # The text of such an error has the URL, and a proxy's may hold a password.
            said = f"{cause.status} {cause.message}" if isinstance(cause, aiohttp.ClientResponseError) else cause
            message = without_key(self._key, f"the connection failed: {said}")
            if isinstance(cause, _NEVER_CONNECTED):
                raise TransientFault(message, reached=False) from None
            raise TransientFault(message, billed=UNCOUNTED) from None

    async def complete(self, request: Request) -> Reply:
        """Sends one chat request. If streams never finish, or lack token counts, it does without them while that helps.

        The budget and the check for cut prompts need those counts.
        """
        if self._prefers_whole:
            try:
                reply = await self._completion(request, set(STREAMING))
            except Fault as fault:
                self._prefers_whole = isinstance(fault, TransientFault) and not fault.billed
                if not isinstance(fault, PromptFault):
                    raise
            else:
                lacks_counts = reply.status == OK and reply.completion_tokens is None
                self._prefers_whole = not (self._has_streamed and lacks_counts)
                return require_answer(request, reply)
        try:
            reply = await self._completion(request, set())
        except TransientFault as fault:
            if fault.billed and not self._has_streamed:
                self._broken_streams += 1
                self._prefers_whole = self._broken_streams % STREAMS_TRIED == 0 or None
            raise
        if self._prefers_whole is None and self._has_streamed and reply.status == OK:
            self._prefers_whole = reply.completion_tokens is None
        return require_answer(request, reply)

    async def _completion(self, request: Request, unwanted: set[str]) -> Reply:
        """If the server takes the request only without some optional fields, later ones lack those too."""
        whole, left_out = STREAMING | self._model.body(request), set(self._left_out)
        while True:
            body = {name: value for name, value in whole.items() if name not in left_out | unwanted}
            response = await self.response(self._post(body))
            if not (refused := self._refused_fields(response, body)):
                break
            left_out |= refused
        reply = read_response(response)
        if response.code == 200:
            self._has_streamed |= "stream" in body
            self._refused_streams += "stream" in left_out
            may_be_chance = set(STREAMING) if self._refused_streams == 1 else set()
            self._left_out |= left_out - may_be_chance
        is_free_text = reply.status == OK and reply.text.strip()[-1:] not in ("", "}")
        if request.grammar and is_free_text and not self._is_schema_ignored:
            self._is_schema_ignored = True
            runs.warn(f"{self._model.model}: its server ignores `structured_output`, so replies are read as free text.")
        return reply

    def _refused_fields(self, response: Response, body: dict[str, Any]) -> set[str]:
        """Returns optional fields that may be why the request failed. Streaming is suspected until one succeeds."""
        code, text = response.code, response.text.lower()
        if code in (400, 422) and self._model.may_drop_temperature and "temperature" in body and "temperature" in text:
            return {"temperature"}
        is_vague = code in (400, 415, 422, 501) and not meaning_of(code, text) and not self._has_guessed
        self._has_guessed |= is_vague and "stream" not in body
        is_error = code in (400, 403, 404, 405, 406, 415, 422, 500, 501) or (code == 200 and '"error"' in text[:12])
        if "stream" not in body or self._has_streamed or not is_error:
            return set()
        if "stream_options" in body and "stream_options" in text:
            return {"stream_options"}
        return set(STREAMING) if is_vague or re.search("(?<![a-z])stream", text) else set()

    async def _post(self, body: dict[str, Any]) -> str:
        """Returns the response as it would be unstreamed. Chunks stay plain JSON, as servers stray from the types."""
        stream_class = openai.AsyncStream[object]
        post = self.client.post("/chat/completions", body=body, cast_to=object, stream=True, stream_cls=stream_class)
        streamed = StreamedResponse()
        async with await post as stream:
            try:
                if "event-stream" not in stream.response.headers.get("content-type", ""):
                    return (await stream.response.aread()).decode(errors="replace")
                async for chunk in stream:
                    streamed.add(chunk)
            except Exception as error:  # A response that breaks off, or is garbled, counts only if it had finished.
                if isinstance(error, openai.APIError) and error.body and not streamed.is_finished:
                    return json.dumps({"error": error.body})
        return streamed.as_json()
