"""The kinds, by name: the built-in ones, and those in the entry-point group `entailbench.kinds`."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cache
from typing import Any

from entailbench.core.part import Part
from entailbench.core.plugins import with_plugins
from entailbench.core.splits import Splits
from entailbench.kinds.config import Suite
from entailbench.kinds.generated.kind import GeneratedKind
from entailbench.kinds.hierarchy.kind import HierarchyKind
from entailbench.kinds.imported.kind import ImportedKind
from entailbench.kinds.kind import Kind
from entailbench.kinds.ontology.kind import OntologyKind
from entailbench.kinds.rules.kind import RulesKind
from entailbench.sources.files import SourceReader


@cache
def kinds() -> dict[str, Kind[Any]]:
    built_in = {
        "generated": GeneratedKind,
        "hierarchy": HierarchyKind,
        "imported": ImportedKind,
        "ontology": OntologyKind,
        "rules": RulesKind,
    }
    return {name: kind() for name, kind in with_plugins(built_in, "entailbench.kinds", "kind").items()}


def build_suite(name: str, suite: Suite, seed: int, sources: SourceReader) -> Iterator[Part]:
    """Builds the suite's parts with its kind. An item that the later stages would misread is an error."""
    from entailbench.kinds.stages.posing import validated  # Loading a config must not wait for the reasoners.

    kind, splits = kinds()[suite.kind], Splits(suite.splits, seed)
    for part in kind.build(name, suite, seed, replace(sources, encoding=suite.encoding)):
        items = part.items
        if not kind.stages(suite):
            items = validated(
                items, part.item_class, f"{name}/{part.name}/", f"kind {suite.kind}", not suite.is_recorded
            )
            if splits and not kind.makes_splits:
                items = splits.counted(splits.by_subject(items, part.funnel), part.funnel)
        yield replace(part, items=items)
