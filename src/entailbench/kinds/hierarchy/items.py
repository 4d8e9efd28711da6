"""Words clusters as items. Each answer is checked again, by a search of the source's own edges."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import pairwise

from entailbench.core import seeds
from entailbench.core.item import CLOSED_WORLD, ENTAILED, Item
from entailbench.kinds.hierarchy.clusters import INHERITANCE, INVERSE, SUBCONCEPT, Cluster, Fact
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
    predicate_label: str
    path: list[str] = field(hash=False)
    links: list[str] = field(hash=False)


def _proof_fields(hierarchy: Hierarchy, wording: Wording, cluster: Cluster, fact: Fact) -> Row:
    """Returns the item's fields that show the fact's path in the source. Raises if the source contradicts the gold."""
    is_value = fact.predicate != SUBCONCEPT
    owner = cluster.facts[1].subject if cluster.family == INHERITANCE else ""
    if is_value and not cluster.holds:
        reason = "The source gives the concept other values of the property, and not this one."
        return {"path": [], "links": [], "explanation": [reason], "evidence": CLOSED_WORLD}
    path = hierarchy.path(fact.subject, owner if is_value else fact.object)
    if bool(path) != cluster.holds or (is_value and fact.object not in hierarchy.values[owner]):
        raise AssertionError(f"The source's edges do not bear out {fact} in {cluster}")
    links = [hierarchy.graph[a][b]["link"] for a, b in pairwise(path)]
    if is_value:
        path, links = [*path, fact.object], [*links, fact.predicate]
    steps = list(zip(path, links, path[1:], strict=False))
    explanation = []
    for a, link, b in steps:
        relation = hierarchy.property_label if link == hierarchy.property else wording.link_name(link)
        start, end = (hierarchy.names.get(one) or hierarchy.labels.get(one, "(unnamed)") for one in (a, b))
        explanation.append(f"{start} - {relation} - {end}")
    return {
        "path": path,
        "links": links,
        "proof": [f"<{a}> {link} <{b}>" for a, link, b in steps],
        "explanation": explanation or ["The source has no path from the first concept up to the second."],
        "depth": len(links) - 1 if links else None,
        "evidence": ENTAILED if cluster.holds else CLOSED_WORLD,
    }


def cluster_items(
    hierarchy: Hierarchy, wording: Wording, cluster: Cluster, suite: str, paraphrases: int, match: str | None
) -> Iterator[HierarchyItem]:
    group = f"{suite}/all/{seeds.digest(cluster)[:16]}"
    turn, first = 0, cluster.facts[0]
    branch = hierarchy.branches.get(first.object if cluster.family == INVERSE else first.subject)
    for number, fact in enumerate(cluster.facts):
        shared = {
            **fact._asdict(),
            **_proof_fields(hierarchy, wording, cluster, fact),
            **yes_no_fields(),
            "group_id": group,
            "branch": branch,
            "match_id": match and f"{suite}/all/{match}",
            "concept_id": fact.subject,
            "family": cluster.family,
            "role": "conclusion" if number == len(cluster.facts) - 1 else "premise",
            "setting": "natural",
            "context": "",
            "gold": ["true" if cluster.holds else "false"],
            "stated": ["false"],  # The questions are closed-book.
            "subject_label": wording.subject_name(fact.subject),
            "object_label": wording.name(fact.object),
            "predicate_label": hierarchy.relation.replace("_", " ")
            if fact.predicate == SUBCONCEPT
            else hierarchy.property_label,
        }
        shared["tags"] = " ".join(sorted(set(shared["links"])))
        shared["slices"] = [f"tag={link}" for link in sorted({SUBCLASS, INSTANCE} & set(shared["links"]))]
        for question in wording.questions(fact, paraphrases):
            item_id = f"{group}/{seeds.digest(fact, question)[:8]}"
            prompts = wording.prompts(question)
            yield HierarchyItem(item_id=item_id, question_id=item_id, turn=turn, question=question, **shared, **prompts)
            turn += 1
