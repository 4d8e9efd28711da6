"""The stages from entailments to certified questions, in order."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

from entailbench.core import seeds
from entailbench.core.errors import NoItems
from entailbench.core.funnel import Funnel
from entailbench.core.item import ENTAILED
from entailbench.core.progress import Progress
from entailbench.kinds.ontology.config import PAPER_FAMILIES, Settings
from entailbench.kinds.ontology.files import load_candidates, load_plan, save_candidates
from entailbench.kinds.ontology.questions.examine import Examiner
from entailbench.kinds.ontology.questions.filters import SPARE_QUESTIONS, SPARE_SHARE, first_that_fit, has_wanted_tag
from entailbench.kinds.ontology.questions.lopsided import guessed_from_subjects
from entailbench.kinds.ontology.questions.question import MIRRORS, Candidate
from entailbench.kinds.ontology.questions.whole_source import WholeSource
from entailbench.kinds.stages.job import Job
from entailbench.logic.owl.terms import Fact
from entailbench.results import tables
from entailbench.results.parts import write_funnel


def sample(job: Job) -> None:
    """Draws candidates from the entailments, with spares."""
    from entailbench.kinds.ontology.questions.catalogue import Catalogue  # Only this stage needs pandas.
    from entailbench.kinds.ontology.questions.sample import Sampler

    plan, counts = load_plan(job), Funnel()
    iris = ["root", "subject", "predicate", "object"]  # These recur in millions of rows.
    entailments = tables.read_table(job.input("entailments"), read_dictionary=iris)
    catalogue = Catalogue(plan.ontology, entailments, plan.hops, plan.suite.min_depth_in_source)
    sampler, wanted = Sampler(plan, catalogue), plan.size + int(plan.size * SPARE_SHARE) + SPARE_QUESTIONS
    progress, drawn, total = Progress("Drawn", wanted), [], 0
    for candidate in sampler.candidates():
        drawn.append(candidate)
        progress.advance(candidate.size)
        total += candidate.size
        if total >= wanted:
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
    lacking = sorted(set(plan.suite.families) - {*PAPER_FAMILIES, *(candidate.family for candidate in drawn)})
    if lacking:
        counts.note("families of which this part has no question", lacking)
    guessed = guessed_from_subjects(drawn, catalogue.class_lists)
    counts.warn(
        "sampled questions whose subject's classes give the answer away, for want of better near misses", [], guessed
    )
    save_candidates(job.output("table"), drawn)
    write_funnel(job.output("funnel"), counts)


def certify(job: Job) -> None:
    """Has HermiT judge this shard's share of the candidates that would fill the part. One that fails gets a `fault`."""
    plan, shard = load_plan(job), int(job["shard"])
    wanted = first_that_fit(load_candidates(job.input("drawn")), plan.suite, plan.size)
    own = [candidate for candidate in wanted if int(seeds.digest(candidate.root), 16) % plan.suite.shards == shard]
    save_candidates(job.output("table"), Examiner(plan, job.reasoners[plan.suite.reasoner_seconds]).judged(own))


def select(job: Job) -> None:
    """Keeps the first candidates that HermiT confirms, and then their noisy twins. Spares replace those that failed."""
    plan, counts = load_plan(job), Funnel()
    drawn, judged = load_candidates(job.input("drawn")), load_candidates(*job.inputs("judged"))
    suite, size, hermit = plan.suite, plan.size, job.reasoners[plan.suite.reasoner_seconds]
    examiner = Examiner(plan, hermit)
    clean, twins = dict[int, Candidate](), dict[int, Candidate]()
    whole, in_source = WholeSource(plan), dict[Fact, bool | None]()
    while True:
        for candidate in judged:  # A twin comes after its clean candidate, and has the same number.
            (twins if candidate.number in clean else clean)[candidate.number] = candidate
        mirrored = (one.questions[0] for one in judged if one.decoy and not one.fault)
        in_source |= {question.facts[0]: True for question in mirrored if question.evidence == ENTAILED}
        unproved = [q.facts[0] for one in judged if not one.fault for q in one.questions if q.evidence != ENTAILED]
        in_source |= whole.verdicts([fact for fact in dict.fromkeys(unproved) if fact not in in_source], hermit)
        for own in (clean, twins):
            own |= {number: _marked(candidate, suite, in_source) for number, candidate in own.items()}
        dropped = {number for number, candidate in clean.items() if candidate.fault}
        chosen = first_that_fit((clean.get(candidate.number, candidate) for candidate in drawn), suite, size, dropped)
        judged = list(examiner.judged([candidate for candidate in chosen if candidate.number not in clean]))
        if not judged:
            break
    kept = [clean[candidate.number] for candidate in chosen]
    noisy = [twins[candidate.number] for candidate in kept if candidate.number in twins]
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
        short = sum(twin.size for twin in noisy if len(twin.noise) < examiner.noise.wanted(clean[twin.number]))
        counts.warn("noisy twins with less than the full `noise`, for want of harmless statements or room", [], short)
    save_candidates(job.output("table"), [*kept, *noisy])
    write_funnel(job.output("funnel"), counts)


def _marked(candidate: Candidate, suite: Settings, in_source: Mapping[Fact, bool | None]) -> Candidate:
    """Sets each question's `true_in_source`. A certified candidate that the suite's keys rule out gets a `fault`."""
    if candidate.fault:
        return candidate
    questions = [
        q if q.evidence == ENTAILED else replace(q, true_in_source=in_source[q.facts[0]]) for q in candidate.questions
    ]
    if suite.skip_true_in_source and any(question.true_in_source for question in questions):
        return replace(candidate, fault="the whole source gives their false fact")
    if not has_wanted_tag(suite, candidate.tags):
        return replace(candidate, fault="HermiT's shorter proof has none of the `tags`")
    return replace(candidate, questions=questions)


def _count_faults(counts: Funnel, what: str, candidates: Iterable[Candidate]) -> None:
    faults: dict[str, list[str]] = defaultdict(list)
    for candidate in (candidate for candidate in candidates if candidate.fault):
        reason, _, conflict = str(candidate.fault).partition("\n")
        faults[reason] += [f"{candidate}\n{conflict}".strip()] * candidate.size
    for reason, dropped in sorted(faults.items()):
        counts.warn(f"{what} dropped because {reason}", dropped)


def _count_kept(counts: Funnel, kept: Sequence[Candidate], suite: Settings, size: int) -> None:
    total = sum(candidate.size for candidate in kept)
    open_count = sum(candidate.size for candidate in kept if candidate.questions[0].object is None)
    counts.count("questions certified", total)
    counts.count("of which open", open_count)
    cut = [one for one in kept if one.axioms is not None and not (one.is_about_class and suite.class_context_tokens)]
    reduced = sum(candidate.size for candidate in cut)
    counts.warn("questions whose context is reduced to fit `max_context_tokens`", [], reduced)
    share = suite.open_share * sum(
        candidate.size for candidate in kept if not candidate.family
    )  # The others are never open.
    if (gap := abs(open_count - share)) > 0.05 * total + 3:
        lacking = "open" if open_count < share else suite.answers
        counts.warn(f"{lacking} questions short of their share, as too few facts suit them", [], round(gap))
    if not suite.per_depth:
        lacking_questions = (size - total) // MIRRORS * MIRRORS if suite.mirrors else size - total
        counts.warn(f"the source has too few facts for `sample: {size}`; questions lacking", [], lacking_questions)
        return
    depths = Counter(candidate.depth for candidate in kept for _ in range(candidate.size))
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
