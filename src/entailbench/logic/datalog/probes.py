"""Chooses the probes: small sets of assertions on which the rules are compared with HermiT to learn lemmas."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import groupby, islice

from entailbench.core import seeds
from entailbench.core.sampling import round_robin
from entailbench.logic.datalog.gaps import Probe
from entailbench.logic.datalog.rules import Argument, atom_of
from entailbench.logic.owl.ontology import Ontology
from entailbench.logic.owl.terms import INDIVIDUAL, Term, iris, make

FRAGMENT_ASSERTIONS = 27
PACKED_ASSERTIONS = 9
MOST_ASSERTIONS_SCANNED = 200
MOST_SUBJECTS = 10
HOPS = 2  # Fixed, so that adding a hop count changes no other part.
ROOTS_SURVEYED = 4000
NOVEL_PROBES, CLASS_PROBES, RANDOM_PROBES = 25, 100, 100


def probes_of(ontology: Ontology, individuals: Sequence[str], classes: Sequence[str]) -> Iterator[tuple[Probe, bool]]:
    """Yields each probe, and whether it is random. Probes that show a new role come first, and random ones last."""
    rng = seeds.generator("probes")  # Not the user's seed: entailments must not depend on it.
    roots, named = rng.sample(individuals, min(len(individuals), ROOTS_SURVEYED)), rng.sample(classes, len(classes))
    if nominals := iris(ontology.tbox_signature, INDIVIDUAL):
        yield Probe([], nominals[:FRAGMENT_ASSERTIONS]), False
    seen: set[object] = set()
    for hops, with_pairs in ((1, False), (1, True), (HOPS, True)):
        for ids in islice(_packed(_novel_fragments(ontology, roots, hops, with_pairs, seen)), NOVEL_PROBES):
            yield _probe_of(ontology, ids), False
    yield from ((Probe.of_class(iri), False) for iri in named[:CLASS_PROBES])
    fragments = (_probe_of(ontology, _fragment(ontology, root, HOPS)) for root in roots)
    for probe in islice(round_robin([fragments, map(Probe.of_class, named[CLASS_PROBES:])]), RANDOM_PROBES):
        yield probe, True


def _fragment(ontology: Ontology, root: str, hops: int) -> list[int]:
    """Returns the ids of a few assertions near the root, taken from each property and class in turn for variety."""

    def varied(member: str) -> Iterator[int]:
        groups = groupby(
            ontology.touching.get(member, [])[:MOST_ASSERTIONS_SCANNED], lambda i: ontology.axioms[i].args[0]
        )
        return round_robin([iter(list(ids)) for _, ids in groups])

    near = list(islice(varied(root), FRAGMENT_ASSERTIONS * 2 // 3))
    members = dict.fromkeys(a.value for i in near for a in ontology.axioms[i].args if a.kind == INDIVIDUAL)
    further = round_robin(varied(member) for member in members if member != root and hops > 1)
    return list(dict.fromkeys([*near, *islice(further, FRAGMENT_ASSERTIONS - len(near))]))


def _probe_of(ontology: Ontology, ids: Sequence[int]) -> Probe:
    """Makes a probe of the assertions. Only the first few individuals are subjects, since each slows the test."""
    members = dict.fromkeys(arg.value for axiom in ontology.terms(ids) for arg in axiom.args if arg.kind == INDIVIDUAL)
    return Probe(ontology.terms(ids), list(members)[:MOST_SUBJECTS])


def _novel_fragments(
    ontology: Ontology, roots: Sequence[str], hops: int, with_pairs: bool, seen: set[object]
) -> Iterator[list[int]]:
    """Yields, smallest first, the fragments with a role (or pair of roles) that is not in `seen`, and adds to it."""
    for ids in sorted((_fragment(ontology, root, hops) for root in roots), key=len):
        pairs = _role_pairs(ontology.terms(ids))
        if any(pair not in seen for pair in pairs if with_pairs or pair[0] == pair[1]):
            seen |= pairs
            yield ids


def _role_pairs(assertions: Sequence[Term]) -> set[tuple[object, object, int]]:
    """Returns the pairs of roles that some individual plays. A role is a class, or one end of a property.

    A role is also paired with itself, and then the third value counts how often it is played, up to 3.
    """
    roles: dict[Argument, Counter[tuple[Term, int]]] = {}
    for predicate, *ends in map(atom_of, assertions):
        shape = make(predicate.kind, predicate.args[0]) if predicate.kind == "DataHasValue" else predicate
        for side, end in enumerate(ends):
            roles.setdefault(end, Counter())[shape, side] += 1
    return {(a, b, min(n, 3) if a == b else 0) for held in roles.values() for a, n in held.items() for b in held}


def _packed(fragments: Iterator[list[int]]) -> Iterator[list[int]]:
    """Merges consecutive small fragments, since a test of several costs little more than a test of one."""
    pack: list[int] = []
    for ids in fragments:
        if pack and len(pack) + len(ids) > PACKED_ASSERTIONS:
            yield pack
            pack = []
        pack = list(dict.fromkeys([*pack, *ids]))
    if pack:
        yield pack
