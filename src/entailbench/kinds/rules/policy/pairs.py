"""Finds pairs of cases that differ in one input and in their answers, so that a chosen target decides between them."""

import random
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cache
from typing import Any

import networkx

from entailbench.kinds.rules.policy.targets import Target
from entailbench.logic.policy.cases import Wish, granted, likely_codes, wish_for
from entailbench.logic.policy.evaluation import decided
from entailbench.logic.policy.inputs import Case, Value
from entailbench.logic.policy.policy import Policy
from entailbench.logic.policy.results import Row
from entailbench.logic.policy.solver import Solver, Term, World
from entailbench.logic.sat.conditions import ALL, ALWAYS, HOLDS, Condition, comparison, conjuncts
from entailbench.logic.sat.expressions import DATE, FLAG, LIST, NAME, NUMBER
from entailbench.logic.theories.policy import PolicyTheory, as_set
from entailbench.logic.theory import NotConfirmed


@dataclass(frozen=True)
class Pair:
    """Two cases, and the same with all that is `decided` of them. `model` is the solver's view of both.

    `changed` has the one input that differs or, if they are `exclusive`, the two that were exchanged.
    """

    target: Target
    first: Case
    second: Case
    decided: tuple[Case, Case]
    changed: tuple[str, ...]
    model: Any


def _choices_of(policy: Policy) -> list[list[str]]:
    """Returns each `exclusive` list of inputs. It is a choice, such as a cabin, of which a real case has one."""
    lists = (rule.exclusive for rule in policy.rules if rule.exclusive)
    return [[one.name for one in own] for own in lists if all(t.op == HOLDS and t.name in policy.inputs for t in own)]


def _dates_in_order(policy: Policy) -> Iterator[Condition]:
    """Where the policy counts the days from one date to another, and never back, the first is taken to be earlier."""
    parts = (part for _, formula in policy.formulas() for _, part in formula.walk() if part.op == "-")
    spans = dict.fromkeys(part.parts for part in parts if all(one.op == NAME for one in part.parts))
    for later, earlier in spans:
        if policy.types[later.value] == policy.types[earlier.value] == DATE and (earlier, later) not in spans:
            yield comparison(later, ">=", earlier)


