"""Finds a policy's results, and the type of each name, before any condition is parsed."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

from entailbench.core.errors import UserError, suggestion
from entailbench.logic.policy.results import COLLECT, COUNT, FIRST, ONE_ROW, Result, Row, Tables
from entailbench.logic.sat.conditions import ALWAYS, ConditionParser
from entailbench.logic.sat.expressions import (
    CATEGORY,
    CONSTANT,
    DATE,
    FLAG,
    LIST,
    NAME,
    NUMBER,
    Expr,
    constant,
    parse_expression,
    type_of,
)
from entailbench.logic.sat.rule_files import Document, Origins, place_of

_ARITHMETIC = re.compile(r"[*+(]| [-/] |^[-\d.,$]+$")


class Declarations:
    """`types` and `values` are by name, for all but the `flags`. The `results` have their conditions parsed."""

    def __init__(self, document: Document, origins: Origins, tables: Tables) -> None:
        self._document, self._origins = document, origins
        self.types = dict.fromkeys(document.categories, CATEGORY) | dict.fromkeys(document.numbers, NUMBER)
        self.types |= dict.fromkeys(document.dates, DATE)
        self.values: dict[str, Sequence[str]] = {name: one.values for name, one in document.categories.items()}
        self.flags, self.results = list(document.predicates), dict[str, Result]()
        self._add_tables(tables)
        self._premises: dict[Row, Any] = {}
        self.results |= {one.name: one for one in self._written_results()}
        for name in self.results:
            self._type_of(name, ())
        self.parser = ConditionParser(self.flags, self.types, self.values.__getitem__)
        self.results = {name: self._with_conditions(one) for name, one in self.results.items()}

    def _add_tables(self, tables: Tables) -> None:
        for result in tables.results:
            if result.name in (*self.results, *self.types, *self.flags):
                raise UserError(f"{result.place} gives {result.name}, which is defined elsewhere too. Rename one.")
            self.results[result.name] = result
        for name, column in tables.columns.items():
            if name in (*self.results, *self.types, *self.flags, *self._document.results):
                continue
            if column.type == FLAG:
                self.flags.append(name)
                continue
            self.types[name] = column.type
            if column.type == CATEGORY:
                self.values[name] = [*column.values, *(["other"] if len(column.values) < 2 else [])]

    def _written_results(self) -> Iterator[Result]:
        names = {name: name for name in (*self.types, *self.results, *self._document.results)}
        for name, entry in self._document.results.items():
            place = place_of(self._origins, "results", name)
            if name in self.results and not (entry.value or entry.first):
                continue
            if name in self.results or bool(entry.value) == bool(entry.first):
                raise UserError(f"{place} needs one of `is`, `first` and a table that gives it.")
            rows = [Row(name, place, _value(entry.value, entry.values, names, place))] if entry.value else []
            for number, row in enumerate(entry.first, 1):
                own = f"{place}, row {number}" + (f" ({row.id})" if row.id else "")
                rows.append(Row(row.id or f"{name} row {number}", own, _value(row.value, entry.values, names, own)))
                self._premises[rows[-1]] = row.premises
            yield Result(name, place, FIRST, rows, values=entry.values)

    def _type_of(self, name: str, users: Sequence[str]) -> str:
        """Records a result's type, after that of each result that its values use."""
        if name in self.types or name not in self.results:
            return self.types.get(name, FLAG)
        result, types = self.results[name], dict[str, Row]()
        if name in users:
            raise UserError(f"{result.place} depends on itself, by {' and '.join(users)}. Break the circle.")
        for row in result.every_row:
            try:
                types.setdefault(type_of(row.value, lambda other: self._type_of(other, [*users, name])), row)
            except ValueError as fault:
                raise UserError(f"{row.place} has `{row.value}`, but {fault}. Mend it.") from None
        if len(types) > 1 and result.hit != COUNT:
            text = types.get(CATEGORY)
            hint = suggestion(str(text.value), [*self.types, *self.results]) if text else ""
            rows = " and ".join(f"a {own} ({row.value})" for own, row in types.items())
            raise UserError(f"{result.place} gives both {rows}. Give one sort, or list all as `values`{hint}")
        own = NUMBER if result.hit == COUNT else next(iter(types))
        is_constant = all(row.value.op == CONSTANT for row in result.every_row)
        fits = is_constant if result.hit == COLLECT else result.hit in ONE_ROW or own == NUMBER
        if own in (FLAG, LIST) or not fits:
            raise UserError(f"{result.place} has the hit policy {result.hit}, and cannot give these values. Mend it.")
        if own == CATEGORY:
            given = (self.values[one.value] if one.op == NAME else [one.value] for one in _values_of(result))
            self.values[name] = list(dict.fromkeys([*result.values, *(value for some in given for value in some)]))
        self.types[name] = LIST if result.hit == COLLECT else own
        return self.types[name]

    def _with_conditions(self, result: Result) -> Result:
        rows = []
        for row in result.rows:
            if row in self._premises:
                premises = self._premises[row]
                rows.append(replace(row, condition=self.parser.parse(premises, row.place) if premises else ALWAYS))
            else:
                cells = [self.parser.checked(cell, row.place) for cell in row.cells]
                tests = tuple(cell for cell in cells if cell != ALWAYS)
                rows.append(replace(row, cells=cells, condition=ALWAYS._replace(parts=tests)))
        return replace(result, rows=rows)


def _values_of(result: Result) -> list[Expr]:
    return [row.value for row in result.every_row]


def _value(text: str, values: Sequence[str], names: dict[str, str], place: str) -> Expr:
    """Reads an `is`. Words that are no formula, and do not look like one, are a category."""
    if text in values:
        return constant(text)
    with suppress(ValueError):
        formula = parse_expression(text, names)
        if not values or formula.op == NAME:
            return formula
    if values:
        raise UserError(f"{place} gives {text}, which is not among its `values`{suggestion(text, values)}")
    if _ARITHMETIC.search(text):
        return ConditionParser((), dict.fromkeys(names, NUMBER)).formula(text, text, place)
    return constant(text)
