"""LLM-ORBench's tag strings (its Table 5), and the depth of a proof."""

from collections.abc import Sequence

from entailbench.logic.owl.terms import ASSERTION_KINDS, Term, walk

ORDER = "DHTSAJNE∩IFVYQRCL∪M"
_CONSTRUCTORS = (
    ("ObjectPropertyChain", "N"),
    ("Cardinality", "C"),
    ("AllValuesFrom", "L"),
    ("SomeValuesFrom", "E"),
    ("HasValue", "E"),
    ("HasSelf", "V"),
    ("UnionOf", "∪"),
    ("OneOf", "∪"),
    ("DisjointUnion", "∪"),
    ("IntersectionOf", "∩"),
    ("ComplementOf", "J"),
)
_AXIOMS = (
    ("Sub", "H"),
    ("Transitive", "T"),
    ("Symmetric", "S"),
    ("Asymmetric", "A"),
    ("Disjoint", "J"),
    ("Functional", "F"),
    ("HasKey", "F"),
    ("Inverse", "I"),
    ("Reflexive", "V"),
    ("Irreflexive", "Y"),
    ("Domain", "R"),
    ("Range", "R"),
    ("", "Q"),
)


def tag(axiom: Term) -> str:
    """One letter per axiom: its hardest constructor's if it has one, otherwise its own."""
    if axiom.kind in ASSERTION_KINDS:
        return "D"
    kinds = {part.kind for part in walk(axiom)}
    inner = (letter for name, letter in _CONSTRUCTORS if any(name in kind for kind in kinds))
    return next(inner, None) or next(letter for name, letter in _AXIOMS if name in axiom.kind)


def tag_string(letters: Sequence[str]) -> str:
    """A justification is a set, so its letters take the table's order. M marks two TBox steps or more."""
    steps = sum(letter != "D" for letter in letters)
    return "".join(sorted(letters, key=ORDER.index)) + "M" * (steps > 1)


def depth(proof_size: int, asserted: bool) -> int:
    """How many axioms are joined to the first. Only a stated fact has depth 0."""
    return 0 if asserted else max(1, proof_size - 1)