class PairFinder:
    def __init__(self, policy: Policy) -> None:
        self._policy, self._solver = policy, (solver := Solver())
        self._first, self._second = self._worlds = World(policy, solver), World(policy, solver)
        self.choices = _choices_of(policy)
        # A unit is an input, or the inputs of one choice. The cases of a pair differ in one unit.
        joined = networkx.Graph((own[0], name) for own in self.choices for name in own)
        self.units = [[name] for name in policy.inputs if name not in joined]
        self.units += sorted(map(sorted, networkx.connected_components(joined)))
        self._unit_of = {name: at for at, unit in enumerate(self.units) for name in unit}
        self._varied = solver.whole(range(max(1, len(self.units))))
        self._varies, gaps = cache(self._varied.__eq__), []
        for name, own in policy.inputs.items():
            first, second = self._first.inputs[name], self._second.inputs[name]
            solver.require(solver.any_of([self._varies(self._unit_of[name]), first == second]))
            gaps += [first - second <= 1, second - first <= 1] if own.type in (NUMBER, DATE) else []
        for world in self._worlds:
            world.require_limits()
        self._are_adjacent = solver.named(solver.all_of(gaps))
        self._in_order = [world.meets(one) for one in _dates_in_order(policy) for world in self._worlds]
        self._demands, self._differ = cache(self._best_demands), cache(self._answers_differ)

    def _answers_differ(self, name: str) -> list[Term]:
        """An outcome holds in the first case only. A list has a member in both."""
        first, second = self._worlds
        if name not in self._policy.results:
            return [first.has_answer(name, True), second.has_answer(name, False)]
        lists = [world.values[name].value for world in self._worlds if self._policy.types[name] == LIST]
        return [
            first.differs_from(second, name),
            *(self._solver.named(self._solver.any_of(own.values())) for own in lists),
        ]

    def _best_demands(self, target: Target) -> list[Term] | None:
        """Returns the strictest assumptions that some pair meets, or None if the target cannot decide a case."""
        answers = [*self._differ(target.outcome), *self._makes_each_choice(target.rule.body)]
        for more in self._choices_for(target):
            for in_order in [self._in_order, []] if self._in_order else [[]]:
                if self._solver.allows(demands := [*answers, *more, *in_order]):
                    return demands
        return None

    def _choices_for(self, target: Target) -> list[list[Term]]:
        """At best a figure just crosses its threshold, no other rule gives the outcome, and no other test changes.

        At worst the test decides one case of the pair, and something else makes the other differ.
        """
        (first, second), rule, test = self._worlds, target.rule, target.test
        pins = [world.meets(pin) for world, pin in zip(self._worlds, target.pins, strict=True)]
        if isinstance(rule, Row):
            applies, alone = [first.giving[rule]], []
        else:
            applies = [first.meets(rule.body)]
            alone = [first.fails(other.body) for other in self._policy.givers[target.outcome] if other is not rule]
        if test is None:
            return [[*applies, *pins]]
        steady, adjacent = self._others_leave_it(first, target), [self._are_adjacent] if test.sides else []
        applies.append(first.meets(test))
        stops = [second.fails(test), *self._others_leave_it(second, target)]
        extras = [[*adjacent, *alone, *steady], [*adjacent, *steady], adjacent, [*alone, *steady], []]
        choices = [*([*applies, *stops, *more] for more in extras), stops, [*applies, *alone, *steady]]
        pinned = [[*own, *pins] for own in choices[: -2 if target.is_optional else None]]
        distinct = {tuple(map(id, own)): own for own in pinned + ([] if target.is_optional else choices)}
        return list(distinct.values())

    def _makes_each_choice(self, body: Condition) -> list[Term]:
        """Returns the terms by which both cases have one of each choice, unless the rule tests all its options."""
        unmet = (own for own in self.choices if not set(body.names).issuperset(own))
        return [self._solver.any_of(world.inputs[name] for name in own) for own in unmet for world in self._worlds]

    @staticmethod
    def _others_leave_it(world: World, target: Target) -> list[Term]:
        """Returns the terms by which the rest of the rule's body leaves the decision to the target's test."""
        terms, node = [], target.rule.body
        for at in target.path:
            leaves_it = world.meets if node.op == ALL else world.fails
            terms += [leaves_it(part) for other, part in enumerate(node.parts) if other != at]
            node = node.parts[at]
        return terms

    def draw(self, target: Target, rng: random.Random) -> Pair | None:
        """Starts from a random case, and changes the inputs that stand in the way."""
        demands, inputs = self._demands(target), self._policy.inputs
        if demands is None:
            return None
        wishes = self._first_wishes(target, rng)
        own = target.test.names if target.test else [*target.pins[0].names, target.outcome]
        units = list(dict.fromkeys(self._unit_of[name] for one in own for name in self._policy.inputs_of(one)))
        which = Wish(self._varied, self._varies, range(len(self.units)), rng.sample(units, len(units)) or [0])
        unit, *codes = granted(self._solver, demands, [which, *wishes.values()])
        first = dict(zip(wishes, codes, strict=True))
        demands = [*demands, self._varies(unit), *(self._first.has_code(name, code) for name, code in first.items())]
        varied = rng.sample(self.units[unit], len(self.units[unit]))
        changes = {name: self._change(name, first[name], target, rng) for name in varied}
        second = first | dict(zip(changes, granted(self._solver, demands, list(changes.values())), strict=True))
        one, other = ({name: own.value(codes[name]) for name, own in inputs.items()} for codes in (first, second))
        changed = tuple(name for name in inputs if first[name] != second[name])
        return Pair(
            target,
            one,
            other,
            (decided(self._policy, one), decided(self._policy, other)),
            changed,
            self._solver.model(),
        )

    def _first_wishes(self, target: Target, rng: random.Random) -> Mapping[str, Wish]:
        inputs, test, tests = (
            self._policy.inputs,
            target.test,
            [*conjuncts(target.rule.body), *conjuncts(target.pins[0])],
        )
        mentioned = {*target.rule.body.names, *target.pins[0].names}
        wanted = {
            name: likely_codes(inputs[name], name, tests if name in mentioned else [], rng)
            for name in rng.sample(list(inputs), len(inputs))
        }
        for own in self.choices:
            chosen = rng.choice(own)
            wanted = {chosen: [1]} | {
                name: [0] if name in own else codes for name, codes in wanted.items() if name != chosen
            }
        if test and test.name in inputs and test.bound is not None:
            code = inputs[test.name].code(test.bound)
            wanted[test.name] = {"<": [code - 1], ">": [code + 1], "!=": [code - 1, code + 1]}.get(
                test.op, [code]
            ) + wanted[test.name]
        return {name: wish_for(self._first, name, codes) for name, codes in wanted.items()}

    def _change(self, name: str, code: int, target: Target, rng: random.Random) -> Wish:
        own, test = self._policy.inputs[name], target.test
        if own.type == FLAG:
            return wish_for(self._second, name, [1 - code])
        is_near = own.type in (NUMBER, DATE) and test is not None and bool(test.sides)
        likely = likely_codes(own, name, [target.pins[1], test.denied() if test else ALWAYS], rng)
        return wish_for(self._second, name, [*(rng.sample([code - 1, code + 1], 2) if is_near else []), *likely])

    def answers(self, pair: Pair, name: str) -> list[Value]:
        """Returns the outcome's or result's value in each case. Both engines must give the same."""
        found = [values[name] for values in pair.decided]
        if [world.answer_in(pair.model, name) for world in self._worlds] != list(map(as_set, found)):
            raise NotConfirmed(f"The solver and plain evaluation differ on {name} for {pair.first} or {pair.second}")
        return found

    def theory(self, case: Case) -> PolicyTheory:
        return PolicyTheory(list(case.items()), self._first)
