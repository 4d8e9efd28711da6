"""What `entailbench check` says of a taxonomy: its size, the layout that was taken, and the top of the tree."""

from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from entailbench.core.funnel import Funnel
from entailbench.core.progress import log
from entailbench.english.phrases import counted, some_of
from entailbench.kinds.hierarchy.build import build_part, hierarchy_of
from entailbench.kinds.hierarchy.config import Settings
from entailbench.kinds.hierarchy.curation import UNMATCHED, Curation
from entailbench.kinds.hierarchy.decisions import read_decisions
from entailbench.kinds.hierarchy.hierarchy import Hierarchy
from entailbench.kinds.hierarchy.read import read_source
from entailbench.kinds.hierarchy.values import Inheritance
from entailbench.sources.files import SourceReader
from entailbench.wording.templates import Templates, templates_path

TRIAL_QUESTIONS = 200  # So many are drawn, to raise any error that the build would.
SHOWN = (3, 3, 2)  # Concepts at each level.


def _top_of_tree(hierarchy: Hierarchy) -> Iterator[str]:
    children = defaultdict(list)
    for concept, parents in hierarchy.parents.items():
        for parent in parents or [""]:
            children[parent].append(concept)

    def lines(parent: str, level: int) -> Iterator[str]:
        own = sorted(children[parent], key=lambda child: (-len(children[child]), hierarchy.names[child]))
        for at, child in enumerate(shown := own[: SHOWN[level]], 1):
            more = f" (and {len(own) - at:,} more)" if at == len(shown) < len(own) else ""
            yield "  " * (level + 1) + hierarchy.names[child][:100] + more
            yield from lines(child, level + 1) if level + 1 < len(SHOWN) else ()

    return lines("", 0)


def check_hierarchy(suite: Settings, sources: SourceReader) -> str:
    source = read_source(suite, sources)
    hierarchy = hierarchy_of(source, suite, 0, counts := Funnel())
    Inheritance(hierarchy, suite.own_values, counts)  # It warns of values that clash.
    trial = suite.model_copy(update={"sample": min(suite.sample or TRIAL_QUESTIONS, TRIAL_QUESTIONS)})
    build_part(source, "check", trial, 0, Templates(templates_path("hierarchy")), counts=Funnel(quiet=True))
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
