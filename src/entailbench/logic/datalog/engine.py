"""Saturates a subgraph with Datalog rules, and keeps every derivation."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property

from entailbench.logic.datalog.joins import Pattern, Trigger, compiled
from entailbench.logic.datalog.rules import SAME, WITNESS, Atom, Rule, atom_of, member
from entailbench.logic.owl.ontology import Ontology, Subgraph
from entailbench.logic.owl.terms import CLASS, NOTHING, PROPERTY, SUBCLASS, THING, TYPE, Fact, Term, is_builtin

Ground = tuple[int, str, str]  # A predicate's number and two individuals.
Derivation = tuple[int, tuple[int, ...], tuple[int, ...]]  # The head's and the premises' positions, and axioms.
PROTOTYPE = "urn:entailbench:member"  # What follows for it from one membership holds for all of that class.
CLASS_REACH = 2  # Unnamed individuals are made up to this many links away from a class's prototype.
MOST_UNNAMED = 80
MOST_DERIVATIONS = 3_000_000  # About 2 GB, once they are justified.
_UNNAMED = "\0"


class TooLarge(Exception):
    """The closure would not fit in memory."""


class Closure:
    def __init__(self, predicates: Sequence[Term], asked_as: Sequence[tuple[str, str] | None]) -> None:
        self.predicates, self._asked_as = predicates, asked_as
        self.atoms: list[Ground] = []
        self.positions: dict[Ground, int] = {}
        self.derivations: list[Derivation] = []
        self.of_class: str | None = None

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
        found = {
            Fact(subject, asked[0], asked[1] or target): position
            for position, (number, subject, target) in enumerate(self.atoms)
            if (asked := self._asked_as[number]) and _UNNAMED not in subject and _UNNAMED not in target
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
        nothing = self.predicates.index(NOTHING)
        return [i for i, atom in enumerate(self.atoms) if atom[0] == nothing]


class Engine:
    def __init__(self, ontology: Ontology, rules: Iterable[Rule]) -> None:
        self._ontology, self.empty = ontology, ontology.fragment("", [])
        self._predicates: list[Term] = []
        self._asked_as: list[tuple[str, str] | None] = []  # A fact's predicate, and its object if that is a class.
        self._numbers: dict[Term, int] = {}
        self._links: set[int] = set()
        self._grounded: dict[int, Ground] = {}
        # By predicate, and by whether they need an equality. Those that do are run only once there is one.
        self._triggers: dict[tuple[int, bool], list[Trigger]] = defaultdict(list)
        self._fire: dict[bool, dict[int, Callable[..., None]]] = {False: {}, True: {}}
        self._promises: dict[int, list[Pattern]] = defaultdict(list)
        self._thing, self._same, _ = map(self._number, (THING, SAME, NOTHING))
        for rule in rules:
            self.add(rule)

    def add(self, rule: Rule) -> None:
        body, head = [self._pattern(atom) for atom in dict.fromkeys(rule.body)], self._pattern(rule.head)
        if WITNESS in head[1:]:
            self._promises[body[0][0]].append(head)
            return
        needs_equality = any(atom[0] == self._same for atom in body)
        for i, first in enumerate(body):
            rest = tuple(body[:i] + body[i + 1 :])
            self._triggers[first[0], needs_equality].append(
                Trigger(first, rest, head, rule.support, head[0] == self._same)
            )
            for functions in self._fire.values():
                functions.pop(first[0], None)

    def about_class(self, iri: str) -> Closure:
        closure = self.saturate(self.empty, [member(Term(CLASS, (), iri), PROTOTYPE)], CLASS_REACH)
        closure.of_class = iri
        return closure

    def saturate(
        self, subgraph: Subgraph, assumed: Sequence[Atom] = (), reach: int = 0, counted: bool = False
    ) -> Closure:
        """If `counted`, each assumed atom has a place in justifications, under an id below 0."""
        closure = Closure(self._predicates, self._asked_as)
        derive, positions, derivations, links = closure.derive, closure.positions, closure.derivations, self._links
        for one in dict.fromkeys([*subgraph.individuals, *(str(end) for atom in assumed for end in atom[1:])]):
            derive((self._thing, one, one), (), ())
        for i in subgraph.assertions:
            if i not in self._grounded:
                self._grounded[i] = self._ground(atom_of(self._ontology.axioms[i]))
            derive(self._grounded[i], (), (i,))
        for n, extra in enumerate(assumed, 1):
            derive(self._ground(extra), (), (-n,) * counted)
        by_subject, by_object = defaultdict(list), defaultdict(list)
        by_predicate: dict[int, list[tuple[str, str, int]]] = defaultdict(list)
        has_equality, unnamed = False, 0
        for at, (number, a, b) in enumerate(closure.atoms):  # The list grows as it is read: it is the worklist.
            by_predicate[number].append((a, b, at))
            if number in links:
                by_subject[number, a].append((b, at))
                by_object[number, b].append((a, at))
                has_equality = has_equality or number == self._same
            fire = self._fire[has_equality].get(number) or self._compile(number, has_equality)
            fire(a, b, at, positions, by_subject, by_object, by_predicate, derive)
            if reach and number in self._promises and a.count(_UNNAMED) < reach and unnamed < MOST_UNNAMED:
                ends, unnamed = {WITNESS: f"{a}{_UNNAMED}{number}"}, unnamed + 1
                for head, x, y in self._promises[number]:
                    derive((head, ends.get(int(x), a), ends.get(int(y), a)), (at,), ())
            if len(derivations) > MOST_DERIVATIONS:
                raise TooLarge
        return closure

    def _compile(self, number: int, has_equality: bool) -> Callable[..., None]:
        triggers = self._triggers[number, False] + self._triggers[number, True] * has_equality
        return self._fire[has_equality].setdefault(number, compiled(triggers))

    def _number(self, predicate: Term) -> int:
        if predicate not in self._numbers:
            number = self._numbers[predicate] = len(self._predicates)
            self._predicates.append(predicate)
            forms = {CLASS: (TYPE, predicate.value), PROPERTY: (predicate.value, "")}
            self._asked_as.append(None if is_builtin(predicate) else forms.get(predicate.kind))
            if predicate.kind == PROPERTY or predicate == SAME:
                self._links.add(number)
        return self._numbers[predicate]

    def _pattern(self, atom: Atom) -> Pattern:
        return (self._number(atom[0]), atom[1], atom[2])

    def _ground(self, atom: Atom) -> Ground:
        return (self._number(atom[0]), str(atom[1]), str(atom[2]))
