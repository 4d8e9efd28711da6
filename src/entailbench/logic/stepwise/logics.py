"""Each logic's statements as facts and Horn rules. A fact is an `Atom` in all of them."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import Any

from entailbench.logic.bounded.chase import Chase
from entailbench.logic.bounded.horn import Rule, halves, is_horn, rules_of, stated_atoms
from entailbench.logic.certificates.forms import DIFFERENT, NOT, SAME, Atom
from entailbench.logic.owl import terms
from entailbench.logic.owl.terms import CLASS, PROPERTY, TYPE, Fact, Term, individual, make
from entailbench.logic.sat import formulas
from entailbench.logic.sat.formulas import AND, IF, IFF, Formula, is_literal, literal, literal_parts, negated
from entailbench.logic.theories.measured import HornTheory
from entailbench.logic.theories.owl import OwlTheory
from entailbench.logic.theories.rules import RuleTheory
from entailbench.logic.theory import Claim, Theory

MOST_FIRINGS = 3_000_000
THE_CASE = "case"  # No rule of a rule base links two cases, so a problem has this one individual.


def denial_of(fact: Atom) -> Atom:
    predicate, subject, target = fact
    return predicate.removeprefix(NOT) if predicate.startswith(NOT) else NOT + predicate, subject, target


class FactLogic(ABC):
    """`derives` uses only the statements' Horn parts, so it is quick and may miss. `entails` misses nothing."""

    name: str

    @abstractmethod
    def from_json(self, tree: Any) -> Any:
        """Reads one statement."""

    @abstractmethod
    def horn_axioms(self, statement: Any) -> Sequence[Term]:
        """Returns OWL axioms that the statement implies, and that the chase can apply."""

    @abstractmethod
    def stating(self, fact: Atom) -> Any:
        """Returns the statement that says just this."""

    @abstractmethod
    def theory(self, statements: Sequence[Any]) -> Theory[Any]: ...

    @abstractmethod
    def claim(self, fact: Atom) -> Claim: ...

    @abstractmethod
    def is_consistent(self, statements: Sequence[Any]) -> bool: ...

    def facts_in(self, statement: Any) -> list[Atom]:
        return [atom for axiom in self.horn_axioms(statement) for atom in stated_atoms(axiom)]

    def is_rule(self, statement: Any) -> bool:
        return not self.facts_in(statement)

    def rules_in(self, statements: Iterable[Any]) -> list[Rule]:
        axioms = (axiom for one in statements for axiom in self.horn_axioms(one))
        return [rule for axiom in axioms if not stated_atoms(axiom) for rule in rules_of(axiom)]

    def chase(self, statements: Iterable[Any], keeps_all: bool = False) -> Chase:
        axioms = (axiom for one in statements for axiom in self.horn_axioms(one))
        return Chase(axioms, most_firings=MOST_FIRINGS, keeps_all=keeps_all)

    def derives(self, statements: Iterable[Any], fact: Atom) -> bool:
        return fact in self.chase(statements).proofs

    def entails(self, statements: Sequence[Any], fact: Atom) -> bool:
        return self.derives(statements, fact) or self.entails_underived(statements, fact)

    def entails_underived(self, statements: Sequence[Any], fact: Atom) -> bool:
        """Decides a fact that the chase does not derive."""
        return self.theory(statements).entails(self.claim(fact))

    def used_for(self, fact: Atom, chase: Chase, statements: Sequence[Any]) -> list[Any]:
        """Returns the statements of the chase's proof of the fact, in the order of their first use."""
        owners = {axiom: one for one in statements for axiom in self.horn_axioms(one)}
        return list(dict.fromkeys(owners[axiom] for axiom in chase.proof_of([fact]).axioms))

    def certify(self, statements: Sequence[Any], proved: Sequence[Atom], unproved: Sequence[Atom]) -> None:
        """Raises an AssertionError unless the theory's checking engine agrees that these do and do not follow."""
        theory, chase = self.theory(statements), self.chase(statements)
        for fact in proved:
            proof = self.used_for(fact, chase, statements)
            self.theory(proof).check_proof([self.claim(fact)], proof)
        theory.check_unproved(list(map(self.claim, unproved)))


@lru_cache(maxsize=50_000)
def _named_parts(axiom: Term) -> tuple[Term, ...]:
    """Splits an axiom, and keeps the Horn parts that create no individual."""
    parts = []
    for half in halves(axiom):
        is_conjunction = half.kind == "SubClassOf" and half.args[1].kind == "ObjectIntersectionOf"
        parts += [make(half.kind, half.args[0], one) for one in half.args[1].args] if is_conjunction else [half]
    horn = filter(is_horn, parts)
    return tuple(one for one in horn if stated_atoms(one) or not any(rule.creates for rule in rules_of(one)))


