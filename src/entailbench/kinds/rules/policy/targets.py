"""Lists what a policy's questions must put to the test: each condition, threshold, value, row and term."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import cycle, islice

from entailbench.logic.policy.policy import Giver, Policy
from entailbench.logic.policy.results import FIRST, Result, Row
from entailbench.logic.sat.conditions import ALWAYS, AMONG, Condition, comparison
from entailbench.logic.sat.expressions import CATEGORY, DATE, Expr, Path, type_of

FEW_VALUES, FEW_ROWS = 6, 30  # Up to so many, each counts as a neighbour of each other.


@dataclass(frozen=True, eq=False)
class Target:
    """Wants a pair of cases in whose first the `rule` gives the `outcome`, and whose second has another answer.

    If it has a `test`, by its `path` in the rule's body, that is to make the difference. `pins` has a further condition
    for each case. One that `is_optional` is asked only if its pins can hold.
    """

    rule: Giver
    outcome: str
    name: str
    path: Path = ()
    test: Condition | None = None
    pins: tuple[Condition, Condition] = (ALWAYS, ALWAYS)
    is_optional: bool = False

    @property
    def seed_name(self) -> str:
        """A table's row is known by its cells, so that a title or a new row above it changes none of its draws."""
        is_in_table = isinstance(self.rule, Row) and self.rule.cells
        return self.name.replace(self.rule.id, str(self.rule)) if is_in_table else self.name


def test_name(rule: Giver, path: Sequence[int], test: Condition) -> str:
    """Names a test as its author wrote it. In a rule's body, an exception is denied."""
    return f"{rule.id}: unless {test.denied()}" if path[0] else f"{rule.id}: {test}"


def neighbours(test: Condition, values: Sequence[str]) -> list[str]:
    """Returns the values that the test does not list, or in a long category just those beside one that it does."""
    places = [values.index(one) for one in test.values]
    near = values if len(values) <= FEW_VALUES else [values[(at + by) % len(values)] for at in places for by in (-1, 1)]
    return [one for one in dict.fromkeys(near) if one not in test.values]


def rivals(result: Result, at: int) -> Sequence[Row]:
    """Returns the later rows that a reader might put before this one."""
    return result.rows[at + 1 : None if len(result.rows) <= FEW_ROWS else at + 2] if result.hit == FIRST else []


def without_each_term(policy: Policy, formula: Expr) -> Iterator[tuple[str, Expr]]:
    """Yields the formula with each term or step left out, and words for what it then lacks."""

    def own_type(part: Expr) -> str:
        return type_of(part, policy.types.__getitem__)

    for path, part in formula.walk():
        if part.op in ("round", "floor", "ceiling", "abs"):
            yield f"its {part.op}", formula.replaced(path, part.parts[0])
            continue
        for at, term in enumerate(part.parts if part.parts[1:] else ()):
            rest = (*part.parts[:at], *part.parts[at + 1 :])
            smaller = part._replace(parts=rest) if rest[1:] else rest[0]
            if (at or part.op not in "-/") and own_type(smaller) == own_type(part):
                words = (
                    f"{part.op} {term}"
                    if at and len(part.op) == 1
                    else f"{term} {part.op}"
                    if len(part.op) == 1
                    else str(term)
                )
                yield f"“{words}”" + (f" in {part.op}" if len(part.op) > 1 else ""), formula.replaced(path, smaller)


def with_each_side_cut(policy: Policy, test: Condition) -> Iterator[tuple[str, Condition]]:
    for at, side in enumerate(test.sides):
        for words, smaller in without_each_term(policy, side):
            yield words, comparison(smaller if at == 0 else test.sides[0], test.op, smaller if at else test.sides[1])


def _pins(policy: Policy, test: Condition) -> list[tuple[Condition, Condition]]:
    """A comparison is asked where its two sides are equal, and a category at each of its values and neighbours."""
    if test.values:
        sides = [test.values, neighbours(test, policy.values[test.name])][:: 1 if test.op == AMONG else -1]
        pinned = [[Condition(AMONG, name=test.name, values=(value,)) for value in own] or [ALWAYS] for own in sides]
        return list(islice(zip(cycle(pinned[0]), cycle(pinned[1])), max(map(len, pinned))))
    if not test.sides or type_of(test.sides[0], policy.types.__getitem__) == CATEGORY:
        return [(ALWAYS, ALWAYS)]
    equal, below, above = (test._replace(op=op) for op in "=<>")
    return {
        "=": [(ALWAYS, below), (ALWAYS, above)],
        "!=": [(below, ALWAYS), (above, ALWAYS)],
        "<": [(ALWAYS, equal)],
        ">": [(ALWAYS, equal)],
    }.get(test.op, [(equal, ALWAYS)])


def _of_tests(policy: Policy, rule: Giver, outcome: str) -> Iterator[Target]:
    for path, test in rule.body.leaves():
        name = test_name(rule, path, test)
        for at, pins in enumerate(_pins(policy, test)):
            yield Target(rule, outcome, name, path, test, pins, is_optional=at > 0)
        for _, cut in with_each_side_cut(policy, test):
            yield Target(rule, outcome, name, path, test, (cut.denied(), ALWAYS), True)
            yield Target(rule, outcome, name, path, test, (ALWAYS, cut), True)


def _of_row(policy: Policy, result: Result, at: int, row: Row) -> Iterator[Target]:
    cuts = list(without_each_term(policy, row.value))
    if not (cuts or row.condition.names) and (row.value.names or result.every_row[1:]):
        yield Target(row, result.name, row.id)
    yield from _of_tests(policy, row, result.name)
    for words, smaller in cuts:
        yield Target(row, result.name, f"{row.id}: {words}", pins=(comparison(row.value, "!=", smaller), ALWAYS))
    for rival in (one for one in rivals(result, at) if one.value != row.value and one.condition != ALWAYS):
        yield Target(row, result.name, f"{row.id}: before {rival.id}", pins=(rival.condition, ALWAYS), is_optional=True)


def targets_of(policy: Policy) -> Iterator[list[Target]]:
    """Yields the targets of each rule that gives an outcome, and of each row. A result that is a date is not asked."""
    for outcome, rules in policy.givers.items():
        yield from (list(_of_tests(policy, rule, outcome)) for rule in rules)
    for result in (one for one in policy.results.values() if policy.types[one.name] != DATE):
        yield from (list(_of_row(policy, result, at, row)) for at, row in enumerate(result.every_row))
