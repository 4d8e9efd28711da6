"""Makes a context in which a wrong conclusion follows by several routes, and finds a repair of it."""

import random
from collections.abc import Callable, Collection, Iterator, Sequence
from itertools import islice, product
from typing import Any, NamedTuple

from entailbench.logic.certificates.forms import DIFFERENT, NOT, SAME, UNNAMED, Atom
from entailbench.logic.stepwise.gaps import distances_from, leading_to
from entailbench.logic.stepwise.logics import RULE_LOGIC, FactLogic
from entailbench.logic.subsets import without_spares

MOST_FACTS_TRIED, MOST_ROUTES_TRIED, CUTS_TRIED = 300, 8, 3
MOST_KEPT = 5


class Fault(NamedTuple):
    """Without the `removed`, the `statements` give each `kept` fact and not the wrong one. No one removal does that."""

    statements: Sequence[Any]
    kept: Sequence[Atom]
    removed: Sequence[Any]


def _without(statements: Sequence[Any], removed: Collection[Any]) -> list[Any]:
    gone = set(removed)
    return [one for one in statements if one not in gone]


def fault_in(
    logic: FactLogic, statements: Sequence[Any], wrong: Atom, kept: Sequence[Atom], rng: random.Random
) -> Fault | None:
    """Returns a certified fault, or None. Unless what must be `kept` is given, it may add a fact as a second route."""
    if not logic.derives(statements, wrong):
        return None
    faults = _given(logic, statements, wrong, kept) if kept else _planted(logic, statements, wrong, rng)
    for fault in faults:
        rest = _without(fault.statements, fault.removed)
        if len(fault.removed) > 1 and logic.is_consistent(fault.statements) and not logic.entails(rest, wrong):
            logic.certify(rest, fault.kept, [wrong])
            for statement in fault.removed:
                logic.certify([*rest, statement], [wrong], [])
            return fault
    return None


def _cut(logic: FactLogic, statements: Sequence[Any], wrong: Atom, pick: Callable[[list[Any], list[Any]], Any]) -> Any:
    """Removes statements until the wrong fact is not derived, and returns those that must go, or [] if it fails.

    `pick` gets a proof, with its last step first, and the statements that are left. It returns one to remove, or None.
    """
    rest, removed = list(statements), list[Any]()
    while wrong in (chase := logic.chase(rest)).proofs:
        removed.append(pick(logic.used_for(wrong, chase, rest)[::-1], rest))
        if removed[-1] is None:
            return []
        rest.remove(removed[-1])
    return without_spares(removed, lambda some: not logic.derives(_without(statements, some), wrong))


def _given(logic: FactLogic, statements: Sequence[Any], wrong: Atom, kept: Sequence[Atom]) -> Iterator[Fault]:
    def nearest_harmless(proof: list[Any], rest: list[Any]) -> Any:
        facts = (one for one in proof if not logic.is_rule(one))
        return next((one for one in facts if logic.chase(_without(rest, [one])).proofs.keys() >= set(kept)), None)

    yield Fault(statements, kept, _cut(logic, statements, wrong, nearest_harmless))


def _planted(logic: FactLogic, statements: Sequence[Any], wrong: Atom, rng: random.Random) -> Iterator[Fault]:
    """Yields faults of the context as it is, and then with each of some further facts."""
    for more in [[], *([one] for one in islice(_further_routes(logic, statements, wrong, rng), MOST_ROUTES_TRIED))]:
        context = [*statements, *more]
        for _ in range(CUTS_TRIED):
            removed = _cut(logic, context, wrong, lambda proof, _: rng.choice(proof[len(proof) // 2 :]))
            kept = _guarding(logic, context, wrong, removed, rng) if len(removed) > 1 else []
            if kept:
                yield Fault(context, kept, removed)


def _further_routes(logic: FactLogic, statements: Sequence[Any], wrong: Atom, rng: random.Random) -> Iterator[Any]:
    """Yields facts about the proof's individuals that give the wrong one. Those with another last step come first."""
    chase, helpful = logic.chase(statements), leading_to(logic, statements, wrong)
    distances = distances_from(wrong, chase)
    named = sorted({end for atom in distances for end in atom[1:] if end and not end.startswith(UNNAMED)})
    local = [one for one in statements if all(atom[1] in named for atom in logic.facts_in(one))]
    conditions = sorted({(name, y >= 0) for rule in logic.rules_in(local) for name, _, y in rule.body})
    facts = [
        (name, subject, target)
        for name, is_link in conditions
        for subject, target in product(named, named if is_link else [""])
        if name in helpful and subject != target and (name, subject, target) not in distances
    ]
    proof = logic.used_for(wrong, chase, statements)
    facts = [fact for fact in rng.sample(facts, len(facts))[:MOST_FACTS_TRIED] if chase.proofs.get(fact) != 0]
    deepest = [one for one in proof if not logic.is_rule(one)][:1]
    for gone in ([*deepest, proof[-1]], deepest):
        for fact in list(facts):
            if logic.derives([*_without(local, gone), logic.stating(fact)], wrong):
                facts.remove(fact)
                yield logic.stating(fact)


def _guarding(
    logic: FactLogic, statements: Sequence[Any], wrong: Atom, removed: Sequence[Any], rng: random.Random
) -> list[Atom]:
    """Returns derived facts that outlive the repair, and that any repair by one removal would lose. Else returns [].

    If there is room, they also guard the other statements of one proof, from its last step back.
    """
    after = logic.chase(_without(statements, removed)).proofs
    survivors = [
        fact
        for fact, proof in sorted(after.items())
        if proof
        and fact[0] not in (SAME, DIFFERENT)
        and (logic is RULE_LOGIC or not fact[0].startswith(NOT))
        and not any(end.startswith(UNNAMED) for end in fact[1:])
    ]
    rng.shuffle(survivors)
    proof = logic.used_for(wrong, logic.chase(statements), statements)[::-1]
    closures = [logic.chase(_without(statements, [one])).proofs for one in _without(proof, removed)]
    kept: list[Atom] = []
    for closure in sorted(closures, key=lambda closure: wrong in closure):
        lost = [fact for fact in survivors if fact not in closure]
        if set(lost).isdisjoint(kept):
            if wrong not in closure and (not lost or len(kept) == MOST_KEPT):
                return []
            kept += lost[: len(kept) < MOST_KEPT]
    return kept or survivors[:1]
