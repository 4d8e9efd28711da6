"""Parses the conditions of a rule: predicates and comparisons, joined by `all`, `any` and `not`."""

import re
from collections.abc import Collection, Iterator
from decimal import Decimal
from itertools import product
from math import prod
from typing import NamedTuple

from entailbench.core.errors import UserError, suggestion

ALL, ANY_OF, HOLDS, FAILS = "all", "any", "is", "is not"
_OPPOSITES = {ALL: ANY_OF, HOLDS: FAILS, "<=": ">", "<": ">=", "=": "!="}
_OPPOSITES |= {second: first for first, second in _OPPOSITES.items()}
_TURNED = {"<=": ">=", ">=": "<=", "<": ">", ">": "<"}
_SPELLINGS = {"==": "=", "<>": "!=", "=<": "<=", "=>": ">=", "\u2264": "<=", "\u2265": ">=", "\u2260": "!="}
_SIGN = re.compile(r"\s*([<>=!]=|<>|=[<>]|[<>=\u2264\u2265\u2260])\s*")
NUMBER = re.compile(r"[-+]?(\d{1,15}(\.\d{1,6})?|\.\d{1,6})")
DEEPEST, MOST_PARTS = 20, 2000


class Condition(NamedTuple):
    """`op` joins the `parts`, or else tests the predicate or number `name`. A denial is always at a leaf."""

    op: str
    parts: tuple["Condition", ...] = ()
    name: str = ""
    bound: Decimal = Decimal(0)

    @property
    def is_comparison(self) -> bool:
        return self.op not in (ALL, ANY_OF, HOLDS, FAILS)

    def denied(self) -> "Condition":
        return self._replace(op=_OPPOSITES[self.op], parts=tuple(part.denied() for part in self.parts))

    def leaves(self, path: tuple[int, ...] = ()) -> Iterator[tuple[tuple[int, ...], "Condition"]]:
        """Yields each test, with the positions that lead to it."""
        if self.name:
            yield path, self
        for at, part in enumerate(self.parts):
            yield from part.leaves((*path, at))

    def replaced(self, path: tuple[int, ...], new: "Condition") -> "Condition":
        if not path:
            return new
        at, parts = path[0], self.parts
        return self._replace(parts=(*parts[:at], parts[at].replaced(path[1:], new), *parts[at + 1 :]))

    def __str__(self) -> str:
        if self.is_comparison:
            return f"{self.name} {self.op} {self.bound:f}"
        if self.name:
            return self.name if self.op == HOLDS else f"not {self.name}"
        texts = (f"({part})" if part.parts[1:] and self.parts[1:] else str(part) for part in self.parts)
        return (" and " if self.op == ALL else " or ").join(texts)


ALWAYS, NEVER = Condition(ALL), Condition(ANY_OF)


def without_separators(text: str) -> str:
    """Takes the commas out of `total >= 1,000` in a file's text. Inside brackets, YAML would split the test there."""
    figure, sign = r"[1-9]\d{0,2}(?:,\d{3})+(?!\d)", r"[<>=\u2264\u2265\u2260]"
    pattern = rf"{sign} *[-+]?{figure}(?! *{sign})|(?<![\w.,]){figure}(?:\.\d+)? *(?=!?{sign})"
    return re.sub(pattern, lambda found: found[0].replace(",", ""), text)


class ConditionParser:
    def __init__(self, predicates: Collection[str], numbers: Collection[str]) -> None:
        self._predicates, self._numbers, self._parts = predicates, numbers, 0

    def parse(self, tree: object, place: str) -> Condition:
        """`place` starts any error message."""
        self._parts = 0
        return self._node(tree, place, 0)

    def _node(self, tree: object, place: str, depth: int) -> Condition:
        self._parts += 1
        if depth > DEEPEST or self._parts > MOST_PARTS:
            raise UserError(f"{place} is over {DEEPEST} levels deep, or has over {MOST_PARTS:,} parts. Split the rule.")
        if isinstance(tree, str) and tree.strip():
            return self.leaf(" ".join(tree.split()), place)
        if isinstance(tree, dict) and len(tree) > 1:
            raise UserError(f"{place} has both `{'` and `'.join(map(str, tree))}`. Make each an entry of one list.")
        key, inner = next(iter(tree.items())) if isinstance(tree, dict) and tree else (ALL, tree)
        if key == "not" and not isinstance(inner, list):
            return self._node(inner, f"{place}.not", depth + 1).denied()
        if key not in (ALL, ANY_OF):
            fix = {"or": "any", "and": "all"}.get(key)
            hint = (
                f"Write `{fix}`."
                if fix
                else "Write `any: [...]`, `all: [...]`, `not Name` or a test like `days <= 14`."
            )
            raise UserError(f"{place} has `{key}:`, which is no condition. {hint}")
        if not inner:
            raise UserError(f"{place} is empty. Give a condition.")
        place += f".{key}" if isinstance(tree, dict) else ""
        parts = dict.fromkeys(
            self._node(one, place, depth + 1) for one in (inner if isinstance(inner, list) else [inner])
        )
        return Condition(key, tuple(parts)) if len(parts) > 1 else next(iter(parts))

    def leaf(self, text: str, place: str) -> Condition:
        first, _, rest = text.partition(" ")
        if first.lower() == "not" and rest:
            return self.leaf(rest, place).denied()
        if text in self._predicates:
            return Condition(HOLDS, name=text)
        if text in self._numbers:
            raise UserError(f"{place} names the number {text} alone. Compare it, as in `{text} <= 10`.")
        if len(parts := _SIGN.split(text)) == 1:
            hint = suggestion(text, self._predicates)
            if re.match(r"[!~¬-]", text):
                hint = ". To deny a condition, write `not` before it."
            elif re.search(r" (or|and) ", text):
                hint = ". To join conditions, write `{any: [A, B]}` or `{all: [A, B]}`."
            raise UserError(f"{place} names {text}, which is not known{hint}")
        tests = tuple(
            self._comparison(parts[at], parts[at + 1], parts[at + 2], place) for at in range(0, len(parts) - 2, 2)
        )
        return Condition(ALL, tests) if tests[1:] else tests[0]

    def _comparison(self, left: str, sign: str, right: str, place: str) -> Condition:
        text, sign = f"{left} {sign} {right}", _SPELLINGS.get(sign, sign)
        if NUMBER.fullmatch(left):
            left, sign, right = right, _TURNED.get(sign, sign), left
        if left not in self._numbers:
            hint = suggestion(left, self._numbers) if self._numbers else ". Add it there, with `says` and `range`."
            raise UserError(f"{place} has `{text}`, but {left} is not among the `numbers`{hint}")
        if re.search(r" (or|and) ", right):
            raise UserError(f"{place} has `{text}`. To join conditions, write `{{any: [A, B]}}` or `{{all: [A, B]}}`.")
        if not NUMBER.fullmatch(right):
            raise UserError(f"{place} has `{text}`. Compare {left} with a plain figure, such as 1500 or 99.5.")
        return Condition(sign, name=left, bound=Decimal(right))


def count_ways(condition: Condition) -> int:
    counts = list(map(count_ways, condition.parts))
    return sum(counts) if condition.op == ANY_OF else prod(counts)


def ways(condition: Condition) -> Iterator[list[Condition]]:
    """Yields each list of tests that together meet the condition."""
    if condition.name:
        yield [condition]
    elif condition.op == ANY_OF:
        yield from (way for part in condition.parts for way in ways(part))
    else:
        for choice in product(*(list(ways(part)) for part in condition.parts)):
            yield list(dict.fromkeys(test for way in choice for test in way))
