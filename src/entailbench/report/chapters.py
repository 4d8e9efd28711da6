"""Gathers what the report says about each suite."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import pandas as pd

from entailbench.audit.finding import WARNING
from entailbench.core.item import ALL
from entailbench.kinds.registry import kinds
from entailbench.metrics.presentation import Presentation, Table, Transcripts
from entailbench.metrics.suite_metrics import SuiteMetrics
from entailbench.report import breakdowns, records
from entailbench.report.differences import difference_tables, overall_tests
from entailbench.report.figures import Figure, accuracy_figures, heat_map_figure, reliability_figures
from entailbench.report.findings import findings
from entailbench.report.graphs import graph_pictures
from entailbench.report.leaderboard import leaderboards
from entailbench.results.tables import Row


@dataclass(frozen=True)
class Results:
    """All that a report shows, but for the explorer's texts. `about` is the run's provenance.

    `baselines` gives each baseline's strategy. `diagnosis` has the tables that kinds' diagnoses wrote, by name.
    """

    about: Mapping[str, Any]
    baselines: Mapping[str, str]
    items: Mapping[str, pd.DataFrame]
    scores: pd.DataFrame
    metrics: pd.DataFrame
    comparisons: pd.DataFrame
    shortcuts: pd.DataFrame
    audit: Sequence[Row]
    funnel: Sequence[Row]
    diagnosis: Mapping[str, Sequence[Row]]


@dataclass(frozen=True)
class Chapter:
    """`name` is a suite's, or else `all` for what a kind says of its suites together."""

    name: str
    title: str
    about: str = ""
    findings: Sequence[str] = ()
    cautions: Sequence[str] = ()
    notes: Sequence[str] = ()
    leaderboards: Sequence[Table] = ()
    tables: Sequence[Table] = ()
    figures: Sequence[Figure] = ()
    reliability: Sequence[Figure] = ()
    transcripts: Sequence[Transcripts] = ()
    pictures: Sequence[Figure] = ()
    audit: Table | None = None
    cost: Table | None = None
    folded: Mapping[str, Sequence[Table]] = field(default_factory=dict)

    @property
    def every_table(self) -> list[Table]:
        folded = (table for tables in self.folded.values() for table in tables)
        return [table for table in (*self.leaderboards, *self.tables, self.audit, self.cost, *folded) if table]


def chapters(results: Results) -> Iterator[Chapter]:
    by_kind: dict[str, list[SuiteMetrics]] = defaultdict(list)
    for name, about in results.about["suites"].items():
        kind, scores = about["settings"]["kind"], results.scores[results.scores["suite"] == name]
        diagnosis = {table: [row for row in rows if row["suite"] == name] for table, rows in results.diagnosis.items()}
        suite = SuiteMetrics(name, results.metrics, results.baselines, results.items[name], scores, diagnosis)
        by_kind[kind].append(suite)
        yield _chapter(results, suite, scores, kinds()[kind].present(suite) or Presentation(), about["settings"])
    pooled = SuiteMetrics(ALL, results.metrics, results.baselines, pd.DataFrame(), results.scores[:0])
    for kind, suites in by_kind.items():
        if own := kinds()[kind].present_together(suites, pooled):
            figures = list(map(heat_map_figure, own.heat_maps))
            yield Chapter(ALL, own.title, tables=own.tables, figures=figures, folded={"More tables": own.more})


def _chapter(
    results: Results, suite: SuiteMetrics, scores: pd.DataFrame, own: Presentation, settings: Mapping[str, Any]
) -> Chapter:
    name, items = suite.name, suite.items
    audit, funnel = ([row for row in rows if row["suite"] == name] for rows in (results.audit, results.funnel))
    tests = overall_tests(results.comparisons, name)
    pictures = graph_pictures(own.graph) if own.graph else ()
    counts = (
        f"{items[column].nunique():,} {unit}" for column, unit in (("question_id", "questions"), ("group_id", "groups"))
    )
    credit = settings.get("credit") or ""
    return Chapter(
        name,
        name,
        f"{settings['kind'].capitalize()} suite: {len(items):,} items, {', '.join(counts)}. {credit}",
        [*findings(suite, tests), *own.findings],
        [row["finding"] for row in audit if row["status"] == WARNING],
        records.funnel_warnings(funnel),
        leaderboards(suite, results.shortcuts, results.baselines),
        [breakdowns.overview(suite, own.headline, own.note), *own.tables, *breakdowns.beyond_accuracy(suite)],
        [*map(heat_map_figure, own.heat_maps), *accuracy_figures(suite)],
        list(reliability_figures(suite, scores)),
        own.transcripts,
        [Figure(f"Disputed subgraph {number}", "", svg) for number, svg in enumerate(pictures, 1)],
        records.audit_table(audit),
        breakdowns.cost(suite),
        {
            "Paired tests": list(difference_tables(tests, suite)),
            "More tables and slices": [*own.more, *breakdowns.by_slice(suite)],
            "How the items were built": [records.funnel_table(funnel)],
        },
    )
