"""A policy's results: a number, a category or a list, which a formula or the rows of a table give."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from entailbench.core.errors import UserError
from entailbench.logic.sat.conditions import ALL, ALWAYS, Condition
from entailbench.logic.sat.expressions import Expr

# How the rows that apply give the value. Under the first three it is one row's, and under COLLECT it is a list.
FIRST, UNIQUE, AGREEING, COLLECT, SUM, MIN, MAX, COUNT = (
    "first",
    "unique",
    "any",
    "collect",
    "sum",
    "min",
    "max",
    "count",
)
ONE_ROW = (FIRST, UNIQUE, AGREEING)
MOST_ROWS = 5000


@dataclass(frozen=True, eq=False)
class Row:
    """A table's row has one of its `cells` for each column, and its `condition` is all of those."""

    id: str
    place: str
    value: Expr
    condition: Condition = ALWAYS
    cells: Sequence[Condition] = ()
    exception = None

    @cached_property
    def body(self) -> Condition:
        return Condition(ALL, (self.condition,))

    def __str__(self) -> str:
        return f"is {self.value}" if self.condition == ALWAYS else f"if {self.condition}, is {self.value}"


@dataclass(frozen=True, eq=False)
class Result:
    """The `default` gives the value where no row applies. Results of one `table` share their `columns` and conditions.

    `values` has a category's, if they are declared. `overlap_fix` makes rows that disagree an error, with that fix.
    """

    name: str
    place: str
    hit: str
    rows: Sequence[Row]
    default: Row | None = None
    values: Sequence[str] = ()
    table: str = ""
    columns: Sequence[Expr] = ()
    overlap_fix: str = ""

    @property
    def every_row(self) -> list[Row]:
        return [*self.rows, *([self.default] if self.default else [])]

    @cached_property
    def tested(self) -> list[str]:
        """The names that its conditions mention."""
        return list(dict.fromkeys(name for row in self.rows for name in row.condition.names))

    @cached_property
    def names(self) -> list[str]:
        """The inputs, outcomes and results that it mentions."""
        return list(dict.fromkeys([*self.tested, *(name for row in self.every_row for name in row.value.names)]))


class Column(NamedTuple):
    """What a table shows of an input. Its `ends` are given only if the table states them."""

    type: str
    values: Sequence[str] = ()
    ends: Sequence[object] = ()


@dataclass
class Tables:
    """What the decision tables of a source say. `units` are by input or result, and `notes` say how they were read."""

    results: list[Result] = field(default_factory=list)
    columns: dict[str, Column] = field(default_factory=dict)
    limits: dict[str, list[Condition]] = field(default_factory=dict)
    units: dict[str, str] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)

    def add_column(self, name: str, column: Column, place: str) -> None:
        """Tables that share an input pool its values."""
        known = self.columns.setdefault(name, column)
        if known.type != column.type:
            raise UserError(f"{place} tests {name} as a {column.type}, and elsewhere it is a {known.type}. Rename one.")
        values: Mapping[str, str] = {one.casefold(): one for one in (*column.values, *known.values)}
        pooled = dict.fromkeys(values[one.casefold()] for one in (*known.values, *column.values))
        self.columns[name] = Column(known.type, list(pooled), known.ends or column.ends)


def require_few_rows(count: int, place: str) -> None:
    if count > MOST_ROWS:
        raise UserError(f"{place} has over {MOST_ROWS:,} rows. Make a suite of each part of it.")
