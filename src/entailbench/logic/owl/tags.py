"""Describes a proof by LLM-ORBench's tag string (Table 5 of that paper) and by its depth."""

from collections.abc import Sequence

from entailbench.logic.owl.terms import ALL_DIFFERENT, ASSERTION_KINDS, RULE, Term, walk

ORDER = "DHTSAJNE∩IFVYQRCL∪M"
# In each table, the first entry whose text is part of a term's kind gives the letter.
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
    """Returns the axiom's letter: that of its hardest constructor if it has one, and otherwise that of its kind."""
    if axiom.kind in ASSERTION_KINDS or axiom.kind in (ALL_DIFFERENT, "DifferentIndividuals"):
        return "D"
    if axiom.kind == RULE:
        return "N"
    kinds = {part.kind for part in walk(axiom)}
    inner = (letter for name, letter in _CONSTRUCTORS if any(name in kind for kind in kinds))
    return next(inner, None) or next(letter for name, letter in _AXIOMS if name in axiom.kind)


def tag_string(letters: Sequence[str]) -> str:
    """Joins a proof's letters in the order of `ORDER`, and adds M if the proof has two or more TBox axioms."""
    steps = sum(letter != "D" for letter in letters)
    return "".join(sorted(letters, key=ORDER.index)) + ("M" if steps > 1 else "")


def depth(proof_size: int, asserted: bool) -> int:
    """Returns 0 for a stated fact, and otherwise the number of axioms in the proof less one, but at least 1."""
    return 0 if asserted else max(1, proof_size - 1)
