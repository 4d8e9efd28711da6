"""Decides memberships by search, and counts the conflicts that MiniSat 2.2 needs.

The axioms are grounded over the named individuals and their derived links. That is complete because no axiom here may
call for a new individual or a new link between two that have none.

In a generated search, each individual has one of some disjoint classes as its value. A constraint that is broken makes
its individuals members of one more class, the flaw, which spreads along the links.
"""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import combinations
from typing import NamedTuple

from pysat.solvers import Minisat22, Solver

from entailbench.logic.certificates.forms import NOT, Atom, Model
from entailbench.logic.owl.terms import CLASS, THING, Term

Clauses = list[tuple[int, ...]]
ByPlace = dict[int, Clauses]  # By the number of each individual that needs any.
_ABOUT_CLASSES = ("SubClassOf", "DisjointClasses")


class Outcome(NamedTuple):
    """`follows` is None if the search was stopped. If it is False, `model` is a countermodel."""

    follows: bool | None
    conflicts: int
    model: Model | None = None


def _links_of(axioms: Sequence[Term]) -> dict[str, set[tuple[str, str]]]:
    """Returns each property's pairs: those that are stated, and those of the properties below it."""
    links = defaultdict(set)
    for link, subject, target in (args for kind, args, _ in axioms if kind == "ObjectPropertyAssertion"):
        links[link.value].add((subject.value, target.value))
    inclusions, size = [args for kind, args, _ in axioms if kind == "SubObjectPropertyOf"], 0
    while size < sum(map(len, links.values())):
        size = sum(map(len, links.values()))
        for narrow, wide in inclusions:
            links[wide.value] |= links[narrow.value]
    return dict(links)


def _spreads(narrow: Term, wide: Term) -> bool:
    return narrow.kind == "ObjectSomeValuesFrom" and narrow.args[1] == wide


