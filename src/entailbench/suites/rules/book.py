"""The facts that an open book gives. They settle every question, and never state what is asked."""

import random
from collections.abc import Sequence

from entailbench.suites.rules.formulas import Formula, atoms_of, literal, negated, parts_of, same
from entailbench.suites.rules.question import Form
from entailbench.suites.rules.rulebase import Case, RuleBase


def open_facts(base: RuleBase, contexts: Sequence[Sequence[Form]], rng: random.Random) -> list[list[Formula]]:
    """The facts for each context of one group. If one needs clues, all get them, so that a clue says nothing itself."""
    hidden = [_asked(forms) for forms in contexts]
    bases = [{case: _basis(base, base.cases[case], names) for case, names in own.items()} for own in hidden]
    needs_clues = not all(
        base.entails(basis[case], base.cases[case].fact(name))
        for own, basis in zip(hidden, bases, strict=True)
        for case, names in own.items()
        for name in names
    )
    return [
        [
            fact
            for case, names in own.items()
            for fact in basis[case]
            + [_clue(base.cases[case], name, names, basis[case], rng) for name in names if needs_clues]
        ]
        for own, basis in zip(hidden, bases, strict=True)
    ]


def _asked(forms: Sequence[Form]) -> dict[str, list[str]]:
    asked: dict[str, list[str]] = {}
    for _, case, predicate in atoms_of(*(form.claim for form in forms if not form.is_inference)):
        asked.setdefault(case, []).append(predicate)
    return asked


def _basis(base: RuleBase, case: Case, hidden: Sequence[str]) -> list[Formula]:
    """The case's other facts, less those that follow from the rest."""
    facts = [case.fact(name) for name in case.known if name not in hidden]
    for fact in sorted(facts, key=lambda fact: parts_of(fact)[2]):  # Denials go first.
        if base.entails(rest := [other for other in facts if other != fact], fact):
            facts = rest
    return facts


def _clue(case: Case, name: str, hidden: Sequence[str], stated: Sequence[Formula], rng: random.Random) -> Formula:
    """Ties the asked fact to another, at best one that takes a rule to find. A coin says if the two agree."""
    others = [other for other in case.known if other not in hidden]
    if not others:
        return case.fact(name)
    rng.shuffle(others)
    wanted = case.known[name] == (rng.random() < 0.5)
    partner = min(others, key=lambda other: (case.known[other] != wanted, case.fact(other) in stated))
    link = same(literal(case.id, name), literal(case.id, partner))
    return link if case.known[partner] == case.known[name] else negated(link)
