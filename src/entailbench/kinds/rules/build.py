"""Builds a rules suite's one part."""

from collections import Counter
from collections.abc import Sequence

from entailbench.core.errors import UserError
from entailbench.core.funnel import Funnel
from entailbench.core.item import ALL
from entailbench.core.part import Part
from entailbench.kinds.rules.answers import Answers
from entailbench.kinds.rules.config import MOST_TURNS, Settings
from entailbench.kinds.rules.items import ItemWriter, RulesItem
from entailbench.kinds.rules.sample import DIALOGUE, Group, sample_groups
from entailbench.kinds.templates import Templates
from entailbench.logic.sat.rulebase import RuleBase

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
    groups = sample_groups(answers, suite.families, suite.sample, seed)
    if not groups:
        raise UserError(
            f"suites.{name} yields no question. Raise `sample`, or add entities that differ in a predicate: "
            "questions are drawn in pairs, one true and one false."
        )
    writer = ItemWriter(answers, templates, name, seed)
    items = [item for group in groups for item in writer.items(group, suite.settings)]
    # Sorting by setting makes neighbouring prompts start alike, so that a provider's cache can serve them.
    items.sort(key=lambda item: list[str](suite.settings).index(item.setting))
    _count_questions(groups, suite, counts)
    return Part(ALL, items, writer.names(suite.settings), counts, RulesItem)


def _count_questions(groups: Sequence[Group], suite: Settings, counts: Funnel) -> None:
    """Records each family's size, and warns of empty families, uneven answers and a shortfall against `sample`."""
    families, sample = suite.families, suite.sample
    sizes = Counter(group.family for group in groups for _ in group.questions)
    for family in families:
        counts.count(f"{family} questions", sizes[family])
    counts.count("dialogues", sum(group.family == DIALOGUE for group in groups))
    counts.count("items, all certified", sizes.total() * len(suite.settings))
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
