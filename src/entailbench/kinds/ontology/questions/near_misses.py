"""Makes near misses: false questions that look like true ones.

A near miss changes the subject, predicate or object of a true fact, within the same subgraph. The change is chosen so
that each cue that a guesser could use occurs about as often in the true questions as in the false ones.
"""

from __future__ import annotations

import random
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from functools import lru_cache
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

CHANGES_PER_POSITION = 25
RELATIVES_COMPARED = 200
NEAR_ASSERTIONS, CLASHES_COMPARED = 40, 10
WEIGHTS = {"relation": 3.0, "predicate": 3.0, "shape": 0.5, "distance": 0.5}
BASIC_CAPS = ("relation", "predicate")
STRICT_CAPS = (*BASIC_CAPS, "subject's classes", "object's classes", "itself", "numbers", "words")
_SHARED = (*BASIC_CAPS, "subject", "subject's classes")
_FEATURES = {TYPE: (*_SHARED, "shape"), SUBCLASS: (*_SHARED, "words")}
_LINK_FEATURES = (*_SHARED, "object's classes", "itself", "numbers", "words", "object", "shape", "distance")
# The absolute imbalances of a capped feature's cues may add up to this many questions, plus this share of all
# questions. The best guesser who uses that feature then beats a coin by about half the share.
SLACK, SLACK_SHARE = 8, 0.06


class CueBalance:
    """Tracks each cue's imbalance: how many more true questions than false ones have it.

    A cue is a feature of a fact, such as "predicate", with one of its values.
    """

    def __init__(self, catalogue: Catalogue) -> None:
        self._class_lists, self._names = catalogue.class_lists, catalogue.names
        self._imbalance: dict[str, Counter[object]] = defaultdict(Counter)
        self._feature_imbalance: Counter[str] = Counter()
        self._questions = 0
        self._name_cues = lru_cache(100_000)(self._compare_names)

    def _compare_names(self, subject: str, target: str) -> tuple[int | None, bool]:
        first, second = self._names[subject], self._names[target]
        return number_gap(first, second), share_a_word(first, second)

    def _values(self, root_facts: RootFacts, fact: Fact) -> tuple[object, ...]:
        """Returns the fact's value for each of its features, in the order of `_FEATURES` or `_LINK_FEATURES`."""
        subject, predicate, target = fact
        root, classes = root_facts.subgraph.root, self._class_lists[subject]
        if predicate == TYPE:
            return target, predicate, subject, (target, classes), subject == root
        numbers, words = self._name_cues(subject, target)
        if predicate == SUBCLASS:
            return target, predicate, subject, classes.count(" ").bit_length(), words
        is_near = (subject, target) in root_facts.links or (target, subject) in root_facts.links
        return (
            predicate,
            predicate,
            subject,
            (predicate, classes),
            (predicate, self._class_lists[target]),
            (predicate, subject == target),
            (predicate, numbers),
            (predicate, words),
            target,
            (subject == root, target == root, subject == target, is_near),
            (predicate, is_near),
        )

    def _cues(self, root_facts: RootFacts, fact: Fact) -> Iterator[tuple[str, object]]:
        return zip(_FEATURES.get(fact.predicate, _LINK_FEATURES), self._values(root_facts, fact), strict=True)

    def costs(
        self, root_facts: RootFacts, true: Fact, misses: Iterable[Fact], capped: Sequence[str]
    ) -> Iterator[tuple[float, Fact]]:
        """Yields each near miss, with how much it and the true fact would add to the squared imbalances.

        One is left out if it would take a `capped` feature past its cap.
        """
        allowed, features = SLACK + SLACK_SHARE * self._questions, []
        for name, value in self._cues(root_facts, true):
            own = self._imbalance[name][value]
            is_full = name in capped and own >= 0 and self._feature_imbalance[name] + 2 > allowed
            features.append((value, self._imbalance[name].get, own + 1, WEIGHTS.get(name, 1.0), is_full))
        for miss in misses:
            total = 0.0
            for feature, other in zip(features, self._values(root_facts, miss), strict=True):
                value, imbalance_of, own, weight, is_full = feature
                if other != value:
                    imbalance = imbalance_of(other, 0)
                    if is_full and imbalance <= 0:  # Both cues would move further from 0.
                        break
                    total += weight * (own - imbalance)
            else:
                yield total, miss

    def add(self, root_facts: RootFacts, true: Fact, false: Fact) -> None:
        for (name, yes), no in zip(self._cues(root_facts, true), self._values(root_facts, false), strict=True):
            if yes != no:
                own = self._imbalance[name]
                self._feature_imbalance[name] += (1 if own[yes] >= 0 else -1) + (1 if own[no] <= 0 else -1)
                own[yes] += 1
                own[no] -= 1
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
    streams = ((fact for fact in facts if fact not in root_facts.facts) for facts in positions)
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
