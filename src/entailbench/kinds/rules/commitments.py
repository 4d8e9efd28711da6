"""Finds where a model's answers cannot all be true. Nothing here reads gold or a truth table."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import combinations, permutations

from entailbench.kinds.rules.question import Form
from entailbench.logic.sat.formulas import (
    ANY,
    Formula,
    about,
    all_of,
    cases_of,
    is_literal,
    literal,
    literal_parts,
    negated,
)
from entailbench.logic.sat.solver import SatSolver, smallest_conflict

CONTRADICTION, VIOLATION = "contradiction", "axiom_violation"
Answer = tuple[Form, bool | None]  # None is a reply with no answer, which commits to nothing.


@dataclass(frozen=True)
class Conflict:
    """A smallest set of answers, by position, that cannot all be true, with the fewest rules needed to show it."""

    kind: str
    positions: tuple[int, ...]
    rules: tuple[Formula, ...] = ()


def _grounded(formula: Formula, cases: Sequence[str]) -> Formula:
    """Applies a general formula to all the cases. A formula about particular cases is returned as it is."""
    return all_of([about(case, formula) for case in cases]) if cases_of(formula) == [ANY] else formula


class Commitments:
    def __init__(self, rules: Sequence[Formula]) -> None:
        self._rules, self._solver = rules, SatSolver(rules)
        self.conflicts = cache(self._conflicts)
        self._settles = cache(self._implied_value)

    def _conflicts(self, dialogue: tuple[Answer, ...]) -> list[Conflict]:
        """Finds the smallest contradiction, which needs no rule, and the smallest violation, which needs some."""
        said = {turn: form.commitment(yes) for turn, (form, yes) in enumerate(dialogue) if yes is not None}
        cases = [case for case in cases_of(*said.values()) if case != ANY] or [ANY]
        claims = {turn: _grounded(formula, cases) for turn, formula in said.items()}
        rules = [_grounded(rule, cases) for rule in self._rules]
        alone, with_rules = SatSolver(), SatSolver(rules)
        if with_rules.is_satisfiable(claims.values()):
            return []
        found: dict[str, Conflict] = {}
        for turns in (turns for size in range(len(claims)) for turns in combinations(claims, size + 1)):
            chosen = [claims[turn] for turn in turns]
            if not alone.is_satisfiable(chosen):
                found.setdefault(CONTRADICTION, Conflict(CONTRADICTION, turns))
            elif VIOLATION not in found and not with_rules.is_satisfiable(chosen):
                broken = tuple(self._rules[i] for i in smallest_conflict(rules, chosen))
                found[VIOLATION] = Conflict(VIOLATION, turns, broken)
        return list(found.values())

    def implications(self, answers: Sequence[Answer]) -> Iterator[tuple[str, bool]]:
        """Yields (case, whether the second answer agrees) for each answer that settles another by the rules."""
        by_case = defaultdict(list)
        for form, yes in answers:
            if yes is not None and not form.is_inference and is_literal(form.claim):
                case, predicate, holds = literal_parts(form.claim)
                by_case[case].append((predicate, yes == holds))
        for case, said in by_case.items():
            for (first, held), (second, given) in permutations(said, 2):
                if first != second and (due := self._settles(first, held, second)) is not None:
                    yield case, given == due

    def _implied_value(self, predicate: str, holds: bool, other: str) -> bool | None:
        """Returns the value that the rules force on `other` when `predicate` has the value `holds`, or else None."""
        premise, goal = literal(ANY, predicate, holds), literal(ANY, other)
        if self._solver.entails([premise], goal):
            return True
        return False if self._solver.entails([premise], negated(goal)) else None
