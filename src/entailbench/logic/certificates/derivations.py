"""Checks a derivation step by step. Each step must follow from its own premises by the one axiom that it cites."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import combinations, permutations

from entailbench.logic.certificates.forms import DIFFERENT, NOT, SAME, UNNAMED, Atom, Invalid, Step
from entailbench.logic.owl.terms import CLASS, THING, Term

Atoms = Collection[Atom]


def check_derivation(axioms: Iterable[Term], steps: Sequence[Step], goals: Iterable[Atom]) -> None:
    """Raises Invalid unless the steps lead from the axioms to each goal."""
    allowed = set(axioms)
    known = {atom for axiom in allowed for atom in _stated(axiom)}
    seen: set[str] = set()
    for step in steps:
        axiom, premises, conclusions = step
        new = {end for atom in conclusions for end in atom[1:] if end.startswith(UNNAMED) and end not in seen}
        if not known.issuperset(premises) or (axiom and axiom not in allowed) or len(new) > 1:
            raise Invalid(f"A step rests on what is not given: {step}")
        if not any(found.issuperset(conclusions) for found in _consequences(axiom, premises, min(new, default=None))):
            raise Invalid(f"A step does not follow: {step}")
        known.update(conclusions)
        seen |= new
    if missing := [goal for goal in goals if goal not in known]:
        raise Invalid(f"The derivation does not reach {missing[0]}")


def _stated(axiom: Term) -> list[Atom]:
    kind, args, _ = axiom
    if kind == "ObjectPropertyAssertion":
        return [_link(args[0], args[1].value, args[2].value)]
    if kind == "ClassAssertion" and args[0].kind == CLASS:
        return [(args[0].value, args[1].value, "")]
    sign = {"SameIndividual": SAME, "DifferentIndividuals": DIFFERENT}.get(kind)
    return [(sign, a.value, b.value) for a, b in permutations(args, 2)] if sign else []


def _link(link: Term, subject: str, target: str) -> Atom:
    return (link.args[0].value, target, subject) if link.kind == "ObjectInverseOf" else (link.value, subject, target)


def _pairs(link: Term, given: Atoms) -> list[tuple[str, str]]:
    if link.kind == "ObjectInverseOf":
        return [(b, a) for a, b in _pairs(link.args[0], given)]
    if link.kind == "ObjectPropertyChain":
        pairs = _pairs(link.args[0], given)
        for following in link.args[1:]:
            pairs = [(a, d) for a, b in pairs for c, d in _pairs(following, given) if b == c]
        return pairs
    return [(a, b) for predicate, a, b in given if b and predicate == link.value]


def _fillers(restriction: Term, one: str, given: Atoms) -> set[str]:
    link, filler = restriction.args
    return {b for a, b in _pairs(link, given) if a == one and _must_be(filler, b, given)}


def _must_be(expression: Term, one: str, given: Atoms) -> bool:
    """Says whether the atoms show that the individual is in the class expression."""
    kind, args, value = expression
    if kind == CLASS:
        return (value, one, "") in given or expression == THING
    if kind in ("ObjectIntersectionOf", "ObjectUnionOf"):
        return (any if "Union" in kind else all)(_must_be(arg, one, given) for arg in args)
    if kind == "ObjectSomeValuesFrom":
        return bool(_fillers(expression, one, given))
    if kind == "ObjectMinCardinality":
        choices = combinations(_fillers(expression, one, given), int(value))
        return any(not _possibly_same(chosen, given) for chosen in choices)
    return False


def _possibly_same(some: Sequence[str], given: Atoms) -> list[tuple[str, str]]:
    """Returns each pair of the individuals that the atoms do not tell apart."""
    return [(a, b) for a, b in combinations(some, 2) if {(DIFFERENT, a, b), (DIFFERENT, b, a)}.isdisjoint(given)]


def _follows_from(expression: Term, one: str, given: Atoms, new: str | None) -> Iterator[set[Atom]]:
    """Yields sets of atoms that hold if the individual is in the expression. Each may use `new` as one witness."""
    kind, args, value = expression
    if kind == CLASS:
        yield {(value, one, "")}
    elif kind == "ObjectComplementOf" and args[0].kind == CLASS:
        yield {(NOT + args[0].value, one, "")}
    elif kind == "ObjectIntersectionOf":
        for arg in args:
            yield from _follows_from(arg, one, given, new)
    elif kind == "ObjectAllValuesFrom":
        for target in (b for a, b in _pairs(args[0], given) if a == one):
            yield from _follows_from(args[1], target, given, new)
    elif kind == "ObjectSomeValuesFrom" and new:
        yield {_link(args[0], one, new)}.union(*_follows_from(args[1], new, (), None))
    elif kind == "ObjectMaxCardinality":
        for too_many in combinations(_fillers(expression, one, given), int(value) + 1):
            if len(pairs := _possibly_same(too_many, given)) == 1:
                yield {(SAME, *pairs[0]), (SAME, pairs[0][1], pairs[0][0])}


def _same_by_key(key: Term, given: Atoms) -> set[Atom]:
    owner, *links = key.args
    members = {end for atom in given for end in atom[1:] if end and _must_be(owner, end, given)}
    values = [{one: {b for a, b in _pairs(link, given) if a == one} for one in members} for link in links]
    return {(SAME, a, b) for a, b in permutations(members, 2) if links and all(own[a] & own[b] for own in values)}


def _consequences(axiom: Term | None, given: Atoms, new: str | None) -> Iterator[set[Atom]]:
    """Yields each set of atoms that one application of the axiom to the `given` atoms can conclude."""
    if axiom is None:
        found: set[Atom] = set()
        for _, old, other in (atom for atom in given if atom[0] == SAME):
            found |= {(name, other, b) for name, a, b in given if a == old}
            found |= {(name, a, other) for name, a, b in given if b == old}
        yield found
        return
    kind, args, _ = axiom
    if kind == "SubClassOf":
        for one in {end for atom in given for end in atom[1:] if end}:
            if _must_be(args[0], one, given):
                yield from _follows_from(args[1], one, given, new)
        return
    if kind == "HasKey":
        yield _same_by_key(axiom, [atom for atom in given if not any(end.startswith(UNNAMED) for end in atom[1:])])
        return
    pairs = _pairs(args[0], given)
    match kind:
        case "SubObjectPropertyOf":
            yield {_link(args[1], a, b) for a, b in pairs}
        case "InverseObjectProperties":
            yield {_link(args[1], b, a) for a, b in pairs} | {_link(args[0], b, a) for a, b in _pairs(args[1], given)}
        case "SymmetricObjectProperty":
            yield {_link(args[0], b, a) for a, b in pairs}
        case "TransitiveObjectProperty":
            yield {_link(args[0], a, d) for a, b in pairs for c, d in pairs if b == c}
        case "ObjectPropertyDomain" | "ObjectPropertyRange":
            for pair in pairs:
                yield from _follows_from(args[1], pair[kind.endswith("Range")], given, new)
        case "FunctionalObjectProperty":
            yield {(SAME, b, d) for a, b in pairs for c, d in pairs if a == c}
        case "InverseFunctionalObjectProperty":
            yield {(SAME, a, c) for a, b in pairs for c, d in pairs if b == d}
