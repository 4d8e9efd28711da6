"""Turns rules into Python loops, which run several times as fast as a general join.

The generated source holds only numbers and fixed words. It looks up the ontology's own text in the list `constants`.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from entailbench.logic.datalog.rules import Argument

Pattern = tuple[int, Argument, Argument]  # The predicate is a number.
# `a` and `b` are the new atom's arguments, and `at` is its position. The three indexes hold only the atoms up to it.
_SIGNATURE = "def fire(a, b, at, positions, by_subject, by_object, by_predicate, derive):"
MOST_LOOPS = 18  # Python limits how deeply loops can nest.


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
    constants: list[str] = []
    lines = [line for trigger in triggers for line in _source_lines(trigger, constants)]
    scope: dict[str, Any] = {"constants": constants}
    exec("\n ".join([_SIGNATURE, *lines, "pass"]), scope)
    fire: Callable[..., None] = scope["fire"]
    return fire


def _source_lines(trigger: Trigger, constants: list[str]) -> list[str]:
    """Returns the nested loops for one trigger. A rule with too many gets none, which costs only completeness."""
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

    steps, waiting = list(bind(trigger.first, ("a", "b"))), list(trigger.rest)
    for n in range(len(waiting)):
        waiting.remove(pattern := max(waiting, key=lambda one: sum(source_of(end) is not None for end in one[1:])))
        number, a, b = pattern[0], source_of(pattern[1]), source_of(pattern[2])
        if a and b:
            steps.append(f"if (p{n} := positions.get(({number}, {a}, {b}), at + 1)) <= at:")
        elif a or b:
            index = f"by_subject.get(({number}, {a}), ())" if a else f"by_object.get(({number}, {b}), ())"
            steps += [f"for x{n}, p{n} in {index}:", *bind(pattern, (a or f"x{n}", b or f"x{n}"))]
        else:
            steps += [f"for x{n}, y{n}, p{n} in by_predicate.get({number}, ()):", *bind(pattern, (f"x{n}", f"y{n}"))]
    number, a, b = trigger.head[0], source_of(trigger.head[1]), source_of(trigger.head[2])
    premises = "".join(f" p{n}," for n in range(len(trigger.rest)))
    if trigger.needs_two:
        steps.append(f"if {a} != {b}:")
    steps.append(f"derive(({number}, {a}, {b}), (at,{premises}), {trigger.support!r})")
    if sum(step.startswith("for") for step in steps) > MOST_LOOPS or len(steps) > 90:
        return []
    return [" " * depth + step for depth, step in enumerate(steps)]
