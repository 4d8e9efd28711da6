"""What `entailbench check` says of a taxonomy: its size, the layout that was taken, and the top of the tree."""

from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from entailbench.core.funnel import Funnel
from entailbench.core.progress import log
from entailbench.english.phrases import counted, some_of
from entailbench.kinds.hierarchy.build import hierarchy_of
from entailbench.kinds.hierarchy.config import Settings
from entailbench.kinds.hierarchy.curation import UNMATCHED, Curation
from entailbench.kinds.hierarchy.decisions import read_decisions
from entailbench.kinds.hierarchy.hierarchy import Hierarchy
from entailbench.kinds.hierarchy.stages import READ_HIERARCHY, STAGES
from entailbench.kinds.hierarchy.statements import Statements
from entailbench.kinds.hierarchy.values import Inheritance
from entailbench.kinds.stages.build import Build, spare_workspace
from entailbench.results import tables
from entailbench.sources.files import SourceReader

TRIAL_QUESTIONS = 200  # So many are drawn, to raise any error that the build would.
SHOWN = (3, 3, 2)  # Concepts at each level.


def _top_of_tree(hierarchy: Hierarchy) -> Iterator[str]:
    children = defaultdict(list)
    for concept, parents in hierarchy.parents.items():
        for parent in parents or [""]:
            children[parent].append(concept)

    def lines(parent: str, level: int) -> Iterator[str]:
        own = sorted(children[parent], key=lambda child: (-len(children[child]), hierarchy.names[child]))
        shown = own[: SHOWN[level]]
        for at, child in enumerate(shown, 1):
            more = f" (and {len(own) - at:,} more beside it)" if at == len(shown) < len(own) else ""
            yield "  " * (level + 1) + hierarchy.names[child][:100] + more
            yield from lines(child, level + 1) if level + 1 < len(SHOWN) else ()

    return lines("", 0)


def check_hierarchy(suite: Settings, sources: SourceReader) -> str:
    trial_keys = {"sample": min(suite.sample or TRIAL_QUESTIONS, TRIAL_QUESTIONS)}
    with spare_workspace() as workspace:
        build = Build(STAGES, "check", suite.model_copy(update=trial_keys), 0, sources, workspace)
        source, counts = Statements.from_table(tables.read_table(build.file(READ_HIERARCHY.outputs["table"]))), Funnel()
        hierarchy = hierarchy_of(source, suite, 0, counts)
        Inheritance(hierarchy, suite.own_values, counts)  # It warns of values that clash.
        build.try_part(*suite.planned_parts())
    present = [name for name in suite.decisions if Path(name).is_file()]
    for name in sorted(set(suite.decisions) - set(present)):
        log.warning("`decisions` names %s, which does not exist yet.", name)
    decided = Curation(source, read_decisions(SourceReader().read(present), None), hierarchy.names).rows("")
    counts.warn(
        "decisions whose names match no concept", [row["place"] for row in decided if row["state"] == UNMATCHED]
    )
    tops = [hierarchy.names[concept] for concept, parents in hierarchy.parents.items() if not parents]
    links = counted(hierarchy.graph.number_of_edges(), "link")
    lines = [f"{counted(len(hierarchy.names), 'concept')} and {links}, under {some_of(tops)}"]
    lines.append(f"A link means `{hierarchy.relation}`.")
    lines += [f"The layout of {layout}." for layout in source.layouts]
    return "\n      ".join([*lines, "The top of the tree:", *_top_of_tree(hierarchy)])
