"""Chooses the facts that an open-book prompt states. They settle its question, and their number gives no hint."""

import random
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain

from entailbench.kinds.rules.question import Form
from entailbench.logic.sat.formulas import ANY, Formula, about, atoms_of, literal, literal_parts, negated, same
from entailbench.logic.sat.rulebase import Case, RuleBase
from entailbench.logic.subsets import without_spares

USUAL_FACTS = 2  # A prompt usually states this many positive facts about each case, and as many negative ones.


@dataclass(frozen=True)
class _CaseFacts:
    """Facts about one case. `needed` and `clues` settle the questions, and `spare` facts may be added as padding."""

    needed: list[Formula]
    spare: list[Formula]
    clues: list[Formula]


def open_facts(base: RuleBase, contexts: Sequence[Sequence[Form]], rng: random.Random) -> list[list[Formula]]:
    """Returns the facts to state in each context of one group.

    Where the other facts do not settle an asked one, a clue says whether it agrees with another fact. If one context
    needs clues, all get them, so that having a clue says nothing about the answer.
    """
    hidden = [[(base.cases[case], names) for case, names in _asked_predicates(forms).items()] for forms in contexts]
    needs_clues = not all(
        base.entails(_facts_except(case, names), case.fact(name)) for case, names in chain(*hidden) for name in names
    )
    chosen = [[_choose_facts(base, case, names, needs_clues, rng) for case, names in own] for own in hidden]
    sizes = {holds: _number_to_state(list(chain(*chosen)), holds) for holds in (True, False)}

    def stated(case: _CaseFacts, holds: bool) -> list[Formula]:
        facts = _with_sign(case.needed + case.spare, holds)[: sizes[holds]]
        return sorted(facts, key=lambda fact: base.predicates.index(literal_parts(fact)[1]))

    return [[fact for case in own for fact in stated(case, True) + stated(case, False) + case.clues] for own in chosen]


def _asked_predicates(forms: Sequence[Form]) -> dict[str, list[str]]:
    asked: dict[str, list[str]] = {}
    for _, case, predicate in atoms_of(*(form.claim for form in forms if not form.is_inference)):
        asked.setdefault(case, []).append(predicate)
    return asked


def _facts_except(case: Case, hidden: Sequence[str]) -> list[Formula]:
    return [case.fact(name) for name in case.known if name not in hidden]


def _with_sign(facts: Sequence[Formula], holds: bool) -> list[Formula]:
    return [fact for fact in facts if literal_parts(fact)[2] == holds]


def _number_to_state(cases: Sequence[_CaseFacts], holds: bool) -> int:
    """Returns how many facts of one sign to state per case: up to `USUAL_FACTS`, or more if some case needs more."""
    fewest = min((len(_with_sign(case.needed + case.spare, holds)) for case in cases), default=0)
    return max([min(USUAL_FACTS, fewest), *(len(_with_sign(case.needed, holds)) for case in cases)])


def _choose_facts(base: RuleBase, case: Case, hidden: Sequence[str], has_clues: bool, rng: random.Random) -> _CaseFacts:
    """Picks a minimal set of the case's other facts that, with any clues, settles the `hidden` predicates."""
    others = _facts_except(case, hidden)
    if not others:
        return _CaseFacts([case.fact(name) for name in hidden], [], [])
    rng.shuffle(others)
    goals, clues = [case.fact(name) for name in hidden], []
    if has_clues:
        goals = [_clue_partner(base, case.known[name], others, rng) for name in hidden]
        for name, partner in zip(hidden, goals, strict=True):
            link = same(literal(case.id, name), literal(case.id, literal_parts(partner)[1]))
            clues.append(link if literal_parts(partner)[2] == case.known[name] else negated(link))
    needed = _fewest_for(base, goals, others)
    return _CaseFacts(needed, [fact for fact in others if fact not in needed and fact not in goals], clues)


def _fewest_for(base: RuleBase, goals: Sequence[Formula], facts: Sequence[Formula]) -> list[Formula]:
    """Returns a minimal part of the facts that settles the goals. A goal itself is the first to be taken out."""
    general, used = {fact: about(ANY, fact) for fact in facts}, None

    def suffices(some: list[Formula]) -> bool:
        """The solver is asked only when a fact that it last used is gone."""
        nonlocal used
        if used is None or not used.issubset(some):
            cores = [base.solver.needed_for([general[fact] for fact in some], about(ANY, goal)) for goal in goals]
            if None in cores:
                return False
            used = {fact for fact in some if any(general[fact] in (core or ()) for core in cores)}
        return True

    kept = set(without_spares(sorted(facts, key=lambda fact: fact not in goals)[::-1], suffices))
    return [fact for fact in facts if fact in kept]


def _clue_partner(base: RuleBase, holds: bool, others: Sequence[Formula], rng: random.Random) -> Formula:
    """Picks the fact that a clue ties to an asked one. Its sign is random, and one that rules imply is preferred."""
    fitting = _with_sign(others, holds == (rng.random() < 0.5)) or others
    return next((one for one in fitting if base.entails([f for f in others if f != one], one)), fitting[0])
