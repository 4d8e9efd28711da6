"""The edges, labels and property values of a source, in the same form for every file format."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple
from urllib.parse import unquote

import pyarrow as pa

from entailbench.results import tables

ENTITY, DIRECT = "http://www.wikidata.org/entity/", "http://www.wikidata.org/prop/direct/"
SUBCLASS, INSTANCE = "subclass", "instance"
KIND_OF, PART_OF, FILED_UNDER = "kind_of", "part_of", "filed_under"
WIKIDATA_LINKS = {DIRECT + "P279": SUBCLASS, DIRECT + "P31": INSTANCE}
STATEMENTS = tables.schema(kind=tables.TEXT, subject=tables.TEXT, object=tables.TEXT)
TWO_PARENTS = (
    "names with different parents in different rows, through which nothing is deduced (if it is two concepts, give the "
    "table ids or write the parents as paths; if it is one, put its parents in one cell, with ; between them)"
)
UNKNOWN_LINKS = "urn:entailbench:missing-import"  # Stands in `implied` for whatever an import that is missing may say.


@dataclass
class Statements:
    """`edges` are (child, parent, link), and `values` are (concept, value).

    `notes` may have "property", "date", "languages" and "relation".
    """

    edges: set[tuple[str, str, str]] = field(default_factory=set)
    labels: dict[str, str] = field(default_factory=dict)
    values: set[tuple[str, str]] = field(default_factory=set)
    notes: dict[str, str] = field(default_factory=dict)
    places: dict[tuple[str, str], str] = field(default_factory=dict)  # Where the source gives each edge.
    implied: set[tuple[str, str]] = field(default_factory=set)  # Links that are never asked, but forbid a no.
    axioms: set[str] = field(default_factory=set)  # An OWL source's, as JSON, if a no needs the reasoner.
    retired: set[str] = field(default_factory=set)
    warnings: set[tuple[str, str]] = field(default_factory=set)  # Each is what was doubtful or left out, and a case.
    layouts: list[str] = field(default_factory=list)

    def warn(self, step: str, cases: Iterable[str]) -> None:
        self.warnings.update((step, case) for case in cases)

    @property
    def relation(self) -> str:
        """What the source says that its links mean. A pull has no such note, since Wikidata's links are is-a."""
        return self.notes.get("relation", KIND_OF)

    def note_relation(self, relation: str) -> None:
        """Records what some of the links mean. If others mean something else, all count as `filed_under`."""
        if self.notes.setdefault("relation", relation) != relation:
            self.notes["relation"] = FILED_UNDER

    def _rows(self) -> Iterator[tuple[str, str, str]]:
        yield from ((link, child, parent) for child, parent, link in self.edges)
        pairs = {"label": self.labels.items(), "value": self.values, "note": self.notes.items()}
        for kind, own in (pairs | {"implied": self.implied, "warning": self.warnings}).items():
            yield from ((kind, *pair) for pair in own)
        for kind, texts in {"axiom": self.axioms, "retired": self.retired, "layout": self.layouts}.items():
            yield from ((kind, text, "") for text in texts)
        yield from (("place", "\t".join(edge), place) for edge, place in self.places.items())

    def to_table(self) -> pa.Table:
        return pa.table(list(zip(*sorted(self._rows()), strict=True)) or [(), (), ()], STATEMENTS)

    @classmethod
    def from_table(cls, table: pa.Table) -> "Statements":
        source = cls()
        pairs = {"value": source.values, "implied": source.implied, "warning": source.warnings}
        texts = {"axiom": source.axioms.add, "retired": source.retired.add, "layout": source.layouts.append}
        for kind, subject, target in zip(*table.to_pydict().values(), strict=True):
            if kind in pairs:
                pairs[kind].add((subject, target))
            elif kind in texts:
                texts[kind](subject)
            elif kind in ("label", "note"):
                (source.labels if kind == "label" else source.notes)[subject] = target
            elif kind == "place":
                source.places[subject.partition("\t")[::2]] = target
            else:
                source.edges.add((subject, target, kind))
        return source


def local_name(iri: str) -> str:
    return unquote(re.split(r"[#/:]", iri.rstrip("/#"))[-1])


class Label(NamedTuple):
    entity: str
    text: str
    tag: str
    rank: int = 0  # Lower for the property that is preferred, such as skos:prefLabel.


def best_labels(found: Iterable[Label], language: str) -> dict[str, str]:
    """Picks one label for each entity.

    It takes a label in `language` or another form of it, as pt and pt-PT are of pt-BR. Failing that it takes Wikidata's
    `mul`, and then untagged text. Regional forms are skipped for Wikidata's entities, so that a file gives the same
    labels as a pull.
    """
    main = language.split("-")[0]

    def order(label: Label) -> tuple[int, int, int] | None:
        tag = label.tag.lower()
        if tag in (language, main) or (tag.startswith(f"{main}-") and not label.entity.startswith(ENTITY)):
            return 0, label.rank, [tag == language, tag.startswith(f"{language}-"), tag == main, True].index(True)
        return (1 + ("mul", "").index(tag), label.rank, 0) if tag in ("mul", "") else None

    usable = sorted((key, " ".join(one.text.split()), one.entity) for one in found if (key := order(one)))
    return {entity: text for _, text, entity in reversed(usable) if text}
