"""Turns rules into Python loops, which run several times as fast as a general join.

The generated source holds only numbers and fixed words. It looks up the ontology's own text in the list `constants`.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import Any

from entailbench.logic.datalog.rules import Argument

Pattern = tuple[int, Argument, Argument]  # The predicate is a number.
# `a` and `b` are the new atom's arguments, and `at` is its position. The three indexes hold only the atoms up to it.
_SIGNATURE = "def fire(a, b, at, positions, by_subject, by_object, by_predicate, derive):"
MOST_LOOPS = 19  # Python limits how deeply loops can nest.


@dataclass(frozen=True)
class Trigger:
    """A rule, arranged to run when a new atom matches `first`. The atoms in `rest` are then looked up."""

    first: Pattern
    rest: tuple[Pattern, ...]
    head: Pattern
    support: tuple[int, ...]
    needs_two: bool  # The head is an equality or a difference, which is never derived of one individual.


def compiled(triggers: Sequence[Trigger]) -> Callable[..., None]:
    """Generates one function that runs all of a predicate's triggers on a new atom, and records what they derive."""
    constants: list[object] = []
    lines = [line for _, alike in groupby(triggers, _shape) for line in _source_lines(list(alike), constants)]
    scope: dict[str, Any] = {"constants": constants}
    exec("\n ".join([_SIGNATURE, *lines, "pass"]), scope)
    fire: Callable[..., None] = scope["fire"]
    return fire


def _shape(trigger: Trigger) -> object:
    return [pattern[1:] for pattern in (trigger.first, *trigger.rest, trigger.head)], trigger.needs_two


def _source_lines(triggers: Sequence[Trigger], constants: list[object]) -> list[str]:
    """Returns the nested loops for triggers of one shape. The outermost goes through their predicates and supports.

    A rule with too many loops gets none, which costs only completeness.
    """
    trigger = triggers[0]
    names: dict[Argument, str] = {}

    def source_of(end: Argument) -> str | None:
        if isinstance(end, str) and end not in names:
            names[end] = f"constants[{len(constants)}]"
            constants.append(end)
        return names.get(end)

    def bind(pattern: Pattern, values: Sequence[str]) -> Iterator[str]:
        """Binds the pattern's free variables to the values, and yields an `if` line for each that is bound already."""
        for end, value in zip(pattern[1:], values, strict=True):
            if (name := source_of(end)) is None:
                names[end] = value
            elif name != value:
                yield f"if {name} == {value}:"

    numbers = "".join(f"n{i}, " for i in range(len(trigger.rest)))
    steps, waiting = [f"for {numbers}head, support in constants[{len(constants)}]:"], dict(enumerate(trigger.rest))
    constants.append([(*(pattern[0] for pattern in (*one.rest, one.head)), one.support) for one in triggers])
    steps += bind(trigger.first, ("a", "b"))
    for n in range(len(waiting)):
        i = max(waiting, key=lambda i: sum(source_of(end) is not None for end in waiting[i][1:]))
        pattern = waiting.pop(i)
        a, b = source_of(pattern[1]), source_of(pattern[2])
        if a and b:
            steps.append(f"if (p{n} := positions.get((n{i}, {a}, {b}), at + 1)) <= at:")
        elif a or b:
            index = f"by_subject.get((n{i}, {a}), ())" if a else f"by_object.get((n{i}, {b}), ())"
            steps += [f"for x{n}, p{n} in {index}:", *bind(pattern, (a or f"x{n}", b or f"x{n}"))]
        else:
            steps += [f"for x{n}, y{n}, p{n} in by_predicate.get(n{i}, ()):", *bind(pattern, (f"x{n}", f"y{n}"))]
    a, b = source_of(trigger.head[1]), source_of(trigger.head[2])
    premises = "".join(f" p{n}," for n in range(len(trigger.rest)))
    if trigger.needs_two:
        steps.append(f"if {a} != {b}:")
    steps.append(f"derive((head, {a}, {b}), (at,{premises}), support)")
    if sum(step.startswith("for") for step in steps) > MOST_LOOPS or len(steps) > 91:
        return []
    return [" " * depth + step for depth, step in enumerate(steps)]
