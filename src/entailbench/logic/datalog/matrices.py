"""Applies Datalog rules to a whole ontology at once, with a sparse matrix for each predicate.

No derivation is kept, so this reaches sources whose closure the engine could not hold. A class is a diagonal matrix.
"""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np
from scipy.sparse import csr_array, eye_array

from entailbench.logic.datalog.rules import DIFFERENT, NAMED, WITNESS, Argument, Rule, atom_of, group_of
from entailbench.logic.owl.ontology import Ontology
from entailbench.logic.owl.terms import ALL_DIFFERENT, ASSERTION_KINDS, CLASS, PROPERTY, THING, TYPE, Fact, Term

MOST_PRODUCTS = 200_000_000  # In one multiplication of matrices. It takes about a second.
Factors = dict[tuple[Argument, Argument], csr_array]


class _TooHard(Exception):
    """A rule's body is not shaped like a tree or a ring, or would take too long."""


def _product(first: csr_array, second: csr_array) -> csr_array:
    if np.diff(second.indptr)[first.indices].sum(dtype=np.int64) > MOST_PRODUCTS:
        raise _TooHard
    return first @ second


def _join(factors: Factors, a: Argument, b: Argument, matrix: csr_array) -> None:
    if (b, a) in factors:
        a, b, matrix = b, a, matrix.T.tocsr()
    factors[a, b] = factors[a, b].multiply(matrix) if (a, b) in factors else matrix


def _take(factors: Factors, a: Argument, b: Argument) -> csr_array:
    return factors.pop((a, b)) if (a, b) in factors else factors.pop((b, a)).T.tocsr()


class WholeClosure:
    """What the rules derive about named individuals. It `is_complete` unless some rule had to be passed over."""

    def __init__(self, ontology: Ontology, rules: Sequence[Rule]) -> None:
        self._places = {one: place for place, one in enumerate(ontology.individuals)}
        self._all, self.is_complete = eye_array(len(self._places), dtype=bool, format="csr"), True
        pairs = defaultdict(list)
        for predicate, a, b in (atom_of(axiom) for axiom in ontology.axioms if axiom.kind in ASSERTION_KINDS):
            pairs[predicate].append((self._places[str(a)], self._places[str(b)]))
        for axiom in (axiom for axiom in ontology.axioms if axiom.kind == ALL_DIFFERENT):
            pairs[group_of(axiom)] = [(self._places[one.value],) * 2 for one in axiom.args]
        self.matrices = dict.fromkeys((THING, NAMED), self._all) | {
            predicate: self._matrix(own) for predicate, own in pairs.items()
        }
        waiting = dict.fromkeys(rule for rule in rules if WITNESS not in rule.head[1:])
        users = defaultdict(list)
        for rule in waiting:
            for predicate, _, _ in rule.body:
                users[predicate].append(rule)
        while waiting:
            del waiting[rule := next(iter(waiting))]
            if all(atom[0] in self.matrices for atom in rule.body) and self._apply(rule):
                waiting |= dict.fromkeys(users[rule.head[0]])

    def _matrix(self, pairs: Sequence[tuple[int, int]]) -> csr_array:
        return csr_array((np.ones(len(pairs), bool), tuple(zip(*pairs, strict=True))), shape=self._all.shape)

    def holds(self, fact: Fact) -> bool:
        is_class = fact.predicate == TYPE
        matrix = self.matrices.get(Term(CLASS if is_class else PROPERTY, (), fact.relation))
        ends = self._places[fact.subject], self._places[fact.subject if is_class else fact.object]
        return matrix is not None and bool(matrix[ends])

    def _apply(self, rule: Rule) -> bool:
        """Adds what the rule derives, and says whether any of it is new."""
        try:
            found, old = self._matches(rule), self.matrices.get(rule.head[0])
        except _TooHard:
            self.is_complete = False
            return False
        found = found > self._all if rule.head[0] == DIFFERENT else found
        new = found if old is None else found + old
        if is_new := new.count_nonzero() > (0 if old is None else old.count_nonzero()):
            self.matrices[rule.head[0]] = new
        return bool(is_new)

    def _matches(self, rule: Rule) -> csr_array:
        """Returns the pairs for which the head follows. The body's other variables are summed out one by one."""
        _, x, y = rule.head
        ends = list(dict.fromkeys(end for atom in (*rule.body, rule.head) for end in atom[1:]))
        factors = {(e, e): self._matrix([(self._places[e],) * 2]) if isinstance(e, str) else self._all for e in ends}
        for predicate, a, b in rule.body:
            _join(factors, a, b, self.matrices[predicate])

        def neighbours(end: Argument) -> list[Argument]:
            return [b if a == end else a for a, b in factors if end in (a, b) and a != b]

        while inner := [end for end in ends if end not in (x, y)]:
            ends.remove(end := min(inner, key=lambda one: len(neighbours(one))))
            own, others = factors.pop((end, end)), neighbours(end)
            if len(others) > 2:
                raise _TooHard
            if not others and not own.count_nonzero():
                return own
            if others:
                half = _take(factors, others[0], end) @ own
                if others[1:]:
                    _join(factors, others[0], others[1], _product(half, _take(factors, end, others[1])))
                else:
                    _join(factors, others[0], others[0], self._all.multiply(half.sum(axis=1)[:, None] > 0).tocsr())
        if x == y:
            return factors[x, x]
        if neighbours(x):
            return factors[x, x] @ _take(factors, x, y) @ factors[y, y]
        return _product(
            *(csr_array(one) for one in (factors[x, x].diagonal()[:, None], factors[y, y].diagonal()[None]))
        )
