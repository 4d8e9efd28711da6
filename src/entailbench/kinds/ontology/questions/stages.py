"""The stages from entailments to certified questions, in order."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cached_property

import pyarrow as pa

from entailbench.core import seeds
from entailbench.core.errors import NoItems, UserError
from entailbench.core.funnel import Funnel
from entailbench.core.item import ENTAILED
from entailbench.core.progress import Progress
from entailbench.kinds.ontology.config import PAPER_FAMILIES, Settings
from entailbench.kinds.ontology.part_plan import PartPlan
from entailbench.kinds.ontology.questions.batches import joined_batches
from entailbench.kinds.ontology.questions.certify import TOO_HARD, Certifier, try_step
from entailbench.kinds.ontology.questions.certify_mirrors import MirrorCertifier
from entailbench.kinds.ontology.questions.contexts import Contexts, TokenBudget
from entailbench.kinds.ontology.questions.filters import SPARE_QUESTIONS, SPARE_SHARE, first_that_fit, has_wanted_tag
from entailbench.kinds.ontology.questions.lengths import TokenCosts
from entailbench.kinds.ontology.questions.lopsided import guessed_from_subjects
from entailbench.kinds.ontology.questions.noise import NoiseGenerator
from entailbench.kinds.ontology.questions.question import MIRRORS, Problem
from entailbench.kinds.ontology.questions.whole_source import WholeSource
from entailbench.logic.hermit.reasoner import HermiT
from entailbench.logic.hermit.small_models import ModelsFirst
from entailbench.logic.owl.terms import Fact

MASK_TOKENS = 150  # The room that a context leaves for the mask of its mirrors.
PROBLEMS_AT_ONCE = 16
MOST_FIRST_FAILURES = 10  # If the first problems are all too hard, the rest would take hours to show the same.


def sample(plan: PartPlan, entailments: pa.Table, counts: Funnel) -> list[Problem]:
    """Draws candidate problems from the entailments, with spares."""
    from entailbench.kinds.ontology.questions.catalogue import Catalogue  # Only this stage needs pandas.
    from entailbench.kinds.ontology.questions.sample import Sampler

    catalogue = Catalogue(plan.ontology, entailments, plan.hops, plan.suite.min_depth_in_source)
    sampler, wanted = Sampler(plan, catalogue), plan.size + int(plan.size * SPARE_SHARE) + SPARE_QUESTIONS
    progress, drawn, total = Progress("Drawn", wanted), [], 0
    for problem in sampler.problems():
        drawn.append(problem)
        progress.advance(problem.size)
        if (total := total + problem.size) >= wanted:
            break
    counts.count("entailments that hold of everything, and are not asked", int(catalogue.frame["universal"].sum()))
    counts.warn(
        "terms that have only a code for a name, not asked about", sorted(e.value for e in sampler.filter.codes)
    )
    if plan.suite.min_depth:
        counts.count("facts passed over, as a shortcut to them could not be taken out", sampler.too_shallow)
    if plan.suite.mirrors:
        counts.warn("facts that could not be mirrored, and are not asked", sampler.unmirrored)
    counts.count("questions sampled, with spares", total)
    if lacking := sorted(set(plan.suite.families) - {*PAPER_FAMILIES, *(problem.family for problem in drawn)}):
        counts.note("families of which this part has no question", lacking)
    guessed = guessed_from_subjects(drawn, catalogue.class_lists)
    counts.warn(
        "sampled questions whose subject's classes give the answer away, for want of better near misses", [], guessed
    )
    return drawn


class _Examiner:
    """Fits problems into the token budget, gives them noisy twins, and has HermiT certify both."""

    def __init__(self, plan: PartPlan, hermit: HermiT) -> None:
        self._plan, self._suite, self._hermit = plan, plan.suite, ModelsFirst(hermit)
        self._outcomes: list[str | None] = []
        self._contexts = Contexts(plan.ontology, plan.hops)

    @cached_property
    def _helpers(self) -> tuple[TokenBudget, Certifier, MirrorCertifier, NoiseGenerator]:
        suite, seed, engine = self._suite, self._plan.seed, self._plan.engine()
        contexts = self._contexts
        costs = TokenCosts(self._plan.ontology, seed, suite.style)
        limit = suite.max_context_tokens - (MASK_TOKENS if suite.mirrors else 0)
        budget = TokenBudget(contexts, costs, limit, seed, suite.noise, suite.class_context_tokens)
        of_pairs = Certifier(contexts, engine, self._hermit, suite.is_ternary, suite.min_depth)
        return (
            budget,
            of_pairs,
            MirrorCertifier(contexts, self._hermit, suite.min_depth),
            NoiseGenerator(contexts, engine, suite.noise, suite.noise_kinds, seed),
        )

    def judged(self, problems: Sequence[Problem]) -> Iterator[Problem]:
        """Yields each problem, certified or with a `fault`. A certified one is followed by its twin, if any."""
        groups, progress = defaultdict(list), Progress("Certified", len(problems))
        for problem in problems:
            groups[None if problem.is_about_class else problem.root, problem.family].append(problem)
        for batch in joined_batches(self._batches(groups.values()), self._contexts):
            budget, of_pairs, of_mirrors, noise = self._helpers
            certifier = of_mirrors if batch[0].decoy else of_pairs
            for problem in certifier.certify(batch):
                self._give_up_if_all_are_too_hard(problem)
                yield problem
                if self._suite.noise and not problem.fault:
                    (twin,) = certifier.certify([try_step(budget.trim_noise, try_step(noise.twin, problem))])
                    yield twin
            progress.advance(len(batch))

    def _batches(self, groups: Iterable[list[Problem]]) -> Iterator[list[Problem]]:
        """Fits each group's contexts into the budget, and cuts the group into batches that HermiT can test at once."""
        for group in groups:
            budget, *_ = self._helpers
            for start in range(0, len(group), PROBLEMS_AT_ONCE):
                fitted = [try_step(budget.fit_context, problem) for problem in group[start : start + PROBLEMS_AT_ONCE]]
                # The reduced contexts of different classes would be huge if they were joined.
                if any(problem.is_about_class and problem.axioms for problem in fitted):
                    yield from ([problem] for problem in fitted)
                else:
                    yield fitted

    def _give_up_if_all_are_too_hard(self, problem: Problem) -> None:
        self._outcomes.append(problem.fault)
        if self._outcomes == [TOO_HARD] * MOST_FIRST_FAILURES:
            raise UserError(
                f"HermiT gave up on each of the first {MOST_FIRST_FAILURES} contexts. Lower "
                "`max_context_tokens`, or raise `reasoner_seconds`."
            )

    def has_too_little_noise(self, clean: Problem, twin: Problem) -> bool:
        """Says whether the noisy twin got fewer added statements than `noise` asks for, given its clean problem."""
        *_, noise = self._helpers
        return len(twin.noise) < noise.wanted(clean)


