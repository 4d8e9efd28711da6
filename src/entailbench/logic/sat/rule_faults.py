"""Looks for slips in a rule base that has no outcomes. None makes an answer wrong, so each is only a warning."""

from collections.abc import Iterator
from itertools import combinations

from entailbench.english.phrases import listed
from entailbench.logic.sat.conditions import ways
from entailbench.logic.sat.formulas import Formula, literal_parts
from entailbench.logic.sat.rulebase import RuleBase, as_literal, formulas_of
from entailbench.logic.sat.solver import SatSolver

MOST_RULES_COMPARED = 2000


def _shown(facts: list[Formula]) -> str:
    return listed([name if holds else f"not {name}" for _, name, holds in map(literal_parts, facts)])


def faults_in(base: RuleBase) -> Iterator[str]:
    formulas, noun = {rule.id: list(formulas_of(rule)) for rule in base.written}, base.document.noun
    conditional = [rule for rule in base.written if rule.then][:MOST_RULES_COMPARED]
    cases = {rule.id: [list(map(as_literal, way)) for way in ways(rule.body)] for rule in conditional}
    bare = SatSolver()
    for rule in conditional:
        others = [formula for name, own in formulas.items() if name != rule.id for formula in own]
        if not (possible := [case for case in cases[rule.id] if bare.is_satisfiable([*others, *case])]):
            yield f"{rule.place} can never apply, as no {noun} can be {_shown(cases[rule.id][0])}. Mend it."
        elif all(bare.entails(others, formula) for formula in formulas[rule.id]):
            given = f"a case with {_shown(possible[0])} gets {listed(list(map(str, rule.then)))} without it"
            yield f"{rule.place} follows from the other rules: {given}. You may remove it."
    # What no rule concludes is given by the case. If two such conditions exclude each other, that is seldom meant.
    concluded = {one.name for rule in base.written for one in (*rule.then, *rule.exclusive)}
    starts = [
        (rule, case)
        for rule in conditional
        for case in cases[rule.id]
        if concluded.isdisjoint(literal_parts(fact)[1] for fact in case) and base.solver.is_satisfiable(case)
    ]
    for (first, one), (second, other) in combinations(starts[: MOST_RULES_COMPARED // 10], 2):
        both = list(dict.fromkeys([*one, *other]))
        if bare.is_satisfiable(both) and not base.solver.is_satisfiable(both):
            results = [listed(list(map(str, rule.then))) for rule in (first, second)]
            yield (
                f"{first.place} and {second.id} clash: a case with {_shown(both)} gets {results[0]} by the first and "
                f"{results[1]} by the second, which cannot both hold. If such a case can be, give one an `unless`."
            )
