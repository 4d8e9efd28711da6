"""Compiles an axiom into rules, so that one application of a rule is one application of the axiom."""

from collections.abc import Iterator
from functools import lru_cache
from itertools import combinations, count, permutations, product
from typing import NamedTuple

from entailbench.logic.certificates.forms import DIFFERENT, NOT, SAME, Atom
from entailbench.logic.owl.terms import CLASS, NOTHING, PROPERTY, THING, Term, is_builtin

Pattern = tuple[str, int, int]  # An atom with numbers for variables. A class's second variable is NONE.
NONE, WITNESS = -1, -2  # WITNESS, in a head, is the unnamed individual that the rule creates.
CLASH = NOTHING.value
_Part = tuple[list[Pattern], list[Pattern]]  # More conditions, and what they give.


class NotHorn(Exception):
    """The axiom needs a case split, or has a constructor that is not compiled."""


class Rule(NamedTuple):
    axiom: Term
    body: tuple[Pattern, ...]
    head: tuple[Pattern, ...]

    @property
    def creates(self) -> bool:
        return WITNESS in self.head[0]


def stated_atoms(axiom: Term) -> list[Atom]:
    """Returns the atoms that an assertion states. The list is empty for any other axiom."""
    kind, args, _ = axiom
    if kind == "ObjectPropertyAssertion":
        return [(args[0].value, args[1].value, args[2].value)]
    if kind == "ClassAssertion" and args[0].kind == CLASS and not is_builtin(args[0]):
        return [(args[0].value, args[1].value, "")]
    if kind in ("SameIndividual", "DifferentIndividuals"):
        return [(SAME if kind == "SameIndividual" else DIFFERENT, a.value, b.value) for a, b in permutations(args, 2)]
    return []


def halves(axiom: Term) -> list[Term]:
    """Splits an equivalence into inclusions, of which only some may be Horn. Any other axiom stays whole."""
    kind = {"EquivalentClasses": "SubClassOf", "EquivalentObjectProperties": "SubObjectPropertyOf"}.get(axiom.kind)
    return [Term(kind, pair) for pair in permutations(axiom.args, 2)] if kind else [axiom]


@lru_cache(maxsize=5000)
def rules_of(axiom: Term) -> tuple[Rule, ...]:
    """Returns rules that draw every conclusion of a TBox axiom. Raises NotHorn if there are none such."""
    rules = tuple(Rule(axiom, tuple(body), tuple(head)) for body, head in _clauses(axiom))
    for rule in rules:
        bound = {end for pattern in rule.body for end in pattern[1:]} | {NONE, WITNESS}
        if not rule.body or not bound.issuperset(end for pattern in rule.head for end in pattern[1:]):
            raise NotHorn
    return rules


def is_horn(axiom: Term) -> bool:
    try:
        return bool(stated_atoms(axiom) or rules_of(axiom))
    except NotHorn:
        return False


def _link(link: Term, a: int, b: int) -> Pattern:
    if link.kind == "ObjectInverseOf":
        return _link(link.args[0], b, a)
    if link.kind != PROPERTY or is_builtin(link):
        raise NotHorn
    return (link.value, a, b)


def _same(a: int, b: int) -> list[Pattern]:
    return [(SAME, a, b), (SAME, b, a)]


