"""The workflow steps of a rules suite."""

from collections import Counter
from pathlib import Path

from entailbench import tables
from entailbench.errors import UserError
from entailbench.suites.funnel import Funnel
from entailbench.suites.rules.answers import Answers
from entailbench.suites.rules.config import MOST_TURNS
from entailbench.suites.rules.items import ITEMS, ItemWriter
from entailbench.suites.rules.rulebase import RuleBase
from entailbench.suites.rules.sample import DIALOGUE, sample_groups
from entailbench.suites.yes_no import prompt_row
from entailbench.templates import Templates

_NEEDS = {
    "multi_hop": "rules that chain, and entities that are counterexamples",
    "counterfactual": "an entity whose `regimes` differ",
    "bias": "`misconceptions`, with entities that have their cues",
}


@tables.without_frames
def build(
    sources: Path,
    wording: Path,
    suite: str,
    sample: int | None,
    settings: list[str],
    families: list[str],
    seed: int,
    items: Path,
    prompts: Path,
    names: Path,
    funnel: Path,
) -> None:
    """Draw the questions, prove their answers, and word them."""
    base, steps = RuleBase(tables.read(sources)), Funnel()
    answers, templates = Answers(base), Templates(wording)
    steps.count("predicates", len(base.predicates))
    steps.count("rules, one per conclusion or excluded pair", len(base.rules))
    steps.count("entities", len(base.document.entities))
    steps.count("entities in their regimes", len(base.cases))
    steps.count(
        "values that are unknown or disputed, and not asked", len(base.cases) * len(base.predicates) - len(base.values)
    )
    groups = sample_groups(answers, families, sample, seed)
    if not groups:
        raise UserError(
            f"suites.{suite} yields no question. Raise `sample`, or add entities that differ in a predicate: "
            "every question needs a twin with the other answer."
        )
    writer = ItemWriter(answers, templates, suite, seed)
    # By setting, so that neighbouring prompts start alike, and a provider's cache can serve them.
    rows = sorted(
        (row for group in groups for row in writer.rows(group, settings)),
        key=lambda row: settings.index(row["setting"]),
    )
    tables.write(items, ITEMS, rows)
    tables.write(prompts, tables.PROMPTS, (prompt_row(templates, row) for row in rows))
    tables.write(names, tables.NAMES, writer.names(settings))
    sizes = Counter(group.family for group in groups for _ in group.questions)
    for family in families:
        steps.count(f"{family} questions", sizes[family])
    steps.count("dialogues", sum(group.family == DIALOGUE for group in groups))
    steps.count("items, all certified", len(rows))
    needs = [
        f"{name}, which needs {_NEEDS.get(name, 'more entities')}{', or a larger `sample`' * bool(sample)}"
        for name in families
        if not sizes[name]
    ]
    steps.warn("families with no question", needs)
    yeses = Counter(group.family for group in groups for _, answer in group.questions if answer)
    uneven = [
        f"{name}: {yeses[name]} of {size}" for name, size in sizes.items() if abs(yeses[name] / size - 0.5) > 0.05
    ]
    steps.warn("families whose share of yes is not within 45-55%", uneven)
    if sample and sample - sizes.total() >= MOST_TURNS:
        steps.warn("questions short of `sample`, as the rule base has no more", [], sample - sizes.total())
    steps.save(funnel, suite, "all")


def diagnose(
    items: list[Path],
    scores: list[Path],
    sources: list[Path],
    baselines: list[str],
    metrics: Path,
    sections: Path,
    conflicts: Path,
    flips: Path,
) -> None:
    """Find where each model contradicts itself or the rules, and the fewest answers that would mend that."""
    from entailbench.suites.rules.diagnosis import write_diagnosis  # Building has no need of pandas.

    write_diagnosis(items, scores, sources, baselines, metrics, sections, conflicts, flips)
