"""The kind `rules`. Its methods import what they need, so that loading a config stays quick."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from entailbench.core.item import DECISION, INQUIRY
from entailbench.kinds.kind import Kind, Recognition
from entailbench.kinds.rules.config import Settings
from entailbench.kinds.rules.stages import STAGES
from entailbench.kinds.stages.stage import Stage
from entailbench.sources.files import SourceReader

if TYPE_CHECKING:
    from entailbench.metrics.presentation import Presentation
    from entailbench.metrics.suite_metrics import SuiteMetrics


class RulesKind(Kind[Settings]):
    config_class = Settings

    def stages(self, suite: Settings) -> Sequence[Stage]:
        return STAGES

    def recognize(self, path: Path) -> Recognition:
        from entailbench.kinds.rules.recognition import recognize

        return recognize(path)

    def check(self, suite: Settings, sources: SourceReader) -> str:
        from entailbench.kinds.rules.check import check

        return check(suite, sources)

    def present(self, suite: SuiteMetrics) -> Presentation:
        from entailbench.kinds.rules import section
        from entailbench.kinds.rules.policy import section as decisions

        is_policy = not {DECISION, INQUIRY}.isdisjoint(suite.items["family"])
        return decisions.present(suite) if is_policy else section.present(suite)
