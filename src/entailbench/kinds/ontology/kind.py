"""The kind `ontology`. Its methods import what they need, so that loading a config stays quick."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, get_args

from entailbench.core.part import Part
from entailbench.kinds.kind import BY_NAME, UNLIKELY, Kind, Recognition
from entailbench.kinds.ontology.config import Family, Settings
from entailbench.logic.owl.imports import SUFFIXES
from entailbench.sources.files import SourceReader, language_lines, read_start, suffix_of

if TYPE_CHECKING:
    from entailbench.metrics.presentation import Presentation
    from entailbench.metrics.suite_metrics import SuiteMetrics


class OntologyKind(Kind[Settings]):
    config_class, makes_splits = Settings, True

    def build(self, name: str, suite: Settings, seed: int, sources: SourceReader) -> Iterator[Part]:
        from entailbench.kinds.ontology.build import build_parts

        return build_parts(sources.read(suite.source), name, suite, seed)

    def recognize(self, path: Path) -> Recognition:
        lines = ["hops: [1, 2]", "sample: 200 # Questions per hop count. Each is asked in three settings."]
        lines.append("mirrors: true # Questions come in groups that have the same words and different answers.")
        lines += [
            *language_lines(read_start(path)),
            f"families: [{', '.join(get_args(Family))}]",
            "keep: [swrl, different_individuals]",
            "class_context_tokens: 2000 # A question about classes gets the axioms that bear on it, and distractors.",
            "english: fluent",
            '# names: {hadOwner: "{subject} was owned by {object}"} # `entailbench check` shows each wording.',
        ]
        return Recognition(BY_NAME if suffix_of(path) in SUFFIXES else UNLIKELY, lines)

    def check(self, suite: Settings, sources: SourceReader) -> str:
        from entailbench.kinds.ontology.build import check_ontology

        return check_ontology(sources.read(suite.source), suite)

    def present(self, suite: SuiteMetrics) -> Presentation:
        from entailbench.kinds.paper_tables import orbench_presentation

        return orbench_presentation(suite)
