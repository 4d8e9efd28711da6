"""Words clusters as items. Each answer is checked again, by a search of the source's own edges."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import pairwise

import networkx as nx

from entailbench.core import seeds
from entailbench.core.item import CLOSED_WORLD, ENTAILED, Item
from entailbench.kinds.hierarchy.clusters import INHERITANCE, SUBCONCEPT, Cluster, Fact
from entailbench.kinds.hierarchy.hierarchy import Hierarchy
from entailbench.kinds.hierarchy.statements import INSTANCE, SUBCLASS
from entailbench.kinds.hierarchy.wording import Wording
from entailbench.kinds.yes_no import yes_no_fields
from entailbench.results.tables import Row


@dataclass(frozen=True, kw_only=True)
class HierarchyItem(Item):
    """Adds the fact's `role` in its cluster, its concepts' names, and the path in the source that proves it."""

    role: str
    subject_label: str
    object_label: str
    path: list[str] = field(hash=False)
    links: list[str] = field(hash=False)


def _path(hierarchy: Hierarchy, start: str, end: str) -> list[str]:
    try:
        return nx.shortest_path(hierarchy.graph, start, end)
    except nx.NetworkXNoPath:
        return []


def _proof_fields(hierarchy: Hierarchy, cluster: Cluster, fact: Fact) -> Row:
    """Returns the item's fields that show the fact's path in the source. Raises if the source contradicts the gold."""
    is_value = fact.predicate != SUBCONCEPT
    owner = cluster.facts[1].subject if cluster.family == INHERITANCE else ""
    path = _path(hierarchy, fact.subject, owner if is_value else fact.object)
    if bool(path) != cluster.holds or (is_value and fact.object not in hierarchy.values[owner]):
        raise AssertionError(f"The source's edges do not bear out {fact} in {cluster}")
    links = [hierarchy.graph[a][b]["link"] for a, b in pairwise(path)]
    if is_value:
        path, links = [*path, fact.object], [*links, fact.predicate]
    steps = list(zip(path, links, path[1:], strict=False))
    explanation = []
    for a, link, b in steps:
        relation = hierarchy.property_label if link == hierarchy.property else f"{link} of"
        target = hierarchy.names.get(b) or hierarchy.value_names.get(b, "(unnamed)")
        explanation.append(f"{hierarchy.names.get(a, '(unnamed)')} - {relation} - {target}")
    return {
        "path": path,
        "links": links,
        "proof": [f"<{a}> {link} <{b}>" for a, link, b in steps],
        "explanation": explanation or ["The source has no path from the first concept up to the second."],
        "depth": len(links) - 1 if links else None,
        "evidence": ENTAILED if cluster.holds else CLOSED_WORLD,
    }


def cluster_items(
    hierarchy: Hierarchy, wording: Wording, cluster: Cluster, suite: str, paraphrases: int
) -> Iterator[HierarchyItem]:
    group = f"{suite}/all/{seeds.digest(cluster)[:16]}"
    turn = 0
    for number, fact in enumerate(cluster.facts):
        shared = {
            **fact._asdict(),
            **_proof_fields(hierarchy, cluster, fact),
            **yes_no_fields(),
            "group_id": group,
            "concept_id": fact.subject,
            "family": cluster.family,
            "role": "conclusion" if number == len(cluster.facts) - 1 else "premise",
            "setting": "natural",
            "context": "",
            "gold": ["true" if cluster.holds else "false"],
            "stated": ["false"],  # The questions are closed-book.
            "subject_label": wording.name(fact.subject),
            "object_label": wording.name(fact.object),
        }
        shared["tags"] = " ".join(sorted(set(shared["links"])))
        shared["slices"] = [f"tag={link}" for link in sorted({SUBCLASS, INSTANCE} & set(shared["links"]))]
        for question in wording.questions(fact, paraphrases):
            item_id = f"{group}/{seeds.digest(fact, question)[:8]}"
            prompts = wording.prompts(question)
            yield HierarchyItem(item_id=item_id, question_id=item_id, turn=turn, question=question, **shared, **prompts)
            turn += 1
