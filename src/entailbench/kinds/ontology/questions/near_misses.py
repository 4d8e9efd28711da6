"""Makes near misses: false questions that look like true ones.

A near miss changes the subject, predicate or object of a true fact, within the same subgraph. The change is chosen so
that each cue that a guesser could use occurs about as often in the true questions as in the false ones.
"""

from __future__ import annotations

import random
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import islice
from typing import TYPE_CHECKING

from entailbench.english.name_cues import number_gap, share_a_word
from entailbench.logic.datalog.engine import Engine, TooLarge
from entailbench.logic.datalog.justify import justify
from entailbench.logic.datalog.rules import atom_of
from entailbench.logic.owl.ontology import Ontology
from entailbench.logic.owl.terms import SUBCLASS, TYPE, Fact

if TYPE_CHECKING:  # Certifying has no need of pandas.
    from entailbench.kinds.ontology.questions.catalogue import Catalogue, RootFacts

Cue = tuple[str, object]  # A feature of a fact, such as "predicate", and its value.
CHANGES_PER_POSITION = 25
RELATIVES_COMPARED = 200
NEAR_ASSERTIONS, CLASHES_COMPARED = 40, 10
WEIGHTS = {"relation": 3.0, "predicate": 3.0, "shape": 0.5, "distance": 0.5}
BASIC_CAPS = ("relation", "predicate")
STRICT_CAPS = (*BASIC_CAPS, "subject's classes", "object's classes", "itself", "numbers", "words")
# The absolute imbalances of a capped feature's cues may add up to this many questions, plus this share of all
# questions. The best guesser who uses that feature then beats a coin by about half the share.
SLACK, SLACK_SHARE = 8, 0.06


class CueBalance:
    """Tracks each cue's imbalance: how many more true questions than false ones have it."""

    def __init__(self, catalogue: Catalogue) -> None:
        self._class_lists, self._names = catalogue.class_lists, catalogue.names
        self._imbalance: Counter[Cue] = Counter()
        self._feature_imbalance: Counter[str] = Counter()
        self._questions = 0

    def _cues(self, root_facts: RootFacts, fact: Fact) -> dict[str, object]:
        subject, predicate, target = fact
        relation, root = fact.relation, root_facts.subgraph.root
        cues = {"relation": relation, "predicate": predicate, "subject": subject}
        if predicate == SUBCLASS:
            words = share_a_word(self._names[subject], self._names[target])
            return {**cues, "words": words, "subject's classes": self._class_lists[subject].count(" ").bit_length()}
        if predicate == TYPE:
            return {**cues, "subject's classes": (relation, self._class_lists[subject]), "shape": subject == root}
        is_near = (subject, target) in root_facts.links or (target, subject) in root_facts.links
        first, second = self._names[subject], self._names[target]
        return {
            **cues,
            "object": target,
            "subject's classes": (relation, self._class_lists[subject]),
            "object's classes": (relation, self._class_lists[target]),
            "itself": (relation, subject == target),
            "numbers": (relation, number_gap(first, second)),
            "words": (relation, share_a_word(first, second)),
            "shape": (subject == root, target == root, subject == target, is_near),
            "distance": (relation, is_near),
        }

    def _differing_cues(self, root_facts: RootFacts, true: Fact, false: Fact) -> list[tuple[str, Cue, Cue]]:
        yes, no = self._cues(root_facts, true), self._cues(root_facts, false)
        return [(name, (name, value), (name, no[name])) for name, value in yes.items() if value != no[name]]

    def _imbalance_growth(self, true_cue: Cue, false_cue: Cue) -> int:
        """Returns by how much a pair of questions with these cues changes the sum of absolute imbalances."""
        return (1 if self._imbalance[true_cue] >= 0 else -1) + (1 if self._imbalance[false_cue] <= 0 else -1)

    def cost(self, root_facts: RootFacts, true: Fact, false: Fact, capped: Sequence[str]) -> float | None:
        """Scores how much the pair adds to the squared imbalances. None if a `capped` feature would pass its cap."""
        total, allowed = 0.0, SLACK + SLACK_SHARE * self._questions
        for feature, true_cue, false_cue in self._differing_cues(root_facts, true, false):
            growth = self._imbalance_growth(true_cue, false_cue) if feature in capped else 0
            if growth > 0 and self._feature_imbalance[feature] + growth > allowed:
                return None
            total += WEIGHTS.get(feature, 1.0) * (self._imbalance[true_cue] - self._imbalance[false_cue] + 1)
        return total

    def add(self, root_facts: RootFacts, true: Fact, false: Fact) -> None:
        for feature, true_cue, false_cue in self._differing_cues(root_facts, true, false):
            self._feature_imbalance[feature] += self._imbalance_growth(true_cue, false_cue)
            self._imbalance[true_cue] += 1
            self._imbalance[false_cue] -= 1
        self._questions += 2


