"""Turns the tables of a spreadsheet into results. A column's type is what all of its cells agree on."""

import re
import unicodedata
from collections import Counter
from collections.abc import Mapping, Sequence
from contextlib import suppress
from datetime import date
from decimal import Decimal
from typing import NamedTuple

from entailbench.core.errors import UserError, suggestion
from entailbench.english.phrases import counted, listed
from entailbench.logic.policy.results import FIRST, UNIQUE, Column, Result, Row, Tables
from entailbench.logic.policy.tables.cells import (
    EXACT,
    OTHERWISE,
    POINT,
    TRUTHS,
    Figures,
    Unclear,
    decimal_mark,
    is_anything,
    listed_values,
)
from entailbench.logic.policy.tables.grids import Grid
from entailbench.logic.sat.conditions import ALWAYS, AMONG, FAILS, HOLDS, OUTSIDE, SIGN, Condition
from entailbench.logic.sat.expressions import CATEGORY, DATE, FLAG, NUMBER, Expr, constant, named, parse_expression

_OVERLAP_FIX = "Mend one. Or set `hit_policy: first` if the first row that applies counts."
_BLANKS_FIX = " A blank cell means any value: if it stands for the cell above, fill it in."


class Layout(NamedTuple):
    """The config's keys for reading spreadsheets."""

    result_columns: Sequence[str] = ()
    hit_policy: str | None = None
    decimal_mark: str | None = None


def loose(name: str) -> str:
    return re.sub(r"[\s_]+", " ", name).casefold()


def read_grids(grids: Sequence[Grid], layout: Layout, declared: Mapping[str, Sequence[str]], tables: Tables) -> None:
    """Adds the grids to the `tables`. `declared` has the names that other files define, each with any categories."""
    names: dict[str, str] = {}
    for name in (*declared, *(name for grid in grids for name in grid.header)):
        names.setdefault(loose(name), name)
    headers = [name for grid in grids for name in grid.header]
    for name in (name for name in layout.result_columns if loose(name) not in map(loose, headers)):
        raise UserError(f"`result_columns` has {name}, which no table has{suggestion(name, headers)}")
    for grid in grids:
        _Sheet(grid, layout, names, declared, tables).read()


