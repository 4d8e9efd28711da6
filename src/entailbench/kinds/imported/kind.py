"""The kind `imported`. Its methods import what they need, so that loading a config stays quick."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from entailbench.core.item import PUBLISHED
from entailbench.core.part import Part
from entailbench.kinds.imported.config import EXPORT, Settings
from entailbench.kinds.imported.stages import STAGES
from entailbench.kinds.kind import BY_FORMAT, UNLIKELY, Kind, Recognition
from entailbench.kinds.stages.stage import Stage
from entailbench.results.manifests import MANIFEST
from entailbench.sources.files import SourceReader, read_start

if TYPE_CHECKING:
    from entailbench.metrics.presentation import Presentation
    from entailbench.metrics.suite_metrics import SuiteMetrics

_FORMAT_MARKERS = {"orbench": ("*.csv", "SPARQL Query"), "chaosbench": ("*.jsonl", '"ground_truth"')}


class ImportedKind(Kind[Settings]):
    config_class = Settings

    def stages(self, suite: Settings) -> Sequence[Stage]:
        return STAGES.get(suite.format, ())

    def build(self, name: str, suite: Settings, seed: int, sources: SourceReader) -> Iterator[Part]:
        from entailbench.kinds.imported.exports import exported_parts

        if suite.format == EXPORT:
            return exported_parts(sources.read(suite.source), name, suite, seed)
        return super().build(name, suite, seed, sources)

    def recognize(self, path: Path) -> Recognition:
        if (path / MANIFEST).is_file():
            return Recognition(BY_FORMAT, [f"format: {EXPORT}"])
        for name, (pattern, marker) in _FORMAT_MARKERS.items():
            if any(marker in read_start(file)[:2000] for file in (path.rglob(pattern) if path.is_dir() else [path])):
                return Recognition(BY_FORMAT, [f"format: {name}"])
        return Recognition(UNLIKELY, ["format: chaosbench # Or orbench."])

    def check(self, suite: Settings, sources: SourceReader) -> str:
        from entailbench.kinds.imported.build import check_orbench

        if suite.is_recorded:
            return check_orbench(sources.read(suite.source), sources.read(suite.ontology or ()), suite.parts())
        counted = suite if suite.format == EXPORT else suite.model_copy(update={"sample": None})
        return f"{sum(len(list(part.items)) for part in self.build('SUITE', counted, 0, sources)):,} items"

    def present(self, suite: SuiteMetrics) -> Presentation:
        from entailbench.kinds.ladders import ladder_presentation
        from entailbench.kinds.paper_tables import chaosbench_presentation, orbench_presentation
        from entailbench.metrics.presentation import Presentation

        if suite.diagnosis.get("breaking"):
            return ladder_presentation(suite)
        if suite.items["evidence"].ne(PUBLISHED).all() and "paper" not in suite.values("scoring"):
            return Presentation()  # This is an export, whose answers were proved.
        return orbench_presentation(suite) if "paper" in suite.values("scoring") else chaosbench_presentation(suite)
