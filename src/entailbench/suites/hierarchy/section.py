"""This kind's part of the report."""

from collections.abc import Collection, Sequence
from pathlib import Path

import pandas as pd

from entailbench.report.grids import Grid, SuiteMetrics
from entailbench.report.pages import render
from entailbench.suites.hierarchy.clusters import EDGE, INHERITANCE, INVERSE, NEGATIVE, TRANSITIVITY
from entailbench.suites.hierarchy.consistency import CLASSES
from entailbench.suites.hierarchy.picture import pictures
from entailbench.suites.hierarchy.review import Entry, problem_edges, top_share

PICTURED_EDGES = 25


def _grids(metrics: SuiteMetrics) -> list[Grid]:
    families = (EDGE, NEGATIVE, INVERSE, TRANSITIVITY, INHERITANCE)
    return [
        metrics.grid(
            "Inconsistent clusters, by family",
            "A cluster asks one fact, or a chain of them, in several ways. It is inconsistent if the answers differ. "
            "A hedge is a reply that is neither yes nor no, and also makes its cluster inconsistent.",
            {name: {"metric": "inconsistent", "slice": f"family={name}"} for name in families}
            | {"any, with a hedge": {"metric": "hedged"}},
        ),
        metrics.grid(
            "Violations and denied premises",
            "A violation says yes to every wording of the premises, and no to some wording of the conclusion.",
            {
                f"{family}: {title}": {"metric": metric, "slice": f"family={family}"}
                for family in (TRANSITIVITY, INHERITANCE)
                for title, metric in (("violation", "axiom_violation_rate"), ("premise denied", "premise_denied"))
            },
        ),
        metrics.grid(
            "With the missed facts as context",
            "Consistent agreement on the half of the clusters that was not used to choose the facts.",
            {
                "without": {"metric": CLASSES[0], "slice": "held_out"},
                "with": {"metric": CLASSES[0], "slice": "held_out_with_facts"},
                "gain": {"metric": "gain", "slice": "held_out"},
            },
        ),
        metrics.grid(
            "The mean of the domains",
            "Each domain counts once here, whereas the tables above pool all clusters.",
            {name.replace("_", " "): {"metric": name, "slice": "macro"} for name in CLASSES},
        ),
    ]


def section(metrics: pd.DataFrame, queue: Sequence[Entry], top: int, baselines: Collection[str]) -> str:
    return render(
        Path(__file__).with_name("section.html"),
        grids=[grid for grid in _grids(SuiteMetrics(metrics, baselines)) if grid.columns],
        baselines=baselines,
        queue=queue,
        top=top,
        share=top_share(queue, top) if queue else None,
        pictures=pictures(problem_edges(queue, min(top, PICTURED_EDGES))),
    )
