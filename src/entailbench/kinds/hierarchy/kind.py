"""The kind `hierarchy`. Its methods import what they need, so that loading a config stays quick."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from entailbench.core.funnel import Funnel
from entailbench.core.part import Part
from entailbench.english.phrases import counted, some_of
from entailbench.kinds.hierarchy.config import TABLE_FILE, Endpoint, Settings
from entailbench.kinds.kind import BY_CONTENT, BY_NAME, UNLIKELY, Kind, Recognition
from entailbench.sources.files import SourceReader, read_start
from entailbench.wording.templates import Templates, templates_path

if TYPE_CHECKING:
    from entailbench.metrics.presentation import Presentation
    from entailbench.metrics.suite_metrics import SuiteMetrics

_LINKS = re.compile(r"skos(?::|/core#)(?:broader|narrower)|(?:wdt:|/prop/direct/)P279\b")


class HierarchyKind(Kind[Settings]):
    config_class, makes_splits = Settings, True

    def build(self, name: str, suite: Settings, seed: int, sources: SourceReader) -> Iterator[Part]:
        from entailbench.kinds.hierarchy import build, read

        statements = read.read_source(suite, sources)
        yield build.build_part(statements, name, suite, seed, Templates(templates_path("hierarchy")))

    def recognize(self, path: Path) -> Recognition:
        lines = [
            "sample: 2000 # The most questions.",
            "# top: the concept that all others are under",
            "# property: a column or property whose values are inherited",
            "# columns: {child: ..., parent: ...} # If a table's headings are not recognised.",
        ]
        if TABLE_FILE.search(path.name):
            return Recognition(BY_NAME, lines)
        return Recognition(BY_CONTENT if _LINKS.search(read_start(path)) else UNLIKELY, lines)

    def check(self, suite: Settings, sources: SourceReader) -> str:
        from entailbench.kinds.hierarchy import build, read

        if isinstance(suite.source, Endpoint):
            return f"not checked, as it is pulled from {suite.source.sparql}"
        hierarchy = build.hierarchy_of(read.read_source(suite, sources), suite, 0, Funnel())
        tops = [hierarchy.names[concept] for concept, parents in hierarchy.parents.items() if not parents]
        links = counted(hierarchy.graph.number_of_edges(), "link")
        return f"{counted(len(hierarchy.names), 'concept')} and {links}, under {some_of(tops)}"

    def present(self, suite: SuiteMetrics) -> Presentation:
        from entailbench.kinds.hierarchy import section

        return section.present(suite)

    def present_together(self, suites: Sequence[SuiteMetrics], pooled: SuiteMetrics) -> Presentation:
        from entailbench.kinds.hierarchy import section

        return section.present_together(suites, pooled)
