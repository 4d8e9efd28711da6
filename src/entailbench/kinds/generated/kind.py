"""The kind `generated`. Its methods import what they need, so that loading a config stays quick."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from entailbench.core.errors import NoItems
from entailbench.core.item import Item
from entailbench.core.progress import log
from entailbench.kinds.config import Suite
from entailbench.kinds.generated.config import SKILLS, Settings
from entailbench.kinds.generated.stages import STAGES
from entailbench.kinds.kind import Draw, Kind
from entailbench.kinds.stages.stage import Stage
from entailbench.sources.files import SourceReader

if TYPE_CHECKING:
    from entailbench.kinds.generated.ladder import Ladder
    from entailbench.metrics.presentation import Presentation
    from entailbench.metrics.suite_metrics import SuiteMetrics


FIRST_LEVELS = [1, 2, 3, 4, 5]


def _ladder(name: str, suite: Settings, seed: int, sources: SourceReader) -> Ladder:
    from entailbench.kinds.generated.ladder import Ladder

    return Ladder(name, suite, seed, sources.read(suite.source_files()))


class _Draws:
    def __init__(self, ladder: Ladder, suite: Settings) -> None:
        self._ladder, self._suite = ladder, suite

    def __call__(self, *choices: Any) -> Item:
        from entailbench.tasks.registry import pose

        return self._ladder.draw(lambda worded: pose(self._suite.answers, *worded), *choices)

    def levels(self) -> dict[str, list[int]]:
        reached = {skill: self._ladder.levels_reached(skill) for skill in self._suite.wanted_skills}
        return {skill: levels for skill, levels in reached.items() if levels}


class GeneratedKind(Kind[Settings]):
    config_class = Settings

    def stages(self, suite: Settings) -> Sequence[Stage]:
        return STAGES

    def endless(self, name: str, suite: Settings, seed: int, sources: SourceReader) -> Draw:
        return _Draws(_ladder(name, suite, seed, sources), suite)

    def check(self, suite: Settings, sources: SourceReader) -> str:
        for skill, reason in suite.skills_left_out.items():
            log.warning("%s", f"The skill {skill} is left out under `answers: {suite.answers}`, as {reason}.")
        if not suite.source:
            return f"{sum(suite.parts().values()):,} items, each problem with rules of its own"
        return _ladder("check", suite, 0, sources).describe()

    def advise(self, first: Suite, sources: SourceReader) -> list[str]:
        """Adds a suite for an ontology that links no individuals, and so has few questions of its own."""
        if first.kind != "ontology":
            return []
        suite = Settings(kind="generated", source=first.source_files(), ignore_imports=True, levels=FIRST_LEVELS)
        try:
            ladder = _ladder("check", suite, 0, sources)
        except NoItems:
            return []
        reached = {} if ladder.source_has_links else {skill: ladder.levels_reached(skill) for skill in SKILLS}
        levels = sorted({level for own in reached.values() for level in own})
        lines = [
            "ignore_imports: true",
            "answers: choice",
            f"skills: [{', '.join(skill for skill in reached if reached[skill])}]",
            f"levels: {levels} # The facts are made up, and the rules are the source's.",
        ]
        return lines if levels else []

    def present(self, suite: SuiteMetrics) -> Presentation:
        from entailbench.kinds.ladders import ladder_presentation

        return ladder_presentation(suite)
