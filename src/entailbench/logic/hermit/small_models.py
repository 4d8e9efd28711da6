"""Shows that a few axioms are consistent by finding a small model of them, which is much quicker than HermiT's test.

A SAT solver proposes the model, and the checker of certificates evaluates every axiom in it. So a fault in the
encoding cannot give a wrong answer. Finding no model shows nothing, and the caller must then ask HermiT.
"""

import weakref
from collections.abc import Iterable, Iterator, Sequence
from itertools import combinations, compress, count, pairwise, product

from pysat.solvers import Minisat22

from entailbench.logic.certificates.forms import Model
from entailbench.logic.certificates.models import check_model
from entailbench.logic.hermit.reasoner import HermiT
from entailbench.logic.owl.ontology import among_members
from entailbench.logic.owl.terms import (
    CLASS,
    INDIVIDUAL,
    NOTHING,
    PROPERTY,
    THING,
    Term,
    individual,
    is_builtin,
    make,
    substitute,
    walk,
)

SIZES = (3, 5, 7, 10, 14, 20)  # A model has the first of these sizes that leaves room for unnamed individuals.
MOST_AXIOMS, MOST_LINKS = 200, 20_000  # With more axioms, or more possible links, HermiT is quicker.
MOST_CONFLICTS = 500
FEW_VARIABLES = 8000
_TRUE = 1


class _NotEncoded(Exception):
    """The axiom has data values, a built-in property, a key, a rule or an empty list."""


