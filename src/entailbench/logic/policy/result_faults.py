"""Finds the faults of a policy's tables and formulas, each with a small case that shows it."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from decimal import Decimal

import z3

from entailbench.core import seeds
from entailbench.english.phrases import listed
from entailbench.logic.policy.batch import Batch, as_bits
from entailbench.logic.policy.cases import likely_case, shown_case, small_case
from entailbench.logic.policy.evaluation import applying, decided, is_allowed
from entailbench.logic.policy.inputs import Case, value_text
from entailbench.logic.policy.policy import Giver, Policy
from entailbench.logic.policy.results import AGREEING, COLLECT, COUNT, FIRST, UNIQUE, Result, Row
from entailbench.logic.policy.solver import Term, World
from entailbench.logic.sat.conditions import ALL, AMONG, FAILS, HOLDS, Condition, comparison, conjuncts
from entailbench.logic.sat.expressions import CATEGORY, FLAG, constant, named
from entailbench.logic.subsets import without_spares

MOST_SHOWN, MOST_EXAMPLES = 20, 3
_ZERO = constant(Decimal(0))


def why_impossible(world: World, condition: Condition) -> str | None:
    """Names the fewest of the condition's parts that no case meets together, if there are any such."""

    def is_impossible(parts: Sequence[Condition]) -> bool:
        return not world.solver.allows(list(map(world.meets, parts)))

    if not is_impossible([condition]):
        return None
    needed, inputs = without_spares(conjuncts(condition)[::-1], is_impossible)[::-1], world.policy.inputs
    ends = {t.name: inputs[t.name].ends for one in needed for _, t in one.leaves() if t.sides and t.name in inputs}
    ranges = "".join(f", as {name} runs from {value_text(a)} to {value_text(b)}" for name, (a, b) in ends.items())
    return f"no case has {Condition(ALL, tuple(needed))}{ranges if len(needed) == 1 else ''}"


def _is_plain(condition: Condition) -> bool:
    return all(test.bound is not None or not test.sides for _, test in condition.leaves())


