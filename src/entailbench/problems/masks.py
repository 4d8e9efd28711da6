"""Makes mirrors of any context by hiding one statement, so that it takes both a fact and a rule to find it out."""

from collections.abc import Sequence
from typing import NamedTuple

from entailbench.logic.owl.terms import CLASS, DATA_PROPERTY, PROPERTY, Term, make
from entailbench.logic.sat.formulas import ANY, IF, Formula, about, cases_of, implies, negated
from entailbench.problems.mirrors import Mirrors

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


def masked_axioms(shared: Sequence[Term], masks: Sequence[Mask]) -> Mirrors[Term]:
    """Returns mirrors in which the outcome 0 has each mask's first axiom, and the outcome 1 has its second."""
    facts = [[fact for mask in masks for fact in mask.facts(version)] for version in (0, 1)]
    rules = [list(dict.fromkeys(rule for mask in masks for rule in mask.rules(version))) for version in (0, 1)]
    return Mirrors(shared, facts, rules)


def masked_formula(
    statements: Sequence[Formula],
    hidden: Formula,
    triggers: Sequence[Formula],
    is_denial_first: bool,
    is_idle_first: bool,
) -> Mirrors[Formula]:
    """Returns mirrors in which the outcome 0 has the `hidden` rule or fact, and the outcome 1 denies its conclusion.

    The `triggers` are two literals about made-up predicates. The facts say which of them holds, and the rules say which
    gives the conclusion and which its denial. The two flags only set the order of the new statements.
    """
    is_rule = hidden[0] == IF
    conclusion, case = (hidden[2], ANY) if is_rule else (about(ANY, hidden), cases_of(hidden)[0])
    facts, rules = [], []
    for active, idle in (triggers, triggers[::-1]):
        marks = [about(case, active), about(case, negated(idle))]
        stand_ins = [(IF, hidden[1], mark) for mark in marks] if is_rule else marks
        meanings = [implies([active], conclusion), implies([idle], negated(conclusion))]
        facts.append(stand_ins[::-1] if is_idle_first else stand_ins)
        rules.append(meanings[::-1] if is_denial_first else meanings)
    return Mirrors([one for one in statements if one != hidden], facts, rules, statements.index(hidden))