def certify(plan: PartPlan, drawn: Sequence[Problem], hermit: HermiT, shard: int) -> Iterator[Problem]:
    """Has HermiT judge this shard's share of the problems that would fill the part. One that fails gets a `fault`."""
    wanted = first_that_fit(drawn, plan.suite, plan.size)
    own = [problem for problem in wanted if int(seeds.digest(problem.root), 16) % plan.suite.shards == shard]
    return _Examiner(plan, hermit).judged(own)


def select(
    plan: PartPlan, drawn: Sequence[Problem], judged: Sequence[Problem], hermit: HermiT, counts: Funnel
) -> list[Problem]:
    """Returns the first problems that HermiT confirms, and then their noisy twins. Spares replace those that failed."""
    suite, size, examiner = plan.suite, plan.size, _Examiner(plan, hermit)
    clean, twins = dict[int, Problem](), dict[int, Problem]()
    whole, in_source = WholeSource(plan), dict[Fact, bool | None]()
    while True:
        for problem in judged:  # A twin comes after its clean problem, and has the same number.
            (twins if problem.number in clean else clean)[problem.number] = problem
        mirrored = (one.questions[0] for one in judged if one.decoy and not one.fault)
        in_source |= {question.facts[0]: True for question in mirrored if question.evidence == ENTAILED}
        unproved = [q.facts[0] for one in judged if not one.fault for q in one.questions if q.evidence != ENTAILED]
        in_source |= whole.verdicts([fact for fact in dict.fromkeys(unproved) if fact not in in_source], hermit)
        for own in (clean, twins):
            own |= {number: _marked(problem, suite, in_source) for number, problem in own.items()}
        dropped = {number for number, problem in clean.items() if problem.fault}
        chosen = first_that_fit((clean.get(problem.number, problem) for problem in drawn), suite, size, dropped)
        if not (judged := list(examiner.judged([problem for problem in chosen if problem.number not in clean]))):
            break
    kept = [clean[problem.number] for problem in chosen]
    noisy = [twins[problem.number] for problem in kept if problem.number in twins]
    _count_faults(counts, "questions", (clean[number] for number in sorted(clean)))
    if kept:
        _count_kept(counts, kept, suite, size)
    elif plan.is_first:
        raise NoItems(_no_questions_message(suite, plan.hops))
    else:
        why = "classes are asked about in the part with fewest hops, and individuals give none"
        counts.warn(f"no question: {why}", [], 1)
    _count_faults(counts, "noisy twins", noisy)
    noisy = [twin for twin in noisy if not twin.fault]
    if suite.noise:
        counts.count("noisy twins certified", sum(twin.size for twin in noisy))
        short = sum(twin.size for twin in noisy if examiner.has_too_little_noise(clean[twin.number], twin))
        counts.warn("noisy twins with less than the full `noise`, for want of harmless statements or room", [], short)
    return [*kept, *noisy]


