"""The stage that draws a hierarchy suite's problems."""

from collections import Counter
from collections.abc import Iterator
from itertools import groupby

from entailbench.core.errors import UserError
from entailbench.core.funnel import Funnel
from entailbench.core.item import ALL
from entailbench.core.part import Name
from entailbench.kinds.hierarchy.clusters import INHERITANCE, NEGATIVE, Rules, draw_clusters, held_out_edges
from entailbench.kinds.hierarchy.config import Settings
from entailbench.kinds.hierarchy.denials import Denials
from entailbench.kinds.hierarchy.hierarchy import Hierarchy
from entailbench.kinds.hierarchy.near import Match, draw_matches, match_keys
from entailbench.kinds.hierarchy.problems import ClusterProblems, HierarchyItem
from entailbench.kinds.hierarchy.statements import Statements
from entailbench.kinds.hierarchy.values import Inheritance
from entailbench.kinds.hierarchy.wording import Wording
from entailbench.kinds.stages.job import Job
from entailbench.kinds.stages.problems import Problems, Worded
from entailbench.results import tables
from entailbench.wording.templates import templates_named


def hierarchy_of(statements: Statements, suite: Settings, seed: int, counts: Funnel | None = None) -> Hierarchy:
    """Cuts out the hierarchy that is asked about, and checks that it has the names that questions need."""
    counts = counts or Funnel(quiet=True)
    for step, cases in groupby(sorted(statements.warnings), lambda warning: warning[0]):
        counts.warn(step, [case for _, case in cases])
    hierarchy = Hierarchy(statements, suite, seed, counts)
    if hierarchy.values and not hierarchy.property_label:
        raise UserError(f"The source has no label for {hierarchy.property}. Give one as `property_label`.")
    if not hierarchy.names:
        found = statements.notes.get("languages")
        fix = f"Set `language` to one of {found}" if found else "Check `language`, or give a table a column of names"
        raise UserError(f"No concept has a name. {fix}.")
    if "date" in statements.notes:
        counts.count(f"edges in the snapshot of {statements.notes['date']}", len(statements.edges))
    return hierarchy


def load_statements(job: Job) -> Statements:
    return Statements.from_table(tables.read_table(job.input("statements")))


def load_hierarchy(job: Job) -> Hierarchy:
    return hierarchy_of(load_statements(job), job.suite(Settings), job["seed"])


def build_clusters(job: Job) -> Problems:
    """Draws the clusters, proves their answers, and words them. The input `judged` has any proposed templates."""
    source, suite, seed, counts = load_statements(job), job.suite(Settings), job["seed"], Funnel()
    hierarchy, judged = hierarchy_of(source, suite, seed, counts), job.rows("judged")
    kept = [row["template"] for row in judged if row["kept"]]
    wording = Wording(hierarchy, templates_named("hierarchy"), kept, suite.label_only)
    if job.inputs("judged"):
        counts.count("templates proposed", len(judged))
        counts.count("templates kept", len(kept))
        counts.warn("built-in templates that fill in for proposed ones", [], max(suite.paraphrases - len(kept), 0))
    if source.layouts:
        counts.note("files and sheets read", source.layouts)
    is_near = suite.negatives == "near" and NEGATIVE in suite.families
    with Denials(hierarchy, source, suite.reasoner_seconds) as denials:
        held_out = held_out_edges(hierarchy, seed) if suite.proposers else ()
        rules = Rules(hierarchy, denials, Inheritance(hierarchy, suite.own_values, counts), suite.families, held_out)
        drawn = draw_matches(rules, seed) if is_near else ([cluster] for cluster in draw_clusters(rules, seed))
        matches = _sample(drawn, suite, counts)
        denials.record(counts)
    clusters, keys = [cluster for match in matches for cluster in match], match_keys(matches) if is_near else {}
    maker = ClusterProblems(hierarchy, wording, job["suite"], suite)

    def worded() -> Iterator[Worded]:
        total = 0
        for cluster in clusters:
            own = list(maker.worded(cluster, keys.get(cluster)))
            total += len(own)
            yield from own
        counts.count("items", total)

    asked = sorted({end for cluster in clusters for fact in cluster.facts for end in (fact.subject, fact.object)})
    names = (Name("natural", one, "concept" if one in hierarchy.names else "value", wording.name(one)) for one in asked)
    return Problems(ALL, worded(), names, counts, HierarchyItem, own_splits=False)


def _sample(drawn: Iterator[Match], suite: Settings, counts: Funnel) -> list[Match]:
    """Takes matches until the next would take the number of questions over `sample`, and counts their clusters."""
    matches, size = [], 0
    for match in filter(None, drawn):
        size += sum(len(cluster.facts) for cluster in match) * suite.paraphrases
        if suite.sample and size > suite.sample:
            break
        matches.append(match)
    if not matches:
        raise UserError(
            "No cluster could be built. Check that concepts have labels in `language`, check `families`, and raise "
            "`sample`."
        )
    families = Counter(cluster.family for match in matches for cluster in match)
    for family, count in families.items():
        counts.count(f"{family} clusters", count)
    if suite.property and INHERITANCE in suite.families and INHERITANCE not in families:
        counts.warn(f"no chosen concept inherits a value of {suite.property}; try more `leaves`", [], 1)
    return matches
