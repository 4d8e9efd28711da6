"""False questions that look like true ones.

A near miss changes one position of a true fact, within the same subgraph. Of the possible changes, the one is
taken that best evens out, between the true and the false questions so far, every cue that a guesser could use.
"""

from __future__ import annotations

import random
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import chain, islice
from typing import TYPE_CHECKING

from entailbench.english.name_cues import number_gap, share_a_word
from entailbench.logic.datalog.engine import Engine, TooLarge
from entailbench.logic.datalog.justify import justify
from entailbench.logic.datalog.rules import atom_of
from entailbench.logic.owl.ontology import Ontology
from entailbench.logic.owl.terms import SUBCLASS, TYPE, Fact

if TYPE_CHECKING:  # Certifying has no need of pandas.
    from entailbench.kinds.ontology.questions.catalogue import Catalogue, RootFacts

Cue = tuple[str, object]  # What is looked at, and what is seen there.
CHANGES_PER_POSITION = 25
RELATIVES_COMPARED = 200
NEAR_ASSERTIONS, CLASHES_COMPARED = 40, 10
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

    def _cues(self, root_facts: RootFacts, fact: Fact) -> dict[str, object]:
        subject, predicate, target = fact
        what, root = fact.relation, root_facts.subgraph.root
        cues = {"relation": what, "predicate": predicate, "subject": subject}
        if predicate == SUBCLASS:
            words = share_a_word(self._names[subject], self._names[target])
            return {**cues, "words": words, "subject's sort": self._sorts[subject].count(" ").bit_length()}
        if predicate == TYPE:
            return {**cues, "subject's sort": (what, self._sorts[subject]), "shape": subject == root}
        is_near = (subject, target) in root_facts.links or (target, subject) in root_facts.links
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

    def _changes(self, root_facts: RootFacts, true: Fact, false: Fact) -> list[tuple[str, Cue, Cue]]:
        yes, no = self._cues(root_facts, true), self._cues(root_facts, false)
        return [(sort, (sort, seen), (sort, no[sort])) for sort, seen in yes.items() if seen != no[sort]]

    def _widening(self, up: Cue, down: Cue) -> int:
        return (1 if self._lean[up] >= 0 else -1) + (1 if self._lean[down] <= 0 else -1)

    def cost(self, root_facts: RootFacts, true: Fact, false: Fact, capped: Sequence[str]) -> float | None:
        """The growth in the sum of squared leans, or None if a capped sort of cue would lean too far."""
        total, allowed = 0.0, SLACK + SLACK_SHARE * self._questions
        for sort, up, down in self._changes(root_facts, true, false):
            if sort in capped and (wider := self._widening(up, down)) > 0 and self._total_lean[sort] + wider > allowed:
                return None
            total += WEIGHTS.get(sort, 1.0) * (self._lean[up] - self._lean[down] + 1)
        return total

    def add(self, root_facts: RootFacts, true: Fact, false: Fact) -> None:
        for sort, up, down in self._changes(root_facts, true, false):
            self._total_lean[sort] += self._widening(up, down)
            self._lean[up] += 1
            self._lean[down] -= 1
        self._questions += 2


def changes_of(fact: Fact, root_facts: RootFacts, predicates: Sequence[str], rng: random.Random) -> list[Fact]:
    """Facts that differ in one position, and that the rules do not derive."""
    (subject, link, target), members = fact, root_facts.subgraph.individuals

    def some(values: Sequence[str]) -> list[str]:
        return rng.sample(values, min(len(values), 4 * CHANGES_PER_POSITION))

    positions = [
        (Fact(other, link, target) for other in some(members)),
        (Fact(subject, link, other) for other in some(root_facts.subgraph.classes if link == TYPE else members)),
        (Fact(subject, other, target) for other in some(() if link == TYPE else predicates)),
    ]
    return _underived(positions, root_facts)


def class_changes_of(fact: Fact, root_facts: RootFacts, catalogue: Catalogue, rng: random.Random) -> list[Fact]:
    """A subsumption's converse, and those of its subject's nearest relatives, which are the hardest to rule out."""
    (subject, _, target), above = fact, catalogue.classes
    others = rng.sample(catalogue.subclasses, min(len(catalogue.subclasses), RELATIVES_COMPARED))
    others.sort(key=lambda other: -len(above[other] & above[subject]))
    positions = [
        (Fact(other, SUBCLASS, target) for other in others if other != target),
        (Fact(subject, SUBCLASS, name) for other in others for name in sorted({other, *above[other]} - {subject})),
        iter([Fact(target, SUBCLASS, subject)] * (target in catalogue.subclasses)),
    ]
    return _underived(positions, root_facts)


def _underived(positions: Iterable[Iterator[Fact]], root_facts: RootFacts) -> list[Fact]:
    found = (
        islice((fact for fact in facts if fact not in root_facts.rows), CHANGES_PER_POSITION) for facts in positions
    )
    return list(dict.fromkeys(chain.from_iterable(found)))


def near(ontology: Ontology, assertions: Collection[int], fact: Fact) -> list[int]:
    """Some of the assertions that touch the fact's individuals."""
    touching = ((i for i in ontology.touching.get(member, ()) if i in assertions) for member in fact[::2])
    return sorted({i for ids in touching for i in islice(ids, NEAR_ASSERTIONS)})


def refutation(ontology: Ontology, engine: Engine, assertions: Sequence[int], fact: Fact) -> list[int] | None:
    """Axioms that contradict the fact, if the rules find any."""
    if fact.predicate == SUBCLASS:
        return None
    try:
        closure = engine.saturate(ontology.fragment("", assertions), [atom_of(fact.axiom())])
    except TooLarge:
        return None
    found = justify(closure, 1, closure.clashes[:CLASHES_COMPARED]) if closure.clashes else {}
    return min((list(ids[0]) for ids in found.values()), key=len, default=None)
