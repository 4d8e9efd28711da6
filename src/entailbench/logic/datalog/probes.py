"""The fragments in which lemmas are sought: first those that show something new, then random ones."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import groupby, islice

from entailbench.core import seeds
from entailbench.core.sampling import in_turn
from entailbench.logic.datalog.gaps import Probe
from entailbench.logic.datalog.rules import Argument, atom_of
from entailbench.logic.owl.ontology import Ontology
from entailbench.logic.owl.terms import INDIVIDUAL, Term, iris, make

FRAGMENT_ASSERTIONS = 27
PACKED_ASSERTIONS = 9
LONGEST_LOOK = 200
MOST_SUBJECTS = 10
HOPS = 2  # Fixed, so that adding a hop count changes no other part.
ROOTS_SURVEYED = 4000
NOVEL_PROBES, CLASS_PROBES, RANDOM_PROBES = 25, 100, 100


def probes_of(ontology: Ontology, individuals: Sequence[str], classes: Sequence[str]) -> Iterator[tuple[Probe, bool]]:
    """Each comes with whether it is a random one."""
    rng = seeds.generator("probes")  # Not the user's seed: entailments must not depend on it.
    roots, named = rng.sample(individuals, min(len(individuals), ROOTS_SURVEYED)), rng.sample(classes, len(classes))
    if nominals := iris(ontology.tbox_signature, INDIVIDUAL):
        yield Probe([], nominals[:FRAGMENT_ASSERTIONS]), False
    seen: set[object] = set()
    for hops, with_pairs in ((1, False), (1, True), (HOPS, True)):
        for ids in islice(_packed(_novel(ontology, roots, hops, with_pairs, seen)), NOVEL_PROBES):
            yield _probe(ontology, ids), False
    yield from ((Probe.of_class(iri), False) for iri in named[:CLASS_PROBES])
    fragments = (_probe(ontology, _fragment(ontology, root, HOPS)) for root in roots)
    for probe in islice(in_turn([fragments, map(Probe.of_class, named[CLASS_PROBES:])]), RANDOM_PROBES):
        yield probe, True


def _fragment(ontology: Ontology, root: str, hops: int) -> list[int]:
    """Each property and class takes its turn, so that a hub's many links of one sort do not crowd out the rest."""

    def varied(member: str) -> Iterator[int]:
        sorts = groupby(ontology.touching.get(member, [])[:LONGEST_LOOK], lambda i: ontology.axioms[i].args[0])
        return in_turn([iter(list(ids)) for _, ids in sorts])

    near = list(islice(varied(root), FRAGMENT_ASSERTIONS * 2 // 3))
    members = dict.fromkeys(a.value for i in near for a in ontology.axioms[i].args if a.kind == INDIVIDUAL)
    further = in_turn(varied(member) for member in members if member != root and hops > 1)
    return list(dict.fromkeys([*near, *islice(further, FRAGMENT_ASSERTIONS - len(near))]))


def _probe(ontology: Ontology, ids: Sequence[int]) -> Probe:
    """The cost of a test grows with its subjects, so only the first few are taken."""
    members = dict.fromkeys(arg.value for axiom in ontology.terms(ids) for arg in axiom.args if arg.kind == INDIVIDUAL)
    return Probe(ontology.terms(ids), list(members)[:MOST_SUBJECTS])


def _novel(
    ontology: Ontology, roots: Sequence[str], hops: int, with_pairs: bool, seen: set[object]
) -> Iterator[list[int]]:
    """The smallest fragments that show a new role, or a new pair of roles."""
    for ids in sorted((_fragment(ontology, root, hops) for root in roots), key=len):
        shapes = _shapes(ontology.terms(ids))
        if any(shape not in seen for shape in shapes if with_pairs or shape[0] == shape[1]):
            seen |= shapes
            yield ids


def _shapes(assertions: Sequence[Term]) -> set[tuple[object, object, int]]:
    """Which pairs of roles one individual plays, and whether it plays one more than once."""
    roles: dict[Argument, Counter[tuple[Term, int]]] = {}
    for predicate, *ends in map(atom_of, assertions):
        shape = make(predicate.kind, predicate.args[0]) if predicate.kind == "DataHasValue" else predicate
        for side, end in enumerate(ends):
            roles.setdefault(end, Counter())[shape, side] += 1
    return {(a, b, min(n, 3) if a == b else 0) for held in roles.values() for a, n in held.items() for b in held}


def _packed(fragments: Iterator[list[int]]) -> Iterator[list[int]]:
    """A test of several small fragments costs little more than a test of one."""
    pack: list[int] = []
    for ids in fragments:
        if pack and len(pack) + len(ids) > PACKED_ASSERTIONS:
            yield pack
            pack = []
        pack = list(dict.fromkeys([*pack, *ids]))
    yield from [pack] if pack else []
