"""What a reasoner hands to the checker. These are data, with no behaviour."""

from collections.abc import Mapping, Sequence, Set
from typing import NamedTuple

from entailbench.logic.owl.terms import Term

# (property, subject, object), or (class, member, ""). An unnamed individual's id starts with UNNAMED.
Atom = tuple[str, str, str]
SAME, DIFFERENT, NOT, UNNAMED = "=", "!=", "not ", "_:"  # NOT goes before a class's IRI.


class Step(NamedTuple):
    """One application of an axiom. A step with no axiom replaces an individual by one that is the same."""

    axiom: Term | None
    premises: tuple[Atom, ...]
    conclusions: tuple[Atom, ...]


class Model(NamedTuple):
    """A finite interpretation. An individual that is not in `aliases` denotes itself."""

    domain: Set[str]
    members: Mapping[str, Set[str]]
    links: Mapping[str, Set[tuple[str, str]]]
    aliases: Mapping[str, str]


class Proof(NamedTuple):
    """The axioms from which some atoms follow, and the derivation."""

    axioms: Sequence[Term]
    steps: Sequence[Step]


class Invalid(AssertionError):
    """A certificate does not prove what it claims, which means that the code that made it has a fault."""