def _marked(problem: Problem, suite: Settings, in_source: Mapping[Fact, bool | None]) -> Problem:
    """Sets each question's `true_in_source`. A certified problem that the suite's keys rule out gets a `fault`."""
    if problem.fault:
        return problem
    questions = [
        q if q.evidence == ENTAILED else replace(q, true_in_source=in_source[q.facts[0]]) for q in problem.questions
    ]
    if suite.skip_true_in_source and any(question.true_in_source for question in questions):
        return replace(problem, fault="the whole source gives their false fact")
    if not has_wanted_tag(suite, problem.tags):
        return replace(problem, fault="HermiT's shorter proof has none of the `tags`")
    return replace(problem, questions=questions)


def _count_faults(counts: Funnel, what: str, problems: Iterable[Problem]) -> None:
    faults: dict[str, list[str]] = defaultdict(list)
    for problem in (problem for problem in problems if problem.fault):
        reason, _, conflict = str(problem.fault).partition("\n")
        faults[reason] += [f"{problem}\n{conflict}".strip()] * problem.size
    for reason, dropped in sorted(faults.items()):
        counts.warn(f"{what} dropped because {reason}", dropped)


def _count_kept(counts: Funnel, kept: Sequence[Problem], suite: Settings, size: int) -> None:
    total = sum(problem.size for problem in kept)
    open_count = sum(problem.size for problem in kept if problem.questions[0].object is None)
    counts.count("questions certified", total)
    counts.count("of which open", open_count)
    cut = [one for one in kept if one.axioms is not None and not (one.is_about_class and suite.class_context_tokens)]
    reduced = sum(problem.size for problem in cut)
    counts.warn("questions whose context is reduced to fit `max_context_tokens`", [], reduced)
    share = suite.open_share * sum(problem.size for problem in kept if not problem.family)  # The others are never open.
    if (gap := abs(open_count - share)) > 0.05 * total + 3:
        lacking = "open" if open_count < share else suite.answers
        counts.warn(f"{lacking} questions short of their share, as too few facts suit them", [], round(gap))
    if not suite.per_depth:
        lacking_questions = (size - total) // len(MIRRORS) * len(MIRRORS) if suite.mirrors else size - total
        counts.warn(f"the source has too few facts for `sample: {size}`; questions lacking", [], lacking_questions)
        return
    depths = Counter(problem.depth for problem in kept for _ in range(problem.size))
    wanted = sorted(suite.per_depth if isinstance(suite.per_depth, dict) else depths)
    short = [
        f"depth {one}: {depths[one]} of {quota}" for one in wanted if depths[one] < (quota := suite.quota(one) or 0)
    ]
    counts.warn("depths with fewer questions than `per_depth`, for want of facts or of `sample`", short)


def _no_questions_message(suite: Settings, hops: int) -> str:
    needs = ["imply facts that it does not state", "leave similar facts unproved"]
    if suite.is_ternary:
        needs.append("contradict others, for `answers: ternary`")
    if suite.min_depth:
        needs.append(f"have proofs of `min_depth: {suite.min_depth}`")
    if suite.mirrors:
        needs.append("have a second individual or class to serve as a decoy, unless you set `mirrors: false`")
    if suite.tags or suite.per_depth or suite.max_depth is not None or len(suite.families) < 3:
        needs.append("have facts that `families`, `tags`, `max_depth` and `per_depth` allow")
    return (
        f"No {hops}-hop question could be built and certified. The ontology must {', and '.join(needs)}. "
        "Check it, or try more `hops`, `about: classes`, or a suite of `kind: generated`, which makes up facts for it."
    )
