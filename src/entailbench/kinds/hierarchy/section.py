"""This kind's part of the report: the tables and heat maps of the paper on conceptual diagnostics."""

import re
from collections import Counter
from collections.abc import Sequence

from entailbench.english.phrases import counted, listed
from entailbench.kinds.hierarchy.clusters import EDGE, INHERITANCE, INVERSE, NEGATIVE, TRANSITIVITY
from entailbench.kinds.hierarchy.consistency import CLASSES
from entailbench.kinds.hierarchy.curation import UNMATCHED
from entailbench.kinds.hierarchy.decisions import ACCEPTED, HEADER
from entailbench.kinds.hierarchy.review import DISPUTED
from entailbench.kinds.hierarchy.review_tables import OPEN
from entailbench.logic.theories.hierarchy import SUBCONCEPT
from entailbench.metrics.flags import SHORTCUT
from entailbench.metrics.presentation import (
    Edge,
    Entry,
    Graph,
    HeatMap,
    Line,
    Link,
    Number,
    Presentation,
    Remark,
    Table,
    with_interval,
)
from entailbench.metrics.suite_metrics import SuiteMetrics, by_metric
from entailbench.results.tables import Row

_NOTE = (
    "A cluster's questions all have one answer. Consistent agreement: the model always gives it. Consistent "
    "disagreement: it says a false yes (fp) or a false no (fn), and does not contradict itself. Accuracy is per "
    "question, and a premise that several clusters share is asked once and counts in each. Yes and no may be uneven, "
    "so read all of these beside the baselines."
)
_HOW_TO_DECIDE = (
    " Record your verdicts in the decisions file, which the suite's config names, as in `decisions: decisions.csv`. "
    f"Under the header `{HEADER.strip()}`, write `accept` if the source is right, or `wrong` if it is not. The next "
    "run reads that file, and writes over `review.csv`."
)
SHOWN_FACTS, PICTURED_EDGES, NAMED_DISPUTES, SHOWN_DECISIONS = 20, 25, 3, 50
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
            "A cluster asks one fact, or a chain of them, in several ways. It is inconsistent if one fact gets "
            "both answers, if premises are granted and their conclusion is denied, or if a reply is a hedge: neither "
            "yes nor no. The paper counts any cluster whose answers differ.",
            {name: {"metric": "inconsistent", "slice": f"family={name}"} for name in families}
            | {"any, with a hedge": {"metric": "hedged"}}
            | {"any, as the paper counts": {"metric": "inconsistent", "scoring": "paper"}},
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


def _open_rows(queue: Sequence[Row]) -> list[Row]:
    return [row for row in queue if row["state"] == OPEN]


def _queue_table(queue: Sequence[Row]) -> Table:
    top, counts = queue[0]["top"], sorted((row["disagreements"] for row in queue), reverse=True)
    rows, accepted = _open_rows(queue), sum(row["state"] == ACCEPTED for row in queue)
    note = (
        f"Some reply disagrees with the source on {counted(len(queue), 'fact')}; baselines are left out. Where every "
        "model disputes a fact, suspect the source; where some do, suspect those models. "
        f"`review.csv` has all {counted(len(rows), 'open row')}."
    )
    if top < len(queue):
        note += f" The {top} facts with most disagreements hold {sum(counts[:top]) / sum(counts):.1%} of them."
    if any(row["follows"] for row in rows):
        note += " A fact that follows from a disputed edge is folded under it."
    if accepted:
        note += f" Your `decisions` settle {counted(accepted, 'fact')}."
    lines = []
    for row in rows[:SHOWN_FACTS]:
        says = ("yes, deduced" if row["deduced"] else "yes") if row["holds"] else "no"
        follows = Remark(counted(len(row["follows"]), "fact"), row["follows"]) if row["follows"] else ""
        place = Remark(re.sub(r"[^;,<]*/(?=[^;,<]*,)", " ", row["place"]).strip())
        entries: list[Entry] = [row["fact"], place, says, Number(row["rate"], f"{row['rate']:.0%}"), row["verdict"]]
        entries += [", ".join(row["dissenters"]), Link(row["votes"], row["replies"]), follows, row["better_parent"]]
        lines.append(Line([*entries, ": ".join(filter(None, (row["decision"], row["note"])))]))
    columns = ["fact", "place", "the graph says", "answers against", "verdict", "dissenters", "votes", "follows"]
    return Table("Review queue", note + _HOW_TO_DECIDE, [*columns, "better parent", "your note"], lines)


