"""Saturates a subgraph with Datalog rules, and keeps every derivation."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from entailbench.suites.ontology.owl.ontology import Ontology, Subgraph
from entailbench.suites.ontology.owl.terms import (
    CLASS,
    NOTHING,
    PROPERTY,
    THING,
    TYPE,
    Fact,
    Term,
    is_builtin,
)
from entailbench.suites.ontology.reasoning.rules import SAME, Argument, Atom, Rule, atom_of

Ground = tuple[int, str, str]  # A predicate's number and two individuals.
Derivation = tuple[int, tuple[int, ...], tuple[int, ...]]  # The head's and the premises' positions, and axioms.
_Pattern = tuple[int, Argument, Argument]


@dataclass(frozen=True)
class _Trigger:
    """A rule as seen from one of its body atoms, with the others in the order in which to join them."""

    first: _Pattern
    rest: tuple[_Pattern, ...]
    head: _Pattern
    support: tuple[int, ...]


class Closure:
    def __init__(self, predicates: Sequence[Term]) -> None:
        self.predicates = predicates
        self.atoms: list[Ground] = []
        self.positions: dict[Ground, int] = {}
        self.derivations: list[Derivation] = []

    def derive(self, atom: Ground, premises: tuple[int, ...], support: tuple[int, ...]) -> None:
        position = self.positions.get(atom)
        if position is None:
            position = self.positions[atom] = len(self.atoms)
            self.atoms.append(atom)
        if position not in premises:
            self.derivations.append((position, premises, support))

    def atom(self, position: int) -> Atom:
        predicate, subject, target = self.atoms[position]
        return (self.predicates[predicate], subject, target)

    @cached_property
    def facts(self) -> dict[Fact, int]:
        """The facts about the source's own classes and object properties, with their positions."""
        found: dict[Fact, int] = {}
        for position, (number, subject, target) in enumerate(self.atoms):
            predicate = self.predicates[number]
            if predicate.kind == PROPERTY and not is_builtin(predicate):
                found[Fact(subject, predicate.value, target)] = position
            elif predicate.kind == CLASS and not is_builtin(predicate):
                found[Fact(subject, TYPE, predicate.value)] = position
        return found

    @cached_property
    def clashes(self) -> list[int]:
        return [i for i, atom in enumerate(self.atoms) if self.predicates[atom[0]] == NOTHING]


class Engine:
    def __init__(self, ontology: Ontology, rules: Iterable[Rule]) -> None:
        self._ontology = ontology
        self._predicates: list[Term] = []
        self._numbers: dict[Term, int] = {}
        self._triggers: dict[int, list[_Trigger]] = defaultdict(list)
        # Rules that need an equality wait here, and are joined only in a subgraph that has one.
        self._equality_triggers: dict[int, list[_Trigger]] = defaultdict(list)
        self._thing, self._same = self._number(THING), self._number(SAME)
        for rule in rules:
            self.add(rule)

    def add(self, rule: Rule) -> None:
        body = [self._pattern(atom) for atom in dict.fromkeys(rule.body)]
        needs_equality = any(atom[0] == self._same for atom in body)
        for i, first in enumerate(body):
            waiting, rest, bound = body[:i] + body[i + 1 :], [], set(first[1:])
            while waiting:
                best = max(waiting, key=lambda atom: sum(isinstance(a, str) or a in bound for a in atom[1:]))
                waiting.remove(best)
                rest.append(best)
                bound.update(best[1:])
            triggers = self._equality_triggers if needs_equality else self._triggers
            triggers[first[0]].append(_Trigger(first, tuple(rest), self._pattern(rule.head), rule.support))

    def saturate(self, subgraph: Subgraph, assumed: Iterable[Atom] = ()) -> Closure:
        closure = Closure(self._predicates)
        for member in subgraph.individuals:
            closure.derive((self._thing, member, member), (), ())
        for i in subgraph.assertions:
            closure.derive(self._ground(atom_of(self._ontology.axioms[i])), (), (i,))
        for extra in assumed:
            closure.derive(self._ground(extra), (), ())
        index = _Index()
        has_equality = False
        for position, atom in enumerate(closure.atoms):  # The list grows as it is read: it is the worklist.
            index.add(atom, position)
            has_equality = has_equality or atom[0] == self._same
            triggers = self._triggers.get(atom[0], [])
            if has_equality:
                triggers = triggers + self._equality_triggers.get(atom[0], [])
            for trigger in triggers:
                values: dict[Argument, str] = {}
                if not _bind(trigger.first, atom, values):
                    continue
                number, a, b = trigger.head
                for found, premises in index.join(trigger.rest, values, (position,)):
                    head = (number, found.get(a) or str(a), found.get(b) or str(b))
                    if number != self._same or head[1] != head[2]:
                        closure.derive(head, premises, trigger.support)
        return closure

    def _number(self, predicate: Term) -> int:
        if predicate not in self._numbers:
            self._numbers[predicate] = len(self._predicates)
            self._predicates.append(predicate)
        return self._numbers[predicate]

    def _pattern(self, atom: Atom) -> _Pattern:
        return (self._number(atom[0]), atom[1], atom[2])

    def _ground(self, atom: Atom) -> Ground:
        return (self._number(atom[0]), str(atom[1]), str(atom[2]))


def _bind(pattern: _Pattern, atom: Ground, values: dict[Argument, str]) -> bool:
    _, a, b = pattern
    return (a if isinstance(a, str) else values.setdefault(a, atom[1])) == atom[1] and (
        b if isinstance(b, str) else values.setdefault(b, atom[2])
    ) == atom[2]


class _Index:
    """The atoms taken from the worklist so far, by predicate and whichever arguments are known."""

    def __init__(self) -> None:
        self._atoms: dict[tuple[int, str | None, str | None], list[tuple[Ground, int]]] = defaultdict(list)

    def add(self, atom: Ground, position: int) -> None:
        number, a, b = atom
        for key in (atom, (number, a, None), (number, None, b), (number, None, None)):
            self._atoms[key].append((atom, position))

    def join(
        self, patterns: tuple[_Pattern, ...], values: dict[Argument, str], premises: tuple[int, ...]
    ) -> Iterator[tuple[dict[Argument, str], tuple[int, ...]]]:
        if not patterns:
            yield values, premises
            return
        number, a, b = patterns[0]
        key = (number, a if isinstance(a, str) else values.get(a), b if isinstance(b, str) else values.get(b))
        for atom, position in self._atoms.get(key, ()):
            extended = dict(values)
            if _bind(patterns[0], atom, extended):
                yield from self.join(patterns[1:], extended, (*premises, position))
