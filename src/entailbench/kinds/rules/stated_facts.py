"""The facts that an open book gives. They settle every question, and their number says nothing of its answer."""

import random
from collections.abc import Sequence
from dataclasses import dataclass

from entailbench.kinds.rules.question import Form
from entailbench.logic.sat.formulas import Formula, atoms_of, literal, negated, parts_of, same
from entailbench.logic.sat.rulebase import Case, RuleBase

USUAL_FACTS = 2  # Of a case, this many things that hold are given, and as many that do not.


@dataclass(frozen=True)
class _Page:
    """About one case. `spare` facts are true, and may be added."""

    needed: list[Formula]
    spare: list[Formula]
    clues: list[Formula]


def open_facts(base: RuleBase, contexts: Sequence[Sequence[Form]], rng: random.Random) -> list[list[Formula]]:
    """The facts for each context of one group. If one needs clues, all get them, so that a clue says nothing itself."""
    hidden = [[(base.cases[case], names) for case, names in _asked(forms).items()] for forms in contexts]
    needs_clues = not all(
        base.entails(_others(case, names), case.fact(name)) for own in hidden for case, names in own for name in names
    )
    books = [[_page(base, case, names, needs_clues, rng) for case, names in own] for own in hidden]
    sizes = {holds: _size([page for book in books for page in book], holds) for holds in (True, False)}

    def stated(page: _Page, holds: bool) -> list[Formula]:
        facts = _signed(page.needed + page.spare, holds)[: sizes[holds]]
        return sorted(facts, key=lambda fact: base.predicates.index(parts_of(fact)[1]))

    return [[f for page in book for f in stated(page, True) + stated(page, False) + page.clues] for book in books]


def _asked(forms: Sequence[Form]) -> dict[str, list[str]]:
    asked: dict[str, list[str]] = {}
    for _, case, predicate in atoms_of(*(form.claim for form in forms if not form.is_inference)):
        asked.setdefault(case, []).append(predicate)
    return asked


def _others(case: Case, hidden: Sequence[str]) -> list[Formula]:
    return [case.fact(name) for name in case.known if name not in hidden]


def _signed(facts: Sequence[Formula], holds: bool) -> list[Formula]:
    return [fact for fact in facts if parts_of(fact)[2] == holds]


def _size(pages: Sequence[_Page], holds: bool) -> int:
    """As many as every page can fill, unless one needs more."""
    fewest = min((len(_signed(page.needed + page.spare, holds)) for page in pages), default=0)
    return max([min(USUAL_FACTS, fewest), *(len(_signed(page.needed, holds)) for page in pages)])


def _page(base: RuleBase, case: Case, hidden: Sequence[str], has_clues: bool, rng: random.Random) -> _Page:
    others = _others(case, hidden)
    if not others:
        return _Page([case.fact(name) for name in hidden], [], [])
    rng.shuffle(others)
    goals, clues = [case.fact(name) for name in hidden], []
    if has_clues:
        goals = [_partner(base, case.known[name], others, rng) for name in hidden]
        for name, partner in zip(hidden, goals, strict=True):
            link = same(literal(case.id, name), literal(case.id, parts_of(partner)[1]))
            clues.append(link if parts_of(partner)[2] == case.known[name] else negated(link))
    needed = others
    for fact in sorted(others, key=lambda fact: fact not in goals):
        rest = [other for other in needed if other != fact]
        needed = rest if all(base.entails(rest, goal) for goal in goals) else needed
    return _Page(needed, [fact for fact in others if fact not in needed and fact not in goals], clues)


def _partner(base: RuleBase, holds: bool, others: Sequence[Formula], rng: random.Random) -> Formula:
    """The fact that a clue ties an asked one to, at best one that takes a rule to find. A coin says if they agree."""
    fitting = _signed(others, holds == (rng.random() < 0.5)) or others
    return next((one for one in fitting if base.entails([f for f in others if f != one], one)), fitting[0])