class ResultInspector:
    def __init__(self, policy: Policy, world: World) -> None:
        self._world, self._policy, self._solver = world, policy, world.solver
        tables = {result.table or result.name: result for result in [*self._policy.results.values()][::-1]}
        self._tables = list(tables.values())[::-1]  # A table's results share their rows' conditions.

    def _rows_in(self, whole: Case, result: Result) -> list[Row]:
        return applying(decided(self._policy, whole), result) or []

    def gaps(self) -> Iterator[str]:
        world, solver = self._world, self._solver
        for result in (one for one in self._tables if not one.default and one.hit not in (COLLECT, COUNT)):
            is_open = solver.named(solver.all_of(world.fails(row.condition) for row in result.rows))
            shown: list[Term] = []
            while len(shown) < MOST_EXAMPLES and (found := small_case(world, is_open, shown)):
                yield f"{result.place}: no row covers {shown_case(found[0])}. Add a row."
                shown.append(solver.denial(solver.all_of(world.meets(one) for one in self._spans_of(found[0]))))

    def _spans_of(self, case: Case) -> Iterator[Condition]:
        """Yields conditions that the case meets, and that cases like it meet too."""
        for name, value in case.items():
            own = self._policy.inputs[name]
            if isinstance(value, bool | str):
                yield (
                    Condition(AMONG, (), name, (), (str(value),))
                    if own.values
                    else Condition(HOLDS if value else FAILS, (), name)
                )
            else:
                span = next(span for span in own.spans if own.code(value) in span)
                for sign, code in ((">=", span[0]), ("<=", span[-1])):
                    yield comparison(named(name), sign, constant(own.value(code)))

    def _rows_that_may_overlap(self, rows: Sequence[Row]) -> list[Row]:
        """Spares the solver each row that the plain tests of single inputs part from every other row."""
        partners = [~(1 << at) & (1 << len(rows)) - 1 for at in range(len(rows))]
        for name, own in self._policy.inputs.items():
            codes = own.codes if own.type in (FLAG, CATEGORY) else [span[0] for span in own.spans]
            batch, alike = Batch([{name: own.value(code)} for code in codes]), defaultdict[int, list[int]](list)
            for at, row in enumerate(rows):
                tests = [one for one in conjuncts(row.condition) if one.names == [name] and _is_plain(one)]
                alike[batch.meeting(Condition(ALL, tuple(tests)))].append(at)
            members = {allowed: sum(1 << at for at in places) for allowed, places in alike.items()}
            for allowed, places in alike.items():
                sharing = sum(bits for other, bits in members.items() if other & allowed)
                for at in places:
                    partners[at] &= sharing
        return [row for row, others in zip(rows, partners, strict=True) if others]

    def overlaps(self) -> Iterator[tuple[str, bool]]:
        """Yields each finding, and whether it stops the build. Rows that disagree are looked for first."""
        world, solver = self._world, self._solver
        for table in (one for one in self._tables if one.hit in (UNIQUE, AGREEING) and one.rows[1:]):
            results = [
                one for one in self._policy.results.values() if (one.table or one.name) == (table.table or table.name)
            ]
            if not (suspects := self._rows_that_may_overlap(table.rows)):
                continue
            is_twice = solver.named(z3.AtLeast(*(world.meets(row.condition) for row in suspects), 2))
            agree = solver.all_of(world.values[one.name].is_defined for one in results)
            shown: list[Term] = []
            for do_agree in (False, True) if table.hit == UNIQUE else (False,):
                goal = solver.all_of([is_twice, agree if do_agree else solver.denial(agree)])
                while len(shown) < MOST_EXAMPLES and (found := small_case(world, goal, shown)):
                    rows = self._rows_in(found[1], table)
                    fix = "Remove the overlap." if do_agree else table.overlap_fix or "Mend one of them."
                    given = "the same result" if do_agree else "different results"
                    text = f"{listed([row.id for row in rows])} overlap, with {given}, in {shown_case(found[0])}"
                    yield f"{table.place}: {text}. {fix}", bool(table.overlap_fix) and not do_agree
                    shown.append(solver.denial(solver.all_of(world.meets(row.condition) for row in rows)))

    def dead_rows(self) -> Iterator[str]:
        world, count = self._world, 0
        for result in self._tables:
            for row in self._rows_in_doubt(result):
                if count > MOST_SHOWN or self._solver.allows([world.giving[row]]):
                    continue
                count, why = count + 1, why_impossible(world, row.condition)
                if not why and (found := small_case(world, world.meets(row.condition))):
                    earlier = listed([one.id for one in self._rows_in(found[1], result)])
                    why = f"an earlier row always applies, as {earlier} does in {shown_case(found[0])}"
                yield f"{row.place} can never apply: {why}. Mend or remove it."

    def _rows_in_doubt(self, result: Result) -> Iterator[Row]:
        """Spares the solver each row that is seen to apply in a random case. That keeps a long table quick."""
        policy, rng = self._policy, seeds.generator("rows", result.name)
        limited = {name for _, body, head in policy.limits for name in (*body.names, *head.names)}
        if not policy.inputs.keys() >= limited.union(*(row.condition.names for row in result.rows)):
            yield from result.rows
            return
        cases = [likely_case(policy, row.condition, rng) for row in result.rows for _ in range(2)]
        batch, taken = Batch(cases), as_bits(not is_allowed(policy, case) for case in cases)
        for row in result.rows:
            meeting = batch.meeting(row.condition)
            if not meeting & ~taken:
                yield row
            taken |= meeting if result.hit == FIRST else 0

    def divisions_by_zero(self) -> Iterator[str]:
        world, solver, policy = self._world, self._solver, self._policy
        users: dict[Giver, str] = {rule: name for name in policy.needs for rule in policy.givers_of(name)}
        for owner, formula in policy.formulas():
            for divisor in (part.parts[1] for _, part in formula.walk() if part.op == "/" and owner in users):
                terms = [
                    world.meets(comparison(divisor, "=", _ZERO)),
                    solver.denial(world.values[users[owner]].is_defined),
                ]
                terms += [world.giving[owner]] if isinstance(owner, Row) and formula is owner.value else []
                if found := small_case(world, solver.all_of(terms)):
                    yield f"{owner.place} divides by {divisor}, which is zero in {shown_case(found[0])}. Rule that out."
