"""Builds a rules suite's one part."""

from collections import Counter
from collections.abc import Sequence

from entailbench.core.errors import UserError
from entailbench.core.funnel import Funnel
from entailbench.core.item import ALL
from entailbench.core.part import Part
from entailbench.kinds.rules.answers import Answers
from entailbench.kinds.rules.config import CLOSED, MOST_TURNS, Settings
from entailbench.kinds.rules.items import ItemWriter, RulesItem
from entailbench.kinds.rules.sample import DIALOGUE, Group, sample_groups
from entailbench.logic.sat.rulebase import RuleBase
from entailbench.wording.templates import Templates

_NEEDS = {
    "multi_hop": "rules that chain, and entities that are counterexamples",
    "counterfactual": "an entity whose `regimes` differ",
    "bias": "`misconceptions`, with entities that have their cues",
}


def build_part(base: RuleBase, name: str, suite: Settings, seed: int, templates: Templates) -> Part:
    """Draws the questions, proves their answers, and words them."""
    answers, counts = Answers(base), Funnel()
    counts.count("predicates", len(base.predicates))
    counts.count("rules, one per conclusion or excluded pair", len(base.rules))
    counts.count("entities", len(base.document.entities))
    counts.count("entities in their regimes", len(base.cases))
    unknown = len(base.cases) * len(base.predicates) - len(base.values)
    counts.count("values that are unknown or disputed, and not asked", unknown)
    plain = [setting for setting in suite.settings if setting == CLOSED or not suite.mirrors]
    mirrored = [setting for setting in suite.settings if setting not in plain]
    families = [name for name in suite.families if plain or name != DIALOGUE]
    # A pair gives four mirrors and, in the closed book, its own two questions.
    most = suite.sample and suite.sample // ((2 if mirrored else 0) + (1 if plain else 0))
    groups = sample_groups(answers, families, most, seed)
    if not groups:
        raise UserError(
            f"suites.{name} yields no question. Raise `sample`, or add entities that differ in a predicate: "
            "questions are drawn in pairs, one true and one false."
        )
    explains_labels = suite.mirrors if suite.explain_labels is None else suite.explain_labels
    writer = ItemWriter(answers, templates, name, seed, explains_labels)
    items = [item for group in groups for item in writer.items(group, plain)]
    if mirrored:
        items += _mirrored_items(writer, groups, mirrored, counts)
        if DIALOGUE in suite.families:
            counts.warn("dialogues cannot be mirrored, so they are asked only closed book; settings without", mirrored)
    if not items:
        raise UserError(f"suites.{name} has no question that one rule or fact decides. Remove `mirrors`.")
    # Sorting by setting makes neighbouring prompts start alike, so that a provider's cache can serve them.
    items.sort(key=lambda item: list[str](suite.settings).index(item.setting))
    _count_questions(groups, families, most, len(items), counts)
    return Part(ALL, items, writer.names(suite.settings), counts, RulesItem)


def _mirrored_items(
    writer: ItemWriter, groups: Sequence[Group], settings: Sequence[str], counts: Funnel
) -> list[RulesItem]:
    found = [(group, writer.mirrored_items(group, settings)) for group in groups if group.family != DIALOGUE]
    counts.count("groups of mirrors", sum(bool(items) for _, items in found))
    failed = [f"{group.family}: {group.questions[0][0].form}" for group, items in found if not items]
    counts.warn("pairs of questions that could not be mirrored, as no one rule or fact decides them", failed)
    return [item for _, items in found for item in items]


def _count_questions(
    groups: Sequence[Group], families: Sequence[str], sample: int | None, items: int, counts: Funnel
) -> None:
    """Records each family's size, and warns of empty families, uneven answers and a shortfall against `sample`."""
    sizes = Counter(group.family for group in groups for _ in group.questions)
    for family in families:
        counts.count(f"{family} questions", sizes[family])
    counts.count("dialogues", sum(group.family == DIALOGUE for group in groups))
    counts.count("items, all certified", items)
    or_sample = ", or a larger `sample`" if sample else ""
    missing = [name for name in families if not sizes[name]]
    needs = [f"{name}, which needs {_NEEDS.get(name, 'more entities')}{or_sample}" for name in missing]
    counts.warn("families with no question", needs)
    yeses = Counter(group.family for group in groups for _, answer in group.questions if answer)
    uneven = [name for name, size in sizes.items() if abs(yeses[name] / size - 0.5) > 0.05]
    shares = [f"{name}: {yeses[name]} of {sizes[name]}" for name in uneven]
    counts.warn("families whose share of yes is not within 45-55%", shares)
    if sample and sample - sizes.total() >= MOST_TURNS:
        counts.warn("questions short of `sample`, as the rule base has no more", [], sample - sizes.total())
