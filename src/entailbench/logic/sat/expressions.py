"""Parses a policy's formulas: figures, dates and names, joined by + - * / and a few functions."""

import re
from collections.abc import Callable, Iterator, Mapping
from datetime import date
from decimal import Decimal
from functools import lru_cache
from typing import Any, NamedTuple

from entailbench.core.errors import suggestion

CONSTANT, NAME = "constant", "name"
FLAG, NUMBER, DATE, CATEGORY, LIST = "yes or no", "number", "date", "category", "list"  # The types.
FUNCTIONS = ("min", "max", "round", "floor", "ceiling", "abs")
FIGURE = re.compile(r"[-+]?(\d{1,15}(\.\d{1,6})?|\.\d{1,6})")
DAY = re.compile(r"\d{4}-\d\d-\d\d")
MOST_TOKENS = 200
_RANKS = {"+": 1, "-": 1, "*": 2, "/": 2}
_SIGNS = str.maketrans("\u00d7\u00f7\u2212", "*/-")
Path = tuple[int, ...]


class Expr(NamedTuple):
    """A NAME has it as its `value`, and a CONSTANT has a Decimal, a date or a category. Any other `op` has `parts`."""

    op: str
    parts: tuple["Expr", ...] = ()
    value: Any = ""

    def walk(self, path: Path = ()) -> Iterator[tuple[Path, "Expr"]]:
        yield path, self
        for at, part in enumerate(self.parts):
            yield from part.walk((*path, at))

    @property
    def names(self) -> list[str]:
        return [part.value for _, part in self.walk() if part.op == NAME]

    def replaced(self, path: Path, new: "Expr") -> "Expr":
        if not path:
            return new
        at, parts = path[0], self.parts
        return self._replace(parts=(*parts[:at], parts[at].replaced(path[1:], new), *parts[at + 1 :]))

    def shown(self, spell: Callable[[str], str] = str) -> str:
        if not self.parts:
            return spell(self.value) if self.op == NAME else as_text(self.value)
        texts = [part.shown(spell) for part in self.parts]
        if self.op not in _RANKS:
            return f"{self.op}({', '.join(texts)})"
        needs = [_RANKS.get(part.op, 9) < _RANKS[self.op] + at for at, part in enumerate(self.parts)]
        return f" {self.op} ".join(f"({text})" if need else text for text, need in zip(texts, needs, strict=True))

    def __str__(self) -> str:
        return self.shown()


def constant(value: Decimal | date | str) -> Expr:
    return Expr(CONSTANT, value=value)


def named(name: str) -> Expr:
    return Expr(NAME, value=name)


def as_text(value: object) -> str:
    return f"{value:f}" if isinstance(value, Decimal) else str(value)


def day_of(text: str) -> date:
    try:
        return date.fromisoformat(text)
    except ValueError:
        raise ValueError(f"{text} is no date") from None


@lru_cache(maxsize=8)
def _token_pattern(names: tuple[str, ...]) -> re.Pattern[str]:
    known = "|".join(re.escape(name) for name in sorted(names, key=len, reverse=True)) or "(?!)"
    return re.compile(
        rf"(?P<function>(?i:{'|'.join(FUNCTIONS)})) *\(|(?P<name>{known})(?!\w)|(?P<day>{DAY.pattern})"
        r"|(?P<figure>\d{1,15}(?:\.\d{1,6})?|\.\d{1,6})(?![\w.])|(?P<sign>[-+*/(),])|(?P<other>[\w.]+|\S)"
    )


class _Parser:
    def __init__(self, text: str, names: Mapping[str, str]) -> None:
        found = _token_pattern(tuple(names)).finditer(" ".join(text.split()).translate(_SIGNS))
        self._tokens = [(str(one.lastgroup), one[str(one.lastgroup)]) for one in found][::-1]
        self._names = names
        if len(self._tokens) > MOST_TOKENS:
            raise ValueError(f"it has over {MOST_TOKENS} parts")
        for sort, word in reversed(self._tokens):
            if sort == "other":
                raise ValueError(f"{word} is not known{suggestion(word, names) if names else ''}")

    def _takes(self, *signs: str) -> str | None:
        is_next = self._tokens and self._tokens[-1][0] == "sign" and self._tokens[-1][1] in signs
        return self._tokens.pop()[1] if is_next else None

    def whole(self) -> Expr:
        found = self._sum()
        if self._tokens:
            raise ValueError(f"{self._tokens[-1][1]} is out of place")
        return found

    def _sum(self) -> Expr:
        left = self._product()
        while sign := self._takes("+", "-"):
            left = Expr(sign, (left, self._product()))
        return left

    def _product(self) -> Expr:
        left = self._operand()
        while sign := self._takes("*", "/"):
            left = Expr(sign, (left, self._operand()))
        return left

    def _operand(self) -> Expr:
        if sign := self._takes("-", "+"):
            inner = self._operand()
            if isinstance(inner.value, Decimal):
                return constant(-inner.value) if sign == "-" else inner
            return Expr("-", (constant(Decimal(0)), inner)) if sign == "-" else inner
        sort, word = self._tokens.pop() if self._tokens else ("sign", "its end")
        if sort == "name":
            return named(self._names[word])
        if sort in ("figure", "day"):
            return constant(Decimal(word) if sort == "figure" else day_of(word))
        if sort == "sign" and word != "(":
            raise ValueError(f"{word} is out of place")
        parts = [self._sum()]
        while sort == "function" and self._takes(","):
            parts.append(self._sum())
        if not self._takes(")"):
            raise ValueError("a bracket is not closed")
        return Expr(word.lower(), tuple(parts)) if sort == "function" else parts[0]


def parse_expression(text: str, names: Mapping[str, str]) -> Expr:
    """`names` maps each spelling to its name, and may have spaces in it. Raises ValueError with the fault."""
    return _Parser(text, names).whole()


def type_of(formula: Expr, type_of_name: Callable[[str], str]) -> str:
    """Raises ValueError if the parts do not fit together."""
    op, parts, value = formula
    if not parts:
        return type_of_name(value) if op == NAME else {Decimal: NUMBER, date: DATE}.get(type(value), CATEGORY)
    types = tuple(type_of(part, type_of_name) for part in parts)
    for part, own in zip(parts, types, strict=True):
        if own not in (NUMBER, DATE):
            raise ValueError(f"{part} is a {own}, and has no arithmetic")
    has_places = op == "round" and len(parts) == 2 and parts[1].value in range(-9, 7)
    if op in FUNCTIONS[2:] and len(parts) > 1 and not has_places:
        raise ValueError(f"{op} takes one number" + (", and a plain count of decimals" if op == "round" else ""))
    if DATE not in types or (op, types) == ("-", (DATE, DATE)):
        return NUMBER
    is_shift = types == (DATE, NUMBER) if op == "-" else op == "+" and NUMBER in types
    if is_shift or (op in ("min", "max") and NUMBER not in types):
        return DATE
    raise ValueError(f"{formula} cannot be worked out for a date")
