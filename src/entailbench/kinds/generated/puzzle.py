"""A group of mirrored problems, before they are proved and worded."""

import random
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from entailbench.english.made_up import VERBS, as_verb, made_up_name, made_up_word
from entailbench.logic.certificates.forms import Atom
from entailbench.logic.owl.ontology import mentioned
from entailbench.logic.owl.terms import CLASS, INDIVIDUAL, PROPERTY, TYPE, Term

NAMESPACE = "https://example.org/world#"
TRIES_PER_LENGTH = 5


class Unsupported(Exception):
    """The source's TBox cannot give this skill or level. The message says why."""


class Question(NamedTuple):
    """A triple of IRIs. One with no subject asks for all the members of a class."""

    subject: str | None
    predicate: str
    object: str

    def atom(self, member: str = "") -> Atom:
        subject = self.subject or member
        return (self.object, subject, "") if self.predicate == TYPE else (self.predicate, subject, self.object)


class Names:
    """Makes entities whose names mean nothing. `given` maps each to its name."""

    def __init__(self, rng: random.Random, given: dict[Term, str] | None = None) -> None:
        self._rng, self.given = rng, dict(given or {})
        self._taken = {name.lower() for name in self.given.values()}
        self._verbs = rng.sample(VERBS, len(VERBS))

    def _add(self, kind: str, name: str) -> Term | None:
        if name.lower() in self._taken:
            return None
        self._taken.add(name.lower())
        self.given[entity := Term(kind, (), NAMESPACE + name)] = name
        return entity

    def individual(self) -> Term:
        tries = 0
        while not (entity := self._add(INDIVIDUAL, made_up_name(self._rng, tries // TRIES_PER_LENGTH))):
            tries += 1
        return entity

    def named_class(self) -> Term:
        return self._add(CLASS, made_up_word(self._rng)) or self.named_class()

    def link(self) -> Term:
        return (
            self._add(PROPERTY, self._verbs.pop() if self._verbs else as_verb(made_up_word(self._rng))) or self.link()
        )


@dataclass(frozen=True)
class Puzzle:
    """Each mirror has the `shared` axioms, one version of the facts and one version of the rules.

    With n versions of each, mirror (f, r) has the outcome number (f + r) % n. Outcome 0 is that the question's triple
    follows, and the last outcome is that it is left open. With three, outcome 1 is that it is refuted. For a set, each
    outcome is a different answer. The versions have the same words, so one who ignores either is right 1 time in n.
    """

    shape: str
    names: dict[Term, str] = field(repr=False)
    shared: Sequence[Term]
    facts: Sequence[Sequence[Term]]
    rules: Sequence[Sequence[Term]]
    question: Question
    needs_search: bool = False

    @property
    def mirrors(self) -> list[tuple[int, int]]:
        return [(f, r) for f in range(len(self.facts)) for r in range(len(self.rules))]

    @cached_property
    def entities(self) -> list[Term]:
        """The entities that each mirror mentions."""
        return sorted(mentioned(self.axioms((0, 0))))

    def outcome(self, mirror: tuple[int, int]) -> int:
        return sum(mirror) % len(self.facts)

    def axioms(self, mirror: tuple[int, int]) -> list[Term]:
        return [*self.shared, *self.facts[mirror[0]], *self.rules[mirror[1]]]
