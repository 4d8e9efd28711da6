"""The kind `rules`. Its methods import what they need, so that loading a config stays quick."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from entailbench.core.part import Part
from entailbench.kinds.kind import BY_NAME, UNLIKELY, Kind, Recognition
from entailbench.kinds.rules.config import SUFFIXES, Settings
from entailbench.sources.files import SourceReader, suffix_of
from entailbench.wording.templates import Templates, templates_path

if TYPE_CHECKING:
    from entailbench.metrics.presentation import Presentation
    from entailbench.metrics.suite_metrics import SuiteMetrics


class RulesKind(Kind[Settings]):
    config_class, makes_splits = Settings, True

    def build(self, name: str, suite: Settings, seed: int, sources: SourceReader) -> Iterator[Part]:
        from entailbench.kinds.rules.build import build_part
        from entailbench.logic.sat.rulebase import RuleBase

        yield build_part(RuleBase(sources.read(suite.source)), name, suite, seed, Templates(templates_path("rules")))

    def recognize(self, path: Path) -> Recognition:
        fits = any(suffix_of(file) in SUFFIXES for file in (path.rglob("*") if path.is_dir() else [path]))
        lines = ["# sample: 200 # The most questions. Each is asked in three settings."]
        lines.append(
            "mirrors: true # Where the rules are shown, each question is asked four times, with different answers."
        )
        return Recognition(BY_NAME if fits else UNLIKELY, lines)

    def check(self, suite: Settings, sources: SourceReader) -> str:
        from entailbench.logic.sat.rulebase import RuleBase

        base = RuleBase(sources.read(suite.source))
        entities = base.document.entities
        return f"{len(base.predicates):,} predicates, {len(base.rules):,} rules and {len(entities):,} entities"

    def present(self, suite: SuiteMetrics) -> Presentation:
        from entailbench.kinds.rules import section

        return section.present(suite)
