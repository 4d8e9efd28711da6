"""Draws the problems of a rules suite whose source is a plain rule base."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cache

from entailbench.core.errors import NoItems
from entailbench.core.funnel import Funnel
from entailbench.core.item import ALL
from entailbench.core.splits import Splits
from entailbench.kinds.rules.config import CLOSED, MIRRORED_PAIR, MOST_TURNS, PAPER_FAMILIES, Settings
from entailbench.kinds.rules.golds import Golds
from entailbench.kinds.rules.problems import ProblemMaker, RulesItem
from entailbench.kinds.rules.sample import DIALOGUE, QuestionGroup, sample_groups
from entailbench.kinds.stages.problems import Problems, Worded
from entailbench.logic.sat.rulebase import RuleBase
from entailbench.problems.problem import Problem

_LACKS = {
    "refutations": "only a policy's cases can lack a fact. List in `outcomes` the predicates that the rules decide.",
    "candidates": "only a generated suite, or a policy with `results`, has candidates to choose among; use binary",
}
_ABOUT_ONE_FACT = ["atomic", "multi_hop", "counterfactual", "bias"]
_NEEDS = {
    "multi_hop": "rules that chain, and entities that are counterexamples",
    "counterfactual": "an entity whose `regimes` differ",
    "bias": "`misconceptions`, with entities that have their cues",
}


def draw_problems(base: RuleBase, name: str, suite: Settings, seed: int) -> Problems:
    """Draws the questions, proves their answers, and words them."""
    answers, counts = Golds(base), Funnel()
    if suite.is_stepwise and suite.families == PAPER_FAMILIES:
        suite = suite.model_copy(update={"families": _ABOUT_ONE_FACT})
    counts.count("predicates", len(base.predicates))
    counts.count("rules, one per conclusion or excluded pair", len(base.rules))
    counts.count("entities", len(base.document.entities))
    counts.count("entities in their regimes", len(base.cases))
    unknown = len(base.cases) * len(base.predicates) - len(base.values)
    counts.count("values that are unknown or disputed, and not asked", unknown)
    splits, settings = Splits(suite.splits, seed), suite.settings_for(is_policy=False)
    makers = {split: ProblemMaker(answers, name, seed, split) for split in splits.names}

    def split_of(subject: str) -> str | None:
        return splits.of(base.cases[subject].entity if subject in base.cases else subject)

    def drawn() -> Iterator[Worded]:
        groups = sample_groups(answers, suite.families, suite.sample, seed, cache(split_of))
        worded = list(_within_sample([(group, makers[split_of(group.subject)]) for group in groups], suite, counts))
        if not worded:
            raise NoItems(
                "The rule base yields no question. Raise `sample`, or add entities that differ in a predicate: "
                "questions are drawn in pairs, one true and one false."
            )
        _count_questions([problem for problem, _ in worded], suite, counts)
        # Sorting by setting makes neighbouring prompts start alike, so that a provider's cache can serve them.
        yield from sorted(worded, key=lambda pair: settings.index(pair[1].name))

    names = dict.fromkeys(one for maker in makers.values() for one in maker.names(settings))
    return Problems(ALL, drawn(), names, counts, RulesItem, _LACKS)


def _within_sample(
    groups: Sequence[tuple[QuestionGroup, ProblemMaker]], suite: Settings, counts: Funnel
) -> Iterator[Worded]:
    """Yields the groups' problems, and their mirrors if those are wanted, for as long as `sample` has room."""
    settings = suite.settings_for(is_policy=False)
    plain = [setting for setting in settings if setting == CLOSED or not suite.mirrors]
    mirrored = [setting for setting in settings if setting not in plain]
    room, unmirrored, lacks_mirrors = suite.sample or math.inf, [], bool(mirrored)
    for group, maker in groups:
        worded, mirrors = list(maker.unmirrored(group, plain)), []
        if mirrored and group.family != DIALOGUE:
            mirrors = list(maker.mirrored(group, mirrored))
            unmirrored += [] if mirrors else [f"{group.family}: {group.questions[0][0].form}"]
        size = len({problem.question_id for problem, _ in worded + mirrors})
        lacks_mirrors = lacks_mirrors and not mirrors
        if lacks_mirrors and room - size < MIRRORED_PAIR:  # A small sample keeps its room for a group in every setting.
            continue
        room -= size
        if room < 0:
            break
        yield from worded + mirrors
    counts.warn("pairs of questions that could not be mirrored, as no one rule or fact decides them", unmirrored)
    if DIALOGUE in suite.families:
        counts.warn("settings with no dialogues, as those cannot be mirrored", mirrored)


def _count_questions(problems: Sequence[Problem], suite: Settings, counts: Funnel) -> None:
    """Records each family's size, and warns of empty families, uneven answers and a shortfall against `sample`."""
    families, sample, questions = suite.families, suite.sample, {one.question_id: one for one in problems}.values()
    sizes = Counter(one.family for one in questions)
    for family in families:
        counts.count(f"{family} questions", sizes[family])
    counts.count("dialogues", len({one.group_id for one in questions if one.family == DIALOGUE}))
    counts.count("items, all certified", len(problems))
    or_sample = ", or a larger `sample`" if sample else ""
    reasons = _NEEDS | (
        {DIALOGUE: CLOSED} if suite.mirrors and CLOSED not in suite.settings_for(is_policy=False) else {}
    )
    missing = [name for name in families if not sizes[name]]
    needs = [f"{name}, which needs {reasons.get(name, 'more entities')}{or_sample}" for name in missing]
    counts.warn("families with no question", needs)
    yeses = Counter(one.family for one in questions if one.answer.proved)
    uneven = [name for name, size in sizes.items() if abs(yeses[name] / size - 0.5) > 0.05]
    shares = [f"{name}: {yeses[name]} of {sizes[name]}" for name in uneven]
    counts.warn("families whose share of yes is not within 45-55%", shares)
    if sample and sample - sizes.total() >= MOST_TURNS:
        counts.warn("questions short of `sample`, as the rule base has no more", [], sample - sizes.total())
