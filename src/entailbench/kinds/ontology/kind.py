"""The kind `ontology`. Its methods import what they need, so that loading a config stays quick."""

from __future__ import annotations

import json
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from entailbench.kinds.config import Suite
from entailbench.kinds.kind import BY_NAME, UNLIKELY, Kind, Recognition
from entailbench.kinds.ontology.config import Settings
from entailbench.kinds.ontology.stages import STAGES
from entailbench.kinds.stages.stage import Stage
from entailbench.logic.owl.imports import SUFFIXES
from entailbench.sources.files import SourceReader, language_lines, read_start, suffix_of

if TYPE_CHECKING:
    from entailbench.metrics.presentation import Presentation
    from entailbench.metrics.suite_metrics import SuiteMetrics


class OntologyKind(Kind[Settings]):
    config_class = Settings

    def stages(self, suite: Settings) -> Sequence[Stage]:
        return STAGES

    def recognize(self, path: Path) -> Recognition:
        lines = ["hops: [1, 2]", "sample: 200 # Questions per hop count. Each is asked in three settings."]
        lines += language_lines(read_start(path))
        lines.append('# names: {hadOwner: "{subject} was owned by {object}"} # `entailbench check` shows each wording.')
        return Recognition(BY_NAME if suffix_of(path) in SUFFIXES else UNLIKELY, lines)

    def advise(self, first: Suite, sources: SourceReader) -> list[str]:
        """Waives the imports that are not here. An answer is proved from its context, so it is right without them."""
        from entailbench.logic.owl.documents import Library

        missing = Library(sources.read(first.source_files()), ignored=True).waived if first.kind == "ontology" else []
        note = "To use one, put its file beside the source."
        return [f"ignore_imports: {json.dumps(missing, ensure_ascii=False)} # {note}"] if missing else []

    def check(self, suite: Settings, sources: SourceReader) -> str:
        from entailbench.kinds.ontology.check import check_ontology

        return check_ontology(suite, sources)

    def present(self, suite: SuiteMetrics) -> Presentation:
        from entailbench.kinds.paper_tables import orbench_presentation

        return orbench_presentation(suite)