def _clauses(axiom: Term) -> Iterator[_Part]:
    args, fresh = axiom.args, count(2)
    match axiom.kind:
        case "SubClassOf":
            heads = list(_conclusions(args[1], 0, fresh))
            yield from ((body + more, head) for body in _conditions(args[0], 0, fresh) for more, head in heads)
        case "DisjointClasses" if len(args) > 1:
            for a, b in combinations(args, 2):
                for first, second in product(_conditions(a, 0, fresh), _conditions(b, 0, fresh)):
                    yield first + second, [(CLASH, 0, NONE)]
        case "ObjectPropertyDomain" | "ObjectPropertyRange":
            heads = list(_conclusions(args[1], int(axiom.kind.endswith("Range")), fresh))
            yield from (([_link(args[0], 0, 1), *more], head) for more, head in heads)
        case "SubObjectPropertyOf":
            links = args[0].args if args[0].kind == "ObjectPropertyChain" else args[:1]
            yield [_link(link, at, at + 1) for at, link in enumerate(links)], [_link(args[1], 0, len(links))]
        case "InverseObjectProperties":
            yield from (([_link(a, 0, 1)], [_link(b, 1, 0)]) for a, b in permutations(args, 2))
        case "SymmetricObjectProperty":
            yield [_link(args[0], 0, 1)], [_link(args[0], 1, 0)]
        case "TransitiveObjectProperty":
            yield [_link(args[0], 0, 1), _link(args[0], 1, 2)], [_link(args[0], 0, 2)]
        case "FunctionalObjectProperty":
            yield [_link(args[0], 0, 1), _link(args[0], 0, 2)], _same(1, 2)
        case "InverseFunctionalObjectProperty":
            yield [_link(args[0], 1, 0), _link(args[0], 2, 0)], _same(1, 2)
        case "HasKey" if args[1:]:
            values = [(key, next(fresh)) for key in args[1:]]
            shared = [_link(key, one, value) for key, value in values for one in (0, 1)]
            for way in _all_of([_conditions(args[0], one, fresh) for one in (0, 1)]):
                yield shared + way, _same(0, 1)
        case _:
            raise NotHorn


def _conditions(expression: Term, at: int, fresh: Iterator[int]) -> list[list[Pattern]]:
    """Returns each way to show that the variable `at` is in the expression."""
    kind, args, value = expression
    if kind == CLASS:
        return [[] if expression == THING else [(value, at, NONE)]]
    if kind == "ObjectUnionOf":
        return [way for arg in args for way in _conditions(arg, at, fresh)]
    if kind == "ObjectIntersectionOf":
        return _all_of([_conditions(arg, at, fresh) for arg in args])
    if kind == "ObjectSomeValuesFrom" or (kind == "ObjectMinCardinality" and value != "0"):
        others = [next(fresh) for _ in range(int(value or 1))]
        apart = [(DIFFERENT, a, b) for a, b in combinations(others, 2)]
        return [way + apart for way in _fillers(expression, at, others, fresh)]
    raise NotHorn


def _all_of(parts: list[list[list[Pattern]]]) -> list[list[Pattern]]:
    return [[pattern for way in ways for pattern in way] for ways in product(*parts)]


def _fillers(restriction: Term, at: int, others: list[int], fresh: Iterator[int]) -> list[list[Pattern]]:
    link, filler = restriction.args
    return _all_of([[[_link(link, at, other), *way] for way in _conditions(filler, other, fresh)] for other in others])


def _conclusions(expression: Term, at: int, fresh: Iterator[int]) -> Iterator[_Part]:
    """Yields what follows if the variable `at` is in the expression."""
    kind, args, value = expression
    if kind == CLASS:
        if expression != THING:
            yield [], [(value, at, NONE)]
    elif kind == "ObjectIntersectionOf":
        for arg in args:
            yield from _conclusions(arg, at, fresh)
    elif kind == "ObjectComplementOf" and args[0].kind == CLASS:
        yield [], [(NOT + args[0].value, at, NONE)]
        yield [(args[0].value, at, NONE)], [(CLASH, at, NONE)]
    elif kind == "ObjectAllValuesFrom":
        other = next(fresh)
        yield from (([_link(args[0], at, other), *more], head) for more, head in _conclusions(args[1], other, fresh))
    elif kind == "ObjectSomeValuesFrom" and args[1].kind == CLASS:
        yield [], [_link(args[0], at, WITNESS), *([] if args[1] == THING else [(args[1].value, WITNESS, NONE)])]
    elif kind == "ObjectMaxCardinality" and value != "0":
        # Of one too many, two are the same. That names them only if all the other pairs are known to differ.
        others = [next(fresh) for _ in range(int(value) + 1)]
        pair, *apart = combinations(others, 2)
        for way in _fillers(expression, at, others, fresh):
            yield way + [(DIFFERENT, a, b) for a, b in apart], _same(*pair)
    else:
        raise NotHorn
