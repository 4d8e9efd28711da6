"""The kind `rules`. Its methods import what they need, so that loading a config stays quick."""

from __future__ import annotations

import re
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from entailbench.kinds.kind import BY_NAME, UNLIKELY, Kind, Recognition
from entailbench.kinds.rules.config import DECISION, SUFFIXES, Settings
from entailbench.kinds.rules.stages import STAGES
from entailbench.kinds.stages.stage import Stage
from entailbench.sources.files import SourceReader, read_start, suffix_of

if TYPE_CHECKING:
    from entailbench.metrics.presentation import Presentation
    from entailbench.metrics.suite_metrics import SuiteMetrics


_POLICY = re.compile(r"""(?m)(^|[{,] *)["']?outcomes["']? *:""")
_LINES = [
    "# sample: 200 # The most questions. Each is asked in three settings.",
]
_POLICY_LINES = [
    "# sample: 400 # The most questions. By default there are up to 600.",
    "# answers: ternary # Some cases lack a fact, and the answer is UNKNOWN if that fact matters.",
    "# text: handbook.md # Shows the policy in your own words.",
]


class RulesKind(Kind[Settings]):
    config_class = Settings

    def stages(self, suite: Settings) -> Sequence[Stage]:
        return STAGES

    def recognize(self, path: Path) -> Recognition:
        files = [file for file in (path.rglob("*") if path.is_dir() else [path]) if suffix_of(file) in SUFFIXES]
        is_policy = any(_POLICY.search(read_start(file)) for file in files)
        return Recognition(BY_NAME if files else UNLIKELY, _POLICY_LINES if is_policy else _LINES)

    def check(self, suite: Settings, sources: SourceReader) -> str:
        from entailbench.kinds.rules.check import check

        return check(suite, sources)

    def present(self, suite: SuiteMetrics) -> Presentation:
        from entailbench.kinds.rules import section
        from entailbench.kinds.rules.policy import section as decisions

        return decisions.present(suite) if f"family={DECISION}" in suite.values("slice") else section.present(suite)
