"""Applies the keys that choose among questions: `families`, `tags`, `max_depth` and `per_depth`."""

from collections import Counter
from collections.abc import Container, Iterable, Sequence

from entailbench.kinds.ontology.config import Settings
from entailbench.kinds.ontology.questions.question import Candidate, family_of
from entailbench.logic.owl import tags
from entailbench.logic.owl.ontology import Ontology, mentioned
from entailbench.logic.owl.terms import Fact, Term
from entailbench.wording.names import terms_with_only_a_code

SPARE_SHARE, SPARE_QUESTIONS = 0.3, 80  # Drawn beyond `sample`, to replace what certification drops.
SPARES_PER_DEPTH = 8
FEW_QUESTIONS = 16


def has_wanted_tag(suite: Settings, letters: str) -> bool:
    return not suite.tags or any(letter in letters for letter in suite.tags)


class DrawFilter:
    """Passes over the facts that the suite does not want, going by the rules' proofs. It leaves room for spares."""

    def __init__(self, suite: Settings, ontology: Ontology) -> None:
        self._suite, self._drawn = suite, Counter[int]()
        self._families: Counter[str] = Counter()
        self.codes = terms_with_only_a_code(ontology, suite.style)

    def wants_names(self, facts: Iterable[Fact]) -> bool:
        return not self.codes or self.codes.isdisjoint(mentioned(fact.axiom() for fact in facts))

    def has_room(self, depth: int) -> bool:
        quota = self._suite.quota(depth)
        return quota is None or (quota > 0 and self._drawn[depth] < quota * (1 + SPARE_SHARE) + SPARES_PER_DEPTH)

    def wants(self, predicate: str, depth: int) -> bool:
        return self.has_room(depth) and family_of(predicate) in self._suite.families

    def wants_proof(self, proof: Sequence[Term]) -> bool:
        return has_wanted_tag(self._suite, tags.tag_string(list(map(tags.tag, proof))))

    def add(self, candidate: Candidate) -> None:
        self._drawn[candidate.depth] += candidate.size
        self._families[candidate.family or family_of(candidate.questions[0].predicate)] += candidate.size

    def is_crowding(self, family: str, may_be_alone: bool = False) -> bool:
        """Says whether the family has half of the questions so far, and more than a few."""
        others = self._families.total() - self._families[family]
        return self._families[family] >= max(others, FEW_QUESTIONS) and bool(others or not may_be_alone)


def first_that_fit(
    candidates: Iterable[Candidate], suite: Settings, size: int, dropped: Container[int] = ()
) -> list[Candidate]:
    """Takes candidates in order, up to `size` questions and each depth's quota. It skips the numbers in `dropped`."""
    chosen, taken = [], Counter[int]()
    for candidate in candidates:
        quota = suite.quota(candidate.depth)
        room = size - taken.total() if quota is None else min(size - taken.total(), quota - taken[candidate.depth])
        if candidate.number not in dropped and candidate.size <= room:
            chosen.append(candidate)
            taken[candidate.depth] += candidate.size
    return chosen