class OwlLogic(FactLogic):
    """Any OWL 2 DL axioms. HermiT decides what the chase does not settle."""

    name = "owl"

    def from_json(self, tree: Any) -> Term:
        return terms.from_tree(tree)

    def horn_axioms(self, statement: Term) -> Sequence[Term]:
        return _named_parts(statement)

    def is_rule(self, statement: Term) -> bool:
        return statement.kind not in terms.FACT_KINDS

    def stating(self, fact: Atom) -> Term:
        predicate, subject, target = fact
        iri, is_denied = predicate.removeprefix(NOT), predicate.startswith(NOT)
        if predicate in (SAME, DIFFERENT):
            kind = "SameIndividual" if predicate == SAME else "DifferentIndividuals"
            return make(kind, *sorted(map(individual, (subject, target))))
        if target:
            kind = "NegativeObjectPropertyAssertion" if is_denied else "ObjectPropertyAssertion"
            return make(kind, Term(PROPERTY, (), iri), individual(subject), individual(target))
        named = Term(CLASS, (), iri)
        return make("ClassAssertion", make("ObjectComplementOf", named) if is_denied else named, individual(subject))

    def theory(self, statements: Sequence[Term]) -> OwlTheory:
        return OwlTheory(statements)

    def claim(self, fact: Atom) -> Claim:
        predicate, subject, target = fact
        return Claim(Fact(subject, predicate, target) if target else Fact(subject, TYPE, predicate))

    def is_consistent(self, statements: Sequence[Term]) -> bool:
        return self.theory(statements).is_consistent()

    def entails_underived(self, statements: Sequence[Term], fact: Atom) -> bool:
        if fact[0] in (SAME, DIFFERENT):
            return not self.is_consistent(
                [*statements, self.stating((DIFFERENT if fact[0] == SAME else SAME, *fact[1:]))]
            )
        return super().entails_underived(statements, fact)


class HornLogic(OwlLogic):
    """A generated deduction's axioms. The chase applies them all, so no Java is needed."""

    name = "horn"

    def horn_axioms(self, statement: Term) -> Sequence[Term]:
        return (statement,)

    def theory(self, statements: Sequence[Term]) -> HornTheory:
        return HornTheory(statements)

    def entails_underived(self, statements: Sequence[Term], fact: Atom) -> bool:
        return False


def atom_of_literal(fact: Formula) -> Atom:
    _, predicate, holds = literal_parts(fact)
    return predicate if holds else NOT + predicate, THE_CASE, ""


def _clauses(formula: Formula) -> list[list[Formula]]:
    """Returns lists of literals, in each of which one must be true."""
    if is_literal(formula):
        return [[formula]]
    if formula[0] == AND:
        return [clause for part in formula[1:] for clause in _clauses(part)]
    if formula[0] == IF:
        unmet = [negated(one) for (one,) in _clauses(formula[1])]
        return [[*unmet, *clause] for clause in _clauses(formula[2])]
    first, second = formula[1:] if formula[0] == IFF else (formula[1][1], negated(formula[1][2]))
    return [[negated(first), second], [first, negated(second)]]


@lru_cache(maxsize=50_000)
def _clauses_as_axioms(statement: Formula) -> tuple[Term, ...]:
    def named(fact: Formula) -> Term:
        return Term(CLASS, (), atom_of_literal(fact)[0])

    axioms = []
    for clause in (list(dict.fromkeys(one)) for one in _clauses(statement)):
        for fact in clause:
            others = [named(negated(other)) for other in clause if other != fact]
            rule = make("SubClassOf", make("ObjectIntersectionOf", *others), named(fact))
            axioms.append(rule if others else make("ClassAssertion", named(fact), individual(THE_CASE)))
    return tuple(axioms)


class RuleLogic(FactLogic):
    """A rule base's formulas about THE_CASE. Each literal becomes a class, and rules also run by contraposition."""

    name = "rules"

    def from_json(self, tree: Any) -> Formula:
        return formulas.from_json(tree)

    def horn_axioms(self, statement: Formula) -> Sequence[Term]:
        return _clauses_as_axioms(statement)

    def stating(self, fact: Atom) -> Formula:
        return literal(THE_CASE, fact[0].removeprefix(NOT), not fact[0].startswith(NOT))

    def theory(self, statements: Sequence[Formula]) -> RuleTheory:
        return RuleTheory(statements)

    def claim(self, fact: Atom) -> Claim:
        return Claim(self.stating(fact))

    def is_consistent(self, statements: Sequence[Formula]) -> bool:
        return self.theory(statements).is_consistent()


OWL_LOGIC, HORN_LOGIC, RULE_LOGIC = OwlLogic(), HornLogic(), RuleLogic()
LOGICS = {logic.name: logic for logic in (OWL_LOGIC, HORN_LOGIC, RULE_LOGIC)}
