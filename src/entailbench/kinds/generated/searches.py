"""The families of search, and how one puzzle of a family is drawn.

A puzzle has variables, each with one of a few values, and constraints that forbid some values of a few variables. Each
family is NP-complete.
"""

import math
import random
from collections.abc import Sequence
from functools import cache
from itertools import combinations, product
from typing import NamedTuple

import numpy as np
from pysat.solvers import Minisat22

from entailbench.kinds.generated.weaving import LANES

# What a constraint forbids: for some of its slots, a value, and whether the slot's variable has it or lacks it.
Forbidden = tuple[tuple[int, int, bool], ...]
Constraint = tuple[int, ...]  # The variable in each slot.
VARIABLES_COMPARED, TRIES = 3, 50
SMALL_CONSTRAINT = 3  # One with so few variables would say much of a marked variable, if it also had a clue.
SWEEPS, CERTAIN = 30, 20.0  # Of belief propagation: its rounds, and the log odds of what it is sure of.
# This Latin square is no group's table in disguise, so elimination cannot solve equations over it. It also has no
# symmetry and no smaller square inside it, which would give every puzzle a second solution.
_SQUARE = ((2, 0, 1, 3, 4), (0, 2, 3, 4, 1), (1, 3, 4, 2, 0), (3, 4, 0, 1, 2), (4, 1, 2, 0, 3))


class Family(NamedTuple):
    """A puzzle has about `size` variables, at first with `density` constraints each. `clues` values are stated."""

    values: int
    slots: int
    forbidden: tuple[Forbidden, ...]
    density: float
    clues: int
    size: float

    def allows(self, values: Sequence[int]) -> bool:
        return not any(all((values[slot] == value) == has for slot, value, has in one) for one in self.forbidden)


# Each of these takes a level L. Its size was measured to take about 2^L conflicts.
def colouring(level: float) -> Family:
    """Two that are linked must have different colours. With only four, a large puzzle's solution shows in its links."""
    colours, density, size = (4, 3.0, 8 + 5 * level) if level < 6.5 else (5, 4.5, 9 + 4.2 * level)
    alike = tuple(((0, colour, True), (1, colour, True)) for colour in range(colours))
    return Family(colours, 2, alike, density, colours - 1, size)


def exact_cover(level: float) -> Family:
    """Of the five sets that hold an element, exactly one must be chosen."""
    two = (((a, 0, True), (b, 0, True)) for a, b in combinations(range(5), 2))
    none = tuple((slot, 1, True) for slot in range(5))
    return Family(2, 5, (*two, none), 0.5, 0, 4 + 4.5 * level + level**2)


def splitting(level: float) -> Family:
    """Each team of five must have at least two members of each sort. Exact numbers would make linear equations."""
    alike = (tuple((slot, sort, True) for slot in four) for four in combinations(range(5), 4) for sort in (0, 1))
    return Family(2, 5, tuple(alike), 1.2, 1, 6 + 3.6 * level)


def latin_square(level: float) -> Family:
    """The third must be the square's entry in the row of the first and the column of the second."""
    cells = product(range(5), repeat=2)
    wrong = tuple(((0, row, True), (1, column, True), (2, _SQUARE[row][column], False)) for row, column in cells)
    clues = 3 if level < 3.5 else 2 if level < 5.5 else 1 if level < 7 else 0
    return Family(5, 3, wrong, 0.9, clues, 6 * level - 24 + 8 * clues)


FAMILIES = {family.__name__: family for family in (colouring, exact_cover, splitting, latin_square)}


@cache
def _allowed(family: Family) -> list[tuple[int, ...]]:
    return [one for one in product(range(family.values), repeat=family.slots) if family.allows(one)]


