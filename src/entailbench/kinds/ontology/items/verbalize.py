"""The last stage of an ontology suite: from certified problems to a part's items."""

from collections.abc import Iterator, Sequence

from entailbench.core import seeds
from entailbench.core.funnel import Funnel
from entailbench.core.item import FREE_TEXT
from entailbench.core.part import Name, Part
from entailbench.core.reply import OK
from entailbench.core.splits import Splits
from entailbench.kinds.ontology.items.item import ItemWriter, OntologyItem
from entailbench.kinds.ontology.items.rewording import accepted
from entailbench.kinds.ontology.part_plan import PartPlan
from entailbench.kinds.ontology.questions.contexts import Contexts
from entailbench.kinds.ontology.questions.question import Problem
from entailbench.results.tables import Row
from entailbench.wording.names import axioms_depend_on_text
from entailbench.wording.settings import EnglishSetting, Setting, make_setting
from entailbench.wording.style import DEFAULT_STYLE
from entailbench.wording.templates import Templates


def _sentences(contexts: Contexts, problems: Sequence[Problem], natural: Setting) -> dict[str, str]:
    """Returns each different sentence of the natural setting, by a hash of its text."""
    axioms = {axiom for problem in problems for axiom in contexts.terms(problem)}
    texts = {*map(natural.statement, axioms), *(natural.question(q) for one in problems for q in one.questions)}
    return {seeds.digest(text)[:24]: text for text in sorted(texts)}


def rewording_prompts(plan: PartPlan, problems: Sequence[Problem], templates: Templates) -> Iterator[Row]:
    """Yields one prompt for each sentence, so that its wording is paid for once and is the same in every item."""
    natural = make_setting("natural", plan.ontology, templates, 0, plan.suite.style)
    for key, text in _sentences(Contexts(plan.ontology, plan.hops), problems, natural).items():
        yield {"item_id": key, "prompt": templates.fill("reword", sentence=text), "answer_type": FREE_TEXT}


def verbalize(
    plan: PartPlan,
    suite_name: str,
    problems: Sequence[Problem],
    templates: Templates,
    counts: Funnel,
    reworded: Sequence[Row] = (),
) -> Part:
    """Words each question in each setting. `reworded` has the verbalizer's replies to `rewording_prompts`."""
    ontology, suite, contexts = plan.ontology, plan.suite, Contexts(plan.ontology, plan.hops)
    aliases = sorted({alias for problem in problems if problem.decoy for alias in contexts.mask(problem).aliases})
    settings: dict[str, Setting] = {
        name: make_setting(name, ontology, templates, plan.seed, suite.style, aliases) for name in suite.settings
    }
    splits, by_split = Splits(suite.splits, plan.seed), dict[str | None, dict[str, Setting]]()
    for split in splits.names:
        by_split[split] = dict(settings)
        if split and "abstract" in settings:
            by_split[split]["abstract"] = make_setting(
                "abstract", ontology, templates, plan.seed, DEFAULT_STYLE, aliases, split
            )
    if reworded and isinstance(natural := settings["natural"], EnglishSetting):
        sentences = _sentences(contexts, problems, natural)
        replies = {sentences[row["item_id"]]: row["text"] if row["status"] == OK else "" for row in reworded}
        natural.reworded, faults = accepted(natural.names, replies)
        counts.warn("sentences in the verbalizer's words, whose meaning is not proved", [], len(natural.reworded))
        for fault, cases in sorted(faults.items()):
            counts.warn(f"sentences left in the built-in words, as the verbalizer's wording {fault}", cases)
    counts.count("items", len(settings) * sum(problem.size for problem in problems))
    if "abstract" in settings and axioms_depend_on_text(ontology):
        counts.warn("text values stay in the abstract setting, because axioms depend on their characters", [], 1)
    names = (
        Name(name, entity.value, entity.kind, setting.value_and_spelling(entity)[1])
        for name, setting in dict.fromkeys(pair for own in by_split.values() for pair in own.items())
        for entity in ontology.labels
    )
    writer = ItemWriter(contexts, by_split, templates, suite.answers, splits)
    items = splits.counted(writer.items(problems, f"{suite_name}/{plan.hops}hop"), counts)
    return Part(f"{plan.hops}hop", items, names, counts, OntologyItem)
