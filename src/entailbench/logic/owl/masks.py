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

    def facts(self, version: int) -> list[Term]:
        at, names = masked_place(self.first), (self.aliases[version], self.aliases[1 - version])
        return [
            one._replace(args=(*one.args[:at], name, *one.args[at + 1 :]))
            for one, name in zip(self[:2], names, strict=True)
        ]

    def rules(self, version: int) -> list[Term]:
        predicate = self.first.args[masked_place(self.first)]
        kind = "SubClassOf" if self.aliases[0].kind == CLASS else "SubObjectPropertyOf"
        return [make(kind, self.aliases[version], predicate), make(kind, predicate, self.aliases[1 - version])]
