"""Finds by MaxSAT the fewest flips that make a model's answers agree with each other and the rules, without gold."""

from collections.abc import Sequence
from functools import lru_cache

from pysat.examples.rc2 import RC2
from pysat.formula import WCNF, IDPool

from entailbench.kinds.rules.commitments import Answer
from entailbench.logic.sat.formulas import ANY, Formula, about, cases_of
from entailbench.logic.sat.solver import Clause, clauses_of


@lru_cache(maxsize=8)
def _ground_rules(rules: tuple[Formula, ...], cases: tuple[str, ...]) -> tuple[list[Formula], list[Clause]]:
    """Applies every rule to every case. Returns the atoms, in the order of their variable numbers, and the clauses."""
    numbers = IDPool()
    clauses = [clause for case in cases for rule in rules for clause in clauses_of(about(case, rule), numbers)]
    return list(numbers.obj2id), clauses


def fewest_flips(rules: Sequence[Formula], answers: Sequence[Answer]) -> list[int]:
    """Returns the positions of the fewest answers to flip. If several sets are as small, the solver picks one."""
    given = {position: (form, yes) for position, (form, yes) in enumerate(answers) if yes is not None}
    forms = list(dict.fromkeys(form for form, _ in given.values()))
    cases = cases_of(*(form.commitment(False) for form in forms))
    atoms, clauses = _ground_rules(tuple(rules), tuple(cases))
    numbers, problem = IDPool(), WCNF()
    for atom in atoms:
        numbers.id(atom)
    problem.extend(clauses)
    yeses = {form: numbers.id(("yes", form.commitment(True))) for form in forms}
    for yes, form in {number: form for form, number in yeses.items()}.items():
        affirmed = form.commitment(True)
        for claim in [about(case, affirmed) for case in cases] if cases_of(affirmed) == [ANY] else [affirmed]:
            problem.extend([[-yes, *clause] for clause in clauses_of(claim, numbers)])
        problem.extend([[yes, *clause] for clause in clauses_of(form.commitment(False), numbers)])
    kept = {position: yeses[form] if yes else -yeses[form] for position, (form, yes) in given.items()}
    for number in kept.values():
        problem.append([number], weight=1)
    with RC2(problem, adapt=True, minz=True, exhaust=True) as search:
        model = set(search.compute())
    return [position for position, number in kept.items() if number not in model]
