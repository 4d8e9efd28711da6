"""Decides satisfiability and finds smallest conflicts, with PySAT."""

from collections.abc import Iterable, Sequence
from itertools import chain, product

from pysat.examples.optux import OptUx
from pysat.formula import WCNF, IDPool
from pysat.solvers import Solver

from entailbench.logic.sat.formulas import AND, IF, IS, NOT, Formula, negated

Clause = list[int]
MANY = 150  # From this many formulas on, it pays to narrow them down before the search for a smallest conflict.


def clauses_of(formula: Formula, numbers: IDPool, holds: bool = True) -> list[Clause]:
    """Converts the formula, or its negation if not `holds`, to CNF by distribution. That suits short formulas."""
    operator, *parts = formula
    if operator == IS:
        return [[numbers.id(formula) * (1 if holds else -1)]]
    if operator == NOT:
        return clauses_of(parts[0], numbers, not holds)
    if operator == AND:
        each = [clauses_of(part, numbers, holds) for part in parts]
        return list(chain(*each)) if holds else [list(chain(*choice)) for choice in product(*each)]
    if operator == IF:
        return clauses_of((AND, parts[0], negated(parts[1])), numbers, not holds)
    first, second = parts[0], parts[1] if holds else negated(parts[1])
    return clauses_of((AND, (IF, first, second), (IF, second, first)), numbers)


class SatSolver:
    """Answers many satisfiability queries that share some fixed formulas, with one incremental solver."""

    def __init__(self, fixed: Sequence[Formula] = ()) -> None:
        self._numbers = IDPool()
        self._solver = Solver("minisat22", [clause for one in fixed for clause in clauses_of(one, self._numbers)])
        self._assumptions: dict[Formula, list[int]] = {}

    def is_satisfiable(self, formulas: Iterable[Formula] = ()) -> bool:
        return bool(self._solver.solve([number for formula in formulas for number in self._assumptions_for(formula)]))

    def entails(self, formulas: Iterable[Formula], conclusion: Formula) -> bool:
        return not self.is_satisfiable([*formulas, negated(conclusion)])

    def needed_for(self, formulas: Sequence[Formula], conclusion: Formula) -> set[Formula] | None:
        """Returns some of the formulas that are enough to entail the conclusion, or None if all of them are not."""
        if not self.entails(formulas, conclusion):
            return None
        core = set(self._solver.get_core() or ())
        return {formula for formula in formulas if not core.isdisjoint(self._assumptions_for(formula))}

    def implied_literals(self, formulas: Sequence[Formula], atoms: Sequence[Formula]) -> dict[Formula, bool]:
        """Returns the value of each atom that the formulas, which must be satisfiable, settle.

        A model that rules out one candidate usually rules out many, so the solver is steered away from them all.
        """
        numbers = {atom: self._numbers.id(atom) for atom in atoms}
        given = [number for formula in formulas for number in self._assumptions_for(formula)]
        self._solver.solve(given)
        waiting, settled = (
            set(self._solver.get_model()) & {n * sign for n in numbers.values() for sign in (1, -1)},
            set(),
        )
        settled = waiting.intersection(self._solver.propagate(given)[1])
        waiting -= settled
        while waiting:
            self._solver.set_phases([-number for number in waiting])
            if self._solver.solve([*given, -(number := waiting.pop())]):
                waiting.intersection_update(self._solver.get_model())
            else:
                settled.add(number)
        return {atom: number in settled for atom, number in numbers.items() if number in settled or -number in settled}

    def model(self, formulas: Iterable[Formula], atoms: Iterable[Formula]) -> dict[Formula, bool] | None:
        if not self.is_satisfiable(formulas):
            return None
        true = set(self._solver.get_model())
        return {atom: self._numbers.id(atom) in true for atom in atoms}

    def _assumptions_for(self, formula: Formula) -> list[int]:
        """Returns the solver literals that, when assumed, make the formula hold."""
        if formula not in self._assumptions:
            clauses = clauses_of(formula, self._numbers)
            self._assumptions[formula] = [clause[0] for clause in clauses if len(clause) == 1]
            if longer := [clause for clause in clauses if len(clause) != 1]:  # Selectors slow every later call.
                self._assumptions[formula].append(selector := self._numbers.id(("switch", formula)))
                self._solver.append_formula([[-selector, *clause] for clause in longer])
        return self._assumptions[formula]


def _that_can_conflict(candidates: Sequence[Formula], fixed: Sequence[Formula]) -> Sequence[int]:
    """Drops, again and again, each clause with a literal whose opposite is in none. No smallest conflict has one."""
    numbers, owners = IDPool(), [*candidates, *fixed]
    clauses = [(at, clause) for at, formula in enumerate(owners) for clause in clauses_of(formula, numbers)]
    while True:
        present = {number for _, clause in clauses for number in clause}
        rest = [(at, clause) for at, clause in clauses if all(-number in present for number in clause)]
        if len(rest) == len(clauses):
            return sorted({at for at, _ in clauses if at < len(candidates)})
        clauses = rest


def smallest_conflict(candidates: Sequence[Formula], fixed: Sequence[Formula] = ()) -> list[int]:
    """Returns the positions of the fewest candidates that contradict `fixed`. The whole list must contradict it."""
    numbers, problem = IDPool(), WCNF()
    kept = _that_can_conflict(candidates, fixed) if len(candidates) > MANY else range(len(candidates))
    for formula in fixed:
        problem.extend(clauses_of(formula, numbers))
    for position, formula in enumerate(map(candidates.__getitem__, kept)):
        selector = numbers.id(position)
        problem.extend([[-selector, *clause] for clause in clauses_of(formula, numbers)])
        problem.append([selector], weight=1)
    with OptUx(problem, solver="m22") as search:
        return sorted(kept[place - 1] for place in search.compute())  # OptUx counts the soft clauses from 1.
