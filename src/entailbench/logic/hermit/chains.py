"""Replaces property chains and transitivity by class axioms that are consistent in just the same cases.

HermiT 1.3.8 does this itself, but loses paths: from `s` transitive, `s` under `q` and `r o s` under `q`, it fails to
see that two steps of `s` make a `q`. The encoding here is Simancik's ("Elimination of Complex RIAs without Automata").
Each "all R are C" becomes a start class and an end class, which pass a mark along every path that implies R.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import permutations

from entailbench.core import seeds
from entailbench.logic.owl.ontology import mentioned
from entailbench.logic.owl.terms import CLASS, INDIVIDUAL, NOTHING, OWL, PROPERTY, RULE, THING, Term, make, variable

_COMPLEX = ("TransitiveObjectProperty", "SubObjectPropertyOf")
_HIERARCHY = {*_COMPLEX, "EquivalentObjectProperties", "InverseObjectProperties", "SymmetricObjectProperty"}
_UNCHANGED = {"ObjectPropertyAssertion", "DataPropertyAssertion"}
_NEED_SIMPLE = ("Functional", "InverseFunctional", "Irreflexive", "Asymmetric", "DisjointObject", "HasKey")
_BOTTOM = Term(PROPERTY, (), OWL + "bottomObjectProperty")


class _CannotEncode(Exception):
    """The axioms are outside OWL 2 DL, or have a key on a property that a chain implies."""


def without_chains(axioms: Sequence[Term]) -> Sequence[Term]:
    """Returns the axioms with chains and transitivity encoded away, or unchanged if that cannot be done."""
    hierarchy = frozenset(axiom for axiom in axioms if axiom.kind in _HIERARCHY)
    if not any(map(_chain_of, hierarchy)):
        return axioms
    try:
        encoder = _encoder(hierarchy)
        axioms = _with_named_paths(axioms, encoder)
        return [*encoder.extra_axioms, *(new for axiom in axioms for new in encoder.encoded(axiom))]
    except _CannotEncode:
        return axioms


def _with_named_paths(axioms: Sequence[Term], encoder: "_Encoder") -> Sequence[Term]:
    """Lets SWRL rules see the links that chains imply, which the encoding does not make.

    Each individual marks all that it reaches by such a property. A further rule turns each mark into a link of a new
    property, and the rules' conditions use that one.
    """
    conditions = (atom for axiom in axioms if axiom.kind == RULE for atom in axiom.args[0].args)
    links = {a.args[0] for a in conditions if a.kind == "ObjectPropertyAtom" and encoder.is_complex(a.args[0])}
    if not links:
        return axioms
    copies, added = {link: _fresh_class("path", link)._replace(kind=PROPERTY) for link in sorted(links)}, []
    for member in sorted(entity for entity in mentioned(axioms) if entity.kind == INDIVIDUAL):
        for link, copy in copies.items():
            mark = _fresh_class("reached", link, member)
            body, head = make("ClassAtom", mark, variable(0)), make("ObjectPropertyAtom", copy, member, variable(0))
            added.append(make("ClassAssertion", make("ObjectAllValuesFrom", link, mark), member))
            added.append(make(RULE, make("Body", body), make("Head", head)))

    def with_copies(rule: Term) -> Term:
        atoms = (a._replace(args=(copies.get(a.args[0], a.args[0]), *a.args[1:])) for a in rule.args[0].args)
        return make(RULE, make("Body", *atoms), rule.args[1])

    return [*(with_copies(axiom) if axiom.kind == RULE else axiom for axiom in axioms), *added]


def _chain_of(axiom: Term) -> tuple[Term, ...]:
    """Returns the chain on the left of the axiom, or () if it has none. Transitivity of R is the chain (R, R)."""
    if axiom.kind == "TransitiveObjectProperty":
        return axiom.args * 2
    return axiom.args[0].args if axiom.args[0].kind == "ObjectPropertyChain" else ()


def _inverse(link: Term) -> Term:
    return link.args[0] if link.args else make("ObjectInverseOf", link)


def _not(expression: Term) -> Term:
    return expression.args[0] if expression.kind == "ObjectComplementOf" else make("ObjectComplementOf", expression)


def _fresh_class(purpose: str, *parts: Term) -> Term:
    return Term(CLASS, (), f"urn:entailbench:{purpose}:{seeds.digest(*parts)[:20]}")


def _inclusions(axiom: Term) -> Iterator[tuple[Term, Term]]:
    """Yields the (subproperty, superproperty) pairs that a property axiom without a chain states."""
    first, last = axiom.args[0], axiom.args[-1]
    if axiom.kind == "EquivalentObjectProperties":
        yield from permutations(axiom.args, 2)
    elif axiom.kind == "SubObjectPropertyOf":
        yield first, last
    else:
        yield from ((first, _inverse(last)), (_inverse(last), first))


class _Encoder:
    def __init__(self, hierarchy: frozenset[Term]) -> None:
        import networkx  # It is slow to import, and every job imports this module.

        pairs = [pair for axiom in hierarchy if not _chain_of(axiom) for pair in _inclusions(axiom)]
        graph = networkx.DiGraph([*pairs, *((_inverse(narrow), _inverse(wide)) for narrow, wide in pairs)])
        # Equivalent properties are treated as one.
        self._same = {link: min(group) for group in networkx.strongly_connected_components(graph) for link in group}
        self._paths: dict[Term, set[tuple[Term, ...]]] = defaultdict(set)  # The paths that imply each property.
        for axiom in filter(_chain_of, hierarchy):
            chain, whole = _chain_of(axiom), axiom.args[-1]
            self._paths[self._canonical(whole)].add(tuple(map(self._canonical, chain)))
            backwards = tuple(self._canonical(_inverse(link)) for link in reversed(chain))
            self._paths[self._canonical(_inverse(whole))].add(backwards)
        steps = {(self._canonical(narrow), self._canonical(wide)) for narrow, wide in graph.edges}
        while new := [(a, b) for a, b in steps if a != b and a in self._paths and (a,) not in self._paths.get(b, ())]:
            for narrow, wide in new:
                self._paths[wide].add((narrow,))
        needs = [(link, whole) for whole, paths in self._paths.items() for path in paths for link in path]
        if not networkx.is_directed_acyclic_graph(networkx.DiGraph([(a, b) for a, b in needs if a != b])):
            raise _CannotEncode
        self._cache: dict[Term, tuple[Term, ...]] = {}
        self._start_classes: dict[tuple[Term, Term], tuple[Term, list[Term]]] = {}
        bottom_is_empty = self.encoded(make("ObjectPropertyRange", _BOTTOM, NOTHING))
        self.extra_axioms = bottom_is_empty if self.is_complex(_BOTTOM) else ()

    def _canonical(self, link: Term) -> Term:
        return self._same.get(link, link)

    def is_complex(self, link: Term) -> bool:
        """Returns whether a chain or a transitive property implies this property."""
        return self._canonical(link) in self._paths

    def encoded(self, axiom: Term) -> tuple[Term, ...]:
        """Returns the axioms that replace this one. A chain or a transitivity axiom is replaced by none."""
        if axiom.kind in _UNCHANGED:
            return (axiom,)
        if (found := self._cache.get(axiom)) is None:
            added: list[Term] = []
            changed = list(self._rewrite(axiom, added))
            found = self._cache[axiom] = tuple(dict.fromkeys([*changed, *added])) if added or not changed else (axiom,)
        return found

    def _rewrite(self, axiom: Term, added: list[Term]) -> Iterator[Term]:
        """Yields the axiom with its class expressions encoded. The axioms that those need go into `added`."""
        kind, args = axiom.kind, axiom.args
        if kind.startswith(_NEED_SIMPLE) and any(map(self.is_complex, args)):
            raise _CannotEncode
        match kind:
            case "SubClassOf":
                yield make(kind, self._expression(args[0], False, added), self._expression(args[1], True, added))
            case "EquivalentClasses" if args[1:]:
                for pair in permutations(args, 2):
                    yield from self._rewrite(make("SubClassOf", *pair), added)
            case "DisjointUnion":
                yield from self._rewrite(make("EquivalentClasses", args[0], make("ObjectUnionOf", *args[1:])), added)
                yield from self._rewrite(make("DisjointClasses", *args[1:]), added) if args[2:] else ()
            case "DisjointClasses" | "HasKey":
                yield make(kind, *(self._expression(arg, False, added) for arg in args))
            case "ClassAssertion" | "DataPropertyDomain":
                yield make(kind, *(self._expression(arg, True, added) for arg in args))
            case "ObjectPropertyDomain" | "ObjectPropertyRange":
                link = args[0] if kind.endswith("Range") else _inverse(args[0])
                yield from self._rewrite(make("SubClassOf", THING, make("ObjectAllValuesFrom", link, args[1])), added)
            case "DLSafeRule":
                yield make(kind, *(self._atoms(side, side.kind == "Head", added) for side in args))
            case "NegativeObjectPropertyAssertion":
                denial = _not(make("ObjectHasValue", args[0], args[2]))
                yield from self._rewrite(make("ClassAssertion", denial, args[1]), added)
            case _ if kind not in _COMPLEX or not _chain_of(axiom):
                yield axiom

    def _atoms(self, side: Term, is_positive: bool, added: list[Term]) -> Term:
        """Encodes the class expressions in a rule's body or head."""
        atoms = (make(a.kind, self._expression(a.args[0], is_positive, added), *a.args[1:]) for a in side.args)
        return make(side.kind, *atoms)

    def _expression(self, term: Term, is_positive: bool, added: list[Term]) -> Term:
        """Encodes a class expression. It may get narrower if `is_positive` (as a superclass is), or else wider."""
        kind, args, number = term
        if not args or kind.startswith("Data") or kind == "ObjectInverseOf":
            return term
        if kind == "ObjectExactCardinality":
            bounds = (term._replace(kind=f"Object{bound}Cardinality") for bound in ("Min", "Max"))
            return self._expression(make("ObjectIntersectionOf", *bounds), is_positive, added)
        if self.is_complex(args[0]):
            if kind == "ObjectHasValue":
                kind, args = "ObjectSomeValuesFrom", (args[0], make("ObjectOneOf", args[1]))
            elif (kind, number) in (("ObjectMinCardinality", "1"), ("ObjectMaxCardinality", "0")):
                some = make("ObjectSomeValuesFrom", *args)
                return self._expression(some if number == "1" else _not(some), is_positive, added)
            if kind == "ObjectAllValuesFrom" and is_positive:
                return self._all_values_from(args[0], self._expression(args[1], True, added), added)
            if kind == "ObjectSomeValuesFrom" and not is_positive:
                # The mark is passed backwards from the filler, which takes no case split.
                mark = _fresh_class("some", *args)
                backwards = self._all_values_from(_inverse(args[0]), mark, added)
                added.append(make("SubClassOf", self._expression(args[1], False, added), backwards))
                return mark
            if not kind.endswith("ValuesFrom") and (kind, number) != ("ObjectMinCardinality", "0"):
                raise _CannotEncode
        flips = kind in ("ObjectComplementOf", "ObjectMaxCardinality")
        return Term(kind, tuple(self._expression(arg, is_positive != flips, added) for arg in args), number)

    def _all_values_from(self, link: Term, filler: Term, added: list[Term]) -> Term:
        """Returns a class for "all `link` are `filler`" that covers chains too. Its axioms go into `added`."""
        if not self.is_complex(link):
            return make("ObjectAllValuesFrom", link, filler)
        if (key := (self._canonical(link), filler)) not in self._start_classes:
            self._start_classes[key] = self._path_axioms(*key)
        added += self._start_classes[key][1]
        return self._start_classes[key][0]

    def _path_axioms(self, link: Term, filler: Term) -> tuple[Term, list[Term]]:
        """Returns a start class, and axioms that put in `filler` all that it reaches by a path implying `link`."""
        start, end = _fresh_class("start", link, filler), _fresh_class("end", link, filler)
        axioms = [make("SubClassOf", start, make("ObjectAllValuesFrom", link, end)), make("SubClassOf", end, filler)]
        for path in sorted(self._paths[link]):
            source, steps, goal = start, path, end
            if path == (link, link):
                source, steps, goal = end, (), start
            elif path[0] == link:
                source, steps = end, path[1:]
            elif path[-1] == link:
                steps, goal = path[:-1], start
            if link in steps:
                raise _CannotEncode
            for step in reversed(steps):
                goal = self._all_values_from(step, goal, axioms)
            axioms.append(make("SubClassOf", source, goal))
        return start, list(dict.fromkeys(axioms))


_encoder = lru_cache(maxsize=32)(_Encoder)
