"""The last stages of an ontology suite: from certified candidates to a part's problems, in words."""

from collections.abc import Sequence

from entailbench.core import seeds
from entailbench.core.item import FREE_TEXT
from entailbench.core.part import Name
from entailbench.core.reply import OK
from entailbench.core.splits import Splits
from entailbench.kinds.ontology.files import load_candidates, load_plan
from entailbench.kinds.ontology.questions.contexts import Contexts
from entailbench.kinds.ontology.questions.question import Candidate
from entailbench.kinds.ontology.wording.problems import OntologyItem, ProblemMaker
from entailbench.kinds.ontology.wording.rewording import accepted
from entailbench.kinds.stages.job import Job
from entailbench.kinds.stages.problems import Problems
from entailbench.results import tables
from entailbench.results.parts import AUXILIARY, read_funnel
from entailbench.wording.names import axioms_depend_on_text
from entailbench.wording.owl import EnglishWording, OwlWording, owl_wording
from entailbench.wording.style import DEFAULT_STYLE
from entailbench.wording.templates import templates_named


def _sentences(contexts: Contexts, candidates: Sequence[Candidate], natural: OwlWording) -> dict[str, str]:
    """Returns each different sentence of the natural setting, by a hash of its text."""
    axioms = {axiom for candidate in candidates for axiom in contexts.terms(candidate)}
    texts = {*map(natural.statement, axioms), *(natural.question(q) for one in candidates for q in one.questions)}
    return {seeds.digest(text)[:24]: text for text in sorted(texts)}


def list_sentences(job: Job) -> None:
    """Writes one prompt for each sentence, so that its wording is paid for once and is the same in every item."""
    plan, templates = load_plan(job), templates_named("ontology")
    natural = owl_wording("natural", plan.ontology, templates, 0, plan.suite.style)
    sentences = _sentences(Contexts(plan.ontology, plan.hops), load_candidates(job.input("questions")), natural)
    prompts = (
        {"item_id": key, "prompt": templates.fill("reword", sentence=text), "answer_type": FREE_TEXT}
        for key, text in sentences.items()
    )
    tables.write(job.output("table"), AUXILIARY, prompts)


def verbalize(job: Job) -> Problems:
    """Words each question in each setting. The input `reworded` has any replies to the prompts of `list_sentences`."""
    plan, candidates, templates = load_plan(job), load_candidates(job.input("questions")), templates_named("ontology")
    ontology, suite, contexts = plan.ontology, plan.suite, Contexts(plan.ontology, plan.hops)
    counts, splits = read_funnel(*job.inputs("earlier")), Splits(suite.splits, plan.seed)
    aliases = sorted({alias for one in candidates if one.decoy for alias in contexts.mask(one).aliases})
    wordings: dict[str, OwlWording] = {
        name: owl_wording(name, ontology, templates, plan.seed, suite.style, aliases) for name in suite.settings
    }
    by_split = {split: dict(wordings) for split in splits.names}
    for split in filter(None, splits.names if "abstract" in wordings else ()):
        by_split[split]["abstract"] = owl_wording(
            "abstract", ontology, templates, plan.seed, DEFAULT_STYLE, aliases, split
        )
    natural, reworded = wordings.get("natural"), job.rows("reworded")
    if reworded and isinstance(natural, EnglishWording):
        sentences = _sentences(contexts, candidates, natural)
        replies = {sentences[row["item_id"]]: row["text"] if row["status"] == OK else "" for row in reworded}
        natural.reworded, faults = accepted(natural.names, replies)
        counts.warn("sentences in the verbalizer's words, whose meaning is not proved", [], len(natural.reworded))
        for fault, cases in sorted(faults.items()):
            counts.warn(f"sentences left in the built-in words, as the verbalizer's wording {fault}", cases)
    counts.count("items", len(wordings) * sum(candidate.size for candidate in candidates))
    if "abstract" in wordings and axioms_depend_on_text(ontology):
        counts.warn("text values stay in the abstract setting, because axioms depend on their characters", [], 1)
    names = (
        Name(name, entity.value, entity.kind, wording.value_and_spelling(entity)[1])
        for name, wording in dict.fromkeys(pair for own in by_split.values() for pair in own.items())
        for entity in ontology.labels
    )
    part, maker = f"{plan.hops}hop", ProblemMaker(contexts, by_split, templates, suite.answers, splits)
    return Problems(part, maker.worded(candidates, f"{job['suite']}/{part}"), names, counts, OntologyItem)