def _decisions_table(decisions: Sequence[Row]) -> Table:
    lines = []
    for row in sorted(decisions, key=lambda row: (row["state"] != UNMATCHED, row["state"] == ACCEPTED))[
        :SHOWN_DECISIONS
    ]:
        state = Remark(row["state"], is_warning=row["state"] == UNMATCHED)
        lines.append(Line([row["subject"], row["object"], row["verdict"], state, row["note"]]))
    counts = ", ".join(f"{state}: {n:,}" for state, n in Counter(row["state"] for row in decisions).most_common())
    note = f"An edge that you called wrong is resolved once it is not in the source. In all, {counts}."
    return Table("Your decisions", note, ["child", "parent", "decision", "state", "note"], lines)


def _top_disputes(queue: Sequence[Row]) -> list[str]:
    rows = [row for row in _open_rows(queue) if row["rate"] >= DISPUTED]
    named = [
        f'"{row["fact"]}" (the source says {"yes" if row["holds"] else "no"}, and {row["rate"]:.0%} of the answers are '
        f"against it{'; they would put it under ' + row['better_parent'] if row['better_parent'] else ''})"
        for row in rows[:NAMED_DISPUTES]
    ]
    return (
        [f"The models dispute {counted(len(rows), 'fact')}. First in the review queue: {listed(named)}."]
        if rows
        else []
    )


def _disputed_edges(queue: Sequence[Row]) -> Graph:
    rows = [
        row for row in queue if row["rate"] >= DISPUTED and row["predicate"] == SUBCONCEPT and row["state"] != ACCEPTED
    ]
    rows = rows[: min(queue[0]["top"], PICTURED_EDGES)]
    labels = {row[end]: row[f"{end}_label"] for row in rows for end in ("subject", "object")}
    edges = [Edge(row["subject"], row["object"], row["holds"], row["deduced"], row["rate"]) for row in rows]
    return Graph(labels, edges)


def present(suite: SuiteMetrics) -> Presentation:
    findings = [
        f"{run} is inconsistent on {with_interval(cell)} of the clusters."
        for run, cell in suite.ranking(metric="inconsistent")
    ]
    queue, decisions = (suite.diagnosis.get(name, ()) for name in ("queue", "decisions"))
    tables = [*([_queue_table(queue)] if queue else []), *([_decisions_table(decisions)] if decisions else [])]
    graph = _disputed_edges(queue) if queue else None
    disputes = _top_disputes(queue)
    if disputes and all((cell := suite.cell(run)) and SHORTCUT in cell.flags for run in suite.contenders):
        disputes = ["As no model beats a shortcut, the disputes in the review queue say little about the source."]
    findings += disputes
    return Presentation(CLASSES, _NOTE, tables, _breakdown_tables(suite), graph=graph, findings=findings)


def present_together(suites: Sequence[SuiteMetrics], pooled: SuiteMetrics) -> Presentation:
    """Compares the models across all hierarchy suites, each of which is a domain."""
    names = [suite.name for suite in suites]
    sizes = [(suite.name, suite.items["group_id"].nunique(), len(suite.items)) for suite in suites]
    lines = [Line([name, clusters, items, f"{items / clusters:.2f}"]) for name, clusters, items in sizes]
    tables = [Table("Domains", "As in the paper's Table 1.", ["domain", "clusters", "questions", "per cluster"], lines)]
    heat_maps, more, runs = [], [], pooled.contenders or pooled.runs
    for metric, title in _HEAT_MAP_TITLES.items() if runs else ():
        cells = [[suite.cell(run, metric=metric) for suite in suites] for run in runs]
        lines = [Line([run, *own], run in pooled.baselines) for run, own in zip(runs, cells, strict=True)]
        more.append(table := Table(f"{title}, by domain", "", ["model", *names], lines))
        heat_maps.append(HeatMap(title, table))
    tables.append(
        pooled.table("All clusters pooled", "Each model counts the domains that it was asked.", by_metric(CLASSES))
    )
    more.append(pooled.table("The mean of the domains", "Each domain counts once.", by_metric(CLASSES, slice="macro")))
    more += _breakdown_tables(pooled)
    return Presentation(title="Models by domain", tables=tables, more=more, heat_maps=heat_maps)
