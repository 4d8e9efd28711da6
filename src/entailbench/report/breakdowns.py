"""The tables of metrics that every suite gets."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from entailbench.core.item import ALL, DERIVATION, MIRRORED, PROOF
from entailbench.metrics.measures import FAILURES
from entailbench.metrics.presentation import Line, Number, Table
from entailbench.metrics.suite_metrics import Filter, SuiteMetrics, by_metric, with_spaces
from entailbench.tasks.registry import task_of

_OVERVIEW = {  # By a word in the heading of the column that the sentence explains.
    "accuracy": "A label scores 1 or 0.",
    "inferred": "Inferred questions need reasoning.",
    "hallucination": "A list of names gets partial credit: its overlap (Jaccard) with the gold. Hallucination is the "
    "share of named members that are wrong.",
    "calibration": "Calibration is how near the stated confidence is to the accuracy, and is 0 for a reply that "
    "states none.",
    "coverage": "Coverage is the share of replies that could be read; the rest score 0.",
}
_MIRRORS = (
    " Mirrors ask one question of nearly the same context, with different answers. Group accuracy is the share of "
    "groups whose every mirror is right."
)
DEPTH = "Depth counts the steps of the proof, and 0 is a stated fact. An item with no depth is left out."
_NOTES = {
    "depth": DEPTH,
    "evidence": "Entailed facts follow. Refuted ones are contradicted, and undetermined ones are left open.",
    "size": "The size of the subgraph that the question is about.",
    "branch": "The top-level branch of the taxonomy that the question's subject is in.",
    "facts_joined": "How many of the context's assertions the proof joins.",
    "true_in_source": "Among the facts that their context does not entail: whether the whole source does.",
}
_AXIOM_TAGS = {
    "D": "assertion",
    "H": "hierarchy",
    "T": "transitive",
    "S": "symmetric",
    "A": "asymmetric",
    "J": "disjoint",
    "N": "chain or rule",
    "E": "existential",
    "∩": "intersection",
    "I": "inverse",
    "F": "functional",
    "V": "reflexive",
    "Y": "irreflexive",
    "Q": "equivalence",
    "R": "domain or range",
    "C": "cardinality",
    "L": "universal",
    "\u222a": "union",
    "M": "several that are no assertions",
}
_OTHER_TAGS = {  # Those of rule bases and taxonomies.
    "one_rule": "a valid inference by a single rule",
    "chain": "a valid inference that takes several rules",
    "converse": "the fallacy of reading a rule backwards",
    "inverse": "the fallacy of denying a rule's conclusion because its condition fails",
    "trap": "a common belief suggests the wrong answer",
    "control": "the same belief suggests the right answer",
    "subclass": "the fact rests on a link from a class to a broader one",
    "instance": "the fact rests on a link from an instance to its class",
}


class Usage(NamedTuple):
    """One model's requests for a purpose other than scoring. `totals` are by column, over the `counted` requests."""

    model: str
    purpose: str
    requests: int
    counted: int
    totals: Mapping[str, float]


def _nonzero_metrics(suite: SuiteMetrics, names: Iterable[str]) -> list[str]:
    return [name for name in names if any((cell := suite.cell(run, metric=name)) and cell.value for run in suite.runs)]


def overview(suite: SuiteMetrics, headline: Sequence[str], note: str) -> Table:
    """Returns the suite's main table. It shows the `headline` metrics, or else the accuracy on each answer type."""
    prefix, only = ("inferred ", {"slice": "inferred"}) if "inferred" in suite.values("slice") else ("", {})
    by_type = {prefix + task_of(name).title: {"answer_type": name, **only} for name in suite.values("answer_type")}
    others = by_metric(
        ["group_accuracy", "calibration", "hallucination", "coverage", *_nonzero_metrics(suite, FAILURES)]
    )
    table = suite.table("Overview", "", {"accuracy": {}, **(by_metric(headline) or by_type), **others})
    headings = " ".join(table.columns)
    note = note or " ".join(sentence for word, sentence in _OVERVIEW.items() if word in headings)
    return replace(table, note=note + (_MIRRORS if MIRRORED in suite.values("slice") else ""))


