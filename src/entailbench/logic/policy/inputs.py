"""A policy's inputs. The solver holds each one's value as a whole number, its code."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from fractions import Fraction
from typing import Any

from entailbench.logic.sat.conditions import Condition
from entailbench.logic.sat.expressions import CATEGORY, DATE, FLAG, NUMBER, as_text

# An input has a bool, a Decimal, a date or a category. A result has a Fraction, a category or a tuple, or else None.
Value = Any
Case = Mapping[str, Value]  # The inputs' values, by name. A fact that is missing has no entry.
MOST_DECIMALS = 6
USUAL_HIGH, DAYS_AROUND = 100, 180  # For an input with no range of its own.


@dataclass(frozen=True)
class Input:
    """Its `codes` stand for its values in order. A number is its code times the `step`.

    `cuts` has each code after which one of its plain comparisons changes. If `is_in_formulas`, others may too.
    """

    type: str
    codes: range = range(2)
    step: Decimal = Decimal(1)
    values: Sequence[str] = ()
    cuts: Sequence[int] = ()
    is_in_formulas: bool = False

    def value(self, code: int) -> Value:
        if self.type == CATEGORY:
            return self.values[code]
        return bool(code) if self.type == FLAG else date.fromordinal(code) if self.type == DATE else code * self.step

    def code(self, value: Value) -> int:
        if self.type == CATEGORY:
            return self.values.index(value)
        return int(value.toordinal() if self.type == DATE else value / self.step)

    @property
    def ends(self) -> tuple[Value, Value]:
        return self.value(self.codes[0]), self.value(self.codes[-1])

    @property
    def spans(self) -> list[range]:
        """Returns the runs of codes that the plain comparisons treat alike."""
        starts = [self.codes.start, *(cut + 1 for cut in self.cuts), self.codes.stop]
        return list(map(range, starts, starts[1:]))


def cuts_of(test: Condition, code: int) -> list[int]:
    """Returns each code after which a plain comparison changes its truth. `code` is that of its bound."""
    return {"<=": [code], ">": [code], "<": [code - 1], ">=": [code - 1]}.get(test.op, [code - 1, code])


def scale(kind: str, ends: Sequence[Value], tests: Sequence[Condition], is_in_formulas: bool) -> Input:
    """Returns a number or a date that has these plain `tests`. Without `ends`, their bounds suggest some."""
    bounds = [test.bound for test in tests]
    places = max(len(f"{one:f}".partition(".")[2]) for one in (Decimal(0), *ends, *bounds)) if kind == NUMBER else 0
    bare = Input(kind, step=Decimal(1).scaleb(-places))
    cuts = sorted({cut for test in tests for cut in cuts_of(test, bare.code(test.bound))})
    low, high = map(bare.code, ends) if ends else _ends_around(bare, cuts, tests)
    cuts = [cut for cut in cuts if low <= cut < high]
    return Input(kind, range(low, high + 1), bare.step, (), cuts, is_in_formulas)


def _ends_around(bare: Input, cuts: Sequence[int], tests: Iterable[Condition]) -> tuple[int, int]:
    """A number starts at 0 unless a test asks for less, and ends about half as far again as its highest bound."""
    if bare.type == DATE:
        cuts = cuts or [date(2026, 7, 1).toordinal()]
        return cuts[0] - DAYS_AROUND, cuts[-1] + DAYS_AROUND
    if not cuts:
        return 0, bare.code(Decimal(USUAL_HIGH))
    highest = max(*map(abs, cuts), 4) * 3 // 2 + 1
    unit = 10 ** max(0, len(str(highest)) - 2) * (5 if highest > 10 else 1)
    high = -(-highest // unit) * unit
    is_signed = any(test.bound < 0 or (test.bound == 0 and test.op == "<") for test in tests)
    return -high if is_signed else 0, high


def as_decimal(number: Fraction) -> Decimal | None:
    """Returns the number with no spare zeros, or None if it has over MOST_DECIMALS decimals."""
    for places in range(MOST_DECIMALS + 1):
        if (scaled := number * 10**places).denominator == 1:
            return Decimal(f"{scaled.numerator}e-{places}")
    return None


def value_text(value: Value) -> str:
    """Writes an input's or a result's one value, as `gold` has it."""
    if isinstance(value, Fraction):
        exact = as_decimal(value)
        return as_text(value if exact is None else exact)
    return as_text(value)
