"""Joins the candidates of unrelated roots, so that HermiT loads the TBox once for them all.

A joint test that fails is split until each candidate stands alone, so the choice of batches affects only speed.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from entailbench.kinds.ontology.questions.contexts import Contexts
from entailbench.kinds.ontology.questions.question import Candidate
from entailbench.logic.owl.ontology import mentioned
from entailbench.logic.owl.terms import INDIVIDUAL, iris

MOST_ASSERTIONS, MOST_CANDIDATES, MOST_WAITING = 400, 32, 24
SMALLEST_TBOX = 200  # A smaller one loads quickly, and joined tests would cost more than that saves.


@dataclass
class _Batch:
    candidates: list[Candidate]
    assertions: int
    subjects: set[str]
    individuals: set[str]

    def has_room_for(self, other: "_Batch") -> bool:
        """Facts about the other batch's subjects might prove a near miss, and so fail the joint test."""
        return (
            self.assertions + other.assertions <= MOST_ASSERTIONS
            and len(self.candidates) + len(other.candidates) <= MOST_CANDIDATES
            and self.subjects.isdisjoint(other.individuals)
            and self.individuals.isdisjoint(other.subjects)
        )

    def take(self, other: "_Batch") -> None:
        self.candidates += other.candidates
        self.assertions += other.assertions
        self.subjects |= other.subjects
        self.individuals |= other.individuals


def joined_batches(batches: Iterable[list[Candidate]], contexts: Contexts) -> Iterator[list[Candidate]]:
    """Yields all the candidates, in fewer batches. Mirrors and questions about classes stay as they are."""
    waiting: list[_Batch] = []
    for candidates in batches:
        if candidates[0].decoy or candidates[0].is_about_class or len(contexts.ontology.tbox) < SMALLEST_TBOX:
            yield candidates
            continue
        ids = {i for candidate in candidates for i in contexts.assertion_ids(candidate)}
        subjects = {question.subject for candidate in candidates for question in candidate.questions}
        own = _Batch(candidates, len(ids), subjects, set(iris(mentioned(contexts.ontology.terms(ids)), INDIVIDUAL)))
        if host := next((batch for batch in waiting if batch.has_room_for(own)), None):
            host.take(own)
        else:
            waiting.append(own)
        if len(waiting) > MOST_WAITING:
            yield waiting.pop(0).candidates
    yield from (batch.candidates for batch in waiting)
