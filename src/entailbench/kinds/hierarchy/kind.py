"""The kind `hierarchy`. Its methods import what they need, so that loading a config stays quick."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from entailbench.kinds.hierarchy.config import Endpoint, Settings
from entailbench.kinds.hierarchy.recognition import recognize
from entailbench.kinds.hierarchy.stages import STAGES
from entailbench.kinds.kind import Kind, Recognition
from entailbench.kinds.stages.stage import Stage
from entailbench.sources.files import SourceReader

if TYPE_CHECKING:
    from entailbench.metrics.presentation import Presentation
    from entailbench.metrics.suite_metrics import SuiteMetrics


class HierarchyKind(Kind[Settings]):
    config_class = Settings

    def stages(self, suite: Settings) -> Sequence[Stage]:
        return STAGES

    def recognize(self, path: Path) -> Recognition:
        return recognize(path)

    def check(self, suite: Settings, sources: SourceReader) -> str:
        from entailbench.kinds.hierarchy.check import check_hierarchy

        if isinstance(suite.source, Endpoint):
            return f"not checked, as it is pulled from {suite.source.sparql}"
        return check_hierarchy(suite, sources)

    def compare(self, first: Path, second: Path, suite: str) -> Iterator[str]:
        from entailbench.kinds.hierarchy.changes import dispute_changes

        return dispute_changes(first, second, suite)

    def present(self, suite: SuiteMetrics) -> Presentation:
        from entailbench.kinds.hierarchy import section

        return section.present(suite)

    def present_together(self, suites: Sequence[SuiteMetrics], pooled: SuiteMetrics) -> Presentation:
        from entailbench.kinds.hierarchy import section

        return section.present_together(suites, pooled)
