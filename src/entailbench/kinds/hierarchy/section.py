"""This kind's part of the report: the tables and heat maps of the paper on conceptual diagnostics."""

from collections.abc import Sequence
from dataclasses import replace

from entailbench.kinds.hierarchy.clusters import EDGE, INHERITANCE, INVERSE, NEGATIVE, SUBCONCEPT, TRANSITIVITY
from entailbench.kinds.hierarchy.consistency import CLASSES
from entailbench.kinds.hierarchy.review import DISPUTED
from entailbench.metrics.presentation import Edge, Graph, HeatMap, Line, Number, Presentation, Table, with_interval
from entailbench.metrics.suite_metrics import SuiteMetrics, by_metric
from entailbench.results.tables import Row

_NOTE = (
    "A cluster's questions all have one answer. Consistent agreement: the model always gives it. Consistent "
    "disagreement: it always gives the other, a false yes (fp) or a false no (fn). Accuracy is per question, and a "
    "premise that several clusters share is asked once and counts in each. Yes and no are not "
    "balanced, so read all of these beside the baselines."
)
SHOWN_FACTS, PICTURED_EDGES = 20, 25
_HEAT_MAP_TITLES = {
    "inconsistent": "Inconsistent clusters",
    "consistent_disagreement_fn": "Clusters that are always denied, against the source",
    "consistent_disagreement_fp": "Clusters that are always affirmed, against the source",
}


def _breakdown_tables(suite: SuiteMetrics) -> list[Table]:
    families = (EDGE, NEGATIVE, INVERSE, TRANSITIVITY, INHERITANCE)
    return [
        suite.table(
            "Inconsistent clusters, by family",
            "A cluster asks one fact, or a chain of them, in several ways. It is inconsistent if the answers differ. "
            "A hedge is a reply that is neither yes nor no, and also makes its cluster inconsistent.",
            {name: {"metric": "inconsistent", "slice": f"family={name}"} for name in families}
            | {"any, with a hedge": {"metric": "hedged"}},
        ),
        suite.table(
            "Violations and denied premises",
            "A violation says yes to every wording of the premises, and no to some wording of the conclusion.",
            {
                f"{family}: {title}": {"metric": metric, "slice": f"family={family}"}
                for family in (TRANSITIVITY, INHERITANCE)
                for title, metric in (("violation", "axiom_violation_rate"), ("premise denied", "premise_denied"))
            },
        ),
        suite.table(
            "With the missed facts as context",
            "Consistent agreement on the half of the clusters that was not used to choose the facts.",
            {
                "without": {"metric": CLASSES[0], "slice": "held_out"},
                "with": {"metric": CLASSES[0], "slice": "held_out_with_facts"},
                "gain": {"metric": "gain", "slice": "held_out"},
            },
        ),
    ]


def _queue_table(queue: Sequence[Row]) -> Table:
    top, counts = queue[0]["top"], sorted((row["disagreements"] for row in queue), reverse=True)
    note = (
        f"Models disagree with the graph on {len(queue)} facts; baselines are left out. The {min(top, len(queue))} "
        f"with most disagreements hold {sum(counts[:top]) / sum(counts):.1%} of them. Where every model disputes a "
        "fact, suspect the graph; where some do, suspect those models. All rows are in `review.csv`."
    )
    lines = []
    for row in queue[:SHOWN_FACTS]:
        fact = f"{row['subject_label']} {'is under' if row['predicate'] == SUBCONCEPT else 'has'} {row['object_label']}"
        says = ("yes, deduced" if row["deduced"] else "yes") if row["holds"] else "no"
        against = Number(row["rate"], f"{row['rate']:.0%}")
        lines.append(Line([fact, says, against, row["verdict"], ", ".join(row["dissenters"])]))
    return Table("Review queue", note, ["fact", "the graph says", "answers against", "verdict", "dissenters"], lines)


def _disputed_edges(queue: Sequence[Row]) -> Graph:
    rows = [row for row in queue if row["rate"] > DISPUTED and row["predicate"] == SUBCONCEPT]
    rows = rows[: min(queue[0]["top"], PICTURED_EDGES)]
    labels = {row[end]: row[f"{end}_label"] for row in rows for end in ("subject", "object")}
    edges = [Edge(row["subject"], row["object"], row["holds"], row["deduced"], row["rate"]) for row in rows]
    return Graph(labels, edges)


def present(suite: SuiteMetrics) -> Presentation:
    findings = [
        f"{run} is inconsistent on {with_interval(cell)} of the clusters."
        for run, cell in suite.ranking(metric="inconsistent")[:1]
    ]
    shown = Presentation(CLASSES, _NOTE, more=_breakdown_tables(suite), findings=findings)
    queue = suite.diagnosis.get("queue")
    return replace(shown, tables=[_queue_table(queue)], graph=_disputed_edges(queue)) if queue else shown


def present_together(suites: Sequence[SuiteMetrics], pooled: SuiteMetrics) -> Presentation:
    """Compares the models across all hierarchy suites, each of which is a domain."""
    names, first = [suite.name for suite in suites], suites[0]
    sizes = [(suite.name, suite.items["group_id"].nunique(), len(suite.items)) for suite in suites]
    lines = [Line([name, clusters, items, f"{items / clusters:.2f}"]) for name, clusters, items in sizes]
    tables = [Table("Domains", "As in the paper's Table 1.", ["domain", "clusters", "questions", "per cluster"], lines)]
    heat_maps, more, runs = [], [], first.contenders or first.runs
    for metric, title in _HEAT_MAP_TITLES.items() if runs else ():
        cells = [[suite.cell(run, metric=metric) for suite in suites] for run in runs]
        lines = [Line([run, *own], run in first.baselines) for run, own in zip(runs, cells, strict=True)]
        more.append(table := Table(f"{title}, by domain", "", ["model", *names], lines))
        heat_maps.append(HeatMap(title, table))
    tables.append(pooled.table("All clusters pooled", "", by_metric(CLASSES)))
    more.append(pooled.table("The mean of the domains", "Each domain counts once.", by_metric(CLASSES, slice="macro")))
    more += _breakdown_tables(pooled)
    return Presentation(title="Models by domain", tables=tables, more=more, heat_maps=heat_maps)
