"""The stages from entailments to certified questions, in order."""

from collections import defaultdict
from collections.abc import Container, Iterable, Iterator, Sequence
from functools import cached_property

import pyarrow as pa

from entailbench.core import seeds
from entailbench.core.errors import UserError
from entailbench.core.funnel import Funnel
from entailbench.core.progress import Progress
from entailbench.kinds.ontology.config import Settings
from entailbench.kinds.ontology.part_plan import PartPlan
from entailbench.kinds.ontology.questions.certify import TIMED_OUT, Certifier, attempt
from entailbench.kinds.ontology.questions.contexts import Budget, Contexts
from entailbench.kinds.ontology.questions.noise import Noise
from entailbench.kinds.ontology.questions.question import Problem
from entailbench.kinds.ontology.reasoning.roots import candidates
from entailbench.kinds.ontology.wording.lengths import Lengths
from entailbench.logic.hermit.reasoner import HermiT

SPARE_SHARE, SPARE_QUESTIONS = 0.3, 80  # Drawn beyond `sample`, to replace what certification drops.
PROBLEMS_AT_ONCE = 16
HOPELESS = 10  # If this many problems time out before any is certified, the rest would take hours to do the same.


def sample(plan: PartPlan, entailments: pa.Table, counts: Funnel) -> list[Problem]:
    """Draws candidate problems from the entailments, with spares."""
    from entailbench.kinds.ontology.questions.catalogue import Catalogue  # Only this stage needs pandas.
    from entailbench.kinds.ontology.questions.sample import Sampler

    catalogue = Catalogue(plan.ontology, entailments, plan.hops, plan.suite.min_depth)
    sampler, wanted = Sampler(plan, catalogue), plan.size + int(plan.size * SPARE_SHARE) + SPARE_QUESTIONS
    progress, drawn, total = Progress("Drawn", wanted), [], 0
    for problem in sampler.problems():
        drawn.append(problem)
        progress.advance(len(problem.questions))
        if (total := total + len(problem.questions)) >= wanted:
            break
    counts.count("entailments that hold of everything, and are not asked", int(catalogue.frame["universal"].sum()))
    if plan.suite.min_depth:
        counts.count("facts passed over, as a shortcut to them could not be taken out", sampler.shallow)
    counts.count("questions sampled, with spares", total)
    return drawn


def _first(problems: Iterable[Problem], size: int, dropped: Container[int] = ()) -> list[Problem]:
    chosen = []
    for problem in problems:
        if problem.number not in dropped and len(problem.questions) <= size:
            chosen.append(problem)
            size -= len(problem.questions)
    return chosen


class _Examiner:
    """Gives problems their contexts and twins, and has HermiT judge them."""

    def __init__(self, plan: PartPlan, hermit: HermiT) -> None:
        self._plan, self._suite, self._hermit, self._outcomes = plan, plan.suite, hermit, list[str | None]()

    @cached_property
    def _tools(self) -> tuple[Budget, Certifier, Noise]:
        suite, seed, engine = self._suite, self._plan.seed, self._plan.engine()
        contexts = Contexts(self._plan.ontology, self._plan.hops)
        lengths = Lengths(self._plan.ontology, seed, suite.language)
        return (
            Budget(contexts, lengths, suite.max_context_tokens, seed, suite.noise),
            Certifier(contexts, engine, self._hermit, suite.is_ternary, suite.min_depth),
            Noise(contexts, engine, suite.noise, suite.noise_kinds, seed),
        )

    def judged(self, problems: Sequence[Problem]) -> Iterator[Problem]:
        groups, progress = defaultdict(list), Progress("Certified", len(problems))
        for problem in problems:
            groups[None if problem.is_of_class else problem.root].append(problem)
        for group in groups.values():
            budget, certifier, noise = self._tools
            for start in range(0, len(group), PROBLEMS_AT_ONCE):
                fitted = [attempt(budget.fitted, problem) for problem in group[start : start + PROBLEMS_AT_ONCE]]
                are_apart = any(
                    problem.is_of_class and problem.axioms for problem in fitted
                )  # Together they would be huge.
                for batch in [[problem] for problem in fitted] if are_apart else [fitted]:
                    for problem in certifier.certify(batch):
                        yield self._noted(problem)
                        if self._suite.noise and not problem.fault:
                            (twin,) = certifier.certify([attempt(budget.trimmed, attempt(noise.twin, problem))])
                            yield twin
                    progress.advance(len(batch))

    def _noted(self, problem: Problem) -> Problem:
        self._outcomes.append(problem.fault)
        if self._outcomes == [TIMED_OUT] * HOPELESS:
            raise UserError(
                f"HermiT ran out of time or memory on each of the first {HOPELESS} contexts. Lower "
                "`max_context_tokens`, or raise `reasoner_seconds`."
            )
        return problem

    def lacks_noise(self, clean: Problem, twin: Problem) -> bool:
        return len(twin.noise) < self._tools[2].wanted(clean)


