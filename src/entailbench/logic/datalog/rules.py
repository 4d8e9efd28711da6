"""Compiles axioms into Datalog rules. Every rule is sound; together they are not complete."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations, count, pairwise, permutations

from entailbench.logic.owl.terms import (
    ASSERTION_KINDS,
    CLASS,
    NOTHING,
    OWL,
    PROPERTY,
    THING,
    Term,
    is_builtin,
    make,
    signature,
    walk,
)

# An argument is a variable (a number) or an individual's IRI. A class atom repeats its one argument.
Argument = int | str
Atom = tuple[Term, Argument, Argument]
SAME = Term("SameIndividual")
X, Y, Z = 0, 1, 2
WITNESS = -1  # In a head: the unnamed individual that the body's existential restriction promises.


@dataclass(frozen=True)
class Rule:
    """`support` holds the ids of the axioms that make the body imply the head."""

    body: tuple[Atom, ...]
    head: Atom
    support: tuple[int, ...] = ()


def member(expression: Term, who: Argument) -> Atom:
    return (expression, who, who)


def link(expression: Term, subject: Argument, target: Argument) -> Atom:
    if expression.kind == "ObjectInverseOf":
        return link(expression.args[0], target, subject)
    return (expression, subject, target)


def clash(who: Argument) -> Atom:
    return member(NOTHING, who)


def atom_of(assertion: Term) -> Atom:
    """An assertion as one ground atom. Where it is no plain fact, the predicate is a class expression."""
    kind, args = assertion.kind, assertion.args
    if kind == "ClassAssertion":
        return member(args[0], args[1].value)
    if kind == "ObjectPropertyAssertion":
        return link(args[0], args[1].value, args[2].value)
    if kind == "SameIndividual":
        return member(make("ObjectIntersectionOf", *(make("ObjectOneOf", a) for a in args[1:])), args[0].value)
    has = make("DataHasValue" if "Data" in kind else "ObjectHasValue", args[0], args[2])
    return member(make("ObjectComplementOf", has) if kind.startswith("Negative") else has, args[1].value)


def compile_rules(axioms: Sequence[Term]) -> list[Rule]:
    compiler = _Compiler()
    for i, axiom in enumerate(axioms):
        if axiom.kind in ASSERTION_KINDS:
            compiler.given(atom_of(axiom)[0])
        else:
            compiler.rules += [Rule(tuple(body), head, (i,)) for body, head in list(compiler.axiom(axiom))]
    compiler.equality(signature(axioms))
    return list(dict.fromkeys(compiler.rules))


Clause = tuple[Sequence[Atom], Atom]


class _Compiler:
    """A class expression is its own predicate, with rules that recognise its members or unpack membership."""

    def __init__(self) -> None:
        self.rules: list[Rule] = []
        self._sought: set[Term] = set()
        self._given: set[Term] = set()

    def axiom(self, axiom: Term) -> Iterator[Clause]:
        kind, args = axiom.kind, axiom.args
        match kind:
            case "SubClassOf":
                yield self._subclass(*args)
            case "EquivalentClasses":
                yield from (self._subclass(a, b) for a, b in permutations(args, 2))
            case "DisjointClasses":
                for a, b in combinations(args, 2):
                    yield [member(self.sought(a), X), member(self.sought(b), X)], clash(X)
            case "DisjointUnion":
                yield from self.axiom(make("EquivalentClasses", args[0], make("ObjectUnionOf", *args[1:])))
                yield from self.axiom(make("DisjointClasses", *args[1:]))
            case "SubObjectPropertyOf":
                chain = args[0].args if args[0].kind == "ObjectPropertyChain" else args[:1]
                steps = zip(chain, pairwise(count()), strict=False)
                yield [link(step, a, b) for step, (a, b) in steps], link(args[1], 0, len(chain))
            case "EquivalentObjectProperties":
                yield from (([link(a, X, Y)], link(b, X, Y)) for a, b in permutations(args, 2))
            case "InverseObjectProperties":
                yield from (([link(a, X, Y)], link(b, Y, X)) for a, b in permutations(args, 2))
            case "DisjointObjectProperties":
                yield from (([link(a, X, Y), link(b, X, Y)], clash(X)) for a, b in combinations(args, 2))
            case "ObjectPropertyDomain":
                yield [link(args[0], X, Y)], member(self.given(args[1]), X)
            case "ObjectPropertyRange":
                yield [link(args[0], X, Y)], member(self.given(args[1]), Y)
            case "SymmetricObjectProperty":
                yield [link(args[0], X, Y)], link(args[0], Y, X)
            case "AsymmetricObjectProperty":
                yield [link(args[0], X, Y), link(args[0], Y, X)], clash(X)
            case "TransitiveObjectProperty":
                yield [link(args[0], X, Y), link(args[0], Y, Z)], link(args[0], X, Z)
            case "ReflexiveObjectProperty":
                yield [member(THING, X)], link(args[0], X, X)
            case "IrreflexiveObjectProperty":
                yield [link(args[0], X, X)], clash(X)
            case "FunctionalObjectProperty":
                yield [link(args[0], X, Y), link(args[0], X, Z)], (SAME, Y, Z)
            case "InverseFunctionalObjectProperty":
                yield [link(args[0], Y, X), link(args[0], Z, X)], (SAME, Y, Z)
            case "DataPropertyDomain":
                yield [member(make("HasData", args[0]), X)], member(self.given(args[1]), X)
            case "SubDataPropertyOf":
                yield [member(make("HasData", args[0]), X)], member(make("HasData", args[1]), X)
            case "EquivalentDataProperties":
                for a, b in permutations(args, 2):
                    yield from self.axiom(make("SubDataPropertyOf", a, b))

    def _subclass(self, narrow: Term, wide: Term) -> Clause:
        return [member(self.sought(narrow), X)], member(self.given(wide), X)

    def _add(self, body: Sequence[Atom], head: Atom) -> None:
        self.rules.append(Rule(tuple(body), head))

    def sought(self, expression: Term) -> Term:
        if expression in self._sought:
            return expression
        self._sought.add(expression)
        args, head = expression.args, member(expression, X)
        match expression.kind, expression.value:
            case "ObjectIntersectionOf", _:
                self._add([member(self.sought(part), X) for part in args], head)
            case "ObjectUnionOf", _:
                for part in args:
                    self._add([member(self.sought(part), X)], head)
            case ("ObjectSomeValuesFrom", _) | ("ObjectMinCardinality", "1"):
                self._add([link(args[0], X, Y), member(self.sought(args[1]), Y)], head)
            case "ObjectHasValue", _:
                self._add([link(args[0], X, args[1].value)], head)
            case "ObjectHasSelf", _:
                self._add([link(args[0], X, X)], head)
            case "ObjectOneOf", _:
                for one in args:
                    self._add([member(THING, one.value)], member(expression, one.value))
        return expression

    def given(self, expression: Term) -> Term:
        if expression in self._given:
            return expression
        self._given.add(expression)
        args, has = expression.args, member(expression, X)
        match expression.kind, expression.value:
            case "ObjectIntersectionOf", _:
                for part in args:
                    self._add([has], member(self.given(part), X))
            case "ObjectAllValuesFrom", _:
                self._add([has, link(args[0], X, Y)], member(self.given(args[1]), Y))
            case "ObjectHasValue", _:
                self._add([has], link(args[0], X, args[1].value))
            case "ObjectHasSelf", _:
                self._add([has], link(args[0], X, X))
            case "ObjectComplementOf", _:
                self._add([has, member(self.sought(args[0]), X)], clash(X))
            case "ObjectOneOf", _ if len(args) == 1:
                self._add([has], (SAME, X, args[0].value))
            case "ObjectMaxCardinality" | "ObjectExactCardinality", "0":
                self._add([has, link(args[0], X, Y), member(self.sought(args[1]), Y)], clash(X))
            case "ObjectMaxCardinality" | "ObjectExactCardinality", "1":
                two = [atom for v in (Y, Z) for atom in (link(args[0], X, v), member(self.sought(args[1]), v))]
                self._add([has, *two], (SAME, Y, Z))
            case "DataHasValue" | "DataSomeValuesFrom", _:
                self._add([has], member(make("HasData", args[0]), X))
        is_promise = expression.kind in ("ObjectSomeValuesFrom", "ObjectMinCardinality", "ObjectExactCardinality")
        if is_promise and expression.value != "0":
            for head in (member(THING, WITNESS), link(args[0], X, WITNESS), member(self.given(args[1]), WITNESS)):
                self._add([has], head)
        return expression

    def equality(self, entities: set[Term]) -> None:
        """Equal individuals share their facts. These rules cost nothing until an equality is derived."""
        self._add([(SAME, X, Y)], (SAME, Y, X))
        classes = {entity for entity in entities if entity.kind == CLASS} | self._given | self._sought
        for expression in sorted(classes - {THING}):
            self._add([(SAME, X, Y), member(expression, X)], member(expression, Y))
        for entity in sorted(entities):
            if entity.kind == PROPERTY:
                self._add([(SAME, X, Y), (entity, X, Z)], (entity, Y, Z))
                self._add([(SAME, X, Y), (entity, Z, X)], (entity, Z, Y))


def is_compiled_whole(axiom: Term) -> bool:
    """Whether the rules draw every conclusion that the axiom allows, as they do within OWL 2 RL."""
    kind, args = axiom.kind, axiom.args
    if kind in ("DataPropertyAssertion", "SubDataPropertyOf", "EquivalentDataProperties"):
        return not any(map(is_builtin, args))
    if kind == "DataPropertyDomain":
        return not is_builtin(args[0]) and _is_used_whole(args[1])
    if any("Data" in part.kind or part.value.startswith((OWL + "top", OWL + "bottom")) for part in walk(axiom)):
        return False
    if kind == "SubClassOf":
        return _is_found_whole(args[0]) and _is_used_whole(args[1])
    if kind == "EquivalentClasses":
        return all(_is_found_whole(arg) and _is_used_whole(arg) for arg in args)
    if kind == "DisjointClasses":
        return len(args) > 1 and all(map(_is_found_whole, args))
    if kind in ("ClassAssertion", "ObjectPropertyDomain", "ObjectPropertyRange"):
        return _is_used_whole(args[0 if kind == "ClassAssertion" else 1])
    return "ObjectPropert" in kind and not kind.startswith("Reflexive")


def _is_found_whole(expression: Term) -> bool:
    if expression.kind in ("ObjectIntersectionOf", "ObjectUnionOf"):
        return all(map(_is_found_whole, expression.args))
    if expression.kind == "ObjectSomeValuesFrom":
        return _is_found_whole(expression.args[1])
    return expression.kind in (CLASS, "ObjectHasValue")


def _is_used_whole(expression: Term) -> bool:
    if expression.kind == "ObjectIntersectionOf":
        return all(map(_is_used_whole, expression.args))
    if expression.kind == "ObjectAllValuesFrom":
        return _is_used_whole(expression.args[1])
    return expression.kind in (CLASS, "ObjectHasValue")
