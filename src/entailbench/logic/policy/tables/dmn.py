"""Reads a DMN file of version 1.1 to 1.5: its decision tables and its formulas."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from datetime import date
from xml.etree.ElementTree import Element, ParseError

from defusedxml import DefusedXmlException, ElementTree

from entailbench.core.errors import UserError
from entailbench.logic.policy.results import (
    AGREEING,
    COLLECT,
    COUNT,
    FIRST,
    MAX,
    MIN,
    SUM,
    UNIQUE,
    Column,
    Result,
    Row,
    Tables,
    require_few_rows,
)
from entailbench.logic.policy.tables import feel
from entailbench.logic.sat.conditions import AMONG, OUTSIDE, Condition, conjuncts
from entailbench.logic.sat.expressions import CATEGORY, DATE, FLAG, NAME, NUMBER, Expr, named

# Under these, the rows are put in the order of their outputs' values. Then the first, or all in turn, count.
_BY_PRIORITY = {"PRIORITY": FIRST, "OUTPUT ORDER": COLLECT}
_HITS = {"UNIQUE": UNIQUE, "ANY": AGREEING, "FIRST": FIRST, "COLLECT": COLLECT, "RULE ORDER": COLLECT, **_BY_PRIORITY}
_AGGREGATES = {"SUM": SUM, "MIN": MIN, "MAX": MAX, "COUNT": COUNT}
_TYPES = {"string": CATEGORY, "boolean": FLAG, "date": DATE} | dict.fromkeys(
    ["number", "integer", "long", "double"], NUMBER
)
_OTHER_LOGIC = ("context", "invocation", "relation", "list", "functionDefinition", "conditional", "filter", "for")
_PLAIN_NAME = re.compile(r"[^\W\d][\w ]*(?:\.[^\W\d][\w ]*)*")
OTHER = "other"


def _text(element: Element | None, path: str = ".") -> str:
    return " ".join((element.findtext(f"{path}/{{*}}text") or "").split()) if element is not None else ""


def _name(element: Element) -> str:
    return " ".join((element.get("name") or element.get("id") or "").split())


@contextmanager
def _at(place: str, text: str) -> Iterator[None]:
    try:
        yield
    except ValueError as fault:
        raise UserError(
            f"{place} has `{text[:200]}`, but {str(fault).rstrip('?')}. Use simple tests and arithmetic."
        ) from None


def read_dmn(file: str, content: bytes, tables: Tables) -> None:
    """Adds the file's decisions to the `tables`."""
    try:
        root = ElementTree.fromstring(content, forbid_dtd=True)
    except DefusedXmlException:
        raise UserError(f"{file} has a DOCTYPE, whose entities are never expanded. Remove it.") from None
    except (ParseError, ValueError) as fault:
        raise UserError(f"{file} is not well-formed XML: {fault}. Export it again.") from None
    require_few_rows(len(root.findall(".//{*}rule")), file)
    if root.find("{*}decision") is None:
        raise UserError(f"{file} has no DMN `decision`. Export the model again.")
    _Model(file, root, tables).read()


