"""Finds cases that meet some demands. A case depends only on what is possible, and not on how the solver found it."""

import random
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import NamedTuple

from entailbench.english.phrases import listed
from entailbench.logic.policy.decisions import Decisions
from entailbench.logic.policy.evaluation import meets
from entailbench.logic.policy.inputs import Case, Input, Value, cuts_of, value_text
from entailbench.logic.policy.solver import Solver, Term, World
from entailbench.logic.sat.conditions import Condition, conjuncts
from entailbench.logic.sat.expressions import DATE, FLAG, NUMBER
from entailbench.logic.subsets import without_spares

TRIES = 3  # The codes that are wished for, before the nearest possible one is taken.


class Wish(NamedTuple):
    """Wants a variable to have one of the `wanted` codes, the earlier the better. `has` returns that as a term."""

    variable: Term
    has: Callable[[int], Term]
    codes: range
    wanted: Sequence[int]


def wish_for(world: World, name: str, wanted: Sequence[int]) -> Wish:
    own = world.policy.inputs[name]
    wanted = [wanted[0], 1 - wanted[0]] if own.type == FLAG else [code for code in wanted if code in own.codes]
    return Wish(world.inputs[name], partial(world.has_code, name), own.codes, wanted or own.codes[:1])


def granted(solver: Solver, demands: Sequence[Term], wishes: Sequence[Wish]) -> list[int]:
    """Returns a code for each wish, the earlier wishes coming first. The `demands` must be possible."""
    left = [iter(wish.wanted) for wish in wishes]
    codes, settled = list(map(next, left)), 0  # The first so many can hold together.
    terms = [wish.has(code) for wish, code in zip(wishes, codes, strict=True)]
    while not solver.allows([*demands, *terms]):
        at = solver.last_in_conflict(terms)
        while at > settled and not solver.allows([*demands, *terms[:at]]):
            at = solver.last_in_conflict(terms[:at])
        code = next(left[at], None)
        codes[at] = _nearest(solver, [*demands, *terms[:at]], wishes[at], codes[at]) if code is None else code
        terms[at], settled = wishes[at].has(codes[at]), at
    return codes


def _nearest(solver: Solver, demands: Sequence[Term], wish: Wish, code: int) -> int:
    """Returns the lowest possible code above this one, or else the highest below it."""
    sign = 1 if solver.allows([*demands, wish.variable > code]) else -1
    signed = wish.variable if sign == 1 else -wish.variable
    low, high = sign * code, solver.model().eval(signed, True).as_long() if sign == 1 else -wish.codes[0]
    while high - low > 1:
        middle = (low + high) // 2
        low, high = (low, middle) if solver.allows([*demands, signed > low, signed <= middle]) else (middle, high)
    return int(sign * high)


def likely_codes(own: Input, name: str, tests: Sequence[Condition], rng: random.Random) -> list[int]:
    """Returns a few random codes that meet those of the tests which are about this input alone."""
    tests = [test for test in tests if test.names and set(test.names) == {name}]
    if own.type not in (NUMBER, DATE):
        fitting = [code for code in own.codes if all(meets({name: own.value(code)}, test) for test in tests)]
        return rng.sample(fitting or own.codes, min(TRIES, len(fitting or own.codes)))
    spans = _spans_meeting(own, name, tests) if tests else own.spans
    return [_round_within(rng.choice(spans), own, rng) for _ in range(TRIES)]


def _spans_meeting(own: Input, name: str, tests: Sequence[Condition]) -> list[range]:
    plain = [leaf for test in tests for _, leaf in test.leaves() if leaf.bound is not None]
    cuts = sorted({cut for test in plain for cut in cuts_of(test, own.code(test.bound)) if cut in own.codes[:-1]})
    spans = Input(own.type, own.codes, cuts=cuts).spans
    return [span for span in spans if all(meets({name: own.value(span[0])}, test) for test in tests)] or spans


def _round_within(span: range, own: Input, rng: random.Random) -> int:
    """Most figures that people deal with have two or three digits that matter."""
    code = rng.choice(span)
    rounded = round(code, min(0, rng.choice((2, 3, 3, 9)) - len(str(abs(code)))))
    return rounded if own.type == NUMBER and rounded in span else code


def likely_case(policy: Decisions, condition: Condition, rng: random.Random) -> dict[str, Value]:
    """Returns a case that may well meet the condition. No solver is asked."""
    tests = conjuncts(condition)
    return {name: own.value(likely_codes(own, name, tests, rng)[0]) for name, own in policy.inputs.items()}


def plain_case(world: World, demands: Sequence[Term]) -> dict[str, Value]:
    """Returns a case that meets the demands, with values as low as they can be, and flags true if they can."""
    inputs = world.policy.inputs
    wishes = [wish_for(world, name, [1 if own.type == FLAG else own.codes[0]]) for name, own in inputs.items()]
    codes = granted(world.solver, demands, wishes)
    return {name: own.value(code) for (name, own), code in zip(inputs.items(), codes, strict=True)}


def small_case(world: World, goal: Term, others: Sequence[Term] = ()) -> tuple[Case, Case] | None:
    """Returns a few facts that force the goal, and a whole case that has them. Returns None if no case meets it."""
    solver = world.solver
    if not solver.allows([goal, *others]):
        return None
    whole, denied = plain_case(world, [goal, *others]), solver.denial(goal)

    def forces_goal(names: list[str]) -> bool:
        return not solver.allows([denied, *world.has_all({name: whole[name] for name in names})])

    return {name: whole[name] for name in reversed(without_spares(list(whole)[::-1], forces_goal))}, whole


def shown_case(case: Mapping[str, Value]) -> str:
    facts = [
        (name if value else f"not {name}") if isinstance(value, bool) else f"{name} = {value_text(value)}"
        for name, value in case.items()
    ]
    return f"a case with {listed(facts)}" if facts else "every case"
