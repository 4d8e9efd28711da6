"""Builds a rules suite's one part."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cache

from entailbench.core.errors import NoItems
from entailbench.core.funnel import Funnel
from entailbench.core.item import ALL, PROOF
from entailbench.core.part import Part
from entailbench.core.splits import Splits
from entailbench.kinds.rules.answers import Answers
from entailbench.kinds.rules.config import CLOSED, MIRRORED_PAIR, MOST_TURNS, Settings
from entailbench.kinds.rules.items import ItemWriter, RulesItem
from entailbench.kinds.rules.sample import DIALOGUE, Group, sample_groups
from entailbench.logic.sat.rulebase import RuleBase
from entailbench.wording.templates import Templates

_NEEDS = {
    "multi_hop": "rules that chain, and entities that are counterexamples",
    "counterfactual": "an entity whose `regimes` differ",
    "bias": "`misconceptions`, with entities that have their cues",
}


def build_part(base: RuleBase, name: str, suite: Settings, seed: int, templates: Templates, counts: Funnel) -> Part:
    """Draws the questions, proves their answers, and words them."""
    answers = Answers(base)
    counts.count("predicates", len(base.predicates))
    counts.count("rules, one per conclusion or excluded pair", len(base.rules))
    counts.count("entities", len(base.document.entities))
    counts.count("entities in their regimes", len(base.cases))
    unknown = len(base.cases) * len(base.predicates) - len(base.values)
    counts.count("values that are unknown or disputed, and not asked", unknown)
    splits, settings = Splits(suite.splits, seed), suite.settings_for(is_policy=False)
    writers = {one: ItemWriter(answers, templates, name, seed, suite.answers == PROOF, one) for one in splits.names}

    def split_of(subject: str) -> str | None:
        return splits.of(base.cases[subject].entity if subject in base.cases else subject)

    groups = sample_groups(answers, suite.families, suite.sample, seed, cache(split_of))
    written = _items([(group, writers[split_of(group.subject)]) for group in groups], suite, counts)
    items = list(splits.counted(written, counts))
    if not items:
        raise NoItems(
            "The rule base yields no question. Raise `sample`, or add entities that differ in a predicate: "
            "questions are drawn in pairs, one true and one false."
        )
    # Sorting by setting makes neighbouring prompts start alike, so that a provider's cache can serve them.
    items.sort(key=lambda item: settings.index(item.setting))
    _count_questions(items, suite, counts)
    return Part(
        ALL,
        items,
        dict.fromkeys(one for writer in writers.values() for one in writer.names(settings)),
        counts,
        RulesItem,
    )


def _items(groups: Sequence[tuple[Group, ItemWriter]], suite: Settings, counts: Funnel) -> Iterator[RulesItem]:
    """Yields the groups' items, and their mirrors if those are wanted, for as long as `sample` has room."""
    settings = suite.settings_for(is_policy=False)
    plain = [setting for setting in settings if setting == CLOSED or not suite.mirrors]
    mirrored = [setting for setting in settings if setting not in plain]
    room, unmirrored, lacks_mirrors = suite.sample or math.inf, [], bool(mirrored)
    for group, writer in groups:
        items, mirrors = list(writer.items(group, plain)), []
        if mirrored and group.family != DIALOGUE:
            items += (mirrors := writer.mirrored_items(group, mirrored))
            unmirrored += [] if mirrors else [f"{group.family}: {group.questions[0][0].form}"]
        size, lacks_mirrors = len({item.question_id for item in items}), lacks_mirrors and not mirrors
        if lacks_mirrors and room - size < MIRRORED_PAIR:  # A small sample keeps its room for a group in every setting.
            continue
        if (room := room - size) < 0:
            break
        yield from items
    counts.warn("pairs of questions that could not be mirrored, as no one rule or fact decides them", unmirrored)
    if DIALOGUE in suite.families:
        counts.warn("settings with no dialogues, as those cannot be mirrored", mirrored)


def _count_questions(items: Sequence[RulesItem], suite: Settings, counts: Funnel) -> None:
    """Records each family's size, and warns of empty families, uneven answers and a shortfall against `sample`."""
    families, sample, questions = suite.families, suite.sample, {item.question_id: item for item in items}.values()
    sizes = Counter(item.family for item in questions)
    for family in families:
        counts.count(f"{family} questions", sizes[family])
    counts.count("dialogues", len({item.group_id for item in questions if item.family == DIALOGUE}))
    counts.count("items, all certified", len(items))
    or_sample = ", or a larger `sample`" if sample else ""
    reasons = _NEEDS | (
        {DIALOGUE: CLOSED} if suite.mirrors and CLOSED not in suite.settings_for(is_policy=False) else {}
    )
    missing = [name for name in families if not sizes[name]]
    needs = [f"{name}, which needs {reasons.get(name, 'more entities')}{or_sample}" for name in missing]
    counts.warn("families with no question", needs)
    yeses = Counter(item.family for item in questions if item.gold == ["true"])
    uneven = [name for name, size in sizes.items() if abs(yeses[name] / size - 0.5) > 0.05]
    shares = [f"{name}: {yeses[name]} of {sizes[name]}" for name in uneven]
    counts.warn("families whose share of yes is not within 45-55%", shares)
    if sample and sample - sizes.total() >= MOST_TURNS:
        counts.warn("questions short of `sample`, as the rule base has no more", [], sample - sizes.total())
