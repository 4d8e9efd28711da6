"""Turns rules into Python loops, which run several times as fast as a general join.

The source holds only numbers and fixed words. The ontology's own text reaches it through the table `constants`.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from entailbench.logic.datalog.rules import Argument

Pattern = tuple[int, Argument, Argument]  # The predicate is a number.
# `at` is the position of the atom (_, a, b). The three indexes hold only the atoms up to it.
_SIGNATURE = "def fire(a, b, at, positions, by_subject, by_object, by_predicate, derive):"
MOST_LOOPS = 18  # Python nests no more.


@dataclass(frozen=True)
class Trigger:
    """A rule as seen from one of its body atoms."""

    first: Pattern
    rest: tuple[Pattern, ...]
    head: Pattern
    support: tuple[int, ...]
    is_equality: bool


def compiled(triggers: Sequence[Trigger]) -> Callable[..., None]:
    constants: list[str] = []
    lines = [line for trigger in triggers for line in _lines(trigger, constants)]
    scope: dict[str, Any] = {"constants": constants}
    exec("\n ".join([_SIGNATURE, *lines, "pass"]), scope)
    fire: Callable[..., None] = scope["fire"]
    return fire


def _lines(trigger: Trigger, constants: list[str]) -> list[str]:
    """One nested block. A rule with too many loops is left out, which costs only completeness."""
    names: dict[Argument, str] = {}

    def known(end: Argument) -> str | None:
        if isinstance(end, str) and end not in names:
            names[end] = f"constants[{len(constants)}]"
            constants.append(end)
        return names.get(end)

    def bind(pattern: Pattern, values: Sequence[str]) -> Iterator[str]:
        for end, value in zip(pattern[1:], values, strict=True):
            if (name := known(end)) is None:
                names[end] = value
            elif name != value:
                yield f"if {name} == {value}:"

    steps, waiting = list(bind(trigger.first, ("a", "b"))), list(trigger.rest)
    for n in range(len(waiting)):
        waiting.remove(pattern := max(waiting, key=lambda one: sum(known(end) is not None for end in one[1:])))
        number, a, b = pattern[0], known(pattern[1]), known(pattern[2])
        if a and b:
            steps.append(f"if (p{n} := positions.get(({number}, {a}, {b}), at + 1)) <= at:")
        elif a or b:
            index = f"by_subject.get(({number}, {a}), ())" if a else f"by_object.get(({number}, {b}), ())"
            steps += [f"for x{n}, p{n} in {index}:", *bind(pattern, (a or f"x{n}", b or f"x{n}"))]
        else:
            steps += [f"for x{n}, y{n}, p{n} in by_predicate.get({number}, ()):", *bind(pattern, (f"x{n}", f"y{n}"))]
    number, a, b = trigger.head[0], known(trigger.head[1]), known(trigger.head[2])
    premises = "".join(f" p{n}," for n in range(len(trigger.rest)))
    steps += [f"if {a} != {b}:"] * trigger.is_equality
    steps.append(f"derive(({number}, {a}, {b}), (at,{premises}), {trigger.support!r})")
    if sum(step.startswith("for") for step in steps) > MOST_LOOPS or len(steps) > 90:
        return []
    return [" " * depth + step for depth, step in enumerate(steps)]