class _Sheet:
    def __init__(
        self,
        grid: Grid,
        layout: Layout,
        names: Mapping[str, str],
        declared: Mapping[str, Sequence[str]],
        tables: Tables,
    ) -> None:
        self._grid, self._layout, self._declared, self._tables = grid, layout, declared, tables
        self._names = [names[loose(name)] for name in grid.header]
        self._spellings = {own: name for name in names.values() for own in (name, name.lower(), name.replace(" ", "_"))}
        self._spellings |= dict(zip(grid.header, self._names, strict=True))
        seen = decimal_mark(cell for row in grid.rows.values() for cell in row)
        self._mark = (
            layout.decimal_mark or seen or (POINT if grid.has_commas and not self._has_point_groups() else None)
        )
        self._notes, self._untested, self._id_counts = list[str](), list[str](), Counter(grid.ids.values())

    def _has_point_groups(self) -> bool:
        return any(
            re.search(r"(?<![\d.,])[1-9]\d{0,2}\.\d{3}(?!\d)", cell) for row in self._grid.rows.values() for cell in row
        )

    def read(self) -> None:
        grid, wanted = self._grid, set(map(loose, self._layout.result_columns))
        if len(set(self._names)) < len(self._names):
            raise UserError(f"{grid.place} has two columns of one name. Rename one.")
        stated = [at for at, name in enumerate(grid.header) if loose(name) in wanted]
        results = stated or [len(grid.header) - 1]
        # A result of another table is a condition here if this table has one further right.
        earlier = {result.name for result in self._tables.results}
        results = [at for at in results if self._names[at] not in earlier] or results
        conditions = {at: self._conditions(at) for at in range(len(grid.header)) if at not in results}
        self._untested = [self._names[at] for at, tests in conditions.items() if set(tests.values()) == {ALWAYS}]
        conditions = {at: tests for at, tests in conditions.items() if self._names[at] not in self._untested}
        if conditions and not stated:
            self._refuse_several_results(conditions)
            self._refuse_tests_as_results()
        last, name = next(reversed(grid.rows)), self._names[results[0]]
        is_open = all(tests[last] == ALWAYS for tests in conditions.values()) and len(grid.rows) > 1
        hit = self._layout.hit_policy or UNIQUE
        has_default = is_open and (hit == UNIQUE or any(cell.casefold() in OTHERWISE for cell in grid.rows[last]))
        has_blanks = any(not row[at] for row in list(grid.rows.values())[1:] for at in conditions)
        fix = "" if self._layout.hit_policy else _OVERLAP_FIX + (_BLANKS_FIX if has_blanks else "")
        for at in results:
            rows = [
                Row(
                    self._id(number, name),
                    f"{grid.place}, row {number}",
                    value,
                    cells=[own[number] for own in conditions.values()],
                )
                for number, value in self._values(at).items()
            ]
            default = rows.pop() if has_default else None
            columns = [named(self._names[own]) for own in conditions]
            self._tables.results.append(
                Result(self._names[at], grid.place, hit, rows, default, (), grid.place, columns, fix)
            )
        passed = f" Passed over: {listed(grid.passed_over)}." if grid.passed_over else ""
        rule = "One row applies to each case" if hit == UNIQUE else f"The hit policy is {hit}"
        rule += ", or else the last" if has_default else ""
        self._tables.notes += [f"{grid.place}: {counted(len(grid.rows), 'row')}. {rule}.{passed}", *self._notes]

    def _id(self, number: int, result: str) -> str:
        own = self._grid.ids.get(number, "")
        is_unique = self._id_counts[own] == 1
        return own if is_unique and not own.isdigit() else f"{result} {'rule ' + own if is_unique else f'row {number}'}"

    def _refuse_several_results(self, conditions: Mapping[int, Mapping[int, Condition]]) -> None:
        """A column of plain figures that tells no rows apart is likely to be a result, or a cell of a matrix."""
        *others, last = conditions
        is_plain = all(test.op == "=" for test in conditions[last].values())
        keys = {tuple(conditions[at][number] for at in others) for number in self._grid.rows}
        if others and is_plain and len(keys) == len(self._grid.rows):
            both = ", ".join(self._grid.header[last:])
            raise UserError(
                f"{self._grid.place}: the column {self._grid.header[last]} has plain figures, and tells no two rows "
                f"apart. If it is a result too, set `result_columns: [{both}]`. If not, list only the last there."
            )

    def _refuse_tests_as_results(self) -> None:
        """A last column that is typed like a condition, or that another of plain amounts precedes, may be one."""
        *others, last = zip(*self._grid.rows.values(), strict=True)
        is_words = not any(re.search(r"\d", cell) for cell in last)
        has_amounts = any(all(re.fullmatch(r"[$€£] ?[\d.,]+|[\d.,]+ ?[$€£]", cell) for cell in own) for own in others)
        has_lists = any(set(cell.split(", ")) <= set(last) for cell in last if ", " in cell)
        if any(re.match("[<>\u2264\u2265]", cell) for cell in last) or (is_words and (has_amounts or has_lists)):
            raise UserError(
                f"{self._grid.place}: the last column, {self._grid.header[-1]}, looks like a condition. Name the "
                "result in `result_columns`."
            )

    def _fault(self, number: int, at: int, why: str) -> UserError:
        cell = self._grid.rows[number][at].removesuffix(EXACT)
        return UserError(f"{self._grid.place}, row {number}, column {self._grid.header[at]} has `{cell}`, which {why}.")

    def _note_unit(self, name: str, figures: Figures, at: int) -> str:
        units = {unit.casefold().removesuffix("s"): unit for unit in figures.units}
        if len(units) > 1:
            raise UserError(
                f"{self._grid.place}, column {self._grid.header[at]} mixes {listed(list(figures.units))}. Use one unit."
            )
        self._tables.units |= {name: next(iter(units.values()))} if units else {}
        return "".join(f", in {unit}" for unit in units.values())

    def _conditions(self, at: int) -> dict[int, Condition]:
        name, figures = self._names[at], Figures(self._mark, bool(self._layout.decimal_mark))
        cells = {number: row[at] for number, row in self._grid.rows.items() if not is_anything(row[at])}
        for number, row in self._grid.rows.items():
            others = (cell for column, cell in enumerate(row[:-1]) if column != at)
            if row[at].casefold() in OTHERWISE and self._layout.hit_policy != FIRST:
                is_last = number == next(reversed(self._grid.rows)) and all(map(is_anything, others))
                if not is_last:
                    raise self._fault(number, at, "needs an order of rows. Set `hit_policy: first`, or list the values")
        categories, tests = self._declared.get(name, ()), dict[int, Condition | None]()
        for number, text in cells.items() if not categories else ():
            try:
                tests[number] = figures.test(text, name)
            except Unclear as why:
                raise self._fault(number, at, str(why)) from None
        found = {number: test for number, test in tests.items() if test}
        if not cells:
            self._notes.append(f"  {name}: is never tested")
        elif all(text.casefold() in TRUTHS for text in cells.values()) and not categories:
            found = {
                number: Condition(HOLDS if TRUTHS[text.casefold()] else FAILS, name=name)
                for number, text in cells.items()
            }
            self._add(name, Column(FLAG), "")
        elif len(found) == len(cells):
            self._add_scale(name, found, self._note_unit(name, figures, at), at)
        else:
            self._refuse_mixed(cells, found, at)
            found = self._categories(name, cells)
        return {number: found.get(number, ALWAYS) for number in self._grid.rows}

    def _add(self, name: str, column: Column, unit: str) -> None:
        self._tables.add_column(name, column, self._grid.place)
        self._notes.append(f"  {name}: a condition, {column.type}{unit}")

    def _add_scale(self, name: str, tests: Mapping[int, Condition], unit: str, at: int) -> None:
        leaves = {number: [leaf for _, leaf in test.leaves()] for number, test in tests.items()}
        dates = [number for number, own in leaves.items() if any(isinstance(leaf.bound, date) for leaf in own)]
        if 0 < len(dates) < len(tests):
            raise self._fault(
                dates[0], at, "is a date among figures. If a spreadsheet made it of a range, write 1 to 5"
            )
        bounds = sorted({leaf.bound for own in leaves.values() for leaf in own})
        is_listed = (
            len(bounds) > 1
            and len(tests) == len(self._grid.rows)
            and all(leaf.op == "=" for own in leaves.values() for leaf in own)
        )
        if is_listed:  # Such figures are codes, as of zones. No case has another.
            self._tables.limits.setdefault(name, []).extend(
                dict.fromkeys(leaf for own in leaves.values() for leaf in own)
            )
        self._add(name, Column(DATE if dates else NUMBER), unit)

    def _refuse_mixed(self, cells: Mapping[int, str], found: Mapping[int, Condition], at: int) -> None:
        """Plain figures may be among a category's values. A range or a comparison may not."""
        has_ranges = any(leaf.op in ("<", "<=", ">", ">=") for test in found.values() for _, leaf in test.leaves())
        for number, text in ((number, text) for number, text in cells.items() if number not in found):
            sign = SIGN.search(text)
            if has_ranges or (sign and sign[1] not in ("!=", "<>", "\u2260")) or text.startswith("#"):
                raise self._fault(number, at, "is no test of a figure. Write one such as >= 18, 18-25 or 3")

    def _categories(self, name: str, cells: Mapping[int, str]) -> dict[int, Condition]:
        """A cell such as "not known" is a value of its own, unless what it would deny is one."""
        declared, tests = [one.casefold() for one in self._declared.get(name, ())], {}
        spellings: dict[str, str] = {}
        read = (listed_values(text, ()) for text in cells.values())
        alone = {*declared, *(value.casefold() for values, is_denied in read if not is_denied for value in values)}
        for number, text in cells.items():
            values, is_denied = listed_values(text.removesuffix(EXACT), alone)
            is_phrase = is_denied and text[0].isalpha() and not values[1:] and values[0].casefold() not in alone
            if text.casefold() in declared or is_phrase:
                values, is_denied = [text], False
            for value in values:
                plain = unicodedata.normalize("NFKC", value).casefold().rstrip(".")
                if (first := spellings.setdefault(plain, value)).casefold() != value.casefold():
                    place = f"{self._grid.place}, row {number}, column {name}"
                    raise UserError(f"{place} has `{value}`, and another row has `{first}`. Spell them alike.")
            tests[number] = Condition(OUTSIDE if is_denied else AMONG, name=name, values=tuple(values))
        self._add(name, Column(CATEGORY, [value for test in tests.values() for value in test.values]), "")
        return tests

    def _values(self, at: int) -> dict[int, Expr]:
        """Reads a result's column. Unless every cell is a figure or a formula, each is a category as it is typed."""
        name, figures, found = self._names[at], Figures(self._mark, True), dict[int, Expr]()
        cells = {number: row[at] for number, row in self._grid.rows.items()}
        for number, text in cells.items():
            if not text or text.startswith("#") or text in ("-", "\u2013"):
                raise self._fault(
                    number, at, "is no result. Fill it in. A workbook's formula must be saved with its value"
                )
            try:
                value = figures.value(text)
            except Unclear as why:
                raise self._fault(number, at, str(why)) from None
            if isinstance(value, Decimal):
                found[number] = constant(value)
            elif value is None:
                found |= self._formula(number, at)
        if len(found) == len(cells):
            for used in dict.fromkeys(
                one for formula in found.values() for one in formula.names if one in self._untested
            ):
                self._tables.columns.setdefault(used, Column(NUMBER))
            self._notes.append(f"  {name}: a result, number{self._note_unit(name, figures, at)}")
            return found
        for number in (number for number, formula in found.items() if formula.names):
            raise self._fault(number, at, "is a formula among texts. Make every cell a figure or a formula")
        self._notes.append(f"  {name}: a result, category")
        are_truths, spelled = all(text.casefold() in TRUTHS for text in cells.values()), dict[str, str]()
        texts = {number: text.removesuffix(EXACT).removesuffix(" 00:00:00") for number, text in cells.items()}
        if are_truths:
            texts = {number: "yes" if TRUTHS[text.casefold()] else "no" for number, text in texts.items()}
        return {number: constant(spelled.setdefault(text.casefold(), text)) for number, text in texts.items()}

    def _formula(self, number: int, at: int) -> dict[int, Expr]:
        text = re.sub(r"^=|[$€£]", "", self._grid.rows[number][at])
        if re.search(r"[*\u00d7(+]| [-/] ", text):
            if re.search(r"\d,\d", text):
                raise self._fault(number, at, "has a comma between digits. In a formula, write 1.5, 1000 and max(1, 2)")
            with suppress(ValueError):
                return {number: parse_expression(text, self._spellings)}
            if re.search(r"[*\u00d7]", text):
                raise self._fault(
                    number, at, "is no formula of known columns. Mend it, or declare its names in a YAML file"
                )
        return {}
