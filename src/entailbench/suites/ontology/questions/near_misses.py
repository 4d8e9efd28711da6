"""False questions that look like true ones.

A near miss changes one position of a true fact, within the same subgraph. Of the possible changes, the one is
taken that best evens out, between the true and the false questions so far, every cue that a guesser could use.
"""

import random
from collections import Counter
from collections.abc import Sequence

from entailbench.name_cues import number_gap, share_a_word
from entailbench.suites.ontology.owl.ontology import Ontology
from entailbench.suites.ontology.owl.terms import TYPE, Fact
from entailbench.suites.ontology.questions.catalogue import Catalogue, Scene, relation
from entailbench.suites.ontology.reasoning.engine import Engine
from entailbench.suites.ontology.reasoning.justify import justify
from entailbench.suites.ontology.reasoning.rules import atom_of

Cue = tuple[str, object]  # What is looked at, and what is seen there.
CHANGES_PER_POSITION = 25
WEIGHTS = {"relation": 3.0, "predicate": 3.0, "shape": 0.5, "distance": 0.5}
PLAIN = ("relation", "predicate")
STRICT = (*PLAIN, "subject's sort", "object's sort", "itself", "numbers", "words")
# The leans of all the cues of one capped sort may add up to this many questions, plus this share of all. The
# best guesser by that sort of cue then beats a coin by about half the share.
SLACK, SLACK_SHARE = 8, 0.06


class Balance:
    """For each cue, how many more true questions than false ones have it."""

    def __init__(self, catalogue: Catalogue) -> None:
        self._sorts, self._names = catalogue.sorts, catalogue.names
        self._lean: Counter[Cue] = Counter()
        self._total_lean: Counter[str] = Counter()
        self._questions = 0

    def _cues(self, scene: Scene, fact: Fact) -> dict[str, object]:
        subject, predicate, target = fact
        what, root = relation(fact), scene.subgraph.root
        cues = {"relation": what, "predicate": predicate, "subject": subject}
        if predicate == TYPE:
            return {**cues, "subject's sort": (what, self._sorts[subject]), "shape": subject == root}
        is_near = (subject, target) in scene.links or (target, subject) in scene.links
        first, second = self._names[subject], self._names[target]
        return {
            **cues,
            "object": target,
            "subject's sort": (what, self._sorts[subject]),
            "object's sort": (what, self._sorts[target]),
            "itself": (what, subject == target),
            "numbers": (what, number_gap(first, second)),
            "words": (what, share_a_word(first, second)),
            "shape": (subject == root, target == root, subject == target, is_near),
            "distance": (what, is_near),
        }

    def _changes(self, scene: Scene, true: Fact, false: Fact) -> list[tuple[str, Cue, Cue]]:
        yes, no = self._cues(scene, true), self._cues(scene, false)
        return [(sort, (sort, seen), (sort, no[sort])) for sort, seen in yes.items() if seen != no[sort]]

    def _widening(self, up: Cue, down: Cue) -> int:
        return (1 if self._lean[up] >= 0 else -1) + (1 if self._lean[down] <= 0 else -1)

    def cost(self, scene: Scene, true: Fact, false: Fact, capped: Sequence[str]) -> float | None:
        """The growth in the sum of squared leans, or None if a capped sort of cue would lean too far."""
        total, allowed = 0.0, SLACK + SLACK_SHARE * self._questions
        for sort, up, down in self._changes(scene, true, false):
            if sort in capped and (wider := self._widening(up, down)) > 0 and self._total_lean[sort] + wider > allowed:
                return None
            total += WEIGHTS.get(sort, 1.0) * (self._lean[up] - self._lean[down] + 1)
        return total

    def add(self, scene: Scene, true: Fact, false: Fact) -> None:
        for sort, up, down in self._changes(scene, true, false):
            self._total_lean[sort] += self._widening(up, down)
            self._lean[up] += 1
            self._lean[down] -= 1
        self._questions += 2


def changes_of(fact: Fact, scene: Scene, predicates: Sequence[str], rng: random.Random) -> list[Fact]:
    """Facts that differ in one position, and that the rules do not derive."""
    members = scene.subgraph.individuals
    positions = {"subject": members, "object": scene.subgraph.classes if fact.predicate == TYPE else members}
    found: list[Fact] = []
    for position, values in {**positions, "predicate": () if fact.predicate == TYPE else predicates}.items():
        changed = [other for value in values if (other := fact._replace(**{position: value})) not in scene.rows]
        found += rng.sample(changed, min(len(changed), CHANGES_PER_POSITION))
    return found


def refutation(ontology: Ontology, engine: Engine, scene: Scene, fact: Fact, nearby: bool) -> list[int] | None:
    """Axioms that contradict the fact, if the rules find any. `nearby` looks only around the fact, for speed."""
    subgraph = scene.subgraph
    if nearby:
        near = {i for member in (fact.subject, fact.object) for i in ontology.assertions_around(member, 1)}
        subgraph = ontology.fragment(subgraph.root, [i for i in subgraph.assertions if i in near])
    closure = engine.saturate(subgraph, [atom_of(fact.axiom())])
    if not closure.clashes:
        return None
    justifications = justify(closure, 1)
    return min((list(justifications[clash][0]) for clash in closure.clashes), key=len)
