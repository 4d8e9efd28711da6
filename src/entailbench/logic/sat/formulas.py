"""Propositional formulas as nested tuples, with the operator first. An atom says that a predicate holds of a case."""

from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import Any

Formula = tuple[Any, ...]
Assignment = Mapping[Formula, bool]  # The truth value of each atom.
ANY = ""  # Stands for any case, in a rule or in a question that names no entity.
IS, NOT, AND, IF, IFF = "is", "not", "and", "if", "iff"
_SIGNS = {AND: " & ", IF: " -> ", IFF: " <-> "}


def literal(case: str, predicate: str, holds: bool = True) -> Formula:
    return (IS, case, predicate) if holds else (NOT, (IS, case, predicate))


def literal_parts(fact: Formula) -> tuple[str, str, bool]:
    """Returns a literal's case, its predicate, and whether it is positive."""
    _, case, predicate = fact if fact[0] == IS else fact[1]
    return case, predicate, fact[0] == IS


def is_literal(formula: Formula) -> bool:
    return bool(formula[0] == IS or (formula[0] == NOT and formula[1][0] == IS))


def negated(formula: Formula) -> Formula:
    return tuple(formula[1]) if formula[0] == NOT else (NOT, formula)


def all_of(formulas: Sequence[Formula]) -> Formula:
    return formulas[0] if len(formulas) == 1 else (AND, *formulas)


def implies(premises: Sequence[Formula], conclusion: Formula) -> Formula:
    return (IF, all_of(premises), conclusion)


def same(first: Formula, second: Formula) -> Formula:
    return (IFF, first, second)


def atoms_of(*formulas: Formula) -> list[Formula]:
    atoms: dict[Formula, None] = {}
    waiting = list(reversed(formulas))
    while waiting:
        if (formula := waiting.pop())[0] == IS:
            atoms[formula] = None
        else:
            waiting += formula[:0:-1]
    return list(atoms)


def cases_of(*formulas: Formula) -> list[str]:
    return list(dict.fromkeys(atom[1] for atom in atoms_of(*formulas)))


@lru_cache(maxsize=100_000)
def about(case: str, formula: Formula) -> Formula:
    """Returns the formula with every atom's case replaced by `case`."""
    return (IS, case, formula[2]) if formula[0] == IS else (formula[0], *(about(case, part) for part in formula[1:]))


def value_of(formula: Formula, assignment: Assignment) -> bool | None:
    """Evaluates the formula under a partial assignment. Returns None if the assigned atoms do not settle it."""
    if formula[0] == IS:
        return assignment.get(formula)
    values = [value_of(part, assignment) for part in formula[1:]]
    if formula[0] == AND and False in values:
        return False
    if formula[0] == IF and (values[0] is False or values[1]):
        return True
    if None in values:
        return None
    return {NOT: not values[0], AND: True, IF: False, IFF: values[0] == values[-1]}[formula[0]]


def shown(formula: Formula, is_inner: bool = False) -> str:
    """Writes the formula as text, such as `A(x) & B(x) -> ~C(x)`. `is_inner` puts a compound one in brackets."""
    if formula[0] == IS:
        return f"{formula[2]}({formula[1] or 'x'})"
    if formula[0] == NOT:
        return "~" + shown(formula[1], True)
    text = _SIGNS[formula[0]].join(shown(part, formula[0] != IF or part[0] != AND) for part in formula[1:])
    return f"({text})" if is_inner else text


def from_json(tree: list[Any]) -> Formula:
    return tuple(from_json(part) if isinstance(part, list) else part for part in tree)
