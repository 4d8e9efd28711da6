"""The kinds, by name: the built-in ones, and those in the entry-point group `entailbench.kinds`."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cache
from typing import Any

from entailbench.answers.registry import ANSWER_TYPES
from entailbench.core.errors import UserError
from entailbench.core.item import CLOSED_WORLD, ENTAILED, PUBLISHED, REFUTED, UNDETERMINED, Item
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

_EVIDENCE = (ENTAILED, REFUTED, UNDETERMINED, CLOSED_WORLD, PUBLISHED)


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
    sources = replace(sources, encoding=suite.encoding)
    for part in (kind := kinds()[suite.kind]).build(name, suite, seed, sources):
        items = _validated_items(part, f"{name}/{part.name}/", suite)
        if (splits := Splits(suite.splits, seed)) and not kind.makes_splits:
            items = splits.counted(splits.by_subject(items, part.funnel), part.funnel)
        yield replace(part, items=items)


def _validated_items(part: Part, prefix: str, suite: Suite) -> Iterator[Item]:
    seen: set[str] = set()
    for item in part.items:
        if type(item) is not part.item_class:
            fault = "another class than its part's `item_class`"
        elif not item.item_id.startswith(prefix) or item.item_id in seen:
            fault = f"an id that is not unique, or does not start with {prefix}"
        elif item.answer_type not in ANSWER_TYPES:
            fault = f"an answer type that is not one of {', '.join(ANSWER_TYPES)}"
        elif len(item.options) != len(item.spellings) or not set(item.gold) <= set(item.options):
            fault = "a gold that is not among its options, or options without spellings"
        elif (labels := ANSWER_TYPES[item.answer_type].labels) and (len(item.gold), {*item.options}) != (1, {*labels}):
            fault = f"options other than {', '.join(labels)}, or not exactly one of them as its gold"
        elif item.evidence not in _EVIDENCE:
            fault = f"evidence that is not one of {', '.join(_EVIDENCE)}"
        elif not (item.prompt or suite.is_recorded):
            fault = "no prompt"
        else:
            seen.add(item.item_id)
            yield item
            continue
        raise UserError(f"The kind {suite.kind} built {item.item_id} with {fault}. Mend the kind.")
