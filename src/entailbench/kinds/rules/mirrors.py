"""Makes four mirrors of a question, in which one rule or fact that decides it is kept or has its conclusion denied.

Two made-up predicates hide which. One switch says which of them holds, and the other says which of them gives the
conclusion and which its denial. So the four have the same words, and whoever ignores either switch is right twice.
"""

import random
from collections.abc import Sequence
from dataclasses import dataclass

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
    aliases: Sequence[str],
    switches: tuple[int, int],
) -> tuple[list[Formula], list[Formula]]:
    """Returns the rules and facts with `hidden` masked. It holds if the two switches are equal."""
    (first, second), is_rule = switches, hidden[0] == IF
    conclusion, case = (hidden[2], ANY) if is_rule else (about(ANY, hidden), cases_of(hidden)[0])
    marks = [literal(case, aliases[first]), literal(case, aliases[1 - first], False)]
    meanings = [
        implies([literal(ANY, aliases[second])], conclusion),
        implies([literal(ANY, aliases[1 - second])], negated(conclusion)),
    ]
    stand_ins = [(IF, hidden[1], mark) for mark in marks] if is_rule else marks
    new_rules, new_facts = (
        [new for one in own for new in (stand_ins if one == hidden else [one])] for own in (rules, facts)
    )
    return [*new_rules, *meanings], new_facts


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
    for hidden in rng.sample(candidates, len(candidates)):
        contexts = [_masked(hidden, rules, facts, aliases, (first, second)) for first in (0, 1) for second in (0, 1)]
        answers = [_answer(form, *context) for context in contexts]
        if answers.count(True) == answers.count(False) == 2:
            return rng.sample([Mirror(*one, bool(yes)) for one, yes in zip(contexts, answers, strict=True)], 4)
    return []
