"""Checks a proof that was found by search, with an encoding of its own and a second solver, Glucose.

Each clause is true in every model of the axioms. So if the clauses contradict the goal's denial, the goal follows.
"""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import combinations, count

from pysat.solvers import Glucose4

from entailbench.logic.certificates.forms import NOT, Atom, Invalid
from entailbench.logic.owl.terms import CLASS, INDIVIDUAL, THING, Term

_TRUE = 1  # The variable that always holds.


def check_refutation(axioms: Sequence[Term], goal: Atom) -> None:
    """Raises Invalid unless the axioms contradict the denial of the goal, which is a membership or its negation."""
    encoding, (predicate, subject, _) = _Encoding(axioms), goal
    asked = encoding.literals(Term(CLASS, (), predicate.removeprefix(NOT)))[subject]
    with Glucose4(bootstrap_with=encoding.clauses) as solver:
        if solver.solve([asked if predicate.startswith(NOT) else -asked]):
            raise Invalid(f"A second solver finds that {goal} does not follow")


class _Encoding:
    """Has a variable for each class expression and named individual, which is true if that individual is a member.

    An individual has none for a restriction if it has no such link, since nothing is then known of it.
    """

    def __init__(self, axioms: Sequence[Term]) -> None:
        self.clauses, self._literals, self._variables = [[_TRUE]], dict[Term, dict[str, int]](), count(_TRUE + 1)
        self._pairs: dict[Term, list[tuple[str, str]]] = defaultdict(list)
        for link, subject, target in (one.args for one in axioms if one.kind == "ObjectPropertyAssertion"):
            self._pairs[link].append((subject.value, target.value))
        for narrow, wide in (one.args for one in axioms if one.kind == "SubObjectPropertyOf"):
            self._pairs[wide] = self._pairs[wide] + self._pairs[narrow]
        self._everyone = sorted({arg.value for axiom in axioms for arg in axiom.args if arg.kind == INDIVIDUAL})
        for kind, args, _ in axioms:
            if kind == "ClassAssertion":
                self.clauses.append([self.literals(args[0])[args[1].value]])
            elif kind in ("SubClassOf", "DisjointClasses"):
                sign = 1 if kind == "SubClassOf" else -1
                for first, second in combinations(map(self.literals, args), 2):
                    self.clauses += [[-own, sign * second[one]] for one, own in first.items() if one in second]

    def literals(self, expression: Term) -> dict[str, int]:
        if expression not in self._literals:
            self._literals[expression] = self._define(expression)
        return self._literals[expression]

    def _define(self, expression: Term) -> dict[str, int]:
        kind, args, _ = expression
        if expression == THING:
            return dict.fromkeys(self._everyone, _TRUE)
        if kind == "ObjectComplementOf":
            return {one: -own for one, own in self.literals(args[0]).items()}
        sign = 1 if kind in ("ObjectUnionOf", "ObjectSomeValuesFrom") else -1
        if kind in ("ObjectIntersectionOf", "ObjectUnionOf"):
            parts = list(map(self.literals, args))
            own = self._new(sorted(set(parts[0]).intersection(*parts[1:])))
            for one, whole in own.items():
                literals = [sign * part[one] for part in parts]
                self.clauses += [[-sign * whole, *literals], *([sign * whole, -literal] for literal in literals)]
            return own
        if kind in ("ObjectSomeValuesFrom", "ObjectAllValuesFrom"):
            pairs, filler = self._pairs[args[0]], self.literals(args[1])
            own = self._new(subject for subject, _ in pairs)
            self.clauses += [[sign * own[a], -sign * filler[b]] for a, b in pairs if b in filler]
            return own
        return self._new(self._everyone)

    def _new(self, individuals: Iterable[str]) -> dict[str, int]:
        return dict(zip(dict.fromkeys(individuals), self._variables, strict=False))
