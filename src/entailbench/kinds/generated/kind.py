"""The kind `generated`. Its methods import what they need, so that loading a config stays quick."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from entailbench.core.part import Part
from entailbench.kinds.generated.config import Settings
from entailbench.kinds.kind import Draw, Kind
from entailbench.sources.files import SourceReader
from entailbench.wording.templates import Templates, templates_path

if TYPE_CHECKING:
    from entailbench.kinds.generated.ladder import Ladder
    from entailbench.metrics.presentation import Presentation
    from entailbench.metrics.suite_metrics import SuiteMetrics


def _ladder(name: str, suite: Settings, seed: int, sources: SourceReader) -> Ladder:
    from entailbench.kinds.generated.ladder import Ladder

    return Ladder(name, suite, seed, sources.read(suite.source_files()), Templates(templates_path("generated")))


class GeneratedKind(Kind[Settings]):
    config_class, makes_splits = Settings, True

    def build(self, name: str, suite: Settings, seed: int, sources: SourceReader) -> Iterator[Part]:
        return map(_ladder(name, suite, seed, sources).part, suite.levels)

    def endless(self, name: str, suite: Settings, seed: int, sources: SourceReader) -> Draw:
        return _ladder(name, suite, seed, sources).draw

    def check(self, suite: Settings, sources: SourceReader) -> str:
        if not suite.source:
            return f"{sum(suite.parts().values()):,} items, each problem with rules of its own"
        from entailbench.kinds.generated.worlds import Worlds

        return Worlds(sources.read(suite.source), suite).describe(suite.wanted_skills)

    def present(self, suite: SuiteMetrics) -> Presentation:
        from entailbench.kinds.ladders import ladder_presentation

        return ladder_presentation(suite)
