"""Turns clusters into problems. Each answer is certified on the source's own links."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from entailbench.core import seeds
from entailbench.core.item import CLOSED_WORLD, ENTAILED, Item
from entailbench.kinds.hierarchy.clusters import INVERSE, Cluster
from entailbench.kinds.hierarchy.config import Settings
from entailbench.kinds.hierarchy.hierarchy import Hierarchy
from entailbench.kinds.hierarchy.statements import INSTANCE, SUBCLASS
from entailbench.kinds.hierarchy.values import REPLACE
from entailbench.kinds.hierarchy.wording import Wording
from entailbench.kinds.stages.problems import Worded
from entailbench.logic.theories.hierarchy import SUBCONCEPT, Link
from entailbench.logic.theory import Claim
from entailbench.problems.certify import certify
from entailbench.problems.problem import Answer, Goal, Problem
from entailbench.results.tables import Row
from entailbench.wording.setting import Setting

_NO_PATH = "The source has no path from the first concept up to the second."
_OTHER_VALUES = "The source gives the concept other values of the property, and not this one."


@dataclass(frozen=True, kw_only=True)
class HierarchyItem(Item):
    """Adds the fact's `role` in its cluster, its concepts' names, and the path in the source that proves it."""

    role: str
    subject_label: str
    object_label: str
    predicate_label: str
    path: list[str] = field(hash=False)
    links: list[str] = field(hash=False)


class ClusterProblems:
    def __init__(self, hierarchy: Hierarchy, wording: Wording, name: str, suite: Settings) -> None:
        self._hierarchy, self._wording, self._name, self._paraphrases = hierarchy, wording, name, suite.paraphrases
        self._theory, self._frame = hierarchy.theory(suite.own_values == REPLACE), wording.frame()

    def worded(self, cluster: Cluster, match: str | None) -> Iterator[Worded]:
        """Yields each paraphrase of each of the cluster's facts, as a problem of its own."""
        hierarchy, wording = self._hierarchy, self._wording
        group_id, first, turn = f"{self._name}/all/{seeds.digest(cluster)[:16]}", cluster.facts[0], 0
        for number, fact in enumerate(cluster.facts, 1):
            answer, is_link = self._certified(cluster, fact), fact.predicate == SUBCONCEPT
            columns = fact._asdict() | self._proof_columns(fact, answer)
            columns |= {
                "branch": hierarchy.branches.get(first.object if cluster.family == INVERSE else first.subject),
                "match_id": match and f"{self._name}/all/{match}",
                "concept_id": fact.subject,
                "role": "conclusion" if number == len(cluster.facts) else "premise",
                "subject_label": wording.subject_name(fact.subject),
                "object_label": wording.name(fact.object),
                "predicate_label": hierarchy.relation.replace("_", " ") if is_link else hierarchy.property_label,
            }
            for question in wording.questions(fact, self._paraphrases):
                own_id = f"{group_id}/{seeds.digest(fact, question)[:8]}"
                problem = Problem(
                    self._theory, Goal([fact]), answer, own_id, group_id, cluster.family, (), columns, HierarchyItem
                )
                yield problem, Setting("natural", self._frame, "", question, columns={"item_id": own_id, "turn": turn})
                turn += 1

    def _certified(self, cluster: Cluster, fact: Link) -> Answer:
        if not cluster.holds:
            certify(self._theory, unproved=[Claim(fact)])
            return Answer(CLOSED_WORLD)
        if fact.predicate == SUBCONCEPT:
            proof = self._theory.path(fact.subject, fact.object)
        else:  # The cluster's second fact states the value.
            proof = [*self._theory.path(fact.subject, cluster.facts[1].subject), cluster.facts[1]]
        certify(self._theory, [Claim(fact)], proof)
        return Answer(ENTAILED, [fact], proof)

    def _proof_columns(self, fact: Link, answer: Answer) -> Row:
        """Shows the fact's path in the source, with each link as the source has it: a subclass, say, or an instance."""
        hierarchy, links, proof, explanation = self._hierarchy, [], [], []
        for start, predicate, end in answer.proof:
            link = hierarchy.graph[start][end]["link"] if predicate == SUBCONCEPT else predicate
            relation = self._wording.link_name(link) if predicate == SUBCONCEPT else hierarchy.property_label
            names = [hierarchy.names.get(one) or hierarchy.labels.get(one, "(unnamed)") for one in (start, end)]
            links.append(link)
            proof.append(f"<{start}> {link} <{end}>")
            explanation.append(f"{names[0]} - {relation} - {names[1]}")
        return {
            "path": [fact.subject, *(link.object for link in answer.proof)] if links else [],
            "links": links,
            "proof": proof,
            "explanation": explanation or [_NO_PATH if fact.predicate == SUBCONCEPT else _OTHER_VALUES],
            "depth": len(links) - 1 if links else None,
            "tags": " ".join(sorted(set(links))),
            "slices": [f"tag={link}" for link in sorted({SUBCLASS, INSTANCE} & set(links))],
        }
