"""Pulls a hierarchy from a SPARQL endpoint with Wikidata's vocabulary."""

import datetime
import re
from pathlib import Path

from entailbench.core import seeds
from entailbench.core.progress import log
from entailbench.kinds.hierarchy.config import Endpoint, Settings
from entailbench.kinds.hierarchy.statements import DIRECT, ENTITY, WIKIDATA_LINKS, Label, Statements, best_labels
from entailbench.sources.sparql import SparqlClient

_ITEM = re.compile(re.escape(ENTITY) + r"[QP]\d+")


def snapshot_path(settings: Settings, store: Path) -> Path:
    """Returns where the store keeps this pull. The name hashes every key that decides what is pulled."""
    assert isinstance(settings.source, Endpoint)
    listed = sorted(settings.leaves) if isinstance(settings.leaves, list) else None
    chosen = settings.model_dump(include={"top", "property", "language", "refresh"})
    request = chosen | {"sparql": settings.source.sparql, "leaves": listed, "links": sorted(settings.links)}
    return store / "snapshots" / f"{settings.tops[0]}-{seeds.digest(request)[:16]}.parquet"


def pull(settings: Settings, pages: Path | None = None) -> Statements:
    """Fetches the links, values and labels. It walks up from any listed leaves, or else down from the top."""
    assert isinstance(settings.source, Endpoint)
    client = SparqlClient(settings.source.sparql, settings.source.contact, settings.source.timeout_seconds, pages)
    source = Statements()
    upwards = isinstance(settings.leaves, list)
    starts = settings.leaves if isinstance(settings.leaves, list) else settings.tops
    frontier = {ENTITY + name for name in starts}
    seen = set(frontier)
    while frontier:
        found = set()
        for iri, link in WIKIDATA_LINKS.items():
            pattern = f"?item <{iri}> ?a" if upwards else f"?a <{iri}> ?item"
            for row in client.about(frontier, pattern) if link in settings.links else ():
                if _ITEM.fullmatch(other := row["a"]["value"]):
                    item = row["item"]["value"]
                    source.edges.add((item, other, link) if upwards else (other, item, link))
                    found.add(other)
        frontier = found - seen
        seen |= found
        log.info("Pulled %d concepts", len(seen))
    seen.update(ENTITY + top for top in settings.tops)
    if settings.property:
        source.notes["property"] = DIRECT + settings.property
        for row in client.about(set(filter(_ITEM.fullmatch, seen)), f"?item <{DIRECT}{settings.property}> ?a"):
            if row["a"]["type"] != "bnode":
                source.values.add((row["item"]["value"], value := row["a"]["value"]))
                if row["a"]["type"] != "uri":
                    source.labels[value] = " ".join(value.split())
        seen |= {ENTITY + settings.property, *(value for _, value in source.values)}
    languages = ", ".join(
        f'"{tag}"' for tag in dict.fromkeys([settings.language, settings.language.split("-")[0], "mul", ""])
    )
    pattern = f"?item <http://www.w3.org/2000/01/rdf-schema#label> ?a FILTER(LANG(?a) IN ({languages}))"
    rows = client.about(set(filter(_ITEM.fullmatch, seen)), pattern)
    texts = [Label(row["item"]["value"], row["a"]["value"], row["a"].get("xml:lang", "")) for row in rows]
    source.labels |= best_labels(texts, settings.language)
    if settings.property and (label := source.labels.get(ENTITY + settings.property)):
        source.labels[DIRECT + settings.property] = label
    source.notes["date"] = datetime.datetime.now(datetime.UTC).date().isoformat()
    return source
