"""A policy's part of the report: which rules, exceptions and thresholds each model gets wrong."""

import json
from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import replace

from entailbench.core.reply import model_label
from entailbench.english.phrases import some_of
from entailbench.kinds.rules.policy.unchecked import inquiry_findings, inquiry_tables
from entailbench.metrics.limits import GOOD_FIT
from entailbench.metrics.presentation import (
    NOT_RIGHT,
    Cell,
    Entry,
    Line,
    Link,
    Presentation,
    Remark,
    Table,
    explorer_link,
)
from entailbench.metrics.suite_metrics import SuiteMetrics
from entailbench.results.tables import Row

Suspects = Mapping[str, Mapping[str, Row]]  # By slice, and then by run.
_SORTS = {
    "rule": "Accuracy on the groups of cases that each rule decides between. The most suspect rule comes first: the "
    "one of which a simple misreading best matches a model's wrong answers.",
    "exception": "Accuracy on the groups of cases that each exception decides between.",
    "threshold": "Accuracy on the groups with a case just on each side of the threshold.",
}
_NOTE = (
    "Each question gives the policy and a case, and asks for one outcome or result. Cases come in groups that "
    "differ in one fact and in their answers, so a model that overlooks that fact gets at most half of them "
    "right."
)


def _evidence(row: Row) -> str:
    return (
        f"as if {row['misreading']}: it fails {row['failed']:,} of the {row['exposing']:,} questions that turn on "
        f"that, and has {row['errors']:,} wrong in all"
    )


def _failing_case(row: Row) -> Remark:
    facts = [f"{name}: {json.dumps(value)}" for name, value in json.loads(row["case"]).items()]
    return Remark(f"{row['outcome']} is {row['gold']}", facts)


def _accuracy(suite: SuiteMetrics, run: str, slice_name: str) -> Cell | None:
    """Returns the run's accuracy on the slice, with a link to the cases that it fails, if there are any."""
    cell = suite.cell(run, slice=slice_name)
    if cell is None or cell.value == 1:
        return cell
    failing = explorer_link(suite=suite.name, model=run, slice=slice_name, outcome=NOT_RIGHT)
    return replace(cell, link=Link("all failing cases", failing))


def _table(suite: SuiteMetrics, sort: str, suspects: Suspects, runs: list[str]) -> Table:
    def suspicion(name: str) -> tuple[float, float]:
        cells = (cell.value for run in runs if (cell := suite.cell(run, slice=name)))
        return -max((row["fit"] for row in suspects[name].values() if row["fit"] >= GOOD_FIT), default=0), min(
            cells, default=1
        )

    lines = []
    for name in sorted(suite.values("slice", f"{sort}="), key=suspicion):
        entries: list[Entry] = [name.partition("=")[2], *(_accuracy(suite, run, name) for run in runs)]
        run, row = max(suspects[name].items(), key=lambda pair: pair[1]["fit"], default=("", {}))
        if sort == "rule":
            entries.append(f"{run} answers {_evidence(row)}." if row and row["fit"] >= GOOD_FIT else None)
        entries += [_failing_case(row), Link(run, explorer_link(row["item_id"], model=run))] if row else [None, None]
        lines.append(Line(entries))
    columns = [sort, *runs, *(["likely misreading"] if sort == "rule" else []), "a failing case", "the reply of"]
    return Table(f"Accuracy by {sort}", _SORTS[sort], columns, lines)


def _findings(suspects: Suspects, runs: list[str]) -> Iterator[str]:
    for run in runs:
        own = [(name, rows[run]) for name, rows in suspects.items() if run in rows and name.startswith("rule=")]
        name, row = max(own, key=lambda pair: pair[1]["fit"], default=("", {}))
        if row and row["fit"] >= GOOD_FIT and row["is_disputed"]:
            ties = [other.removeprefix("rule=") for other, one in own if one["fit"] == row["fit"] and other != name]
            as_well = f" A misreading of {some_of(ties)} would give the same answers." if ties else ""
            yield f"{run} most likely misreads {name.removeprefix('rule=')}, {_evidence(row)}.{as_well}"
    fits = {
        name.removeprefix("rule="): min(row["fit"] for row in rows.values())
        for name, rows in suspects.items()
        if len(rows) == len(runs) > 1 and all(row["is_disputed"] for row in rows.values())
    }
    if disputed := sorted(
        (name for name in fits if fits[name] >= max(fits.values()) / 2), key=lambda name: -fits[name]
    ):
        yield f"Every model disputes {some_of(disputed)}. Suspect the rule, or the text that states it."


def present(suite: SuiteMetrics) -> Presentation:
    runs, suspects = suite.contenders or suite.runs, defaultdict[str, dict[str, Row]](dict)
    for row in suite.diagnosis.get("suspects", ()):
        if (run := model_label(row["model"], row["mode"])) in runs:
            suspects[row["slice"]][run] = row
    findings = list(_findings(suspects, suite.contenders)) if suite.contenders else []
    findings += inquiry_findings(suite)
    tables = [*inquiry_tables(suite), *(_table(suite, sort, suspects, runs) for sort in _SORTS)]
    return Presentation(note=_NOTE, tables=tables, findings=findings, own_slices=list(_SORTS))
