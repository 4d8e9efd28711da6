"""Takes a deep fact out of a proof, and chooses the sort of fact that may be put back."""

import random
from collections.abc import Collection, Sequence
from itertools import product
from typing import Any, NamedTuple

from entailbench.logic.bounded.chase import Chase
from entailbench.logic.certificates.forms import DIFFERENT, SAME, UNNAMED, Atom
from entailbench.logic.stepwise.logics import FactLogic

WANTED_FACTS, FEWEST_FACTS, MOST_INDIVIDUALS = 25, 4, 5  # In the sort that is allowed.
MOST_TRIED, MOST_RIGHT = 4, 2  # The deep facts that are tried, and the allowed facts that may give the goal.


class Gap(NamedTuple):
    """With the `fact`, the `statements` give the goal. A reply may join any of the predicates, subjects and objects.

    `chance` is the success of one who finds the right predicate, and guesses the rest.
    """

    statements: Sequence[Any]
    fact: Atom
    predicates: Sequence[str]
    subjects: Sequence[str]
    objects: Sequence[str]
    chance: float

    @property
    def allowed(self) -> list[Atom]:
        return list(product(self.predicates, self.subjects, self.objects))


def distances_from(goal: Atom, chase: Chase) -> dict[Atom, int]:
    """Returns, for each atom of the goal's proof, the fewest steps that lie between the two."""
    distances = {goal: 0}
    for _, premises, conclusions in reversed(chase.proof_of([goal]).steps):
        distance = 1 + min(distances[one] for one in conclusions if one in distances)
        distances |= {one: min(distance, distances.get(one, distance)) for one in premises}
    return distances


def leading_to(logic: FactLogic, statements: Sequence[Any], goal: Atom) -> set[str]:
    """Returns the predicates whose facts could help to derive the goal."""
    rules, found, size = logic.rules_in(statements), {goal[0], SAME}, 0
    while size < len(found):
        size = len(found)
        found |= {one[0] for rule in rules if any(head[0] in found for head in rule.head) for one in rule.body}
    return found - {SAME, DIFFERENT}


def gap_in(
    logic: FactLogic, statements: Sequence[Any], goal: Atom, lookalikes: Collection[Atom], rng: random.Random
) -> Gap | None:
    """Returns a certified gap, or None if no stated fact is both needed and two steps from the goal.

    Any `lookalikes` are the deepest fact and others that resemble it. They all go, or the gap would show among them.
    """
    chase = logic.chase(statements)
    if goal not in chase.proofs:
        return None
    distances, least_steps = distances_from(goal, chase), max(2, chase.proofs[goal].bit_count() / 2)
    stated = [one for one in distances if not chase.proofs[one] and one[0] not in (SAME, DIFFERENT)]
    deep = [one for one in stated if one in lookalikes] or [one for one in stated if distances[one] > 1]
    for fact in sorted(deep, key=lambda one: -distances[one])[:MOST_TRIED]:
        gone = lookalikes if fact in lookalikes else [fact]
        rest = [one for one in statements if set(logic.facts_in(one)).isdisjoint(gone)]
        if logic.entails(rest, goal):
            continue
        if fact in lookalikes:
            predicates, subjects, objects = (sorted(set(names)) for names in zip(*lookalikes, strict=True))
        else:
            predicates, subjects, objects = _names_like(fact, logic, statements, chase, rng)
        gap = _without_jumps(logic, Gap(rest, fact, predicates, subjects, objects, 0.0), goal, least_steps)
        if len(gap.allowed) >= FEWEST_FACTS:
            logic.certify(rest, [], [goal])
            logic.certify([*rest, logic.stating(fact)], [goal], [])
            return gap
    return None


def _names_like(
    fact: Atom, logic: FactLogic, statements: Sequence[Any], chase: Chase, rng: random.Random
) -> tuple[list[str], list[str], list[str]]:
    """Returns predicates, subjects and objects, with the fact's own among them. The rules use each predicate."""
    named = sorted({end for atom in chase.proofs for end in atom[1:] if end and not end.startswith(UNNAMED)})
    own = list(dict.fromkeys(filter(None, fact[1:])))
    others = rng.sample([one for one in named if one not in own], len(named) - len(own))
    subjects = [*own, *others][:MOST_INDIVIDUALS]
    conditions = {name for rule in logic.rules_in(statements) for name, _, y in rule.body if (y >= 0) == bool(fact[2])}
    predicates = sorted(conditions - {SAME, DIFFERENT, fact[0]})
    return [fact[0], *rng.sample(predicates, len(predicates))], subjects, subjects if fact[2] else [""]


def _without_jumps(logic: FactLogic, gap: Gap, goal: Atom, least_steps: float) -> Gap:
    """Narrows the sort until it is of the wanted size, and none of its facts gives the goal in few steps."""
    helpful, (own, subject, _) = leading_to(logic, gap.statements, goal), gap.fact

    def proof_sizes(predicate: str) -> dict[Atom, int]:
        facts = product([predicate] if predicate in helpful else [], subjects, objects)
        proofs = {fact: logic.chase([*gap.statements, logic.stating(fact)]).proofs.get(goal) for fact in facts}
        return {fact: proof.bit_count() for fact, proof in proofs.items() if proof is not None}

    subjects, objects = list(gap.subjects), list(gap.objects)
    right = proof_sizes(own)
    for _, first, second in (fact for fact, size in right.items() if size < least_steps):
        if first in subjects and second in objects:
            names, name = (subjects, first) if first != subject else (objects, second)
            names.remove(name)
    count = sum(first in subjects and second in objects for _, first, second in right)
    predicates, pairs = [own], len(subjects) * len(objects)
    for predicate in (one for one in gap.predicates if one != own):
        if len(predicates) > 1 and len(predicates) * pairs >= WANTED_FACTS:
            break
        sizes = proof_sizes(predicate).values()
        if not sizes or (min(sizes) >= least_steps and count + len(sizes) <= MOST_RIGHT):
            predicates.append(predicate)
            count += len(sizes)
    chance = count / (pairs if pairs > count else len(predicates) * pairs)
    return Gap(gap.statements, gap.fact, sorted(predicates), sorted(subjects), sorted(objects), chance)