class _Model:
    def __init__(self, file: str, root: Element, tables: Tables) -> None:
        self._file, self._root, self._tables = file, root, tables
        self._items = {_name(item): item for item in root.iterfind("{*}itemDefinition")}
        self._declared: dict[str, tuple[str, str]] = {}  # Each input's type, and its allowed values.
        for data in root.iterfind("{*}inputData"):
            variable = data.find("{*}variable")
            self._declare(_name(data), "" if variable is None else variable.get("typeRef", ""))
        self._decisions = root.findall("{*}decision")
        self._outputs = {decision: self._output_names(decision) for decision in self._decisions}
        self._names = {name: name for name in self._declared}  # Each spelling, with its name.
        for decision, names in self._outputs.items():
            for output, name in zip(decision.findall("{*}decisionTable/{*}output") or [decision], names, strict=True):
                self._names |= {_name(output): name} if output.get("name") and _name(output) not in self._names else {}
                self._names |= {f"{_name(decision)}.{_name(output)}": name, name: name}
        self._results = {name for names in self._outputs.values() for name in names}

    def _declare(self, name: str, type_name: str, item: Element | None = None, depth: int = 0) -> None:
        """An input with components is one input for each, named as FEEL spells its path."""
        type_name = re.split(r"[:}]", type_name)[-1]
        item = self._items.get(type_name) if item is None else item
        if item is None or depth > 9 or item.get("isCollection") == "true":
            self._declared[name] = type_name if item is None else "a list", ""
        elif components := item.findall("{*}itemComponent"):
            for component in components:
                self._declare(f"{name}.{_name(component)}", "", component, depth + 1)
        else:
            self._declare(name, (item.findtext("{*}typeRef") or "").strip(), None, depth + 1)
            if allowed := _text(item, "{*}allowedValues") or _text(item, "{*}typeConstraint"):
                self._declared[name] = self._declared.get(name, ("", ""))[0], allowed

    def _output_names(self, decision: Element) -> list[str]:
        """One output has its decision's name. Each of several has its own, or its path if that is not unique."""
        outputs = decision.findall("{*}decisionTable/{*}output")
        if len(outputs) < 2:
            return [_name(decision)]
        taken = Counter(map(_name, [*self._decisions, *self._root.iterfind(".//{*}output")]))
        taken.update(self._declared.keys())
        return [_name(one) if taken[_name(one)] == 1 else f"{_name(decision)}.{_name(one)}" for one in outputs]

    def read(self) -> None:
        for expression in self._root.iterfind(".//{*}input/{*}inputExpression"):
            if _PLAIN_NAME.fullmatch(text := _text(expression)) and text not in self._names:  # Some tools declare none.
                self._names[text] = text
                self._declare(text, expression.get("typeRef", ""))
        for decision in self._decisions:
            place, name = f"{self._file}, decision {_name(decision)}", _name(decision)
            if (table := decision.find("{*}decisionTable")) is not None:
                self._tables.results += self._table(decision, table, place)
            elif text := _text(decision, "{*}literalExpression"):
                self._tables.results.append(Result(name, place, FIRST, [Row(name, place, self._formula(text, place))]))
            else:
                logic = next(
                    (f"is a {tag}" for tag in _OTHER_LOGIC if decision.find(f"{{*}}{tag}") is not None), "is empty"
                )
                raise UserError(f"{place} {logic}, which is not supported. Make it a decision table or a formula.")

    def _formula(self, text: str, place: str) -> Expr:
        with _at(place, text):
            formula = feel.formula(text, self._names)
        for name in formula.names:
            self._add_input(name, "", "", [], place)
        return formula

    def _table(self, decision: Element, table: Element, place: str) -> Iterator[Result]:
        policy, aggregate = table.get("hitPolicy", "UNIQUE"), table.get("aggregation", "")
        inputs, outputs, rules = (table.findall(f"{{*}}{tag}") for tag in ("input", "output", "rule"))
        if policy not in _HITS or (aggregate and (aggregate not in _AGGREGATES or outputs[1:])):
            raise UserError(f"{place} has the hit policy {policy} {aggregate}, which DMN does not allow here. Mend it.")
        if not (rules and outputs):
            raise UserError(f"{place} has no rule, or no output. Add one.")
        columns = []
        for one in inputs:
            with _at(place, text := _text(one, "{*}inputExpression")):
                columns.append(feel.formula(text, self._names))
        rows = [
            self._row(rule, f"{place}, rule {number}", columns, len(outputs)) for number, rule in enumerate(rules, 1)
        ]
        for at, (element, column) in enumerate(zip(inputs, columns, strict=True)):
            tests, expression = [cells[at] for cells, _ in rows], element.find("{*}inputExpression")
            own = expression.get("typeRef", "") if expression is not None and column.op == NAME else ""
            for name in dict.fromkeys([*column.names, *(name for test in tests for name in test.names)]):
                is_own = named(name) == column
                self._add_input(
                    name, own if is_own else "", _text(element, "{*}inputValues") if is_own else "", tests, place
                )
        allowed = [self._allowed(_text(output, "{*}outputValues"), place) for output in outputs]
        order = list(range(len(rows)))
        if policy in _BY_PRIORITY:
            if not any(allowed):
                raise UserError(
                    f"{place} has the hit policy {policy}, but no output lists its values in order. Add them."
                )
            order.sort(key=lambda at: _ranks(rows[at][1], allowed, f"{place}, rule {at + 1}"))
        hit, table_name = (
            _AGGREGATES[aggregate] if policy == "COLLECT" and aggregate else _HITS[policy],
            _name(decision),
        )
        self._tables.notes.append(
            f"{place}: {len(rows):,} rules, with the hit policy {f'{policy} {aggregate}'.strip()}."
        )
        for at, (output, name) in enumerate(zip(outputs, self._outputs[decision], strict=True)):
            own_rows = [
                Row(f"{table_name} rule {n + 1}", f"{place}, rule {n + 1}", rows[n][1][at], cells=rows[n][0])
                for n in order
            ]
            text = _text(output, "{*}defaultOutputEntry")
            default = Row(f"{table_name} default", f"{place}, default", self._formula(text, place)) if text else None
            values = [one.value for one in allowed[at] if isinstance(one.value, str)]
            yield Result(name, place, hit, own_rows, default, values, place, columns)

    def _row(
        self, rule: Element, place: str, columns: Sequence[Expr], count: int
    ) -> tuple[list[Condition], list[Expr]]:
        tests, values = ([_text(entry) for entry in rule.iterfind(f"{{*}}{tag}Entry")] for tag in ("input", "output"))
        if len(tests) != len(columns) or len(values) != count or not all(values):
            raise UserError(f"{place} lacks an entry, or has an empty output. Fill it in.")
        cells = []
        for text, column in zip(tests, columns, strict=True):
            with _at(place, text):
                cells.append(feel.tests(text, column, self._names))
        return cells, [self._formula(text, place) for text in values]

    def _allowed(self, text: str, place: str) -> list[Expr]:
        """Returns the values of a list. A range lists none."""
        with _at(place, text):
            is_list = text and not re.search(r"\.\.|[<>]|^not ?\(|^-$", re.sub(r'"[^"]*"', "", text))
            return [feel.formula(entry, {}) for entry in feel.entries(text)] if is_list else []

    def _add_input(self, name: str, type_name: str, allowed: str, cells: Sequence[Condition], place: str) -> None:
        if name in self._results:
            return
        declared, allowed = self._declared[name][0] or type_name.rpartition(":")[2], allowed or self._declared[name][1]
        tests = [test for cell in cells for _, test in cell.leaves() if test.name == name]
        if declared not in (*_TYPES, "", "Any"):
            raise UserError(
                f"{place} uses {name}, whose type, {declared}, is not supported. Use a number, string, boolean or date."
            )
        known = self._tables.columns.get(name)
        kind, ends = _TYPES.get(declared) or (known.type if known else _type_by(tests)), list[object]()
        values = [one.value for one in self._allowed(allowed, place)] if kind == CATEGORY else []
        if kind == CATEGORY and not values:
            values = [value for test in tests for value in test.values]
            values += [OTHER] if any(test.op == OUTSIDE for test in tests) else []
        elif allowed and kind in (NUMBER, DATE):
            with _at(place, allowed):
                limit = feel.tests(allowed, named(name), {})
            self._tables.limits.setdefault(name, []).append(limit)
            bounds = [test.bound for _, test in limit.leaves()]
            is_closed = len(conjuncts(limit)) == 2 or all(test.op == "=" for _, test in limit.leaves())
            ends = [min(bounds), max(bounds)] if is_closed and len(set(bounds)) > 1 else []
        self._tables.add_column(name, Column(kind, values, ends), place)


def _type_by(tests: Sequence[Condition]) -> str:
    if not tests or tests[0].sides:
        return DATE if any(isinstance(test.bound, date) for test in tests) else NUMBER
    return CATEGORY if tests[0].op in (AMONG, OUTSIDE) else FLAG


def _ranks(values: Sequence[Expr], allowed: Sequence[Sequence[Expr]], place: str) -> list[int]:
    for value in (value for value, own in zip(values, allowed, strict=True) if own and value not in own):
        raise UserError(f"{place} gives {value}, which its output's values lack, so it has no priority. Add it there.")
    return [own.index(value) for value, own in zip(values, allowed, strict=True) if own]
