"""The report's tables in the layout of LLM-ORBench's and ChaosBench-Logic's papers. Several kinds show them."""

from entailbench.answers.registry import ANSWER_TYPES
from entailbench.core.item import ALL
from entailbench.metrics.presentation import Line, Presentation, Table
from entailbench.metrics.suite_metrics import SuiteMetrics, by_metric, in_order

_METRICS = {"accuracy": "accuracy", "calibration": "confidence score", "hallucination": "hallucination"}


def orbench_sizes(suite: SuiteMetrics) -> Table:
    questions, lines = suite.items.drop_duplicates("question_id"), []
    kinds = sorted(questions["answer_type"].unique(), key=list(ANSWER_TYPES).index)
    for part in in_order(questions["part"]):
        own = questions[questions["part"] == part]
        counts = [int((own["answer_type"] == kind).sum()) for kind in kinds]
        lines.append(Line([part, *counts, len(own), own["group_id"].nunique()]))
    columns = ["part", *(ANSWER_TYPES[kind].title for kind in kinds), "questions", "roots"]
    return Table("Questions", "As in LLM-ORBench's Table 2.", columns, lines)


def orbench_performance(suite: SuiteMetrics, scoring: str = "strict", note: str = "") -> list[Table]:
    return [
        suite.table(
            f"{ANSWER_TYPES[kind].title.capitalize()} questions, {scoring} scoring",
            f"As in LLM-ORBench's Table 3, whose confidence score is our calibration. {note}".strip(),
            {
                f"{title} {part}".removesuffix(f" {ALL}"): {
                    "metric": metric,
                    "part": part,
                    "answer_type": kind,
                    "scoring": scoring,
                }
                for metric, title in _METRICS.items()
                for part in suite.values("part") or [ALL]
            },
            suite.values("setting"),
            with_baselines=not suite.contenders,
        )
        for kind in suite.values("answer_type")
    ]


def chaosbench_tables(suite: SuiteMetrics) -> list[Table]:
    families = suite.slices("family=") | {"whole dialogues": {"metric": "dialogue_accuracy"}}
    ranked = {name: suite.ranking(**only) for name, only in families.items()}
    lines = [
        Line([name, ", ".join(run for run, cell in own if cell.value == own[0][1].value), own[0][1]])
        for name, own in ranked.items()
        if own
    ]
    note = "As in ChaosBench-Logic's Table 4, among the models that were asked the same items. The lead may be chance."
    return [
        suite.table(
            "Items and dialogues",
            "As in ChaosBench-Logic's Table 3.",
            by_metric(["accuracy", "dialogue_accuracy"]),
            suite.values("setting"),
            with_baselines=not suite.contenders,
        ),
        Table("The best model in each family", note, ["family", "model", "accuracy"], lines),
    ]


def orbench_presentation(suite: SuiteMetrics) -> Presentation:
    """Returns LLM-ORBench's Tables 2 and 3. If the suite was also scored as the paper did, both ways are shown."""
    if "paper" not in suite.values("scoring"):
        return Presentation(tables=[orbench_sizes(suite), *orbench_performance(suite)])
    loose = "This is the paper's own scoring: it drops replies with no stored answer, and matches names loosely."
    strict = "Here every reply counts, and only whole names match. The gold is still the published one."
    both = [*orbench_performance(suite, "paper", loose), *orbench_performance(suite, note=strict)]
    return Presentation(tables=[orbench_sizes(suite), *both])


def chaosbench_presentation(suite: SuiteMetrics) -> Presentation:
    note = "The gold is the published one. A dialogue is accurate if all its turns are."
    return Presentation(["mcc", "dialogue_accuracy"], note, chaosbench_tables(suite))
