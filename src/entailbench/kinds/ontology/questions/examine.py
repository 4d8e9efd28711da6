"""Fits candidates into the token budget, gives them noisy twins, and has HermiT certify both."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property

from entailbench.core.errors import UserError
from entailbench.core.progress import Progress
from entailbench.kinds.ontology.part_plan import PartPlan
from entailbench.kinds.ontology.questions.batches import joined_batches
from entailbench.kinds.ontology.questions.certify import TOO_HARD, Certifier, try_step
from entailbench.kinds.ontology.questions.contexts import Contexts, TokenBudget
from entailbench.kinds.ontology.questions.lengths import TokenCosts
from entailbench.kinds.ontology.questions.noise import NoiseGenerator
from entailbench.kinds.ontology.questions.question import Candidate
from entailbench.logic.hermit.reasoner import HermiT
from entailbench.logic.hermit.small_models import ModelsFirst

MASK_TOKENS = 150  # The room that a context leaves for the mask of its mirrors.
CANDIDATES_AT_ONCE = 16
MOST_FIRST_FAILURES = 10  # If the first candidates are all too hard, the rest would take hours to show the same.


class Examiner:
    def __init__(self, plan: PartPlan, hermit: HermiT) -> None:
        suite, engine, contexts = plan.suite, plan.engine(), Contexts(plan.ontology, plan.hops)
        self._plan, self._contexts = plan, contexts
        self._certifier = Certifier(contexts, engine, ModelsFirst(hermit), suite.is_ternary, suite.min_depth)
        self.noise = NoiseGenerator(contexts, engine, suite.noise, suite.noise_kinds, plan.seed)
        self._outcomes: list[str | None] = []

    @cached_property
    def _budget(self) -> TokenBudget:
        suite, seed = self._plan.suite, self._plan.seed
        costs = TokenCosts(self._plan.ontology, seed, suite.style)
        limit = suite.max_context_tokens - (MASK_TOKENS if suite.mirrors else 0)
        return TokenBudget(self._contexts, costs, limit, seed, suite.noise, suite.class_context_tokens)

    def judged(self, candidates: Sequence[Candidate]) -> Iterator[Candidate]:
        """Yields each candidate, certified or with a `fault`. A certified one is followed by its twin, if any."""
        groups, progress = defaultdict(list), Progress("Certified", len(candidates))
        for candidate in candidates:
            groups[None if candidate.is_about_class else candidate.root, candidate.family].append(candidate)
        for batch in joined_batches(self._batches(groups.values()), self._contexts):
            for candidate in self._certifier.certify(batch):
                self._give_up_if_all_are_too_hard(candidate)
                yield candidate
                if self._plan.suite.noise and not candidate.fault:
                    twin = try_step(self._budget.trim_noise, try_step(self.noise.twin, candidate))
                    yield from self._certifier.certify([twin])
            progress.advance(len(batch))

    def _batches(self, groups: Iterable[list[Candidate]]) -> Iterator[list[Candidate]]:
        """Fits each group's contexts into the budget, and cuts the group into batches that HermiT can test at once."""
        for group in groups:
            for start in range(0, len(group), CANDIDATES_AT_ONCE):
                fitted = [try_step(self._budget.fit_context, one) for one in group[start : start + CANDIDATES_AT_ONCE]]
                # The reduced contexts of different classes would be huge if they were joined.
                if any(candidate.is_about_class and candidate.axioms for candidate in fitted):
                    yield from ([candidate] for candidate in fitted)
                else:
                    yield fitted

    def _give_up_if_all_are_too_hard(self, candidate: Candidate) -> None:
        self._outcomes.append(candidate.fault)
        if self._outcomes == [TOO_HARD] * MOST_FIRST_FAILURES:
            raise UserError(
                f"HermiT gave up on each of the first {MOST_FIRST_FAILURES} contexts. Lower "
                "`max_context_tokens`, or raise `reasoner_seconds`."
            )
