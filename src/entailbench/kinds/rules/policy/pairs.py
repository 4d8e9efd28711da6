"""Finds pairs of cases that differ in one input, so that one chosen condition of one rule decides between them."""

import random
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from decimal import Decimal

import networkx

from entailbench.logic.policy.circuit import Circuit, World
from entailbench.logic.policy.policy import Case, Policy, Scale, Value, cuts_of
from entailbench.logic.sat.conditions import ALL, HOLDS, Condition
from entailbench.logic.sat.written_rules import WrittenRule
from entailbench.logic.theories.policy import PolicyTheory


@dataclass(frozen=True)
class Target:
    """A test in a rule's body, by its `path`, and an outcome for it to decide. A comparison does so at its `cut`."""

    rule: WrittenRule
    outcome: str
    path: tuple[int, ...]
    test: Condition
    cut: Decimal | None

    @property
    def name(self) -> str:
        return test_name(self.rule, self.path, self.test)


@dataclass(frozen=True)
class Pair:
    """The target's outcome holds in the first case. In the second it does not.

    `changed` has the one input that differs or, if they are `exclusive`, the two that were exchanged.
    """

    target: Target
    first: Case
    second: Case
    changed: tuple[str, ...]


def test_name(rule: WrittenRule, path: Sequence[int], test: Condition) -> str:
    """Names a test as its author wrote it. In a rule's body, an exception is denied."""
    return f"{rule.id}: unless {test.denied()}" if path[0] else f"{rule.id}: {test}"


def targets_of(policy: Policy) -> Iterator[list[Target]]:
    """Yields the targets of each rule that gives an outcome."""
    for outcome, rule in ((outcome, rule) for outcome, rules in policy.givers.items() for rule in rules):
        yield [
            Target(rule, outcome, path, test, cut)
            for path, test in rule.body.leaves()
            for cut in (cuts_of(test, policy.scales[test.name].step) if test.is_comparison else [None])
        ]


def _choices_of(policy: Policy) -> list[list[str]]:
    """Returns each `exclusive` list of inputs. It is a choice, such as a cabin, of which a real case has one."""
    lists = (rule.exclusive for rule in policy.rules if rule.exclusive)
    return [[one.name for one in own] for own in lists if all(t.op == HOLDS and t.name in policy.inputs for t in own)]


def _within(scale: Scale, span: int, rng: random.Random) -> Decimal:
    low, high = scale.spans()[span]
    return low + scale.step * rng.randint(0, int((high - low) / scale.step))


class PairFinder:
    def __init__(self, policy: Policy) -> None:
        self._policy, self._circuit = policy, (circuit := Circuit())
        self._first, self._second = World(policy, circuit), World(policy, circuit)
        self._first.require_limits()
        self._second.require_limits()
        self._changes = {
            name: [circuit.differ(*pair) for pair in zip(bits, self._second.bits[name], strict=True)]
            for name, bits in self._first.bits.items()
        }
        self.choices = _choices_of(policy)
        # A unit is an input, or the inputs of one choice. The cases of a pair differ in one unit.
        joined = networkx.Graph((own[0], name) for own in self.choices for name in own)
        self.units = [[name] for name in policy.inputs if name not in joined] + sorted(
            map(sorted, networkx.connected_components(joined))
        )
        changes = ([change for name in unit for change in self._changes[name]] for unit in self.units)
        circuit.require_at_most_one([circuit.any_of(own) for own in changes if own])
        self._demands: dict[Target, list[int] | None] = {}

    def _best_demands(self, target: Target) -> list[int] | None:
        """Returns the strictest assumptions that some pair meets, or None if the target cannot decide a case.

        At best the number just crosses its cut, no other rule gives the outcome, and no other test of the rule changes.
        At worst the test decides one case of the pair, and something else makes the other differ.
        """
        first, second, rule, name = self._first, self._second, target.rule, target.test.name
        steady = self._others_leave_it(first, target)
        applies = [first.meets(rule.body), first.meets(target.test)]
        stops = [-second.meets(target.test), *self._others_leave_it(second, target)]
        alone = [-first.meets(other.body) for other in self._policy.givers[target.outcome] if other != rule]
        both, adjacent = [*applies, *stops], []
        if target.cut is not None:
            crossing = self._circuit.differ(first.at_most(name, target.cut), second.at_most(name, target.cut))
            both.append(crossing)
            adjacent = [-change for change in self._changes[name] if change != crossing]
        extras = [[*adjacent, *alone, *steady], [*adjacent, *steady], adjacent, [*alone, *steady], []]
        choices = [*([*both, *more] for more in extras), stops, [*applies, *alone, *steady]]
        answers = [first.outcomes[target.outcome], -second.outcomes[target.outcome]]
        answers += self._makes_each_choice(rule)
        return next(([*answers, *more] for more in choices if self._circuit.allows([*answers, *more])), None)

    def _makes_each_choice(self, rule: WrittenRule) -> list[int]:
        """Returns the literals by which both cases have one of each choice, unless the rule tests all its options."""
        tested = {test.name for _, test in rule.body.leaves()}
        return [
            self._circuit.any_of(world.bits[name][0] for name in own)
            for own in self.choices
            if not tested.issuperset(own)
            for world in (self._first, self._second)
        ]

    @staticmethod
    def _others_leave_it(world: World, target: Target) -> list[int]:
        """Returns the literals by which the rest of the rule's body leaves the decision to the target's test."""
        literals, node = [], target.rule.body
        for at in target.path:
            sign = 1 if node.op == ALL else -1
            literals += [sign * world.meets(part) for other, part in enumerate(node.parts) if other != at]
            node = node.parts[at]
        return literals

    def draw(self, target: Target, rng: random.Random) -> Pair | None:
        """Starts from a random case, and lets the solver choose the inputs that stand in the way."""
        if target not in self._demands:
            self._demands[target] = self._best_demands(target)
        if (demands := self._demands[target]) is None:
            return None
        scales, wished = self._policy.scales, dict[str, list[int]]()
        for name in self._policy.inputs:
            value = rng.choice(scales[name].spans())[0] if name in scales else rng.random() < 0.5
            wished[name] = self._first.has(name, value)
        for own in self.choices:
            chosen = rng.choice(own)
            wished |= {name: self._first.has(name, True) if name == chosen else [] for name in own}
            if target.test.name in own:  # Otherwise the solver would always exchange it for the same one.
                wished[f"the second case's {own}"] = self._second.has(rng.choice(own), True)
        while not self._circuit.allows([*demands, *(literal for own in wished.values() for literal in own)]):
            core = self._circuit.core()
            wished = {name: own for name, own in wished.items() if core.isdisjoint(own)}
        return self._pair_in(self._circuit.model(), target, rng)

    def _pair_in(self, model: Sequence[int], target: Target, rng: random.Random) -> Pair:
        scales, first, changes = self._policy.scales, dict[str, Value](), dict[str, Value]()
        for name in self._policy.inputs:
            a, b = self._first.span_in(model, name), self._second.span_in(model, name)
            first[name] = _within(scales[name], a, rng) if name in scales else not a
            if a != b and name in scales:  # The two values are as near as their spans allow.
                spans = scales[name].spans()
                first[name], changes[name] = spans[a][a < b], spans[b][a > b]
            elif a != b:
                changes[name] = not b
        return Pair(target, first, first | changes, tuple(changes))

    def theory(self, case: Case) -> PolicyTheory:
        return PolicyTheory(list(case.items()), self._first)
