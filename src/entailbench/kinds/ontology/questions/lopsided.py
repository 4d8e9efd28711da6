"""Notices when the false questions are about another sort of individual than the true ones."""

from collections import Counter
from collections.abc import Mapping, Sequence

from entailbench.core.item import ENTAILED
from entailbench.kinds.ontology.questions.question import Candidate

LEAST_QUESTIONS, TELLING_SHARE = 20, 0.8


def guessed_from_subjects(candidates: Sequence[Candidate], classes_of: Mapping[str, str]) -> int:
    """Returns how many yes/no questions their subject's classes give away, or 0 if that is no large share of them.

    Each question is guessed by the majority of the other questions whose subject has the same classes.
    """
    closed = (q for candidate in candidates if not candidate.decoy for q in candidate.questions if q.object is not None)
    cases = [(classes_of.get(question.subject, ""), question.evidence == ENTAILED) for question in closed]
    counts = Counter(cases)
    right = sum(counts[sort, is_true] - 1 > counts[sort, not is_true] for sort, is_true in cases)
    return right if len(cases) >= LEAST_QUESTIONS and right >= TELLING_SHARE * len(cases) else 0
