"""Hides which of two alike axioms holds, so that it takes both a fact and a rule to find out."""

from typing import NamedTuple

from entailbench.logic.owl.terms import CLASS, DATA_PROPERTY, PROPERTY, Term, make

_INCLUSIONS = {CLASS: "SubClassOf", PROPERTY: "SubObjectPropertyOf", DATA_PROPERTY: "SubDataPropertyOf"}


class Mask(NamedTuple):
    """Two axioms with the same predicate, and two new names of its kind.

    The facts state one axiom under each new name. The rules put one name below the predicate and the other above it,
    where it implies nothing. Equal versions of the facts and the rules thus give the first axiom, and unequal ones the
    second. Exchanging the two names turns (0, 0) into (1, 1), and (0, 1) into (1, 0).
    Of two subclass axioms, the predicate is the class that they share. If that is the subclass, the rules run upwards.
    """

    first: Term
    second: Term
    aliases: tuple[Term, Term]
    is_reversed: bool = False  # The new names of a link run the other way, so that a name's place in it says nothing.

    @property
    def _place(self) -> int:
        """The position of the predicate among the axioms' arguments."""
        return int(self.first.kind == "SubClassOf" and self.first.args[1] == self.second.args[1])

    @property
    def _is_turned(self) -> bool:
        return self.is_reversed and self.aliases[0].kind == PROPERTY

    def facts(self, version: int) -> list[Term]:
        at, facts = self._place, []
        for axiom, name in zip(self[:2], (self.aliases[version], self.aliases[1 - version]), strict=True):
            rest = axiom.args[at + 1 :]
            facts.append(axiom._replace(args=(*axiom.args[:at], name, *(rest[::-1] if self._is_turned else rest))))
        return facts

    def rules(self, version: int) -> list[Term]:
        """Returns the rule that counts, and then the one that implies nothing."""
        predicate, kind = self.first.args[self._place], _INCLUSIONS[self.aliases[0].kind]
        predicate = make("ObjectInverseOf", predicate) if self._is_turned else predicate
        pairs = [(self.aliases[version], predicate), (predicate, self.aliases[1 - version])]
        is_subclass = self.first.kind == "SubClassOf" and not self._place
        return [make(kind, *(pair[::-1] if is_subclass else pair)) for pair in pairs]
