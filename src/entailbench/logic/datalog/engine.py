"""Saturates a subgraph with Datalog rules, and keeps every derivation."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property

from entailbench.logic.datalog.joins import Pattern, Trigger, compiled
from entailbench.logic.datalog.rules import DIFFERENT, NAMED, SAME, WITNESS, Atom, Rule, atom_of, group_of, member
from entailbench.logic.owl.ontology import Ontology, Subgraph
from entailbench.logic.owl.terms import (
    ALL_DIFFERENT,
    CLASS,
    NOTHING,
    PROPERTY,
    SUBCLASS,
    THING,
    TYPE,
    Fact,
    Term,
    is_builtin,
)

Ground = tuple[int, str, str]  # A predicate's number and two individuals.
Derivation = tuple[int, tuple[int, ...], tuple[int, ...]]  # The head's position, the premises', and axiom ids.
PROTOTYPE = "urn:entailbench:member"  # An arbitrary member of a class. What follows for it holds for every member.
CLASS_REACH = 2  # Unnamed individuals are made up to this many links away from a class's prototype.
MOST_UNNAMED = 80
MOST_DERIVATIONS = 3_000_000  # About 2 GB, once they are justified.
_UNNAMED = "\0"  # An unnamed individual's id has one of these for each link between it and a named individual.


class TooLarge(Exception):
    """The closure would not fit in memory."""


class Closure:
    """The atoms that the rules have derived, with every derivation. An atom is known by its position in `atoms`."""

    def __init__(self, predicates: Sequence[Term], fact_forms: Sequence[tuple[str, str] | None]) -> None:
        self.predicates, self._fact_forms = predicates, fact_forms
        self.atoms: list[Ground] = []
        self.positions: dict[Ground, int] = {}
        self.derivations: list[Derivation] = []
        self.of_class: str | None = None

    def derive(self, atom: Ground, premises: tuple[int, ...], support: tuple[int, ...]) -> None:
        """Records one derivation of the atom, and appends the atom if it is new."""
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
        """Maps each fact about named entities to its position. A class's closure gives the class's superclasses."""
        found = {
            Fact(subject, form[0], form[1] or target): position
            for position, (number, subject, target) in enumerate(self.atoms)
            if (form := self._fact_forms[number]) and _UNNAMED not in subject and _UNNAMED not in target
        }
        if self.of_class is None:
            return found
        return {
            Fact(self.of_class, SUBCLASS, fact.object): position
            for fact, position in found.items()
            if fact[:2] == (PROTOTYPE, TYPE) and fact.object != self.of_class
        }

    @cached_property
    def clashes(self) -> list[int]:
        """Returns the positions of the atoms that put an individual in owl:Nothing, which are contradictions."""
        nothing = self.predicates.index(NOTHING)
        return [i for i, atom in enumerate(self.atoms) if atom[0] == nothing]


class Engine:
    def __init__(self, ontology: Ontology, rules: Iterable[Rule]) -> None:
        self._ontology, self.empty = ontology, ontology.fragment("", [])
        self._predicates: list[Term] = []
        self._fact_forms: list[tuple[str, str] | None] = []  # A fact's predicate, and its object if that is a class.
        self._numbers: dict[Term, int] = {}
        self._links: set[int] = set()
        self._grounded: dict[int, Ground] = {}
        # The key is a predicate, and whether the rule needs an equality. Such rules run only after one is derived.
        self._triggers: dict[tuple[int, bool], list[Trigger]] = defaultdict(list)
        self._compiled: dict[bool, dict[int, Callable[..., None]]] = {False: {}, True: {}}
        self._existential_heads: dict[int, list[Pattern]] = defaultdict(list)
        self._thing, self._same, _ = map(self._number, (THING, SAME, NOTHING))
        self._groups: dict[str, list[int]] = defaultdict(list)  # The classes of the ALL_DIFFERENT axioms that list it.
        for axiom in (axiom for axiom in ontology.terms(ontology.tbox) if axiom.kind == ALL_DIFFERENT):
            number = self._number(group_of(axiom))
            for one in axiom.args:
                self._groups[one.value].append(number)
        for rule in rules:
            self.add(rule)

    def add(self, rule: Rule) -> None:
        """Adds a rule, which takes effect from the next call of `saturate`."""
        body, head = [self._pattern(atom) for atom in dict.fromkeys(rule.body)], self._pattern(rule.head)
        if WITNESS in head[1:]:
            self._existential_heads[body[0][0]].append(head)
            return
        needs_equality = any(atom[0] == self._same for atom in body)
        for i, first in enumerate(body):
            rest = tuple(body[:i] + body[i + 1 :])
            trigger = Trigger(first, rest, head, rule.support, rule.head[0] in (SAME, DIFFERENT))
            self._triggers[first[0], needs_equality].append(trigger)
            for functions in self._compiled.values():
                functions.pop(first[0], None)

    def saturate_class(self, iri: str, reach: int = CLASS_REACH) -> Closure:
        """Derives what holds of an arbitrary member of the class, and so finds the class's superclasses."""
        closure = self.saturate(self.empty, [member(Term(CLASS, (), iri), PROTOTYPE)], reach)
        closure.of_class = iri
        return closure

    def saturate(
        self, subgraph: Subgraph, assumed: Sequence[Atom] = (), reach: int = 0, counted: bool = False
    ) -> Closure:
        """Applies the rules to the subgraph's assertions and the `assumed` atoms until nothing new follows.

        Unnamed individuals are created up to `reach` links away from a named one. If `counted`, the assumed atoms
        appear in justifications, with the ids -1, -2 and so on.
        """
        closure = Closure(self._predicates, self._fact_forms)
        derive, positions, derivations, links = closure.derive, closure.positions, closure.derivations, self._links
        for one in dict.fromkeys([*subgraph.individuals, *(str(end) for atom in assumed for end in atom[1:])]):
            derive((self._thing, one, one), (), ())
            for number in self._groups.get(one, ()):
                derive((number, one, one), (), ())
            if self._ontology.has_rules and one != PROTOTYPE:
                derive((self._number(NAMED), one, one), (), ())
        for i in subgraph.assertions:
            if i not in self._grounded:
                self._grounded[i] = self._ground(atom_of(self._ontology.axioms[i]))
            derive(self._grounded[i], (), (i,))
        for n, extra in enumerate(assumed, 1):
            derive(self._ground(extra), (), (-n,) if counted else ())
        by_subject, by_object = defaultdict(list), defaultdict(list)
        by_predicate: dict[int, list[tuple[str, str, int]]] = defaultdict(list)
        has_equality, unnamed = False, 0
        for at, (number, a, b) in enumerate(closure.atoms):  # The list grows as it is read: it is the worklist.
            by_predicate[number].append((a, b, at))
            if number in links:
                by_subject[number, a].append((b, at))
                by_object[number, b].append((a, at))
                has_equality = has_equality or number == self._same
            fire = self._compiled[has_equality].get(number) or self._compile(number, has_equality)
            fire(a, b, at, positions, by_subject, by_object, by_predicate, derive)
            if reach and number in self._existential_heads and a.count(_UNNAMED) < reach and unnamed < MOST_UNNAMED:
                ends, unnamed = {WITNESS: f"{a}{_UNNAMED}{number}"}, unnamed + 1
                for head, x, y in self._existential_heads[number]:
                    derive((head, ends.get(int(x), a), ends.get(int(y), a)), (at,), ())
            if len(derivations) > MOST_DERIVATIONS:
                raise TooLarge
        return closure

    def _compile(self, number: int, has_equality: bool) -> Callable[..., None]:
        triggers = self._triggers[number, False] + (self._triggers[number, True] if has_equality else [])
        return self._compiled[has_equality].setdefault(number, compiled(triggers))

    def _number(self, predicate: Term) -> int:
        """Returns the predicate's number, and registers the predicate if it is new."""
        if predicate not in self._numbers:
            number = self._numbers[predicate] = len(self._predicates)
            self._predicates.append(predicate)
            forms = {CLASS: (TYPE, predicate.value), PROPERTY: (predicate.value, "")}
            self._fact_forms.append(None if is_builtin(predicate) else forms.get(predicate.kind))
            if predicate.kind == PROPERTY or predicate in (SAME, DIFFERENT):
                self._links.add(number)
        return self._numbers[predicate]

    def _pattern(self, atom: Atom) -> Pattern:
        return (self._number(atom[0]), atom[1], atom[2])

    def _ground(self, atom: Atom) -> Ground:
        return (self._number(atom[0]), str(atom[1]), str(atom[2]))
