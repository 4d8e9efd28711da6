"""Pulls a hierarchy from a SPARQL endpoint with Wikidata's vocabulary, in small queries, one at a time."""

import datetime
import http.client
import json
import re
import time
import urllib.error
from collections.abc import Collection, Iterator, Sequence
from importlib.metadata import version
from typing import Any

from SPARQLWrapper import JSON, POST, SPARQLExceptions, SPARQLWrapper

from entailbench.errors import UserError
from entailbench.progress import log
from entailbench.suites.hierarchy.config import Endpoint, Settings
from entailbench.suites.hierarchy.source import DIRECT, ENTITY, WIKIDATA_LINKS, Source, best_labels

IDS_PER_QUERY, ROWS_PER_PAGE = 200, 5000
ATTEMPTS, FIRST_WAIT, LONGEST_RETRY_AFTER = 5, 2.0, 900
_ITEM = re.compile(re.escape(ENTITY) + r"[QP]\d+")
Binding = dict[str, dict[str, str]]


class _TooHeavy(Exception):
    """The query timed out, which a smaller one may not."""


class _Client:
    def __init__(self, endpoint: Endpoint) -> None:
        self._endpoint = endpoint
        self._wrapper = SPARQLWrapper(
            endpoint.sparql, agent=f"entailbench/{version('entailbench')} ({endpoint.contact})"
        )
        self._wrapper.setMethod(POST)
        self._wrapper.setReturnFormat(JSON)
        self._wrapper.setOnlyConneg(True)
        self._wrapper.setTimeout(max(1, round(endpoint.timeout_seconds)))

    def about(self, ids: Collection[str], pattern: str) -> Iterator[Binding]:
        """Every solution of a pattern in ?item and ?a, with ?item bound to each id."""
        order = sorted(filter(_ITEM.fullmatch, ids))
        for start in range(0, len(order), IDS_PER_QUERY):
            yield from self._rows(order[start : start + IDS_PER_QUERY], pattern)

    def _rows(self, ids: Sequence[str], pattern: str) -> list[Binding]:
        values = " ".join(f"<{iri}>" for iri in ids)
        query = f"SELECT ?item ?a WHERE {{ VALUES ?item {{ {values} }} {pattern} }} ORDER BY ?item ?a"
        rows: list[Binding] = []
        try:
            while True:
                rows += (page := self._page(f"{query} LIMIT {ROWS_PER_PAGE} OFFSET {len(rows)}", len(ids) > 1))
                if len(page) < ROWS_PER_PAGE:
                    return rows
        except _TooHeavy:
            half = len(ids) // 2
            return self._rows(ids[:half], pattern) + self._rows(ids[half:], pattern)

    def _page(self, query: str, can_split: bool) -> list[Binding]:
        url, cause = self._endpoint.sparql, ""
        for attempt in range(ATTEMPTS):
            wait, is_heavy = FIRST_WAIT * 2**attempt, False
            try:
                self._wrapper.setQuery(query)
                with self._wrapper.query().response as response:
                    body = response.read()
                try:
                    return list(json.loads(body)["results"]["bindings"])
                except (ValueError, KeyError, TypeError):
                    is_heavy = body.lstrip().startswith(b"{")  # A timeout can break off a response that has begun.
                    cause = "half a JSON document" if is_heavy else "something that is not a SPARQL result"
            except urllib.error.HTTPError as error:
                if error.code == 403:
                    raise UserError(
                        f"{url} refused the query (HTTP 403). Check that `contact` is a real address, or try later."
                    ) from None
                cause, is_heavy = f"HTTP {error.code}", error.code == 504
                if (asked := error.headers.get("Retry-After", "")).isdecimal():
                    if int(asked) > LONGEST_RETRY_AFTER:
                        raise UserError(f"{url} asks for a wait of {asked} s. Run again after that.") from None
                    wait = int(asked)
            except (SPARQLExceptions.EndPointInternalError, TimeoutError, http.client.IncompleteRead):
                cause, is_heavy = "a timeout", True
            except SPARQLExceptions.SPARQLWrapperException as error:
                raise UserError(f"{url} rejected the query ({type(error).__name__}). Check `source.sparql`.") from None
            except (OSError, http.client.HTTPException) as error:
                cause = f"no connection: {error}"
            if is_heavy and can_split:
                raise _TooHeavy
            if attempt + 1 < ATTEMPTS:
                log.info("The endpoint gave %s; waiting %g s", cause, wait)
                time.sleep(wait)
        raise UserError(f"{url} gave {cause}, {ATTEMPTS} times. Nothing was kept. Check `source.sparql`, or try later.")


def request_of(settings: Settings) -> dict[str, Any]:
    """All that decides a snapshot."""
    assert isinstance(settings.source, Endpoint)
    listed = sorted(settings.leaves) if isinstance(settings.leaves, list) else None
    chosen = settings.model_dump(include={"top", "property", "language", "refresh"})
    return chosen | {"sparql": settings.source.sparql, "leaves": listed, "links": sorted(settings.links)}


def pull(settings: Settings) -> Source:
    """Upwards from listed leaves, which is far less to fetch, or else downwards from the top."""
    assert isinstance(settings.source, Endpoint)
    client, source = _Client(settings.source), Source()
    upwards = isinstance(settings.leaves, list)
    starts = settings.leaves if isinstance(settings.leaves, list) else [str(settings.top)]
    frontier = {ENTITY + name for name in starts}
    seen = set(frontier)
    while frontier:
        found = set()
        for iri, link in WIKIDATA_LINKS.items():
            pattern = f"?item <{iri}> ?a" if upwards else f"?a <{iri}> ?item"
            for row in client.about(frontier, pattern) if link in settings.links else ():
                if _ITEM.fullmatch(other := row["a"]["value"]):
                    source.edges.add(
                        (row["item"]["value"], other, link) if upwards else (other, row["item"]["value"], link)
                    )
                    found.add(other)
        frontier = found - seen
        seen |= found
        log.info("Pulled %d concepts", len(seen))
    seen.add(ENTITY + str(settings.top))
    if settings.property:
        source.notes["property"] = DIRECT + settings.property
        for row in client.about(seen, f"?item <{DIRECT}{settings.property}> ?a"):
            if row["a"]["type"] != "bnode":
                source.values.add((row["item"]["value"], value := row["a"]["value"]))
                if row["a"]["type"] != "uri":
                    source.labels[value] = " ".join(value.split())
        seen |= {ENTITY + settings.property, *(value for _, value in source.values)}
    labelled = (
        f'?item <http://www.w3.org/2000/01/rdf-schema#label> ?a FILTER(LANG(?a) IN ("{settings.language}", "mul", ""))'
    )
    texts = [
        (row["item"]["value"], row["a"]["value"], row["a"].get("xml:lang", "")) for row in client.about(seen, labelled)
    ]
    source.labels |= best_labels(texts, settings.language)
    if settings.property and (label := source.labels.get(ENTITY + settings.property)):
        source.labels[DIRECT + settings.property] = label
    source.notes["date"] = datetime.datetime.now(datetime.UTC).date().isoformat()
    return source
