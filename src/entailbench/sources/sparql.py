"""A client for SPARQL endpoints. It sends small queries, one at a time, and splits those that time out."""

import http.client
import json
import re
import time
import urllib.error
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from importlib.metadata import version
from itertools import count
from pathlib import Path

from SPARQLWrapper import JSON, POST, SPARQLExceptions, SPARQLWrapper

from entailbench.core import retries, seeds
from entailbench.core.errors import UserError
from entailbench.core.files import replacing
from entailbench.core.progress import log

IDS_PER_QUERY, ROWS_PER_PAGE = 200, 5000
RETRIES_AFTER_TIMEOUT = 4  # Fewer than usual, as each costs the endpoint a minute's work.
DAYS_TO_RESUME = 7  # An older page would not fit those that are fetched now.
_TIMEOUT = re.compile("timed? ?out|time limit", re.I)
Binding = dict[str, dict[str, str]]


class _TimedOut(Exception):
    """The query timed out, which a smaller one may not."""


class SparqlClient:
    def __init__(self, url: str, contact: str, timeout_seconds: float, pages: Path | None = None) -> None:
        """Each query's result is kept in the folder `pages`, so that a pull that breaks off can resume."""
        self._url, self._pages = url, pages
        self._longest_page = 0  # An endpoint may cap its rows in silence, so only a shorter page than this is the last.
        self._wrapper = SPARQLWrapper(url, agent=f"entailbench/{version('entailbench')} ({contact})")
        self._wrapper.setMethod(POST)
        self._wrapper.setReturnFormat(JSON)
        self._wrapper.setOnlyConneg(True)
        self._wrapper.setTimeout(max(1, round(timeout_seconds)))

    def about(self, ids: Collection[str], pattern: str) -> Iterator[Binding]:
        """Yields every solution of a graph pattern in ?item and ?a, with ?item bound to each of the ids."""
        order = sorted(ids)
        for start in range(0, len(order), IDS_PER_QUERY):
            yield from self._fetch_rows(order[start : start + IDS_PER_QUERY], pattern)

    def _fetch_rows(self, ids: Sequence[str], pattern: str) -> list[Binding]:
        """Fetches all pages of solutions for the ids. After a timeout, it asks for each half of them separately."""
        values = " ".join(f"<{iri}>" for iri in ids)
        query = f"SELECT ?item ?a WHERE {{ VALUES ?item {{ {values} }} {pattern} }} ORDER BY ?item ?a"
        rows: list[Binding] = []
        try:
            while True:
                rows += (page := self._page(f"{query} LIMIT {ROWS_PER_PAGE} OFFSET {len(rows)}", len(ids) > 1))
                if not page or len(page) < self._longest_page:
                    return rows
                self._longest_page = len(page)
        except _TimedOut:
            half = len(ids) // 2
            return self._fetch_rows(ids[:half], pattern) + self._fetch_rows(ids[half:], pattern)

    def _page(self, query: str, can_split: bool) -> list[Binding]:
        """Returns the query's kept result, or fetches and keeps it. That a query timed out is kept too, as null."""
        if not self._pages:
            return self._fetch_page(query, can_split)
        path = self._pages / f"{seeds.digest(query)[:32]}.json"
        with suppress(FileNotFoundError, ValueError):
            if time.time() - path.stat().st_mtime < DAYS_TO_RESUME * 86_400:
                if (kept := json.loads(path.read_bytes())) is None:
                    raise _TimedOut
                return list(kept)
        page = None
        with suppress(_TimedOut):
            page = self._fetch_page(query, can_split)
        with replacing(path) as draft:
            draft.write_text(json.dumps(page), encoding="utf-8")
        if page is None:
            raise _TimedOut
        return page

    def _fetch_page(self, query: str, can_split: bool) -> list[Binding]:
        """Sends the query, with retries. If `can_split`, a timeout raises _TimedOut and is not retried."""
        url, later = self._url, "The next run resumes the pull." if self._pages else "Nothing was kept."
        for tried in count():
            asked, timed_out, most = None, False, retries.RETRIES
            try:
                self._wrapper.setQuery(query)
                with self._wrapper.query().response as response:
                    body = response.read()
                try:
                    return list(json.loads(body)["results"]["bindings"])
                except (ValueError, KeyError, TypeError):
                    timed_out = body.lstrip().startswith(b"{")  # A timeout can break off a response that has begun.
                    cause = "half a JSON document" if timed_out else "something that is not a SPARQL result"
            except urllib.error.HTTPError as error:
                if error.code == 403:
                    advice = "Check that `contact` is a real address, or try later."
                    raise UserError(f"{url} refused the query (HTTP 403). {advice}") from None
                cause, asked = f"HTTP {error.code}", retries.retry_after(error.headers.get("Retry-After"))
                timed_out = error.code == 504 or (error.code == 429 and asked is None and _says_timeout(error))
                if asked and asked > retries.LONGEST_RETRY_AFTER:
                    raise UserError(f"{url} asks for a wait of {asked:.0f} s. Run again after that. {later}") from None
            except SPARQLExceptions.EndPointInternalError as error:
                cause, most = "HTTP 500", RETRIES_AFTER_TIMEOUT
                timed_out = bool(_TIMEOUT.search(str(error))) or tried >= most  # A smaller query may escape any cause.
            except (TimeoutError, http.client.IncompleteRead):
                cause, timed_out = "a timeout", True
            except SPARQLExceptions.SPARQLWrapperException as error:
                raise UserError(f"{url} rejected the query ({type(error).__name__}). Check `source.sparql`.") from None
            except (OSError, http.client.HTTPException) as error:
                cause = f"no connection: {error}"
                most = retries.RETRIES_IF_UNREACHED if isinstance(error, urllib.error.URLError) else most
            if timed_out and can_split:
                raise _TimedOut
            if tried >= (RETRIES_AFTER_TIMEOUT if timed_out else most):
                break
            log.info("The endpoint gave %s; waiting %.1f s", cause, wait := retries.pause(tried, asked))
            time.sleep(wait)
        raise UserError(f"{url} gave {cause}, {tried + 1} times. Check `source.sparql`, or try later. {later}")


def _says_timeout(error: urllib.error.HTTPError) -> bool:
    """QLever answers a query that takes too long with 429, which otherwise asks for fewer queries."""
    with suppress(OSError, http.client.HTTPException):
        return bool(_TIMEOUT.search(error.read(100_000).decode(errors="replace")))
    return False
