"""Checks a proof that was found by search, with an encoding of its own and a second solver, Glucose.

Each clause is true in every model of the axioms. So if the clauses contradict the goal's denial, the goal follows.
"""

from collections import defaultdict
from collections.abc import Sequence
from itertools import combinations

from pysat.solvers import Glucose4

from entailbench.logic.certificates.forms import NOT, Atom, Invalid
from entailbench.logic.owl.terms import CLASS, INDIVIDUAL, PROPERTY, THING, Term

_TRUE = 1  # The variable that always holds.


def check_refutation(axioms: Sequence[Term], goal: Atom) -> None:
    """Raises Invalid unless the axioms contradict the denial of the goal, which is a membership or its negation."""
    encoding, (predicate, subject, _) = _Encoding(axioms), goal
    asked = encoding.literal(Term(CLASS, (), predicate.removeprefix(NOT)), subject)
    with Glucose4(bootstrap_with=encoding.clauses) as solver:
        if solver.solve([asked if predicate.startswith(NOT) else -asked]):
            raise Invalid(f"A second solver finds that {goal} does not follow")


class _Encoding:
    """Has a variable for each class expression and named individual, which is true if that individual is a member."""

    def __init__(self, axioms: Sequence[Term]) -> None:
        self.clauses, self._variables = [[_TRUE]], dict[tuple[Term, str], int]()
        self._targets: dict[tuple[Term, str], list[str]] = defaultdict(list)
        wider = [one.args for one in axioms if one.kind == "SubObjectPropertyOf" and one.args[0].kind == PROPERTY]
        for link, subject, target in (one.args for one in axioms if one.kind == "ObjectPropertyAssertion"):
            for name in [link, *(wide for narrow, wide in wider if narrow == link)]:
                self._targets[name, subject.value].append(target.value)
        everyone = sorted({arg.value for axiom in axioms for arg in axiom.args if arg.kind == INDIVIDUAL})
        for kind, args, _ in axioms:
            if kind == "ClassAssertion":
                self.clauses.append([self.literal(args[0], args[1].value)])
            elif kind == "SubClassOf":
                for one in everyone:
                    self.clauses.append([-self.literal(args[0], one), self.literal(args[1], one)])
            elif kind == "DisjointClasses":
                for one in everyone:
                    self.clauses += map(list, combinations([-self.literal(arg, one) for arg in args], 2))

    def literal(self, expression: Term, one: str) -> int:
        kind, args, _ = expression
        if kind == "ObjectComplementOf":
            return -self.literal(args[0], one)
        if (own := self._variables.get((expression, one))) is not None:
            return own
        if expression == THING:
            return _TRUE
        own = self._variables[expression, one] = len(self._variables) + 2
        if kind in ("ObjectIntersectionOf", "ObjectUnionOf"):
            sign = 1 if kind == "ObjectUnionOf" else -1
            parts = [sign * self.literal(arg, one) for arg in args]
            self.clauses += [[-sign * own, *parts], *([sign * own, -part] for part in parts)]
        elif kind in ("ObjectSomeValuesFrom", "ObjectAllValuesFrom"):
            sign = 1 if kind == "ObjectSomeValuesFrom" else -1
            for target in self._targets.get((args[0], one), ()):
                self.clauses.append([sign * own, -sign * self.literal(args[1], target)])
        return own
