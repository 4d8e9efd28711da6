"""Says how each model goes wrong, where a task classifies errors."""

from collections import Counter
from collections.abc import Iterator

import pandas as pd

from entailbench.core.error_kinds import DID
from entailbench.core.item import ALL
from entailbench.core.reply import model_label
from entailbench.metrics.presentation import Line, Link, Table, explorer_link
from entailbench.metrics.suite_metrics import SuiteMetrics, in_order, with_spaces

OTHER = "no answer"
_NOTE = (
    "How many replies made each kind of error. A derivation counts under its first wrong step. A count leads to those "
    "replies, in which that step is marked. A reply with no answer was cut off or refused, or had nothing to check."
)


def _failures(suite: SuiteMetrics, scores: pd.DataFrame) -> dict[str, pd.DataFrame]:
    """Returns the counted replies of each contender that has a classified error. A right reply's `kind` is null."""
    counted = scores.dropna(subset="score")
    kinds = counted["error_kind"].astype(object).fillna(OTHER).where(counted["score"] < 1)
    rows = counted.assign(kind=kinds, part=counted["item_id"].str.split("/").str[1])
    runs = {model_label(str(model), str(mode)): own for (model, mode), own in rows.groupby(["model", "mode"])}
    return {run: runs[run] for run in suite.contenders if run in runs and runs[run]["error_kind"].notna().any()}


def error_table(suite: SuiteMetrics, scores: pd.DataFrame) -> Table:
    """Returns a line for each model and part, which for a generated suite is a level."""
    failures, lines = _failures(suite, scores), []
    made = {kind for rows in failures.values() for kind in rows["kind"].dropna()}
    kinds = [kind for kind in (*DID, OTHER) if kind in made]
    for run, rows in failures.items():
        for part in in_order(rows["part"]):
            own = rows[rows["part"] == part]
            counts, view = Counter(own["kind"].dropna()), {"suite": suite.name, "model": run}
            view |= {} if part == ALL else {"slice": f"part={part}"}
            entries = [
                Link(f"{counts[kind]:,}", explorer_link(**view, outcome=with_spaces(kind)))
                if counts[kind] and kind != OTHER
                else counts[kind]
                for kind in kinds
            ]
            lines.append(Line([run, part.replace("level", "level "), len(own), counts.total(), *entries]))
    return Table("Kinds of error", _NOTE, ["model", "part", "replies", "wrong", *map(with_spaces, kinds)], lines)


def error_findings(suite: SuiteMetrics, scores: pd.DataFrame) -> Iterator[str]:
    for run, rows in _failures(suite, scores).items():
        ((kind, count),) = Counter(rows["error_kind"].dropna()).most_common(1)
        yield f"{run}'s commonest error is that it {DID[kind]}: {count:,} of {rows['kind'].count():,} wrong replies."
