"""The report's tables in the layout of LLM-ORBench's and ChaosBench-Logic's papers. Several kinds show them."""

from entailbench.core.item import ALL
from entailbench.metrics.presentation import Line, Presentation, Table
from entailbench.metrics.suite_metrics import SuiteMetrics, by_metric, in_order
from entailbench.tasks.registry import task_of, tasks

_METRICS = {"accuracy": "accuracy", "calibration": "confidence score", "hallucination": "hallucination"}


def _question_counts_table(suite: SuiteMetrics) -> Table:
    questions, lines = suite.items.drop_duplicates("question_id"), []
    answer_types = sorted(questions["answer_type"].unique(), key=list(tasks()).index)
    for part in in_order(questions["part"]):
        own = questions[questions["part"] == part]
        counts = [int((own["answer_type"] == name).sum()) for name in answer_types]
        lines.append(Line([part, *counts, len(own), own["concept_id"].fillna(own["group_id"]).nunique()]))
    columns = ["part", *(task_of(name).title for name in answer_types), "questions", "roots"]
    return Table("Questions", "As in LLM-ORBench's Table 2.", columns, lines)


def _score_tables(suite: SuiteMetrics, scoring: str = "strict", note: str = "") -> list[Table]:
    """Returns one table for each answer type, in the layout of LLM-ORBench's Table 3."""
    note = f"As in LLM-ORBench's Table 3, whose confidence score is our calibration. {note}".strip()
    tables = []
    for answer_type in suite.values("answer_type"):
        title = f"{task_of(answer_type).title.capitalize()} questions, {scoring} scoring"
        only = {"answer_type": answer_type, "scoring": scoring}
        columns = {
            f"{heading} {part}".removesuffix(f" {ALL}"): {"metric": metric, "part": part, **only}
            for metric, heading in _METRICS.items()
            for part in suite.values("part") or [ALL]
        }
        tables.append(suite.table(title, note, columns, suite.values("setting"), with_baselines=not suite.contenders))
    return tables


def chaosbench_tables(suite: SuiteMetrics) -> list[Table]:
    families = suite.slices("family=") | {"whole dialogues": {"metric": "dialogue_accuracy"}}
    ranked = {name: suite.ranking(**only) for name, only in families.items()}
    lines = [
        Line([name, ", ".join(run for run, cell in own if cell.value == own[0][1].value), own[0][1]])
        for name, own in ranked.items()
        if own
    ]
    note = "As in ChaosBench-Logic's Table 4, among the models that were asked the same items. The lead may be chance."
    best_models = Table("The best model in each family", note, ["family", "model", "accuracy"], lines)
    title, note = "Items and dialogues", "As in ChaosBench-Logic's Table 3."
    columns = by_metric(["accuracy", "dialogue_accuracy"])
    accuracies = suite.table(title, note, columns, suite.values("setting"), with_baselines=not suite.contenders)
    return [accuracies, best_models]


def orbench_presentation(suite: SuiteMetrics) -> Presentation:
    """Returns LLM-ORBench's Tables 2 and 3. If the suite was also scored as the paper did, both ways are shown."""
    if "paper" not in suite.values("scoring"):
        return Presentation(tables=[_question_counts_table(suite), *_score_tables(suite)])
    loose = "This is the paper's own scoring: it drops replies with no stored answer, and matches names loosely."
    strict = "Here every reply counts, and only whole names match. The gold is still the published one."
    both = [*_score_tables(suite, "paper", loose), *_score_tables(suite, note=strict)]
    return Presentation(tables=[_question_counts_table(suite), *both])


def chaosbench_presentation(suite: SuiteMetrics) -> Presentation:
    note = "The gold is the published one. A dialogue is accurate if all its turns are."
    return Presentation(["mcc", "dialogue_accuracy"], note, chaosbench_tables(suite))
