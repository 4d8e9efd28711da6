"""Satisfiability and smallest conflicts, by PySAT."""

from collections.abc import Iterable, Sequence
from itertools import chain, product

from pysat.examples.optux import OptUx
from pysat.formula import WCNF, IDPool
from pysat.solvers import Solver

from entailbench.logic.sat.formulas import AND, IF, IS, NOT, Formula, negated

Clause = list[int]


def clauses_of(formula: Formula, numbers: IDPool, holds: bool = True) -> list[Clause]:
    """By distribution, which suits rules and questions: their disjunctions are short."""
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


class Theory:
    """Answers many questions about what can hold beside some fixed formulas."""

    def __init__(self, fixed: Sequence[Formula] = ()) -> None:
        self._numbers = IDPool()
        self._solver = Solver("minisat22", [clause for one in fixed for clause in clauses_of(one, self._numbers)])
        self._assumptions: dict[Formula, list[int]] = {}

    def allows(self, formulas: Iterable[Formula] = ()) -> bool:
        return bool(self._solver.solve([number for formula in formulas for number in self._assumed(formula)]))

    def entails(self, formulas: Iterable[Formula], conclusion: Formula) -> bool:
        return not self.allows([*formulas, negated(conclusion)])

    def model(self, formulas: Iterable[Formula], atoms: Iterable[Formula]) -> dict[Formula, bool] | None:
        if not self.allows(formulas):
            return None
        true = set(self._solver.get_model())
        return {atom: self._numbers.id(atom) in true for atom in atoms}

    def _assumed(self, formula: Formula) -> list[int]:
        """A clause of several literals gets a switch. Every switch slows later calls, so single literals get none."""
        if formula not in self._assumptions:
            clauses = clauses_of(formula, self._numbers)
            self._assumptions[formula] = [clause[0] for clause in clauses if len(clause) == 1]
            if longer := [clause for clause in clauses if len(clause) != 1]:
                self._assumptions[formula].append(switch := self._numbers.id(("switch", formula)))
                self._solver.append_formula([[-switch, *clause] for clause in longer])
        return self._assumptions[formula]


def smallest_conflict(candidates: Sequence[Formula], fixed: Sequence[Formula] = ()) -> list[int]:
    """The positions of the fewest candidates that cannot hold with `fixed`. All of them together must not."""
    numbers, problem = IDPool(), WCNF()
    for formula in fixed:
        problem.extend(clauses_of(formula, numbers))
    for position, formula in enumerate(candidates):
        switch = numbers.id(position)
        problem.extend([[-switch, *clause] for clause in clauses_of(formula, numbers)])
        problem.append([switch], weight=1)
    with OptUx(problem, solver="m22") as search:
        return sorted(number - 1 for number in search.compute())