class SmallModels:
    def __init__(self) -> None:
        self._solvers: dict[int, _Solver] = {}
        self._entities: dict[Term, tuple[list[Term], set[Term]]] = {}

    def exists(self, axioms: Sequence[Term]) -> bool:
        """Returns True if it finds a model of the axioms in which different names are different individuals."""
        if len(axioms) > MOST_AXIOMS:
            return False
        axioms, elements, vocabulary = among_members(axioms), dict[Term, Term](), set[Term]()
        entities = [self._entities.get(axiom) or self._split(axiom) for axiom in axioms]
        for individuals, others in entities:
            vocabulary |= others
            for one in individuals:
                if one not in elements:
                    elements[one] = individual(str(len(elements)))
        unnamed = min(1 + len(axioms) // 30, 4)
        size = next((size for size in SIZES if size >= len(elements) + unnamed), 0)
        if not size or sum(entity.kind == PROPERTY for entity in vocabulary) * size**2 > MOST_LINKS:
            return False
        if size not in self._solvers or self._solvers[size].is_cluttered:
            self._solvers[size] = _Solver(size)
        # With numbers for names, the solver has encoded most axioms before.
        numbered = (substitute(a, elements.get) if own[0] else a for a, own in zip(axioms, entities, strict=True))
        try:
            model = self._solvers[size].model(numbered, vocabulary)
        except _NotEncoded:
            return False
        if model:
            check_model(axioms, model._replace(aliases={one.value: number.value for one, number in elements.items()}))
        return model is not None

    def _split(self, axiom: Term) -> tuple[list[Term], set[Term]]:
        """Returns the axiom's individuals, and its classes and properties."""
        parts = list(walk(axiom))
        others = {part for part in parts if part.kind in (CLASS, PROPERTY) and not is_builtin(part)}
        return self._entities.setdefault(axiom, ([part for part in parts if part.kind == INDIVIDUAL], others))


class ModelsFirst(HermiT):
    """Asks `hermit` only where no small model is found."""

    def __init__(self, hermit: HermiT) -> None:
        self._hermit, self._models = hermit, SmallModels()

    def consistent(self, axioms: Sequence[Term]) -> bool:
        return self._models.exists(axioms) or self._hermit.consistent(axioms)


class _Solver:
    """Encodes axioms over the elements 0 to `size` - 1. Each axiom has a variable that turns it on."""

    def __init__(self, size: int) -> None:
        self._sat, self._variables, self._size = Minisat22(bootstrap_with=[[_TRUE]]), _TRUE, size
        weakref.finalize(self, self._sat.delete)  # The solver's own finaliser fails if Python is already shutting down.
        self._domain, self._most_variables = range(size), FEW_VARIABLES
        self._names = list(map(str, self._domain))
        self._pairs = list(product(self._names, self._names))
        self._switches: dict[Term, int] = {}
        self._blocks: dict[Term, range] = {}  # A class has a variable for each element, and a property for each pair.
        self._members: dict[Term, Sequence[int]] = {THING: [_TRUE] * size, NOTHING: [-_TRUE] * size}

    @property
    def is_cluttered(self) -> bool:
        """Says whether earlier tests have left so many variables that a new solver would be quicker."""
        return self._variables > self._most_variables

    def model(self, axioms: Iterable[Term], vocabulary: Iterable[Term]) -> Model | None:
        before, switches = self._variables, [self._switches.get(axiom) or self._switch(axiom) for axiom in axioms]
        self._most_variables = max(self._most_variables, 3 * (self._variables - before))
        self._sat.conf_budget(MOST_CONFLICTS)
        if not self._sat.solve_limited(switches):
            return None
        values, members, links = self._sat.get_model(), {}, {}
        for entity in vocabulary:
            block = self._block(entity)
            is_true = [value > 0 for value in values[block.start - 1 : block.stop - 1]]
            if entity.kind == CLASS:
                members[entity.value] = set(compress(self._names, is_true))
            else:
                links[entity.value] = set(compress(self._pairs, is_true))
        return Model(set(self._names), members, links, {})

    def _new(self, number: int) -> range:
        self._variables += number
        return range(self._variables - number + 1, self._variables + 1)

    def _block(self, entity: Term) -> range:
        if entity not in self._blocks:
            self._blocks[entity] = self._new(self._size if entity.kind == CLASS else self._size**2)
        return self._blocks[entity]

    def _switch(self, axiom: Term) -> int:
        clauses, (switch,) = list(self._clauses(axiom)), self._new(1)
        self._sat.append_formula([-switch, *clause] for clause in clauses)
        return self._switches.setdefault(axiom, switch)

    def _all(self, literals: Iterable[int]) -> int:
        """Returns a literal that is true just when all of these are."""
        if len(rest := [one for one in literals if one != _TRUE]) < 2 or -_TRUE in rest:
            return -_TRUE if -_TRUE in rest else next(iter(rest), _TRUE)
        (gate,) = self._new(1)
        self._sat.append_formula([[gate, *(-one for one in rest)], *([-gate, one] for one in rest)])
        return gate

    def _any(self, literals: Iterable[int]) -> int:
        return -self._all(-one for one in literals)

    def _at_least(self, number: int, literals: Sequence[int]) -> int:
        if number == 1 or number > len(literals):
            return self._any(literals) if number == 1 else -_TRUE
        reached = [_TRUE, *[-_TRUE] * number]  # Whether at least so many of the literals so far are true.
        for one in literals:
            reached[1:] = [self._any([now, self._all([fewer, one])]) for fewer, now in pairwise(reached)]
        return reached[-1]

    def _links(self, link: Term) -> Sequence[Sequence[int]]:
        """Returns the literal for each subject and object."""
        if link.kind == "ObjectInverseOf":
            return list(zip(*self._links(link.args[0]), strict=True))
        if link.kind != PROPERTY or is_builtin(link):
            raise _NotEncoded
        return [self._block(link)[x * self._size : (x + 1) * self._size] for x in self._domain]

    def _of(self, expression: Term) -> Sequence[int]:
        """Returns, for each element, the literal that says that it is a member of the class expression."""
        if expression not in self._members:
            self._members[expression] = self._encoded(expression)
        return self._members[expression]

    def _encoded(self, expression: Term) -> Sequence[int]:
        kind, args, number = expression
        if not args and kind != CLASS:
            raise _NotEncoded
        match kind:
            case "Class":
                return self._block(expression)
            case "ObjectIntersectionOf" | "ObjectUnionOf":
                gate = self._any if "Union" in kind else self._all
                return list(map(gate, zip(*map(self._of, args), strict=True)))
            case "ObjectComplementOf":
                return [-one for one in self._of(args[0])]
            case "ObjectOneOf":
                return [_TRUE if individual(name) in args else -_TRUE for name in self._names]
            case "ObjectHasValue" | "ObjectHasSelf":
                return [row[int(args[1].value) if args[1:] else x] for x, row in enumerate(self._links(args[0]))]
            case "ObjectAllValuesFrom":
                exception = make("ObjectSomeValuesFrom", args[0], make("ObjectComplementOf", args[1]))
                return [-one for one in self._of(exception)]
            case "ObjectSomeValuesFrom" | "ObjectMinCardinality":
                rows = (zip(row, self._of(args[1]), strict=True) for row in self._links(args[0]))
                return [self._at_least(int(number or 1), list(map(self._all, row))) for row in rows]
            case "ObjectMaxCardinality":
                return [-one for one in self._of(Term("ObjectMinCardinality", args, str(int(number) + 1)))]
            case "ObjectExactCardinality":
                bounds = (Term(f"Object{bound}Cardinality", args, number) for bound in ("Min", "Max"))
                return self._of(make("ObjectIntersectionOf", *bounds))
        raise _NotEncoded

    def _literals(self, term: Term) -> Sequence[int]:
        """Returns a literal for each element if the term is a class, and for each pair if it is a property."""
        if term.kind in (PROPERTY, "ObjectInverseOf"):
            return [one for row in self._links(term) for one in row]
        return self._of(term)

    def _chain_clauses(self, chain: Sequence[Term], whole: Term) -> Iterator[list[int]]:
        reached = self._links(chain[0])
        for number, link in zip(count(2), map(self._links, chain[1:])):
            ends = self._links(whole) if number == len(chain) else [self._new(self._size) for _ in self._domain]
            yield from ([-reached[x][y], -link[y][z], ends[x][z]] for x, y, z in product(self._domain, repeat=3))
            reached = ends

    def _clauses(self, axiom: Term) -> Iterable[list[int]]:
        kind, args, _ = axiom
        if not args:
            raise _NotEncoded
        first, inverse = args[0], make("ObjectInverseOf", args[0])
        match kind:
            case "ClassAssertion":
                return [[self._of(first)[int(args[1].value)]]]
            case "ObjectPropertyAssertion" | "NegativeObjectPropertyAssertion":
                link = self._links(first)[int(args[1].value)][int(args[2].value)]
                return [[-link if kind.startswith("Negative") else link]]
            case "DifferentIndividuals" if len(set(args)) == len(args):
                return []
            case "SubObjectPropertyOf" if first.kind == "ObjectPropertyChain":
                return self._chain_clauses(first.args, args[1]) if first.args[1:] else [[-_TRUE]]
            case "TransitiveObjectProperty":
                return self._chain_clauses([first, first], first)
            case "SubClassOf" | "SubObjectPropertyOf":
                return ([-a, b] for a, b in zip(*map(self._literals, args), strict=True))
            case "EquivalentClasses" | "EquivalentObjectProperties":
                rows = zip(*map(self._literals, args), strict=True)
                return ([-a, b] for row in rows for a, b in pairwise([*row, row[0]]))
            case "DisjointClasses" | "DisjointObjectProperties" if args[1:]:
                rows = zip(*map(self._literals, args), strict=True)
                return ([-a, -b] for row in rows for a, b in combinations(row, 2))
            case "DisjointUnion":
                union = make("EquivalentClasses", first, make("ObjectUnionOf", *args[1:]))
                return [*self._clauses(union), *self._clauses(make("DisjointClasses", *args[1:]))]
            case "InverseObjectProperties" | "SymmetricObjectProperty":
                return self._clauses(make("EquivalentObjectProperties", inverse, args[-1]))
            case "AsymmetricObjectProperty":
                return self._clauses(make("DisjointObjectProperties", inverse, first))
            case "ObjectPropertyDomain" | "ObjectPropertyRange":
                rows = zip(self._links(inverse if kind.endswith("Range") else first), self._of(args[1]), strict=True)
                return ([-link, member] for row, member in rows for link in row)
            case "FunctionalObjectProperty" | "InverseFunctionalObjectProperty":
                links = self._links(inverse if kind.startswith("Inverse") else first)
                return ([-a, -b] for row in links for a, b in combinations(row, 2))
            case "ReflexiveObjectProperty" | "IrreflexiveObjectProperty":
                return ([one if kind.startswith("R") else -one] for one in self._of(make("ObjectHasSelf", first)))
        raise _NotEncoded