class Search:
    """One puzzle, built around a hidden solution. In every solution, the first `marked` variable has the value 0.

    The other marked ones never have. Few constraints are added once that is so, as more make the puzzle easier.
    """

    def __init__(self, family: Family, size: int, rng: random.Random) -> None:
        self.family, self.size, self._rng = family, size, rng
        self._allowed = _allowed(family)
        self.solution = self._plant()
        self._having = [[at for at, own in enumerate(self.solution) if own == value] for value in range(family.values)]
        self.clues = [rng.choice(having) for having in self._having[family.values - family.clues :]]
        free = [variable for variable in range(size) if variable not in self.clues]
        others = rng.sample([variable for variable in free if self.solution[variable]], LANES - 1)
        self.marked = [rng.choice([variable for variable in free if not self.solution[variable]]), *others]
        self.constraints: dict[frozenset[int], Constraint] = {}
        self._degrees, self._clauses = [0] * size, list[list[int]]()
        self.is_sound = self._fill()

    def _plant(self) -> list[int]:
        """Draws each value by itself, so that their numbers tell nothing. Each must be common enough to draw from."""
        while True:
            solution = [self._rng.choice(self._rng.choice(self._allowed)) for _ in range(self.size)]
            others = self.size - solution.count(0) - self.family.clues
            if others >= LANES and all(solution.count(value) > 1 for value in range(self.family.values)):
                return solution

    def _literal(self, variable: int, value: int) -> int:
        return 1 + variable * self.family.values + value

    def _draw(self, including: int | None = None) -> Constraint | None:
        """Draws a constraint that the solution keeps. It favours variables that are in few, so that none stands out."""
        draw, degree = self._rng.random, self._degrees.__getitem__
        values, chosen = self._rng.choice(self._allowed), list[int]()
        for value in values:
            having = self._having[value]
            chosen.append(min([having[int(draw() * len(having))] for _ in range(VARIABLES_COMPARED)], key=degree))
        if including is not None and self.solution[including] in values:
            slots = [at for at, one in enumerate(values) if one == self.solution[including]]
            chosen[self._rng.choice(slots)] = including
        is_new = len(set(chosen)) == len(chosen) and frozenset(chosen) not in self.constraints
        is_hint = not (set(chosen).isdisjoint(self.marked) or set(chosen).isdisjoint(self.clues))
        return tuple(chosen) if is_new and not (is_hint and len(chosen) <= SMALL_CONSTRAINT) else None

    def _add(self, constraint: Constraint, solver: Minisat22) -> None:
        self.constraints[frozenset(constraint)] = constraint
        for variable in constraint:
            self._degrees[variable] += 1
        for one in self.family.forbidden:
            clause = [self._literal(constraint[slot], value) * (-1 if has else 1) for slot, value, has in one]
            self._clauses.append(clause)
            solver.add_clause(clause)

    def _fill(self) -> bool:
        """Adds the constraints. Returns False if that fails, or if propagation gives the answer."""
        values, marked = range(self.family.values), [self._literal(variable, 0) for variable in self.marked]
        for variable in range(self.size):
            own = [self._literal(variable, value) for value in values]
            self._clauses += [own, *([-a, -b] for a, b in combinations(own, 2))]
        self._clauses += [[self._literal(variable, self.solution[variable])] for variable in self.clues]
        with Minisat22(bootstrap_with=self._clauses) as solver:
            for _ in range(TRIES * self.size):
                if len(self.constraints) >= self.family.density * self.size:
                    break
                if constraint := self._draw():
                    self._add(constraint, solver)
            for wrong in self._rng.sample([-marked[0], *marked[1:]], LANES):
                while solver.solve([wrong]):
                    true = [literal for literal in solver.get_model() if literal > 0]
                    if not (constraint := self._ruling_out([(literal - 1) % len(values) for literal in true])):
                        return False
                    self._add(constraint, solver)
            is_even = self._even_out(solver)
        return is_even and all(self._degrees) and not self._is_given_away()

    def _even_out(self, solver: Minisat22) -> bool:
        """Adds constraints until the marked variables are in equally many. Their number would hint at a value."""
        for _ in range(TRIES * LANES):
            most = max(self._degrees[variable] for variable in self.marked)
            short = {variable for variable in self.marked if self._degrees[variable] < most}
            if not short:
                return True
            constraint = self._draw(min(short))
            if constraint and min(short) in constraint and short.issuperset({*constraint} & {*self.marked}):
                self._add(constraint, solver)
        return False

    def conflicts_in_some_order(self) -> int:
        """Returns the conflicts that it takes to find a solution, with the variables in a random order."""
        count = self.size * self.family.values
        new = [0, *self._rng.sample(range(1, count + 1), count)]
        clauses = ([new[one] if one > 0 else -new[-one] for one in clause] for clause in self._clauses)
        with Minisat22(bootstrap_with=clauses) as solver:
            solver.solve()
            return int(solver.accum_stats()["conflicts"])

    def likeliest(self) -> int:
        """Returns the marked variable that belief propagation, which does not search, takes to have the value 0."""
        family, allowed, variables = self.family, np.array(self._allowed), np.array(list(self.constraints.values()))
        has_value, slots = np.eye(family.values)[allowed].transpose(1, 0, 2), np.arange(family.slots)
        priors, incidence = np.zeros((self.size, family.values)), np.eye(self.size)[variables.ravel()].T
        for clue in self.clues:
            priors[clue] = np.where(np.arange(family.values) == self.solution[clue], 0, -CERTAIN)
        messages, beliefs = np.zeros((*variables.shape, family.values)), priors  # As logarithms.
        for _ in range(SWEEPS):
            incoming = (beliefs[variables] - messages)[:, slots, allowed]  # By constraint, allowed values and slot.
            others = incoming.sum(axis=2, keepdims=True) - incoming
            weights = np.exp(others - others.max(axis=1, keepdims=True)).transpose(2, 0, 1) @ has_value
            messages = (messages + np.log(weights.transpose(1, 0, 2) + math.exp(-CERTAIN))) / 2
            beliefs = priors + incidence @ messages.reshape(-1, family.values)
        odds = np.exp(beliefs - beliefs.max(axis=1, keepdims=True))
        chances = (odds[:, 0] / odds.sum(axis=1)).round(3)  # Rounding hides how machines differ in their last digits.
        return max(self._rng.sample(self.marked, LANES), key=lambda variable: float(chances[variable]))

    def _ruling_out(self, rival: Sequence[int]) -> Constraint | None:
        differing = [variable for variable in range(self.size) if rival[variable] != self.solution[variable]]
        for _ in range(TRIES):
            constraint = self._draw(self._rng.choice(differing))
            if constraint and not self.family.allows([rival[variable] for variable in constraint]):
                return constraint
        return None

    def _is_given_away(self) -> bool:
        """Says whether propagation alone refutes that the first marked variable lacks the value 0."""
        left = [
            {value} if at in self.clues else set(range(self.family.values)) for at, value in enumerate(self.solution)
        ]
        left[self.marked[0]].discard(0)
        changed = {self.marked[0], *self.clues}
        while changed:
            touched, changed = [one for one in self.constraints.values() if not changed.isdisjoint(one)], set()
            for constraint in touched:
                domains = [left[variable] for variable in constraint]
                possible = [one for one in self._allowed if all(map(set.__contains__, domains, one))]
                if not possible:
                    return True
                for variable, values in zip(constraint, map(set, zip(*possible, strict=True)), strict=True):
                    if values != left[variable]:
                        left[variable] = values
                        changed.add(variable)
        return False
