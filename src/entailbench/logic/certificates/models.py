"""Checks by plain evaluation that a finite interpretation satisfies axioms."""

from collections import Counter
from collections.abc import Iterable, Set
from itertools import combinations, pairwise

from entailbench.logic.certificates.forms import Atom, Invalid, Model
from entailbench.logic.owl.terms import CLASS, NOTHING, PROPERTY, THING, Term, functional

_EMPTY: frozenset[str] = frozenset()


def check_model(axioms: Iterable[Term], model: Model) -> None:
    """Raises Invalid unless every axiom is true in the model."""
    for axiom in axioms:
        if not _satisfies(model, axiom):
            raise Invalid(f"The model breaks {functional(axiom)}")


def is_true(model: Model, atom: Atom) -> bool:
    predicate, subject, target = atom
    if target:
        return (_denoted(model, subject), _denoted(model, target)) in model.links.get(predicate, ())
    return _denoted(model, subject) in model.members.get(predicate, ())


def _denoted(model: Model, name: str) -> str:
    if (element := model.aliases.get(name, name)) not in model.domain:
        raise Invalid(f"The model has no element for {name}")
    return element


def _pairs(model: Model, link: Term) -> Set[tuple[str, str]]:
    if link.kind == "ObjectInverseOf":
        return {(b, a) for a, b in _pairs(model, link.args[0])}
    if link.kind == "ObjectPropertyChain":
        pairs = _pairs(model, link.args[0])
        for following in link.args[1:]:
            targets: dict[str, list[str]] = {}
            for b, c in _pairs(model, following):
                targets.setdefault(b, []).append(c)
            pairs = {(a, c) for a, b in pairs for c in targets.get(b, ())}
        return pairs
    return model.links.get(link.value, frozenset())


def _members(model: Model, expression: Term) -> Set[str]:
    kind, args, value = expression
    if expression == THING:
        return model.domain
    if kind == CLASS:
        return _EMPTY if expression == NOTHING else model.members.get(value, _EMPTY)
    if kind == "ObjectIntersectionOf":
        return set(_members(model, args[0])).intersection(*(_members(model, arg) for arg in args[1:]))
    if kind == "ObjectUnionOf":
        return _EMPTY.union(*(_members(model, arg) for arg in args))
    if kind == "ObjectComplementOf":
        return model.domain - _members(model, args[0])
    if kind == "ObjectOneOf":
        return {_denoted(model, arg.value) for arg in args}
    pairs = _pairs(model, args[0])
    if kind == "ObjectHasSelf":
        return {a for a, b in pairs if a == b}
    if kind == "ObjectHasValue":
        return {a for a, b in pairs if b == _denoted(model, args[1].value)}
    filler = _members(model, args[1])
    if kind == "ObjectAllValuesFrom":
        return model.domain - {a for a, b in pairs if b not in filler}
    if kind == "ObjectSomeValuesFrom":
        return {a for a, b in pairs if b in filler}
    counts = Counter(a for a, b in pairs if b in filler)
    if kind == "ObjectMinCardinality":
        return {a for a in model.domain if counts.get(a, 0) >= int(value)}
    if kind == "ObjectMaxCardinality":
        return model.domain - {a for a, count in counts.items() if count > int(value)}
    if kind == "ObjectExactCardinality":
        return {a for a in model.domain if counts.get(a, 0) == int(value)}
    raise Invalid(f"The checker does not know {kind}")


def _satisfies(model: Model, axiom: Term) -> bool:
    args = axiom.args
    match axiom.kind:
        case "ObjectPropertyAssertion":
            return (_denoted(model, args[1].value), _denoted(model, args[2].value)) in _pairs(model, args[0])
        case "NegativeObjectPropertyAssertion":
            return not _satisfies(model, Term("ObjectPropertyAssertion", args))
        case "ClassAssertion":
            return _denoted(model, args[1].value) in _members(model, args[0])
        case "SubClassOf":
            return _members(model, args[0]) <= _members(model, args[1])
        case "EquivalentClasses":
            return all(_members(model, a) == _members(model, b) for a, b in pairwise(args))
        case "DisjointUnion":
            is_union = _members(model, args[0]) == _members(model, Term("ObjectUnionOf", args[1:]))
            return is_union and _satisfies(model, Term("DisjointClasses", args[1:]))
        case "SameIndividual":
            return len({_denoted(model, arg.value) for arg in args}) == 1
        case "DifferentIndividuals":
            return len({_denoted(model, arg.value) for arg in args}) == len(args)
        case "DisjointClasses":
            return all(_members(model, a).isdisjoint(_members(model, b)) for a, b in combinations(args, 2))
        case "HasKey" if all(key.kind == PROPERTY for key in args[1:]):  # OWL asks this of named members only.
            members, keys = _members(model, args[0]), [_pairs(model, key) for key in args[1:]]
            sharing = [{(a, c) for a, b in pairs for c, d in pairs if b == d and a != c} for pairs in keys]
            return bool(keys) and not any(a in members and c in members for a, c in set.intersection(*sharing))
        case "SubObjectPropertyOf":
            return _pairs(model, args[0]) <= _pairs(model, args[1])
        case "EquivalentObjectProperties":
            return all(_pairs(model, a) == _pairs(model, b) for a, b in pairwise(args))
        case "DisjointObjectProperties":
            return all(_pairs(model, a).isdisjoint(_pairs(model, b)) for a, b in combinations(args, 2))
    pairs = _pairs(model, args[0])
    match axiom.kind:
        case "InverseObjectProperties":
            return {(b, a) for a, b in pairs} == _pairs(model, args[1])
        case "SymmetricObjectProperty":
            return all((b, a) in pairs for a, b in pairs)
        case "AsymmetricObjectProperty":
            return all((b, a) not in pairs for a, b in pairs)
        case "ReflexiveObjectProperty":
            return all((a, a) in pairs for a in model.domain)
        case "IrreflexiveObjectProperty":
            return all(a != b for a, b in pairs)
        case "TransitiveObjectProperty":
            return _pairs(model, Term("ObjectPropertyChain", (args[0], args[0]))) <= pairs
        case "ObjectPropertyDomain":
            return {a for a, _ in pairs} <= _members(model, args[1])
        case "ObjectPropertyRange":
            return {b for _, b in pairs} <= _members(model, args[1])
        case "FunctionalObjectProperty":
            return len({a for a, _ in pairs}) == len(pairs)
        case "InverseFunctionalObjectProperty":
            return len({b for _, b in pairs}) == len(pairs)
    raise Invalid(f"The checker does not know {axiom.kind}")
