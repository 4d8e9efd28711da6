"""Finds a rule or fact that decides a question, and hides it in four mirrors."""

import random
from collections.abc import Sequence
from typing import NamedTuple

from entailbench.kinds.rules.question import Form
from entailbench.logic.sat.formulas import ANY, IF, Formula, about, cases_of, is_literal, literal, literal_parts
from entailbench.logic.theories.rules import RuleTheory
from entailbench.logic.theory import Claim
from entailbench.problems.masks import masked_formula


class Mirror(NamedTuple):
    """`answer` is None if what the context and the question state cannot all be true."""

    rules: tuple[Formula, ...]
    facts: tuple[Formula, ...]
    answer: bool | None


def _mirror(form: Form, statements: Sequence[Formula]) -> Mirror:
    rules, facts = tuple(one for one in statements if one[0] == IF), tuple(one for one in statements if one[0] != IF)
    applied = [about(case, rule) for case in cases_of(form.claim, *form.given, *facts) for rule in rules]
    theory = RuleTheory([], [*applied, *form.given, *facts])
    return Mirror(rules, facts, theory.entails(Claim(form.claim)) if theory.is_consistent() else None)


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
        masked = masked_formula([*rules, *facts], hidden, triggers, *orders)
        mirrors = [_mirror(form, masked.statements(switches)) for switches in masked.switches]
        answers = [mirror.answer for mirror in mirrors]
        if answers.count(True) == answers.count(False) == 2:
            found = mirrors
            if (literal_parts(hidden[2] if hidden[0] == IF else hidden)[2] != answers[0]) == wants_denial:
                break
    return rng.sample(found, len(found))