def beyond_accuracy(suite: SuiteMetrics) -> list[Table]:
    """Returns the tables of label balance and confidence, and of the changes under noise and chain of thought."""
    names = ["balanced_accuracy", "mcc", "ece", "brier", *_nonzero_metrics(suite, ["no_confidence"])]
    noise = {with_spaces(name): {"setting": name, "metric": "noise_change"} for name in (ALL, *suite.values("setting"))}
    return [
        suite.table(
            "Balance and confidence",
            "Balanced accuracy counts each label alike. MCC, the Matthews correlation of answers and gold, is 0 for "
            "guessing and 1 at best. ECE, the expected calibration error, is the mean gap between stated confidence "
            "and the share of right answers. The Brier score is the squared gap for each answer. For these two, which "
            "count only answers with a confidence, lower is better.",
            by_metric(names),
        ),
        suite.table(
            "Proofs",
            "Accuracy is the score of label and proof together, and label accuracy is of the label alone. The last two "
            "count the questions whose answer needs a proof or a counterexample: the share with a valid one, and the "
            "share whose label was right but whose proof was not.",
            by_metric(["accuracy", "label_accuracy", "proof_valid", "unproved_label"], answer_type=PROOF),
        ),
        suite.table(
            "Derivations",
            "Accuracy needs the right answer and every step. The last is the share with the right answer alone.",
            by_metric(["accuracy", "label_accuracy", "unproved_label"], answer_type=DERIVATION),
        ),
        suite.table(
            "Repeats",
            "Over the repeats of each item: whether any is wholly right, the score of the commonest answer, and the "
            "share of pairs that give the same answer.",
            by_metric(["pass_at_k", "majority_accuracy", "agreement"]),
        ),
        suite.table("The change under noise", "In points. Each noisy item is set against its clean twin.", noise),
        suite.table(
            "The change under chain of thought",
            "In points, against zero-shot on the same items.",
            by_metric(["accuracy_change", "dialogue_accuracy_change"]),
        ),
    ]


def _tag_legend(slices: Iterable[Filter]) -> str:
    """Explains the tags that the table has, and no others."""
    tags = [only["slice"].removeprefix("tag=") for only in slices]
    if axioms := [f"{tag} {_AXIOM_TAGS[tag]}" for tag in tags if tag in _AXIOM_TAGS]:
        return f"An item counts under each sort of axiom in its proof: {', '.join(axioms)}."
    return " ".join(f"{with_spaces(tag).capitalize()}: {_OTHER_TAGS[tag]}." for tag in tags if tag in _OTHER_TAGS)


def by_slice(suite: SuiteMetrics, covered: Sequence[str] = ()) -> list[Table]:
    """Returns the tables of accuracy by setting, part and each sort of slice, and the table of self-reported steps."""
    answer_types, found = suite.values("answer_type"), []
    prefixes = sorted({name.partition("=")[0] for name in suite.values("slice") if "=" in name} - set(covered))
    for answer_type in answer_types:
        title = f"Accuracy on {task_of(answer_type).title} questions" if len(answer_types) > 1 else "Accuracy"
        for column in ("setting", "part"):
            columns = {
                with_spaces(value): {column: value, "answer_type": answer_type} for value in suite.values(column)
            }
            found.append(suite.table(f"{title}, by {column}", "", columns))
        for prefix in prefixes:
            slices = suite.slices(f"{prefix}=", answer_type=answer_type)
            slices = {name: only for name, only in slices.items() if any(suite.cell(run, **only) for run in suite.runs)}
            note = _tag_legend(slices.values()) if prefix == "tag" else _NOTES.get(prefix, "")
            found.append(suite.table(f"{title}, by {prefix}", note, slices))
    steps = by_metric(["steps_coverage", "steps_less_depth", "steps_depth_correlation"])
    steps |= {f"at depth {depth}": only for depth, only in suite.slices("depth=", metric="reported_steps").items()}
    note = (
        "On entailed facts: the share of replies that report steps, how far the steps exceed the proof's depth, "
        "the correlation of steps and depth, and the mean steps at each depth."
    )
    table = suite.table("Self-reported steps against the true depth", note, steps, with_baselines=False)
    return [*(one for one in found if len(one.columns) > 2), table]  # One figure alone compares nothing.


def cost(suite: SuiteMetrics, unscored: Iterable[Usage] = ()) -> Table:
    """Returns the table of each model's tokens, cost and latency. An extra column shows if a total lacks replies."""
    forms = {"prompt_tokens": "{:,.0f}", "completion_tokens": "{:,.0f}", "cost_usd": "${:,.4f}"}
    lines, coverage = [], []
    for run in suite.runs:
        every, totals = suite.cell(run), {name: suite.cell(run, metric=name) for name in forms}
        if every and ((latency := suite.cell(run, metric="latency_seconds")) or any(totals.values())):
            numbers = [cell and Number(cell.value, forms[name].format(cell.value)) for name, cell in totals.items()]
            lines.append(Line([run, *numbers, latency]))
            counted = min((cell.n for cell in totals.values() if cell), default=every.n)
            coverage.append(f"only {counted:,} of {every.n:,}" if counted < every.n else "all")
    for usage in unscored:
        sums = [
            Number(usage.totals[name], form.format(usage.totals[name])) if name in usage.totals else None
            for name, form in forms.items()
        ]
        lines.append(Line([f"{usage.model}, for {usage.purpose}", *sums, None]))
        coverage.append(f"only {usage.counted:,} of {usage.requests:,}" if usage.counted < usage.requests else "all")
    columns = ["model", "prompt tokens", "reply tokens", "cost", "mean seconds"]
    if set(coverage) - {"all"}:
        lines = [Line([*line.entries, text]) for line, text in zip(lines, coverage, strict=True)]
        columns.append("replies counted")
    note = (
        "Of the requests that this suite rests on, each once, whenever it was made, at the config's prices. "
        "`snakemake plan` shows all that was spent, on other configs and failed attempts too."
    )
    return Table("Tokens and cost", note, columns, lines)
