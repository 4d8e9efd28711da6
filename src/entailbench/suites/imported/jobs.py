"""The workflow step of an imported suite."""

from pathlib import Path

from entailbench import tables
from entailbench.errors import UserError
from entailbench.models.selection import groups_within
from entailbench.suites.funnel import Funnel
from entailbench.suites.imported import chaosbench
from entailbench.suites.rules.rulebase import RuleBase
from entailbench.suites.yes_no import prompt_row
from entailbench.templates import Templates


def read_chaosbench(
    sources: Path,
    rules: list[Path],
    wording: Path,
    suite: str,
    sample: int | None,
    seed: int,
    items: Path,
    prompts: Path,
    funnel: Path,
) -> None:
    """Take a release's questions and answers as they are, and say what is wrong with them."""
    base = RuleBase([{"name": str(path), "content": path.read_bytes()} for path in rules])
    steps, templates = Funnel(), Templates(wording)
    rows = chaosbench.read_items(tables.read(sources), base, suite, steps)
    if not rows:
        raise UserError(
            f"suites.{suite}.source has no question with a yes or no answer. Name the release's .jsonl files."
        )
    if sample:
        chosen = groups_within((row["group_id"] for row in rows), sample, seed, "sample")
        rows = [row for row in rows if row["group_id"] in chosen]
    steps.count("items", len(rows))
    steps.count("items whose published answer is yes", sum(row["gold"] == ["true"] for row in rows))
    tables.write(items, tables.ITEMS, rows)
    tables.write(prompts, tables.PROMPTS, (prompt_row(templates, row) for row in rows))
    steps.save(funnel, suite, "all")
