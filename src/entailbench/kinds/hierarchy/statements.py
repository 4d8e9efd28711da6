"""The edges, labels and property values of a source, in the same form for every file format."""

from dataclasses import dataclass, field

import pyarrow as pa

from entailbench.results import tables

ENTITY, DIRECT = "http://www.wikidata.org/entity/", "http://www.wikidata.org/prop/direct/"
SUBCLASS, INSTANCE = "subclass", "instance"
WIKIDATA_LINKS = {DIRECT + "P279": SUBCLASS, DIRECT + "P31": INSTANCE}
STATEMENTS = tables.schema(kind=tables.TEXT, subject=tables.TEXT, object=tables.TEXT)


@dataclass
class Statements:
    """`edges` are (child, parent, link), `values` are (concept, value), and `notes` may have "property" and "date"."""

    edges: set[tuple[str, str, str]] = field(default_factory=set)
    labels: dict[str, str] = field(default_factory=dict)
    values: set[tuple[str, str]] = field(default_factory=set)
    notes: dict[str, str] = field(default_factory=dict)

    def to_table(self) -> pa.Table:
        rows = [(link, child, parent) for child, parent, link in self.edges]
        for kind, pairs in (("label", self.labels.items()), ("value", self.values), ("note", self.notes.items())):
            rows += [(kind, *pair) for pair in pairs]
        return pa.Table.from_pylist([dict(zip(STATEMENTS.names, row, strict=True)) for row in sorted(rows)], STATEMENTS)

    @classmethod
    def from_table(cls, table: pa.Table) -> "Statements":
        source = cls()
        for kind, subject, target in zip(*table.to_pydict().values(), strict=True):
            if kind == "value":
                source.values.add((subject, target))
            elif kind in ("label", "note"):
                (source.labels if kind == "label" else source.notes)[subject] = target
            else:
                source.edges.add((subject, target, kind))
        return source


def best_labels(found: list[tuple[str, str, str]], language: str) -> dict[str, str]:
    """Picks one label for each entity from (entity, text, language tag).

    It prefers `language`, then a regional form such as en-GB, then Wikidata's `mul`, then untagged text. Regional
    forms are skipped for Wikidata's entities, so that a file gives the same labels as a pull.
    """

    def rank(entity: str, tag: str) -> int | None:
        is_regional = tag.startswith(f"{language}-") and not entity.startswith(ENTITY)
        return 1 if is_regional else {language: 0, "mul": 2, "": 3}.get(tag)

    usable = sorted((n, " ".join(text.split()), e) for e, text, tag in found if (n := rank(e, tag.lower())) is not None)
    return {entity: text for _, text, entity in reversed(usable) if text}
