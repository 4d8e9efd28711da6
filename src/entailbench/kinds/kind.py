"""What a kind of suite provides. docs/extending.md has an example."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from types import MappingProxyType
from typing import TYPE_CHECKING, ClassVar, NamedTuple, Protocol, TypeVar, runtime_checkable

from entailbench.core.item import Item
from entailbench.core.part import Part
from entailbench.kinds.config import Suite
from entailbench.kinds.stages.stage import Stage
from entailbench.sources.files import SourceReader

if TYPE_CHECKING:  # Loading a config imports every kind, and must not wait for pandas.
    from entailbench.metrics.presentation import Presentation
    from entailbench.metrics.suite_metrics import SuiteMetrics

S = TypeVar("S", bound=Suite, contravariant=True)
Draw = Callable[..., Item]  # From a seed, a skill, a level and a setting. If a split is asked for, that is a fifth.
UNLIKELY, BY_NAME, BY_CONTENT, BY_FORMAT = range(4)  # How surely a kind recognises a file.


@runtime_checkable
class Levelled(Protocol):
    """A `Draw` that can say which levels of each skill it has."""

    def levels(self) -> dict[str, list[int]]: ...


class Recognition(NamedTuple):
    """How certain a kind is that a file is its source, and the lines that `entailbench init` adds to the config."""

    certainty: int
    config_lines: Sequence[str] = ()
    files: Mapping[str, str] = MappingProxyType({})  # By name, the text of further files that the project starts with.


class Kind(Protocol[S]):
    """Turns one sort of source into items. Subclass it, and write `build` at least."""

    config_class: ClassVar[type[Suite]]
    makes_splits: ClassVar[bool] = False  # Whether `build` sets each item's `split`. If not, its subject decides.

    def stages(self, suite: S) -> Sequence[Stage]:
        """Returns the stages of a built-in kind. A kind that has none writes `build`."""
        return ()

    def build(self, name: str, suite: S, seed: int, sources: SourceReader) -> Iterator[Part]:
        """Yields each of the suite's parts. The same arguments must give the same items, whatever the machine."""
        from entailbench.kinds.stages.build import Build, spare_workspace

        with spare_workspace() as workspace:
            yield from map(Build(self.stages(suite), name, suite, seed, sources, workspace).part, suite.parts())

    def endless(self, name: str, suite: S, seed: int, sources: SourceReader) -> Draw | None:
        """Returns a function that draws single items without end, if this kind can."""
        return None

    def recognize(self, path: Path) -> Recognition:
        """Says whether `entailbench init --source` should give this file or folder to this kind."""
        return Recognition(UNLIKELY)

    def advise(self, first: Suite, sources: SourceReader) -> Sequence[str]:
        """Returns config lines that `entailbench init` can find only by reading the source of its `first` suite.

        If that suite is of this kind, it gets the lines. Otherwise any lines make a second suite, of this kind.
        """
        return ()

    def check(self, suite: S, sources: SourceReader) -> str:
        """Looks for faults without building the suite. Returns a line for `entailbench check`, or raises UserError."""
        return "not checked"

    def compare(self, first: Path, second: Path, suite: str) -> Iterable[str]:
        """Returns lines for `entailbench compare` on a suite that two results folders share, if it is of this kind."""
        return ()

    def present(self, suite: SuiteMetrics) -> Presentation | None:
        """Returns what this kind adds to a suite's chapter of the report."""
        return None

    def present_together(self, suites: Sequence[SuiteMetrics], pooled: SuiteMetrics) -> Presentation | None:
        """Returns a chapter on all the suites of this kind. `pooled` has the metrics of the suite `all`."""
        return None
