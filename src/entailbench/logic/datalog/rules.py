"""Compiles axioms into Datalog rules. Every rule is sound; together they are not complete."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations, count, pairwise, permutations

from entailbench.core import seeds
from entailbench.logic.owl import terms
from entailbench.logic.owl.terms import CLASS, NOTHING, PROPERTY, THING, Term, is_builtin, make

# An argument is a variable (a number) or an individual's IRI. A class atom repeats its one argument.
Argument = int | str
Atom = tuple[Term, Argument, Argument]
SAME, DIFFERENT = Term("SameIndividual"), Term("DifferentIndividuals")
NAMED = Term("Named")  # The class of the individuals that have a name, to which alone a SWRL rule applies.
MOST_COUNTED = 3  # "At least n" is recognised up to this n, from individuals that are stated to be different.
X, Y, Z = 0, 1, 2
WITNESS = -1  # In a rule's head, stands for the unnamed individual that an existential restriction requires.


@dataclass(frozen=True)
class Rule:
    """A Datalog rule. `support` holds the ids of the axioms that make the body imply the head."""

    body: tuple[Atom, ...]
    head: Atom
    support: tuple[int, ...] = ()


def member(expression: Term, argument: Argument) -> Atom:
    return (expression, argument, argument)


def link(expression: Term, subject: Argument, target: Argument) -> Atom:
    if expression.kind == "ObjectInverseOf":
        return link(expression.args[0], target, subject)
    return (expression, subject, target)


def clash(argument: Argument) -> Atom:
    return member(NOTHING, argument)


def atom_of(assertion: Term) -> Atom:
    """Converts an assertion to one ground atom. Equality, data and negative assertions become class expressions."""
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
    compiler = _Compiler(knows_differences=any(axiom.kind == terms.ALL_DIFFERENT for axiom in axioms))
    for i, axiom in enumerate(axioms):
        if axiom.kind in terms.ASSERTION_KINDS:
            compiler.unpack(atom_of(axiom)[0])
        else:
            compiler.rules += [Rule(tuple(body), head, (i,)) for body, head in list(compiler.clauses(axiom))]
    compiler.add_equality_rules(terms.signature(axioms))
    is_needed = any(atom[0] == DIFFERENT for rule in compiler.rules for atom in rule.body)  # There are many such links.
    return [rule for rule in dict.fromkeys(compiler.rules) if is_needed or rule.head[0] != DIFFERENT]


def group_of(axiom: Term) -> Term:
    """Returns the class of the individuals that an ALL_DIFFERENT axiom lists."""
    return Term("Listed", (), seeds.digest(axiom))


Clause = tuple[Sequence[Atom], Atom]


class _Compiler:
    """Collects rules. Each class expression is a predicate of its own, which extra rules tie to its parts."""

    def __init__(self, knows_differences: bool) -> None:
        self._knows_differences = knows_differences
        self.rules: list[Rule] = []
        self._recognised: set[Term] = set()
        self._unpacked: set[Term] = set()

    def clauses(self, axiom: Term) -> Iterator[Clause]:
        """Yields the body and head of each rule for a TBox axiom, and adds rules for the expressions in it."""
        kind, args = axiom.kind, axiom.args
        match kind:
            case "SubClassOf":
                yield self._subclass(*args)
            case "EquivalentClasses":
                yield from (self._subclass(a, b) for a, b in permutations(args, 2))
            case "DisjointClasses":
                for a, b in combinations(args, 2):
                    yield [member(self.recognise(a), X), member(self.recognise(b), X)], clash(X)
            case "DisjointUnion":
                yield from self.clauses(make("EquivalentClasses", args[0], make("ObjectUnionOf", *args[1:])))
                yield from self.clauses(make("DisjointClasses", *args[1:]))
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
                yield [link(args[0], X, Y)], member(self.unpack(args[1]), X)
            case "ObjectPropertyRange":
                yield [link(args[0], X, Y)], member(self.unpack(args[1]), Y)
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
                yield [member(make("HasData", args[0]), X)], member(self.unpack(args[1]), X)
            case "SubDataPropertyOf":
                yield [member(make("HasData", args[0]), X)], member(make("HasData", args[1]), X)
            case "EquivalentDataProperties":
                for a, b in permutations(args, 2):
                    yield from self.clauses(make("SubDataPropertyOf", a, b))

            case terms.ALL_DIFFERENT:
                both = [member(group_of(axiom), X), member(group_of(axiom), Y)]
                yield [(SAME, X, Y), *both], clash(X)
                yield both, (DIFFERENT, X, Y)
            case terms.RULE:
                variables = terms.variables_of(axiom)
                body = [self._swrl_atom(atom, variables, self.recognise) for atom in args[0].args]
                body += [member(NAMED, number) for number in range(len(variables))]
                yield from ((body, self._swrl_atom(atom, variables, self.unpack)) for atom in args[1].args)

    @staticmethod
    def _swrl_atom(atom: Term, variables: list[Term], expression: Callable[[Term], Term]) -> Atom:
        ends: list[Argument] = [variables.index(arg) if arg in variables else arg.value for arg in atom.args]
        if atom.kind == "ClassAtom":
            return member(expression(atom.args[0]), ends[1])
        if atom.kind == "ObjectPropertyAtom":
            return link(atom.args[0], ends[1], ends[2])
        return (SAME if atom.kind.startswith("Same") else DIFFERENT, ends[0], ends[1])

    def _subclass(self, narrow: Term, wide: Term) -> Clause:
        return [member(self.recognise(narrow), X)], member(self.unpack(wide), X)

    def _add(self, body: Sequence[Atom], head: Atom) -> None:
        self.rules.append(Rule(tuple(body), head))

    def recognise(self, expression: Term) -> Term:
        """Adds the rules that derive membership of the expression from its parts, and returns the expression."""
        if expression in self._recognised:
            return expression
        self._recognised.add(expression)
        args, head = expression.args, member(expression, X)
        match expression.kind, expression.value:
            case "ObjectIntersectionOf", _:
                self._add([member(self.recognise(part), X) for part in args], head)
            case "ObjectUnionOf", _:
                for part in args:
                    self._add([member(self.recognise(part), X)], head)
            case ("ObjectSomeValuesFrom", _) | ("ObjectMinCardinality", "1"):
                self._add([link(args[0], X, Y), member(self.recognise(args[1]), Y)], head)
            case "ObjectMinCardinality", number if self._knows_differences and 1 < int(number) <= MOST_COUNTED:
                others, filler = range(1, int(number) + 1), self.recognise(args[1])
                body = [atom for other in others for atom in (link(args[0], X, other), member(filler, other))]
                self._add([*body, *((DIFFERENT, a, b) for a, b in combinations(others, 2))], head)
            case "ObjectHasValue", _:
                self._add([link(args[0], X, args[1].value)], head)
            case "ObjectHasSelf", _:
                self._add([link(args[0], X, X)], head)
            case "ObjectOneOf", _:
                for one in args:
                    self._add([member(THING, one.value)], member(expression, one.value))
        return expression

    def unpack(self, expression: Term) -> Term:
        """Adds the rules that derive what follows from membership of the expression, and returns the expression."""
        if expression in self._unpacked:
            return expression
        self._unpacked.add(expression)
        args, has = expression.args, member(expression, X)
        match expression.kind, expression.value:
            case "ObjectIntersectionOf", _:
                for part in args:
                    self._add([has], member(self.unpack(part), X))
            case "ObjectAllValuesFrom", _:
                self._add([has, link(args[0], X, Y)], member(self.unpack(args[1]), Y))
            case "ObjectHasValue", _:
                self._add([has], link(args[0], X, args[1].value))
            case "ObjectHasSelf", _:
                self._add([has], link(args[0], X, X))
            case "ObjectComplementOf", _:
                self._add([has, member(self.recognise(args[0]), X)], clash(X))
            case "ObjectOneOf", _ if len(args) == 1:
                self._add([has], (SAME, X, args[0].value))
            case "ObjectMaxCardinality" | "ObjectExactCardinality", "0":
                self._add([has, link(args[0], X, Y), member(self.recognise(args[1]), Y)], clash(X))
            case "ObjectMaxCardinality" | "ObjectExactCardinality", "1":
                two = [atom for v in (Y, Z) for atom in (link(args[0], X, v), member(self.recognise(args[1]), v))]
                self._add([has, *two], (SAME, Y, Z))
            case "DataHasValue" | "DataSomeValuesFrom", _:
                self._add([has], member(make("HasData", args[0]), X))
        is_existential = expression.kind in ("ObjectSomeValuesFrom", "ObjectMinCardinality", "ObjectExactCardinality")
        if is_existential and expression.value != "0":
            for head in (member(THING, WITNESS), link(args[0], X, WITNESS), member(self.unpack(args[1]), WITNESS)):
                self._add([has], head)
        return expression

    def add_equality_rules(self, entities: set[Term]) -> None:
        """Adds rules by which equal individuals share their facts. They cost nothing until an equality is derived."""
        self._add([(SAME, X, Y)], (SAME, Y, X))
        classes = {entity for entity in entities if entity.kind == CLASS} | self._unpacked | self._recognised
        for expression in sorted(classes - {THING}):
            self._add([(SAME, X, Y), member(expression, X)], member(expression, Y))
        for entity in sorted(entities):
            if entity.kind == PROPERTY:
                self._add([(SAME, X, Y), (entity, X, Z)], (entity, Y, Z))
                self._add([(SAME, X, Y), (entity, Z, X)], (entity, Z, Y))


def is_fully_compiled(axiom: Term) -> bool:
    """Returns whether the rules draw every conclusion that the axiom allows, as they do within OWL 2 RL."""
    kind, args = axiom.kind, axiom.args
    if kind in ("DataPropertyAssertion", "SubDataPropertyOf", "EquivalentDataProperties"):
        return not any(map(is_builtin, args))
    if kind == "DataPropertyDomain":
        return not is_builtin(args[0]) and _is_unpacked_fully(args[1])
    if any(
        "Data" in part.kind or part.value.startswith((terms.OWL + "top", terms.OWL + "bottom"))
        for part in terms.walk(axiom)
    ):
        return False
    if kind == "SubClassOf":
        return _is_recognised_fully(args[0]) and _is_unpacked_fully(args[1])
    if kind == "EquivalentClasses":
        return all(_is_recognised_fully(arg) and _is_unpacked_fully(arg) for arg in args)
    if kind == "DisjointClasses":
        return len(args) > 1 and all(map(_is_recognised_fully, args))
    if kind in ("ClassAssertion", "ObjectPropertyDomain", "ObjectPropertyRange"):
        return _is_unpacked_fully(args[0 if kind == "ClassAssertion" else 1])
    return "ObjectPropert" in kind and not kind.startswith("Reflexive")


def _is_recognised_fully(expression: Term) -> bool:
    """Returns whether the rules find every member of the expression when it is used as a subclass."""
    if expression.kind in ("ObjectIntersectionOf", "ObjectUnionOf"):
        return all(map(_is_recognised_fully, expression.args))
    if expression.kind == "ObjectSomeValuesFrom":
        return _is_recognised_fully(expression.args[1])
    return expression.kind in (CLASS, "ObjectHasValue")


def _is_unpacked_fully(expression: Term) -> bool:
    """Returns whether the rules draw every conclusion from the expression when it is used as a superclass."""
    if expression.kind == "ObjectIntersectionOf":
        return all(map(_is_unpacked_fully, expression.args))
    if expression.kind == "ObjectAllValuesFrom":
        return _is_unpacked_fully(expression.args[1])
    return expression.kind in (CLASS, "ObjectHasValue")