class Grounding:
    def __init__(self, axioms: Sequence[Term]) -> None:
        self._links = _links_of(axioms)
        # Individuals are numbered in the order of the axioms, so that their names have no effect on the search.
        named = (arg.value for axiom in axioms if axiom.kind.endswith("Assertion") for arg in axiom.args[1:])
        self._places = {one: place for place, one in enumerate(dict.fromkeys(named))}
        self._offsets: dict[str, int] = {}  # A class's variables start after its offset.
        self._grounded: dict[tuple[Term, bool], ByPlace] = {}
        self.clauses: Clauses = []
        self._values = [value.value for kind, args, _ in axioms if kind == "DisjointClasses" for value in args]
        self._flaws = [args[1].value for kind, args, _ in axioms if kind == "SubClassOf" and _spreads(*args)][:1]
        for kind, args, _ in axioms:
            if kind == "ClassAssertion":
                self.clauses.append((self.variable(args[0].value, args[1].value),))
            elif kind in _ABOUT_CLASSES:
                for first, second in combinations(args, 2):
                    either = _any_of([self._clauses(first, False), self._clauses(second, kind == "SubClassOf")])
                    self.clauses += (clause for own in either.values() for clause in own)

    def variable(self, named_class: str, one: str) -> int:
        return self._offset(named_class) + self._places[one]

    def _offset(self, named_class: str) -> int:
        return self._offsets.setdefault(named_class, 1 + len(self._offsets) * len(self._places))

    def _clauses(self, expression: Term, holds: bool) -> ByPlace:
        """Returns the clauses that put each individual in the expression, or outside it if not `holds`."""
        if (expression, holds) not in self._grounded:
            self._grounded[expression, holds] = self._ground(expression, holds)
        return self._grounded[expression, holds]

    def _ground(self, expression: Term, holds: bool) -> ByPlace:
        (kind, args, value), places = expression, self._places
        if expression == THING:
            return {} if holds else {place: [()] for place in places.values()}
        if kind == CLASS:
            first, sign = self._offset(value), 1 if holds else -1
            return {place: [(sign * (first + place),)] for place in places.values()}
        if kind == "ObjectComplementOf":
            return self._clauses(args[0], not holds)
        found: ByPlace = defaultdict(list)
        if kind in ("ObjectUnionOf", "ObjectIntersectionOf"):
            parts = [self._clauses(arg, holds) for arg in args]
            if (kind == "ObjectUnionOf") == holds:
                return _any_of(parts)
            for place, clauses in (entry for part in parts for entry in part.items()):
                found[place] += clauses
        elif kind == ("ObjectAllValuesFrom" if holds else "ObjectSomeValuesFrom"):
            filler = self._clauses(args[1], holds)
            for a, b in sorted([(places[a], places[b]) for a, b in self._links.get(args[0].value, ())]):
                found[a] += filler.get(b, ())
        else:
            raise ValueError(f"The search cannot ground {kind} in this place")
        return dict(found)

    def _denial(self, goal: Atom) -> int:
        variable = self.variable(goal[0].removeprefix(NOT), goal[1])
        return variable if goal[0].startswith(NOT) else -variable

    def _variables(self, classes: Iterable[str]) -> list[int]:
        return [self._offset(name) + place for name in classes for place in range(len(self._places))]

    def decide(self, goal: Atom, most_conflicts: int | None = None) -> Outcome:
        """Searches for a model in which the goal, a membership or its denial, is false."""
        with Minisat22(bootstrap_with=[*self.clauses, [self._denial(goal)]]) as solver:
            found, conflicts = _search(solver, most_conflicts)
            if found is None:
                return Outcome(None, conflicts)
            return Outcome(not found, conflicts, self._model(set(solver.get_model())) if found else None)

    def _flawless(self, solver_name: str) -> Solver:
        """Returns a solver that has only the constraints on the values, so that no other class adds to its work."""
        flaws, values = set(self._variables(self._flaws)), self._variables(self._values)
        known = {*flaws, *values, *(-value for value in values)}
        constraints = (clause for clause in self.clauses if known.issuperset(clause))
        return Solver(solver_name, [*([-flaw] for flaw in sorted(flaws)), *constraints])

    def conflicts_to_solve(self, most_conflicts: int) -> int:
        """Returns the conflicts that `settle` takes, or a number above the limit."""
        with self._flawless("minisat22") as solver:
            return _search(solver, most_conflicts)[1]

    def settle(
        self, goals: Sequence[Atom], most_conflicts: int | None = None, solver_name: str = "minisat22"
    ) -> list[Outcome]:
        """Searches for values that leave no flaw, and says of each goal whether it follows from those values.

        This is the cheapest way to a generated search's answer. It proves a no, and takes a yes on trust.
        """
        with self._flawless(solver_name) as solver:
            found, conflicts = _search(solver, most_conflicts)
            if not found:
                return [
                    Outcome(None, conflicts) if found is None else self.decide(one, most_conflicts) for one in goals
                ]
            true = set(solver.get_model())
            values, outcomes = [one for one in self._variables(self._values) if one in true], list[Outcome]()
            solver.append_formula(self.clauses)
            solver.set_phases([-abs(literal) for literal in true])  # Then one least model serves every goal.
            model = None
            for denial in map(self._denial, goals):
                if model and denial in true:
                    outcomes.append(Outcome(False, conflicts, model))
                elif solver.solve([*values, denial]):
                    true = set(solver.get_model())
                    model = self._model(true)
                    outcomes.append(Outcome(False, conflicts, model))
                else:
                    outcomes.append(Outcome(True, conflicts))
            return outcomes

    def completed(self, atoms: Iterable[Atom], denied: Atom) -> Model:
        """Returns the interpretation with these memberships, all that they force one by one, and no others."""
        literals = self._propagated({self._denial(denied), *(self.variable(name, one) for name, one, _ in atoms)})
        flawless = {-variable for variable in self._variables(self._flaws) if variable not in literals}
        return self._model(self._propagated(literals | flawless))

    def _propagated(self, literals: set[int]) -> set[int]:
        while forced := {
            open_ones[0]
            for clause in self.clauses
            if literals.isdisjoint(clause) and len(open_ones := [one for one in clause if -one not in literals]) == 1
        }:
            literals |= forced
        return literals

    def _model(self, true: set[int]) -> Model:
        places = self._places.items()
        members = {name: {one for one, at in places if first + at in true} for name, first in self._offsets.items()}
        return Model(self._places.keys(), members, self._links, {})


def _search(solver: Solver, most_conflicts: int | None) -> tuple[bool | None, int]:
    """Returns whether there is a model, or None if that takes too many conflicts to tell, and the conflicts."""
    solver.conf_budget(-1 if most_conflicts is None else most_conflicts + 1)
    found, conflicts = solver.solve_limited(), solver.accum_stats()["conflicts"]
    return None if most_conflicts is not None and conflicts > most_conflicts else found, conflicts


def _any_of(parts: Sequence[ByPlace]) -> ByPlace:
    either = parts[0]
    for part in parts[1:]:
        either = {at: [a + b for a in own for b in part[at]] for at, own in either.items() if at in part}
    return either
