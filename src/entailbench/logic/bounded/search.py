"""Decides memberships by search, and counts the conflicts that MiniSat 2.2 needs.

The axioms are grounded over the named individuals and their derived links. That is complete because no axiom here may
call for a new individual or a new link between two that have none.
"""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import combinations
from typing import NamedTuple

from pysat.solvers import Minisat22

from entailbench.logic.certificates.forms import NOT, Atom, Model
from entailbench.logic.owl.terms import CLASS, THING, Term

Clauses = list[list[int]]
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
    inclusions = [args for kind, args, _ in axioms if kind == "SubObjectPropertyOf"]
    for narrow, wide in inclusions * len(inclusions):
        links[wide.value] |= links[narrow.value]
    return dict(links)


class Grounding:
    def __init__(self, axioms: Sequence[Term]) -> None:
        self._links = _links_of(axioms)
        # Individuals are numbered in the order of the axioms, so that their names have no effect on the search.
        named = (arg.value for axiom in axioms if axiom.kind.endswith("Assertion") for arg in axiom.args[1:])
        self._places = {one: place for place, one in enumerate(dict.fromkeys(named))}
        self._offsets: dict[str, int] = {}  # A class's variables start after its offset.
        self._targets: dict[str, list[list[int]]] = {}
        self.clauses: Clauses = []
        for kind, args, _ in axioms:
            if kind == "ClassAssertion":
                self.clauses.append([self.variable(args[0].value, args[1].value)])
            elif kind in _ABOUT_CLASSES:
                for first, second in combinations(args, 2):
                    either = _any_of([self._clauses(first, False), self._clauses(second, kind == "SubClassOf")])
                    self.clauses += (clause for own in either for clause in own)

    def variable(self, named_class: str, one: str) -> int:
        return self._offset(named_class) + self._places[one]

    def _offset(self, named_class: str) -> int:
        return self._offsets.setdefault(named_class, 1 + len(self._offsets) * len(self._places))

    def _targets_of(self, link: str) -> list[list[int]]:
        if link not in self._targets:
            self._targets[link] = [[] for _ in self._places]
            for a, b in sorted([(self._places[a], self._places[b]) for a, b in self._links.get(link, ())]):
                self._targets[link][a].append(b)
        return self._targets[link]

    def _clauses(self, expression: Term, holds: bool) -> list[Clauses]:
        """Returns for each individual the clauses that put it in the expression, or outside it if not `holds`."""
        kind, args, value = expression
        if expression == THING:
            return [[] if holds else [[]] for _ in self._places]
        if kind == CLASS:
            first, sign = self._offset(value), 1 if holds else -1
            return [[[sign * variable]] for variable in range(first, first + len(self._places))]
        if kind == "ObjectComplementOf":
            return self._clauses(args[0], not holds)
        if kind in ("ObjectUnionOf", "ObjectIntersectionOf"):
            parts = [self._clauses(arg, holds) for arg in args]
            if (kind == "ObjectUnionOf") == holds:
                return _any_of(parts)
            return [[clause for part in own for clause in part] for own in zip(*parts, strict=True)]
        if kind == ("ObjectAllValuesFrom" if holds else "ObjectSomeValuesFrom"):
            filler = self._clauses(args[1], holds)
            return [[clause for b in targets for clause in filler[b]] for targets in self._targets_of(args[0].value)]
        raise ValueError(f"The search cannot ground {kind} in this place")

    def decide(self, goal: Atom, most_conflicts: int | None = None) -> Outcome:
        """Searches for a model in which the goal, a membership or its denial, is false."""
        variable = self.variable(goal[0].removeprefix(NOT), goal[1])
        with Minisat22(bootstrap_with=[*self.clauses, [variable if goal[0].startswith(NOT) else -variable]]) as solver:
            solver.conf_budget(-1 if most_conflicts is None else most_conflicts + 1)
            found, conflicts = solver.solve_limited(), solver.accum_stats()["conflicts"]
            if found is None or (most_conflicts is not None and conflicts > most_conflicts):
                return Outcome(None, conflicts)
            return Outcome(not found, conflicts, self._model(set(solver.get_model())) if found else None)

    def completed(self, atoms: Iterable[Atom], denied: Atom) -> Model:
        """Returns the interpretation with these memberships, all that they force one by one, and no others."""
        literals = {-self.variable(*denied[:2]), *(self.variable(name, one) for name, one, _ in atoms)}
        while forced := {
            open_ones[0]
            for clause in self.clauses
            if literals.isdisjoint(clause) and len(open_ones := [one for one in clause if -one not in literals]) == 1
        }:
            literals |= forced
        return self._model(literals)

    def _model(self, true: set[int]) -> Model:
        places = self._places.items()
        members = {name: {one for one, at in places if first + at in true} for name, first in self._offsets.items()}
        return Model(self._places.keys(), members, self._links, {})


def _any_of(parts: Sequence[list[Clauses]]) -> list[Clauses]:
    either = parts[0]
    for part in parts[1:]:
        either = [[a + b for a in first for b in second] for first, second in zip(either, part, strict=True)]
    return either
