"""Finds a derivation whose every step is a fact about named individuals, and checks a step that someone else wrote."""

from collections.abc import Collection, Sequence
from typing import Any, NamedTuple

from entailbench.logic.certificates.derivations import check_derivation
from entailbench.logic.certificates.forms import DIFFERENT, SAME, Atom
from entailbench.logic.stepwise.logics import HORN_LOGIC, OWL_LOGIC, FactLogic
from entailbench.logic.subsets import without_spares


class Inference(NamedTuple):
    """The `fact` follows from the `statements`, of which at most one is a rule, and from the `earlier` facts."""

    fact: Atom
    statements: Sequence[Any]
    earlier: Sequence[Atom]


class Derivation(NamedTuple):
    """`useful` has each fact that some derivation of the goal has as a step."""

    steps: Sequence[Inference]
    useful: Collection[Atom]


def in_one_order(fact: Atom) -> Atom:
    """Returns the same atom for "a is b" and "b is a"."""
    return (fact[0], min(fact[1:]), max(fact[1:])) if fact[0] in (SAME, DIFFERENT) else fact


def derivation_of(logic: FactLogic, statements: Sequence[Any], goal: Atom) -> Derivation | None:
    """Returns a certified derivation, or None if the goal needs a case split or an unnamed individual."""
    logic = OWL_LOGIC if logic is HORN_LOGIC else logic  # Its Horn axioms create no individual.
    chase = logic.chase(statements, keeps_all=True)
    if goal not in chase.proofs:
        return None
    axioms, applied = chase.proof_of([goal])
    check_derivation(axioms, applied, [goal])
    owners = {axiom: one for one in statements for axiom in logic.horn_axioms(one)}
    stating = {fact: one for one in statements for fact in logic.facts_in(one)}
    needed = {goal, *(premise for step in applied for premise in step.premises)}.difference(stating)
    steps: dict[Atom, Inference] = {}
    for axiom, premises, conclusions in applied:
        cited = [*([owners[axiom]] if axiom else []), *(stating[one] for one in premises if one in stating)]
        earlier = [in_one_order(one) for one in premises if one not in stating]
        for fact in (in_one_order(one) for one in conclusions if one in needed):
            steps.setdefault(fact, Inference(fact, list(dict.fromkeys(cited)), list(dict.fromkeys(earlier))))
    return Derivation(list(steps.values()), {*map(in_one_order, chase.useful_atoms(goal)), *steps})


def in_step_order(logic: FactLogic, proof: Sequence[Any], goals: Sequence[Atom]) -> list[Any]:
    """Returns those of a proof's statements that derive the goals step by step, each rule after the facts it uses."""
    chase = logic.chase(proof)
    owners = {axiom: one for one in proof for axiom in logic.horn_axioms(one)}
    stating, used = {fact: one for one in proof for fact in logic.facts_in(one)}, []
    for axiom, premises, _ in chase.proof_of([goal for goal in goals if goal in chase.proofs])[1]:
        used += [*(stating[one] for one in premises if one in stating), *([owners[axiom]] if axiom else [])]
    return list(dict.fromkeys(used))


def needed_for_step(logic: FactLogic, cited: Sequence[Any], fact: Atom) -> list[Any] | None:
    """Returns cited statements that give the fact and have at most one rule among them, or None if there are none."""
    rules, facts = list(filter(logic.is_rule, cited)), [one for one in cited if not logic.is_rule(one)]
    choices = [[rule, *facts] for rule in rules] or [facts]
    for some in choices:
        chase = logic.chase(some)
        if fact in chase.proofs:
            return logic.used_for(fact, chase, some)
    for some in choices:
        if logic.entails_underived(some, fact):
            return without_spares(some, lambda fewer: logic.entails(fewer, fact))
    return None
