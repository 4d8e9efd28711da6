"""This kind's part of the report: ChaosBench-Logic's Tables 3 and 4, and the models' consistency."""

from collections import defaultdict

from entailbench.core.reply import model_label
from entailbench.kinds.paper_tables import chaosbench_tables
from entailbench.kinds.rules.commitments import CONTRADICTION, VIOLATION
from entailbench.metrics.presentation import (
    Dialogue,
    Link,
    Presentation,
    Transcripts,
    Turn,
    explorer_link,
    with_interval,
)
from entailbench.metrics.suite_metrics import SuiteMetrics, by_metric, with_spaces
from entailbench.results.tables import Row

_HEADLINE = ["mcc", "dialogue_accuracy", "contradiction_rate", "axiom_violation_rate"]
DIALOGUES_SHOWN = 100
_OUTCOMES = {CONTRADICTION: "contradicts another", VIOLATION: "breaks a rule, with others"}
_NOTE = "Half of the answers are yes, so chance is 50%, and the MCC, the correlation of answers and gold, is 0."
_DIALOGUE_NOTE = (
    " A dialogue is accurate if all its turns are. "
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
    link = explorer_link(conflict["group_id"], model=_run_of(conflict), setting=conflict["setting"])
    return Dialogue(title, with_spaces(conflict["setting"]), turns, link)


def _run_of(conflict: Row) -> str:
    return model_label(conflict["model"], conflict["mode"])


def _transcripts(suite: SuiteMetrics) -> list[Transcripts]:
    """Returns each model's inconsistent dialogues, with those that contradict themselves first."""
    by_run: dict[str, list[Row]] = defaultdict(list)
    for row in sorted(suite.diagnosis.get("dialogues", ()), key=lambda row: (bool(row["rules"]), row["group_id"])):
        by_run[_run_of(row)].append(row)
    found = []
    for run, rows in sorted(by_run.items()):
        if run not in suite.baselines:
            shown, kinds = list(map(_conflict_dialogue, rows[:DIALOGUES_SHOWN])), {row["kind"] for row in rows}
            note = f"{len(shown):,} of {len(rows):,} conflicts. The marked answers cannot hold together."
            links = [
                Link(f"Every answer that {outcome}", explorer_link(suite=suite.name, model=run, outcome=outcome))
                for kind, outcome in _OUTCOMES.items()
                if kind in kinds
            ]
            found.append(Transcripts(f"Where {run} is inconsistent", note, shown, links))
    return found


def _replies_in_conflict(suite: SuiteMetrics) -> dict[str, set[tuple[str, str, str, int]]]:
    found: dict[str, set[tuple[str, str, str, int]]] = defaultdict(set)
    for row in suite.diagnosis.get("dialogues", ()):
        found[_OUTCOMES[row["kind"]]].update((one, row["model"], row["mode"], row["repeat"]) for one in row["item_ids"])
    return found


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
    transcripts, marked = _transcripts(suite), _replies_in_conflict(suite)
    note = _NOTE + (_DIALOGUE_NOTE if "dialogue_accuracy" in suite.values("metric") else "")
    return Presentation(_HEADLINE, note, tables, transcripts=transcripts, findings=findings, marked_replies=marked)
