"""Tables, figures and findings as plain data. Kinds hand these to the report, which renders them."""

import math
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple
from urllib.parse import quote, urlencode

from entailbench.metrics.flags import ADAPTIVE, LOW_COVERAGE, SHORTCUT, SMALL, SUBSET
from entailbench.metrics.limits import FEWEST_GROUPS, FEWEST_ROWS, LEAST_COVERAGE

SHARE, POINTS, RATIO, AMOUNT = "share", "points", "ratio", "amount"
NOT_RIGHT = "not right"  # In the explorer's filter, every outcome but "right".
_SCALES_AND_FORMATS = {SHARE: (100, ".1f"), POINTS: (100, "+z.1f"), RATIO: (1, "z.3f"), AMOUNT: (1, "z,.2f")}
MARKS = {
    SMALL: ("†", f"small n: under {FEWEST_ROWS} replies or {FEWEST_GROUPS} groups"),
    LOW_COVERAGE: ("‡", f"low coverage: under {LEAST_COVERAGE:.0%} of the replies could be used"),
    SHORTCUT: ("§", "not shown to be better than a shortcut on the same items"),
    SUBSET: ("¶", "asked only some of the items, so to be compared only on those that are shared"),
    ADAPTIVE: ("‖", "over items that were chosen by the model's own replies, so not to be compared"),
}


class Link(NamedTuple):
    """A table entry that, in the HTML report, leads to a view of the explorer, such as "#search=ID"."""

    text: str
    target: str

    def __str__(self) -> str:
        return self.text


@dataclass(frozen=True)
class Cell:
    value: float
    low: float
    high: float
    n: int
    form: str = SHARE
    flags: Sequence[str] = ()
    groups: int | None = None
    link: Link | None = None  # The HTML report shows it under the figure.

    @property
    def few_groups(self) -> int | None:
        """Returns the number of groups if it is what makes the figure's n small."""
        return self.groups if SMALL in self.flags and self.groups and self.groups < min(FEWEST_GROUPS, self.n) else None

    def _number(self, value: float) -> str:
        scale, pattern = _SCALES_AND_FORMATS[self.form]
        return format(scale * value, pattern)

    def __str__(self) -> str:
        """Formats the value. A share just under 1 or just over 0 is not rounded to 100% or 0%."""
        text = self._number(self.value) + ("%" if self.form == SHARE else "")
        return {"100.0%": ">99.9%", "0.0%": "<0.1%"}.get(text, text) if 0 < self.value < 1 else text

    @property
    def interval(self) -> str:
        if math.isinf(self.high):
            return ""
        separator = " to " if self.low < 0 or self.form == POINTS else "\u2013"
        return self._number(self.low) + separator + self._number(self.high)

    @property
    def marks(self) -> str:
        return "".join(MARKS[flag][0] for flag in self.flags)


class Remark(NamedTuple):
    """A table entry of text. Only the HTML report shows its `detail`."""

    text: str
    detail: Sequence[str] = ()
    is_warning: bool = False

    def __str__(self) -> str:
        return self.text


class Number(NamedTuple):
    """A figure with no interval. CSV files get its `value`, and other formats its `text`."""

    value: float
    text: str

    def __str__(self) -> str:
        return self.text


def explorer_link(search: str = "", **filters: str) -> str:
    """Returns the address of a view of the explorer. The filters are suite, model, setting, slice, also, outcome."""
    return "#" + urlencode({"search": search, **filters}, safe="/", quote_via=quote)


Entry = Cell | Number | Remark | Link | str | int | None


class Line(NamedTuple):
    entries: Sequence[Entry]
    is_baseline: bool = False


@dataclass(frozen=True)
class Table:
    title: str
    note: str
    columns: Sequence[str]
    lines: Sequence[Line]
    for_csv: "Table | None" = None  # Has the same figures as numbers, if this one words them.

    def __bool__(self) -> bool:
        return bool(self.lines)

    def holds(self, column: int, *kinds: type) -> bool:
        return any(isinstance(line.entries[column], kinds) for line in self.lines)

    def is_numeric(self, column: int) -> bool:
        return self.holds(column, Cell, Number, int)

    @property
    def legend(self) -> list[str]:
        flags = {flag for line in self.lines for cell in line.entries if isinstance(cell, Cell) for flag in cell.flags}
        return [" ".join(MARKS[flag]) for flag in MARKS if flag in flags]


class HeatMap(NamedTuple):
    """A figure of a table whose first column names the rows, and whose other entries are cells."""

    title: str
    table: Table


class Curves(NamedTuple):
    """A figure with a line for each run. Each line's cells are keyed by their place on the x axis."""

    title: str
    note: str
    x_label: str
    lines: Mapping[str, Mapping[int, Cell]]
    chance: float | None = None  # The accuracy of guessing, if it is the same for all items.


class Edge(NamedTuple):
    """An edge that models dispute, from the narrower concept to the broader. `rate` is the share of votes against."""

    start: str
    end: str
    is_in_source: bool
    is_deduced: bool
    rate: float


class Graph(NamedTuple):
    """A figure of disputed edges. `labels` has the text of each node."""

    labels: Mapping[str, str]
    edges: Sequence[Edge]


class Turn(NamedTuple):
    question: str
    answer: str
    is_right: bool
    is_marked: bool


class Dialogue(NamedTuple):
    title: str
    remark: str
    turns: Sequence[Turn]
    link: str = ""  # To its replies in the explorer.


class Transcripts(NamedTuple):
    title: str
    note: str
    dialogues: Sequence[Dialogue]
    links: Sequence[Link] = ()


@dataclass(frozen=True)
class Presentation:
    """What a kind adds to the report. `headline` names the metrics of the overview, and `note` explains them."""

    headline: Sequence[str] = ()
    note: str = ""
    tables: Sequence[Table] = ()
    more: Sequence[Table] = ()  # The HTML report shows these folded away.
    heat_maps: Sequence[HeatMap] = ()
    curves: Sequence[Curves] = ()
    ranking: Table | None = None  # The suite's main result, if that is not its accuracy. It heads the leaderboards.
    graph: Graph | None = None
    transcripts: Sequence[Transcripts] = ()
    findings: Sequence[str] = ()
    own_slices: Sequence[str] = ()  # The sorts of slice, such as "rule", that `tables` cover.
    # Further outcomes for the explorer's filter. Each has its replies, as (item id, model, mode, repeat).
    marked_replies: Mapping[str, Collection[tuple[str, str, str, int]]] = field(default_factory=dict)
    is_adaptive: bool = False  # If so, the report ranks nobody by accuracy.
    title: str = ""  # Only a chapter on all of the kind's suites together needs a title.


def with_interval(cell: Cell, *more: str, unit: str = "") -> str:
    """Formats a figure for use in a sentence, followed in brackets by its interval, its n, `more` and any cautions."""
    cautions = {SMALL: "small n", LOW_COVERAGE: "low coverage"}
    said = [cell.interval, f"n={cell.n:,}", *more, *(cautions[flag] for flag in cell.flags if flag in cautions)]
    return f"{str(cell).removeprefix('+')}{unit} ({', '.join(said)})"
