"""This kind's part of the report: ChaosBench-Logic's Tables 3 and 4, and the models' consistency."""

from collections import defaultdict

from entailbench.kinds.paper_tables import chaosbench_tables
from entailbench.metrics.presentation import Dialogue, Presentation, Transcripts, Turn, with_interval
from entailbench.metrics.suite_metrics import SuiteMetrics, by_metric
from entailbench.results.tables import Row

_HEADLINE = ["mcc", "dialogue_accuracy", "contradiction_rate", "axiom_violation_rate"]
DIALOGUES_SHOWN = 4
_NOTE = (
    "Half of the answers are yes, so chance is 50%, and the MCC, the correlation of answers and gold, is 0. "
    "A dialogue is accurate if all its turns are. "
    "It has a contradiction if its answers cannot all be true, and a violation if the rules forbid them. "
    "Lower is better for these two, but a reply with no answer commits to nothing: read them beside coverage."
)


def _conflict_dialogue(conflict: Row) -> Dialogue:
    title = f"Against the rules {'; '.join(conflict['rules'])}" if conflict["rules"] else "Against its own words"
    said = [{"true": "YES", "false": "NO"}.get(answer, "(no answer)") for answer in conflict["answers"]]
    turns = [
        Turn(question, said[number], bool(conflict["scores"][number]), number in conflict["turns"])
        for number, question in enumerate(conflict["questions"])
    ]
    return Dialogue(title, f"{conflict['setting']}, {conflict['mode']}", turns, conflict["group_id"])


def _transcripts(suite: SuiteMetrics) -> list[Transcripts]:
    """Returns a few of each model's inconsistent dialogues, with those that contradict themselves first."""
    by_model: dict[str, list[Row]] = defaultdict(list)
    for row in sorted(suite.diagnosis.get("dialogues", ()), key=lambda row: (bool(row["rules"]), row["group_id"])):
        by_model[row["model"]].append(row)
    note = "{} of {} conflicts. The marked answers cannot hold together. All are in `kinds/rules/conflicts.parquet`."
    return [
        Transcripts(
            f"Where {model} is inconsistent", note.format(len(shown), len(rows)), list(map(_conflict_dialogue, shown))
        )
        for model, rows in by_model.items()
        if model not in suite.baselines and (shown := rows[:DIALOGUES_SHOWN])
    ]


def present(suite: SuiteMetrics) -> Presentation:
    consistency = suite.table(
        "Consistency across all answers",
        "Where one answer settles another by the rules, implication consistency is how often the model keeps to it. "
        "The repair flips the fewest answers that make the rest consistent, without seeing the proved ones.",
        by_metric(["implication_consistency", "flip_rate", "accuracy_before_repair", "accuracy_after_repair"]),
    )
    findings = [
        f"{run} contradicts itself in {with_interval(cell)} of the dialogues."
        for run, cell in suite.ranking(metric="contradiction_rate")
    ]
    tables = [*chaosbench_tables(suite), consistency]
    return Presentation(_HEADLINE, _NOTE, tables, transcripts=_transcripts(suite), findings=findings)