def certify(plan: PartPlan, drawn: Sequence[Problem], hermit: HermiT, shard: int) -> Iterator[Problem]:
    """Has HermiT judge this shard's share of the problems that would fill the part. One that fails gets a `fault`."""
    own = [one for one in _first(drawn, plan.size) if int(seeds.digest(one.root), 16) % plan.suite.shards == shard]
    return _Examiner(plan, hermit).judged(own)


def select(
    plan: PartPlan, drawn: Sequence[Problem], judged: Sequence[Problem], hermit: HermiT, counts: Funnel
) -> list[Problem]:
    """Returns the first problems that HermiT confirms, and then their noisy twins. Spares replace those that failed."""
    suite, size, examiner = plan.suite, plan.size, _Examiner(plan, hermit)
    clean, twins = dict[int, Problem](), dict[int, Problem]()
    while True:
        for problem in judged:  # A twin comes after its clean problem, and has the same number.
            (twins if problem.number in clean else clean)[problem.number] = problem
        chosen = _first(drawn, size, {number for number, problem in clean.items() if problem.fault})
        if not (judged := list(examiner.judged([problem for problem in chosen if problem.number not in clean]))):
            break
    kept = [clean[problem.number] for problem in chosen]
    noisy = [twins[problem.number] for problem in kept if problem.number in twins]
    _count_faults(counts, "questions", (clean[number] for number in sorted(clean)))
    if kept:
        _count_kept(counts, kept, suite, size)
    elif plan.is_first or not candidates(plan.ontology, suite.about)[1]:
        raise UserError(_why_none(suite, plan.hops))
    else:
        counts.warn(
            "no question: classes are asked about in the part with fewest hops, and individuals give none", [], 1
        )
    _count_faults(counts, "noisy twins", noisy)
    noisy = [twin for twin in noisy if not twin.fault]
    if suite.noise:
        counts.count("noisy twins certified", sum(len(twin.questions) for twin in noisy))
        short = sum(len(twin.questions) for twin in noisy if examiner.lacks_noise(clean[twin.number], twin))
        counts.warn("noisy twins with less than the full `noise`, for want of harmless statements or room", [], short)
    return [*kept, *noisy]


def _count_faults(counts: Funnel, what: str, problems: Iterable[Problem]) -> None:
    faults: dict[str, list[str]] = defaultdict(list)
    for problem in (problem for problem in problems if problem.fault):
        reason, _, conflict = str(problem.fault).partition("\n")
        faults[reason] += [f"{problem}\n{conflict}".strip()] * len(problem.questions)
    for reason, dropped in sorted(faults.items()):
        counts.warn(f"{what} dropped because {reason}", dropped)


def _count_kept(counts: Funnel, kept: Sequence[Problem], suite: Settings, size: int) -> None:
    total, opened = (
        sum(len(problem.questions) for problem in kept),
        sum(problem.questions[0].object is None for problem in kept),
    )
    counts.count("questions certified", total)
    counts.count("of which open", opened)
    reduced = sum(len(problem.questions) for problem in kept if problem.axioms is not None)
    counts.warn("questions whose context is reduced to fit `max_context_tokens`", [], reduced)
    if (gap := abs(opened - suite.open_share * total)) > 0.05 * total + 3:
        lacking = "open" if opened < suite.open_share * total else suite.answers
        counts.warn(f"{lacking} questions short of their share, as too few facts suit them", [], round(gap))
    counts.warn(f"the source has too few facts for `sample: {size}`; questions lacking", [], size - total)


def _why_none(suite: Settings, hops: int) -> str:
    needs = ["imply facts that it does not state", "leave similar facts unproved"]
    needs += ["contradict others, for `answers: ternary`"] * suite.is_ternary
    needs += [f"have proofs of `min_depth: {suite.min_depth}`"] * bool(suite.min_depth)
    return (
        f"No {hops}-hop question could be built and certified. The ontology must {', and '.join(needs)}. "
        "Check it, or try more `hops`, a larger `sample`, or `about: classes`."
    )