def of_assertion(fact: Fact, root_facts: RootFacts, predicates: Sequence[str], rng: random.Random) -> list[Fact]:
    """Draws near misses: facts that differ from this one in one position, and that the rules do not derive."""
    (subject, link, target), members = fact, root_facts.subgraph.individuals

    def some(values: Sequence[str]) -> list[str]:
        return rng.sample(values, min(len(values), 4 * CHANGES_PER_POSITION))

    positions = [
        (Fact(other, link, target) for other in some(members)),
        (Fact(subject, link, other) for other in some(root_facts.subgraph.classes if link == TYPE else members)),
        (Fact(subject, other, target) for other in some(() if link == TYPE else predicates)),
    ]
    return _underived(positions, root_facts)


def of_subsumption(fact: Fact, root_facts: RootFacts, catalogue: Catalogue, rng: random.Random) -> list[Fact]:
    """Draws near misses of a subsumption: its converse, and swaps with the classes most like its subject."""
    (subject, _, target), above = fact, catalogue.classes
    others = rng.sample(catalogue.subclasses, min(len(catalogue.subclasses), RELATIVES_COMPARED))
    others.sort(key=lambda other: -len(above[other] & above[subject]))
    positions = [
        (Fact(other, SUBCLASS, target) for other in others if other != target),
        (Fact(subject, SUBCLASS, name) for other in others for name in sorted({other, *above[other]} - {subject})),
        iter([Fact(target, SUBCLASS, subject)] if target in catalogue.subclasses else []),
    ]
    return _underived(positions, root_facts)


def _underived(positions: Iterable[Iterator[Fact]], root_facts: RootFacts) -> list[Fact]:
    """Takes the first few facts of each stream that are not among the root's entailments, without repeats."""
    streams = ((fact for fact in facts if fact not in root_facts.rows) for facts in positions)
    return list(dict.fromkeys(fact for stream in streams for fact in islice(stream, CHANGES_PER_POSITION)))


def assertions_near(ontology: Ontology, assertions: Collection[int], fact: Fact) -> list[int]:
    """Returns those of the `assertions` that mention the fact's subject or object, up to a limit for each."""
    touching = ((i for i in ontology.touching.get(member, ()) if i in assertions) for member in fact[::2])
    return sorted({i for ids in touching for i in islice(ids, NEAR_ASSERTIONS)})


def refutation(ontology: Ontology, engine: Engine, assertions: Sequence[int], fact: Fact) -> list[int] | None:
    """Returns the ids of a few axioms that contradict the fact, from the TBox and `assertions`, or else None."""
    if fact.predicate == SUBCLASS:
        return None
    try:
        closure = engine.saturate(ontology.fragment("", assertions), [atom_of(fact.axiom())])
    except TooLarge:
        return None
    found = justify(closure, 1, closure.clashes[:CLASHES_COMPARED]) if closure.clashes else {}
    return min((list(ids[0]) for ids in found.values()), key=len, default=None)
