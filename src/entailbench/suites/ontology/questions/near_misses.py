"""False questions that look like true ones.

A near miss changes one position of a true fact, within the same subgraph. Of the possible changes, the one is
taken that best evens out, between the true and the false questions so far, every cue that a guesser could use.
"""

import random
from collections import Counter
from collections.abc import Sequence

from entailbench.suites.ontology.owl.ontology import Ontology
from entailbench.suites.ontology.owl.terms import TYPE, Fact
from entailbench.suites.ontology.questions.catalogue import Catalogue, Scene, relation
from entailbench.suites.ontology.reasoning.engine import Engine
from entailbench.suites.ontology.reasoning.justify import justify
from entailbench.suites.ontology.reasoning.rules import atom_of

Cue = tuple[object, ...]
CHANGES_PER_POSITION = 25
WEIGHTS = {"relation": 3.0, "predicate": 3.0, "individual": 1.0, "role": 1.0, "shape": 0.5}
# A capped cue may lean to one label by this many questions, plus this share of its questions.
SLACK, SLACK_SHARE = 2, 0.08


class Balance:
    """For each cue, how many more true questions than false ones have it."""

    def __init__(self, catalogue: Catalogue) -> None:
        self._sorts = catalogue.sorts
        self._lean: Counter[Cue] = Counter()
        self._seen: Counter[Cue] = Counter()

    def _cues(self, scene: Scene, fact: Fact) -> set[Cue]:
        subject, predicate, target = fact
        what, root = relation(fact), scene.subgraph.root
        cues: set[Cue] = {
            ("relation", what),
            ("predicate", predicate),
            ("individual", "subject", subject),
            ("role", what, "subject", self._sorts[subject]),
        }
        if predicate == TYPE:
            return cues | {("shape", subject == root)}
        is_near = (subject, target) in scene.links or (target, subject) in scene.links
        shape = (subject == root, target == root, subject == target, is_near)
        return cues | {
            ("individual", "object", target),
            ("role", what, "object", self._sorts[target]),
            ("role", what, "itself", subject == target),
            ("shape", shape),
            ("shape", what, is_near),
        }

    def _changes(self, scene: Scene, true: Fact, false: Fact) -> list[tuple[Cue, int]]:
        yes, no = self._cues(scene, true), self._cues(scene, false)
        return [(cue, 1) for cue in yes - no] + [(cue, -1) for cue in no - yes]

    def cost(self, scene: Scene, true: Fact, false: Fact, capped: Sequence[str]) -> float | None:
        """The growth in the sum of squared leans, or None if a capped cue would lean too far."""
        total = 0.0
        for cue, step in self._changes(scene, true, false):
            growth = 2 * self._lean[cue] * step + 1
            too_far = abs(self._lean[cue] + step) > SLACK + SLACK_SHARE * self._seen[cue]
            if growth > 0 and too_far and cue[0] in capped:
                return None
            total += WEIGHTS[str(cue[0])] * growth  # Sums of halves are exact, so set order cannot matter.
        return total

    def add(self, scene: Scene, true: Fact, false: Fact) -> None:
        for cue, step in self._changes(scene, true, false):
            self._lean[cue] += step
        self._seen.update(self._cues(scene, true) | self._cues(scene, false))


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
