"""A group of mirrored problems, before they are proved and worded."""

import random
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from entailbench.core.item import ENTAILED, REFUTED, UNDETERMINED
from entailbench.english.made_up import VERBS, as_verb, made_up_name, made_up_word
from entailbench.logic.certificates.forms import Atom, Invalid
from entailbench.logic.owl.ontology import mentioned
from entailbench.logic.owl.terms import CLASS, INDIVIDUAL, PROPERTY, Fact, Term, iris
from entailbench.logic.theories.measured import HornTheory, MeasuredTheory, SearchTheory
from entailbench.logic.theories.owl import atom_for
from entailbench.logic.theory import Claim
from entailbench.problems.certify import claims_of, solve
from entailbench.problems.mirrors import Mirrors, Switches
from entailbench.problems.problem import Answer, Goal

NAMESPACE = "https://example.org/world#"
TRIES_PER_LENGTH = 5


class Unsupported(Exception):
    """The source's TBox cannot give this skill or level. The message says why."""


class Query(NamedTuple):
    """A triple of IRIs. One with no subject asks for all the members of a class."""

    subject: str | None
    predicate: str
    object: str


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
    """The mirrors' outcome 0 is that the question's triple follows, and their last is that it is left open.

    With three, the outcome 1 is that it is refuted. For a set, each outcome is a different answer.
    """

    shape: str
    names: dict[Term, str] = field(repr=False)
    mirrors: Mirrors[Term]
    question: Query
    needs_search: bool = False

    @cached_property
    def entities(self) -> list[Term]:
        """The entities that each mirror mentions."""
        return sorted(mentioned(self.mirrors.statements((0, 0))))

    @cached_property
    def goal(self) -> Goal:
        subject, predicate, target = self.question
        subjects = [subject] if subject else iris(self.entities, INDIVIDUAL)
        return Goal([Fact(one, predicate, target) for one in subjects], is_open=not subject)

    @property
    def claims(self) -> list[Claim]:
        return claims_of(self.goal, with_denial=self.mirrors.outcomes == 3)

    @property
    def atoms(self) -> list[Atom]:
        return list(map(atom_for, self.claims))

    def solved(self, mirror: Switches) -> tuple[MeasuredTheory, Answer]:
        """Certifies a mirror's answer. Raises Invalid if it is not the one that the puzzle was built to have."""
        theory = (SearchTheory if self.needs_search else HornTheory)(self.mirrors.statements(mirror))
        answer = solve(theory, self.goal, with_denial=self.mirrors.outcomes == 3)
        outcomes = (ENTAILED, REFUTED, UNDETERMINED) if self.mirrors.outcomes == 3 else (ENTAILED, UNDETERMINED)
        if not (answer.proved if self.goal.is_open else answer.evidence == outcomes[self.mirrors.outcome(mirror)]):
            raise Invalid(f"Mirror {mirror} of a {self.shape} problem does not have its outcome")
        return theory, answer
