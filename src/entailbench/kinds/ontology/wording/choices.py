"""Turns a fact that follows into a choice among candidates, for a task in which every reply needs a proof."""

from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

from entailbench.core import seeds
from entailbench.logic.hermit.reasoner import Undecided
from entailbench.logic.owl.ontology import mentioned
from entailbench.logic.owl.terms import CLASS, INDIVIDUAL, SUBCLASS, TYPE, Fact, Term, iris
from entailbench.logic.theory import Claim
from entailbench.problems.certify import certify
from entailbench.problems.problem import Goal, Problem

CANDIDATES, MOST_TRIED = 5, 20


class Blank(NamedTuple):
    """A fact with a blank in place of a link's object, or of any other fact's subject."""

    subject: str | None
    predicate: str
    object: str | None

    @staticmethod
    def of(fact: Fact) -> "Blank":
        if fact.predicate in (TYPE, SUBCLASS):
            return Blank(None, fact.predicate, fact.object)
        return Blank(fact.subject, fact.predicate, None)

    @property
    def kind(self) -> str:
        return CLASS if self.predicate == SUBCLASS else INDIVIDUAL

    def filled(self, iri: str) -> Fact:
        return Fact(self.subject or iri, self.predicate, self.object or iri)

    def filler(self, fact: Fact) -> Term:
        return Term(self.kind, (), fact.object if self.subject else fact.subject)


def as_choice(problem: Problem) -> Problem:
    """Returns the problem as it is unless its one fact follows, and the same fact of some other name does not."""
    if problem.goal.is_open or not problem.answer.proved:
        return problem
    blank, theory = Blank.of(problem.fact), problem.theory
    names = [iri for iri in iris(mentioned(theory.statements), blank.kind) if blank.filled(iri) != problem.fact]
    seeds.generator("candidates", problem.group_id).shuffle(names)
    others: list[Claim] = []
    with suppress(Undecided):
        for claim in (Claim(blank.filled(iri)) for iri in names[:MOST_TRIED]):
            others += [claim] if len(others) < CANDIDATES - 1 and not theory.entails(claim) else []
        if others:
            certify(theory, unproved=others)
            facts = sorted([problem.fact, *(claim.fact for claim in others)])
            return replace(problem, goal=Goal(facts, is_open=True, is_choice=True))
    return problem
