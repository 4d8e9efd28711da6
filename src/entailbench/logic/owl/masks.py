"""Hides which of two alike axioms holds, so that it takes both a fact and a rule to find out."""

from typing import NamedTuple

from entailbench.logic.owl.terms import CLASS, Term, make


def masked_place(axiom: Term) -> int:
    """Returns the position of the argument that a mask replaces: an assertion's predicate, or a superclass."""
    return 1 if axiom.kind == "SubClassOf" else 0


class Mask(NamedTuple):
    """Two axioms with the same predicate, and two new names of its kind.

    The facts state one axiom under each new name. The rules put one name below the predicate and the other above it,
    where it implies nothing. Equal versions of the facts and the rules thus give the first axiom, and unequal ones the
    second. Exchanging the two names turns (0, 0) into (1, 1), and (0, 1) into (1, 0).
    """

    first: Term
    second: Term
    aliases: tuple[Term, Term]
    is_reversed: bool = False  # The new names of a link run the other way, so that a name's place in it says nothing.

    def facts(self, version: int) -> list[Term]:
        at, facts = masked_place(self.first), []
        for axiom, name in zip(self[:2], (self.aliases[version], self.aliases[1 - version]), strict=True):
            rest = axiom.args[at + 1 :]
            facts.append(axiom._replace(args=(*axiom.args[:at], name, *(rest[::-1] if self.is_reversed else rest))))
        return facts

    def rules(self, version: int) -> list[Term]:
        predicate, kind = self.first.args[masked_place(self.first)], "SubClassOf"
        if self.aliases[0].kind != CLASS:
            predicate, kind = (
                make("ObjectInverseOf", predicate) if self.is_reversed else predicate,
                "SubObjectPropertyOf",
            )
        return [make(kind, self.aliases[version], predicate), make(kind, predicate, self.aliases[1 - version])]
