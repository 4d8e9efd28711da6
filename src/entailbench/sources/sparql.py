"""A client for SPARQL endpoints. It sends small queries, one at a time, and splits those that time out."""

import http.client
import json
import time
import urllib.error
from collections.abc import Collection, Iterator, Sequence
from importlib.metadata import version

from SPARQLWrapper import JSON, POST, SPARQLExceptions, SPARQLWrapper

from entailbench.core.errors import UserError
from entailbench.core.progress import log

IDS_PER_QUERY, ROWS_PER_PAGE = 200, 5000
ATTEMPTS, FIRST_WAIT, LONGEST_RETRY_AFTER = 5, 2.0, 900
Binding = dict[str, dict[str, str]]


class _TimedOut(Exception):
    """The query timed out, which a smaller one may not."""


class SparqlClient:
    def __init__(self, url: str, contact: str, timeout_seconds: float) -> None:
        self._url = url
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
                rows += (page := self._fetch_page(f"{query} LIMIT {ROWS_PER_PAGE} OFFSET {len(rows)}", len(ids) > 1))
                if len(page) < ROWS_PER_PAGE:
                    return rows
        except _TimedOut:
            half = len(ids) // 2
            return self._fetch_rows(ids[:half], pattern) + self._fetch_rows(ids[half:], pattern)

    def _fetch_page(self, query: str, can_split: bool) -> list[Binding]:
        """Sends the query, with retries. If `can_split`, a timeout raises _TimedOut and is not retried."""
        url, cause = self._url, ""
        for attempt in range(ATTEMPTS):
            wait, timed_out = FIRST_WAIT * 2**attempt, False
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
                cause, timed_out = f"HTTP {error.code}", error.code == 504
                if (asked := error.headers.get("Retry-After", "")).isdecimal():
                    if int(asked) > LONGEST_RETRY_AFTER:
                        raise UserError(f"{url} asks for a wait of {asked} s. Run again after that.") from None
                    wait = int(asked)
            except (SPARQLExceptions.EndPointInternalError, TimeoutError, http.client.IncompleteRead):
                cause, timed_out = "a timeout", True
            except SPARQLExceptions.SPARQLWrapperException as error:
                raise UserError(f"{url} rejected the query ({type(error).__name__}). Check `source.sparql`.") from None
            except (OSError, http.client.HTTPException) as error:
                cause = f"no connection: {error}"
            if timed_out and can_split:
                raise _TimedOut
            if attempt + 1 < ATTEMPTS:
                log.info("The endpoint gave %s; waiting %g s", cause, wait)
                time.sleep(wait)
        raise UserError(f"{url} gave {cause}, {ATTEMPTS} times. Nothing was kept. Check `source.sparql`, or try later.")
