"""Finds the facts that each model fails to look up before it decides, and words that for the report."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

from entailbench.core.item import INQUIRY
from entailbench.core.reply import model_label
from entailbench.metrics.presentation import Line, Link, Number, Table, explorer_link
from entailbench.metrics.suite_metrics import SuiteMetrics, by_metric
from entailbench.results import tables
from entailbench.results.tables import INT, TEXT, Row

ITEM_FIELDS = ["item_id", "predicate", "needed"]
# `matters` counts the answered inquiries about the outcome that need the fact, and `skipped` those that lacked it.
UNCHECKED = tables.schema(
    **dict.fromkeys(["suite", "model", "mode", "outcome", "fact"], TEXT), matters=INT, skipped=INT, item_id=TEXT
)
MOST_LINES, MOST_FINDINGS, FEWEST_SKIPS = 12, 2, 2
_HABITS = {  # By metric: from which value it is a finding, and its words.
    "lucky_guess": (0.05, "is right only by luck in {} of its inquiries"),
    "spare_look_ups": (1, "makes {} look-ups in each inquiry after the answer is forced"),
    "faulty_calls": (0.1, "makes {} faulty calls in each inquiry"),
    "truncated": (0.05, "runs out of turns or tokens in {} of its inquiries"),
}


def unchecked(items: Iterable[Row], scores: Iterable[Row]) -> Iterator[Row]:
    known = {item["item_id"]: item for item in items}
    matters, skipped, examples = Counter[tuple[str, ...]](), Counter[tuple[str, ...]](), dict[tuple[str, ...], str]()
    for score in (score for score in scores if score["answer"] and score["looked_up"] is not None):
        item = known[score["item_id"]]
        for fact in item["needed"]:
            key = score["suite"], score["model"], score["mode"], item["predicate"], fact
            matters[key] += 1
            if fact not in score["looked_up"]:
                skipped[key] += 1
                examples.setdefault(key, item["item_id"])
    for own, count in skipped.items():
        yield dict(zip(UNCHECKED.names, (*own, matters[own], count, examples[own]), strict=True))


def _rows_of(suite: SuiteMetrics, run: str) -> Sequence[Row]:
    rows = (row for row in suite.diagnosis.get("unchecked", ()) if model_label(row["model"], row["mode"]) == run)
    return sorted(rows, key=lambda row: (-(row["skipped"] ** 2) / row["matters"], row["outcome"], row["fact"]))


def inquiry_tables(suite: SuiteMetrics) -> list[Table]:
    names = ["accuracy", "label_accuracy", "lucky_guess", "spare_look_ups", "faulty_calls", "truncated"]
    note = (
        "Accuracy needs the right answer, and look-ups that force it. A lucky guess is right without those. The "
        "next two are counts for each answered inquiry: look-ups after the answer was forced, and calls that got an "
        "error. An inquiry is truncated if it ran out of turns or tokens."
    )
    lines = [
        Line(
            [
                *(run, row["outcome"], row["fact"], row["matters"]),
                Number(row["skipped"] / row["matters"], f"{row['skipped'] / row['matters']:.0%}"),
                Link("an example", explorer_link(row["item_id"], model=run)),
            ]
        )
        for run in suite.contenders
        for row in _rows_of(suite, run)[:MOST_LINES]
    ]
    columns = ["model", "deciding on", "fact", "cases where it matters", "not checked", "see"]
    matter = "A fact matters in a case if all the other facts together do not force the answer."
    return [
        suite.table("Inquiries", note, by_metric(names, answer_type=INQUIRY)),
        Table("Facts that were not checked", matter, columns, lines),
    ]


def inquiry_findings(suite: SuiteMetrics) -> Iterator[str]:
    for run in suite.contenders:
        for row in (row for row in _rows_of(suite, run)[:MOST_FINDINGS] if row["skipped"] >= FEWEST_SKIPS):
            share = f"{row['skipped'] / row['matters']:.0%} of the {row['matters']:,} cases"
            yield f"{run} decides on {row['outcome']} without checking {row['fact']} in {share} where it matters."
        cells = {name: suite.cell(run, metric=name, answer_type=INQUIRY) for name in _HABITS}
        yield from (
            f"{run} {_HABITS[name][1].format(cell)}."
            for name, cell in cells.items()
            if cell and cell.value >= _HABITS[name][0]
        )
