"""Gathers what the report says about each suite."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import pandas as pd

from entailbench.audit.finding import WARNING
from entailbench.core.item import ALL, PROMPT_COLUMNS
from entailbench.core.reply import model_label
from entailbench.kinds.registry import kinds
from entailbench.metrics.presentation import Presentation, Table, Transcripts, with_interval
from entailbench.metrics.suite_metrics import SuiteMetrics
from entailbench.report import breakdowns, introduction, plots, records
from entailbench.report.differences import difference_tables, overall_tests
from entailbench.report.errors import error_findings, error_table
from entailbench.report.figures import Figure, accuracy_figures, heat_map_figure, reliability_figures
from entailbench.report.findings import findings
from entailbench.report.graphs import graph_pictures
from entailbench.report.leaderboard import best_shortcut, leaderboards
from entailbench.report.levels import effort_figures, level_differences
from entailbench.results.tables import Row


@dataclass(frozen=True)
class Results:
    """All that a report shows, but for the explorer's texts. `about` is the run's provenance.

    `baselines` gives each baseline's strategy, and `models` says in words what each model or baseline is.
    `diagnosis` has the tables that kinds' diagnoses wrote, by name. `unscored` has each suite's other paid requests.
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
    models: Mapping[str, str]
    unscored: Mapping[str, Sequence[breakdowns.Usage]]


@dataclass(frozen=True)
class Chapter:
    """The report's section on one suite. A section on all the suites of one kind has the `name` "all"."""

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
    ranking: Table | None = None  # The first leaderboard, if it is not by accuracy. The terminal shows it too.
    description: str = ""
    terms: Mapping[str, str] = field(default_factory=dict)
    curves: Sequence[Figure] = ()  # These stand beside the findings.
    who: Sequence[str] = ()  # Sentences that say what the models in the findings are.
    marked_replies: Mapping[str, Collection[tuple[str, str, str, int]]] = field(default_factory=dict)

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
        if extra := kinds()[kind].present_together(suites, pooled):
            figures = list(map(heat_map_figure, extra.heat_maps))
            yield Chapter(ALL, extra.title, tables=extra.tables, figures=figures, folded={"More tables": extra.more})


def _chapter(
    results: Results, suite: SuiteMetrics, scores: pd.DataFrame, extra: Presentation, settings: Mapping[str, Any]
) -> Chapter:
    name, items = suite.name, suite.items
    audit, funnel = ([row for row in rows if row["suite"] == name] for rows in (results.audit, results.funnel))
    tests = overall_tests(results.comparisons, name)
    pictures = graph_pictures(extra.graph) if extra.graph else ()
    counts = f"{items['question_id'].nunique():,} questions, {items['group_id'].nunique():,} groups"
    general = [] if extra.is_adaptive else list(findings(suite, tests))
    by_accuracy = [] if extra.is_adaptive else leaderboards(suite, results.shortcuts, results.baselines)
    curves = [Figure(one.title, one.note, plots.curves(one.lines, one.x_label, one.chance)) for one in extra.curves]
    if not suite.contenders:
        guessed = with_interval(best_shortcut(items, results.shortcuts)[1])
        general = [f"No language model has results here. With no reasoning, the best shortcut scores {guessed}."]
    level_tests, leads = level_differences(suite)
    own = [*extra.findings, *leads, *error_findings(suite, scores)]
    named = {*suite.contenders, *(run for one in extra.curves for run in one.lines)}
    models = [model for model in results.models if any(model_label(model, mode) in named for mode in PROMPT_COLUMNS)]
    credit, overview = settings.get("credit") or "", breakdowns.overview(suite, extra.headline, extra.note)
    return Chapter(
        name,
        name,
        f"It has {len(items):,} items, {counts}. {credit}",
        [*own, *general] if extra.ranking else [*general, *own],
        [row["finding"] for row in audit if row["status"] == WARNING],
        records.funnel_warnings(funnel),
        [*filter(None, [extra.ranking]), *by_accuracy],
        [overview, level_tests, error_table(suite, scores), *extra.tables, *breakdowns.beyond_accuracy(suite)],
        [*map(heat_map_figure, extra.heat_maps), *effort_figures(suite), *accuracy_figures(suite)],
        list(reliability_figures(suite, scores)),
        extra.transcripts,
        [Figure(f"Disputed subgraph {number}", "", svg) for number, svg in enumerate(pictures, 1)],
        records.audit_table(audit),
        breakdowns.cost(suite, results.unscored.get(name, ())),
        {
            "Paired tests": list(difference_tables(tests, suite)),
            "More tables and slices": [*extra.more, *breakdowns.by_slice(suite, extra.own_slices)],
            "How the items were built": [records.funnel_table(funnel)],
        },
        extra.ranking,
        introduction.description(settings["kind"], settings.get("answers"), set(items["family"])),
        introduction.terms(settings["kind"], suite.values("setting"), suite.values("part")),
        curves,
        [f"{model} is {results.models[model]}." for model in models],
        extra.marked_replies,
    )
