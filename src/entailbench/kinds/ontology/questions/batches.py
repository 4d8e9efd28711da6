"""Joins the problems of unrelated roots, so that HermiT loads the TBox once for them all.

A joint test that fails is split until each problem stands alone, so the choice of batches affects only speed.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from entailbench.kinds.ontology.questions.contexts import Contexts
from entailbench.kinds.ontology.questions.question import Problem
from entailbench.logic.owl.ontology import mentioned
from entailbench.logic.owl.terms import INDIVIDUAL, iris

MOST_ASSERTIONS, MOST_PROBLEMS, MOST_WAITING = 400, 32, 24
SMALLEST_TBOX = 200  # A smaller one loads quickly, and joined tests would cost more than that saves.


@dataclass
class _Batch:
    problems: list[Problem]
    assertions: int
    subjects: set[str]
    individuals: set[str]

    def has_room_for(self, other: "_Batch") -> bool:
        """Facts about the other batch's subjects might prove a near miss, and so fail the joint test."""
        return (
            self.assertions + other.assertions <= MOST_ASSERTIONS
            and len(self.problems) + len(other.problems) <= MOST_PROBLEMS
            and self.subjects.isdisjoint(other.individuals)
            and self.individuals.isdisjoint(other.subjects)
        )

    def take(self, other: "_Batch") -> None:
        self.problems += other.problems
        self.assertions += other.assertions
        self.subjects |= other.subjects
        self.individuals |= other.individuals


def joined_batches(batches: Iterable[list[Problem]], contexts: Contexts) -> Iterator[list[Problem]]:
    """Yields all the problems, in fewer batches. Mirrors and questions about classes stay as they are."""
    waiting: list[_Batch] = []
    for problems in batches:
        if problems[0].decoy or problems[0].is_about_class or len(contexts.ontology.tbox) < SMALLEST_TBOX:
            yield problems
            continue
        ids = {i for problem in problems for i in contexts.assertion_ids(problem)}
        subjects = {question.subject for problem in problems for question in problem.questions}
        own = _Batch(problems, len(ids), subjects, set(iris(mentioned(contexts.ontology.terms(ids)), INDIVIDUAL)))
        if host := next((batch for batch in waiting if batch.has_room_for(own)), None):
            host.take(own)
        else:
            waiting.append(own)
        if len(waiting) > MOST_WAITING:
            yield waiting.pop(0).problems
    yield from (batch.problems for batch in waiting)
