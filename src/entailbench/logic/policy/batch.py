"""Evaluates conditions on many cases at once. A set of cases is a whole number, with one bit for each."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cache, reduce
from itertools import accumulate
from operator import and_, or_

from entailbench.logic.policy.evaluation import exact, meets
from entailbench.logic.policy.inputs import Case, Value
from entailbench.logic.sat.conditions import ALL, Condition


def positions_in(bits: int) -> Iterator[int]:
    while bits:
        yield (at := bits.bit_length() - 1)
        bits ^= 1 << at


def as_bits(flags: Iterable[object]) -> int:
    return int("".join("1" if flag else "0" for flag in flags)[::-1] or "0", 2)


class Batch:
    def __init__(self, cases: Sequence[Case]) -> None:
        self._cases, self.every = cases, (1 << len(cases)) - 1
        self._test, self._by_value, self._ordered = cache(self._tested), cache(self._grouped), cache(self._in_order)

    def meeting(self, condition: Condition) -> int:
        if condition.name:
            return self._test(condition)
        parts = map(self.meeting, condition.parts)
        return reduce(and_, parts, self.every) if condition.op == ALL else reduce(or_, parts, 0)

    def _grouped(self, name: str) -> dict[Value, int]:
        groups: dict[Value, int] = defaultdict(int)
        for at, case in enumerate(self._cases):
            groups[case[name]] |= 1 << at
        return groups

    def _in_order(self, name: str) -> tuple[list[Value], list[int]]:
        """Returns the name's values in order, and for each place among them the cases that have a lower one."""
        pairs = sorted((exact(value), bits) for value, bits in self._by_value(name).items() if value is not None)
        return [value for value, _ in pairs], [0, *accumulate((bits for _, bits in pairs), or_)]

    def _tested(self, test: Condition) -> int:
        if not test.sides:
            return sum(bits for value, bits in self._by_value(test.name).items() if meets({test.name: value}, test))
        if test.bound is None:
            return as_bits(meets(case, test) for case in self._cases)
        values, lower = self._ordered(test.name)
        below, up_to = (lower[find(values, exact(test.bound))] for find in (bisect_left, bisect_right))
        found = {"<": below, "<=": up_to, "=": below ^ up_to}
        return found[test.op] if test.op in found else lower[-1] ^ found[test.denied().op]
