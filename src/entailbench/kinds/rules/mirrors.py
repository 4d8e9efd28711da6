"""Makes four mirrors of a question, in which one rule or fact that decides it is kept or has its conclusion denied.

Two made-up predicates hide which. One switch says which of them holds, and the other says which of them gives the
conclusion and which its denial. So the four have the same words, and whoever ignores either switch is right twice.
"""

import random
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product

from entailbench.kinds.rules.question import Form
from entailbench.logic.sat.formulas import (
    ANY,
    IF,
    Formula,
    about,
    cases_of,
    implies,
    is_literal,
    literal,
    literal_parts,
    negated,
)
from entailbench.logic.sat.solver import Theory


@dataclass(frozen=True)
class Mirror:
    rules: Sequence[Formula]
    facts: Sequence[Formula]
    answer: bool


def _answer(form: Form, rules: Sequence[Formula], facts: Sequence[Formula]) -> bool | None:
    """Says whether the claim follows. Returns None if what the context and the question state cannot all be true."""
    general = [about(case, rule) for case in cases_of(form.claim, *form.given, *facts) for rule in rules]
    theory = Theory([*general, *form.given, *facts])
    return theory.entails([], form.claim) if theory.is_satisfiable() else None


def _masked(
    hidden: Formula,
    rules: Sequence[Formula],
    facts: Sequence[Formula],
    triggers: Sequence[Formula],
    switches: Sequence[int],
) -> tuple[list[Formula], list[Formula]]:
    """Returns the rules and facts with `hidden` masked. It holds if the first two switches are equal.

    The `triggers` are two literals about made-up predicates. The other switches only set the order of statements.
    """
    (first, second, is_denial_first, is_idle_first), is_rule = switches, hidden[0] == IF
    conclusion, case = (hidden[2], ANY) if is_rule else (about(ANY, hidden), cases_of(hidden)[0])
    marks = [about(case, triggers[first]), about(case, negated(triggers[1 - first]))]
    marks = marks[::-1] if is_idle_first else marks
    meanings = [implies([triggers[second]], conclusion), implies([triggers[1 - second]], negated(conclusion))]
    stand_ins = [(IF, hidden[1], mark) for mark in marks] if is_rule else marks
    new_rules, new_facts = (
        [new for one in own for new in (stand_ins if one == hidden else [one])] for own in (rules, facts)
    )
    return [*new_rules, *(meanings[::-1] if is_denial_first else meanings)], new_facts


def mirrors_of(
    form: Form,
    rules: Sequence[Formula],
    facts: Sequence[Formula],
    proof: Sequence[Formula],
    aliases: Sequence[str],
    rng: random.Random,
) -> list[Mirror]:
    """Returns four mirrors in random order, or [] if no statement of the `proof` decides the answer by itself."""
    used = [about(ANY, step) if step[0] == IF else step for step in proof]
    candidates = [one for one in dict.fromkeys(used) if one in rules or (is_literal(one) and one in facts)]
    # No hint may lie in the order of the new statements, or in where a "not" stands.
    wants_denial, is_positive, *orders = (rng.random() < 0.5 for _ in range(4))
    triggers, found = [literal(ANY, alias, is_positive) for alias in aliases], []
    for hidden in rng.sample(candidates, len(candidates)):
        contexts = [_masked(hidden, rules, facts, triggers, [*one, *orders]) for one in product((0, 1), (0, 1))]
        answers = [_answer(form, *context) for context in contexts]
        if answers.count(True) == answers.count(False) == 2:
            found = [Mirror(*one, bool(yes)) for one, yes in zip(contexts, answers, strict=True)]
            if (literal_parts(hidden[2] if hidden[0] == IF else hidden)[2] != answers[0]) == wants_denial:
                break
    return rng.sample(found, len(found))
