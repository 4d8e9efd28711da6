"""Finds the faults of a policy itself, each with a small case that shows it."""

from collections.abc import Iterator, Sequence
from decimal import Decimal
from itertools import pairwise

import networkx

from entailbench.core.errors import UserError, suggestion
from entailbench.english.phrases import listed, some_of
from entailbench.logic.policy.circuit import Circuit, World
from entailbench.logic.policy.evaluation import decided, meets
from entailbench.logic.policy.policy import Case, Policy, Value, cuts_of
from entailbench.logic.sat.conditions import ALL, ALWAYS, HOLDS, NUMBER, Condition
from entailbench.logic.sat.rule_files import TRUTH_VALUES, place_of
from entailbench.logic.sat.written_rules import WrittenRule
from entailbench.logic.subsets import without_spares

MOST_SHOWN = 20


def shown_case(case: Case) -> str:
    facts = [
        (name if value else f"not {name}") if isinstance(value, bool) else f"{name} = {value:f}"
        for name, value in case.items()
    ]
    return f"a case with {listed(facts)}" if facts else "every case"


def _small_case(circuit: Circuit, world: World, goal: int) -> tuple[Case, Case] | None:
    """Returns a few facts that force the goal, and a whole case that has them. Returns None if no case meets it."""
    if not circuit.allows([goal]):
        return None
    kept = whole = world.case_in(circuit.model())
    if not circuit.allows([-goal, *world.has_all(whole)]):
        core = circuit.core()
        kept = {name: value for name, value in whole.items() if not core.isdisjoint(world.has(name, value))}

    def forces_goal(names: list[str]) -> bool:
        return not circuit.allows([-goal, *world.has_all({name: whole[name] for name in names})])

    return {name: whole[name] for name in reversed(without_spares(list(kept)[::-1], forces_goal))}, whole


def _self_denials(policy: Policy) -> Iterator[str]:
    strata = {name: at for at, stratum in enumerate(policy.strata) for name in stratum}
    for denied, outcome, edge in policy.needs.edges(data=True):
        if edge["is_denied"] and strata[denied] == strata[outcome]:
            circle = [denied, *networkx.shortest_path(policy.needs, outcome, denied)]
            rules = [policy.needs.edges[pair]["rule"] for pair in pairwise(circle)]
            conditions = Condition(ALL, tuple(rule.body for rule in rules))
            for path, test in conditions.leaves():
                conditions = conditions.replaced(path, ALWAYS) if test.name in policy.givers else conditions
            world = World(policy, circuit := Circuit(), is_decided=False)
            found = _small_case(circuit, world, world.meets(conditions))
            example = f" In {shown_case(found[0])}, nothing else settles it." if found else ""
            steps = listed([f"{rule.id} ({rule})" for rule in rules])
            yield (
                f"{edge['rule'].place}: {denied} depends on its own denial, by {steps}."
                f"{example} Remove one of these conditions."
            )


def _idle_thresholds(policy: Policy) -> Iterator[str]:
    for rule, test in ((one, test) for one in policy.rules for _, test in one.body.leaves() if test.is_comparison):
        scale = policy.scales[test.name]
        if not any(scale.low <= cut < scale.high for cut in cuts_of(test, scale.step)):
            yield (
                f"{rule.place} has `{test}`, which decides nothing, as {test.name} "
                f"runs from {scale.low:f} to {scale.high:f}. Mend the figure, or widen the `range`."
            )


class _Inspector:
    def __init__(self, policy: Policy) -> None:
        self._policy, self._circuit = policy, Circuit()
        self._world = World(policy, self._circuit)
        self._world.require_limits()

    def _applying(self, outcome: str, whole: Case, without: WrittenRule | None = None) -> list[WrittenRule]:
        values = decided(self._policy, whole)
        return [rule for rule in self._policy.givers.get(outcome, ()) if rule != without and meets(values, rule.body)]

    def clashes(self) -> Iterator[str]:
        if not self._circuit.allows([]):
            limits = some_of(list(dict.fromkeys(rule.id for rule, _, _ in self._policy.limits)))
            yield f"{self._policy.file}: no case can meet the rules {limits}. Mend them."
        for rule, body, head in self._policy.bans:
            broken = self._circuit.all_of([self._world.meets(body), -self._world.meets(head)])
            if found := _small_case(self._circuit, self._world, broken):
                names = [test.name for _, test in Condition(ALL, (body, head.denied())).leaves() if test.op == HOLDS]
                given = [f"{name} by {own[0].id}" for name in names if (own := self._applying(name, found[1]))]
                result = f"gets {listed(given)}" if given else f"does not get {head.name}"
                yield (
                    f"{rule.place} clashes with other rules: {shown_case(found[0])} {result}, against this rule "
                    f"({rule}). Give one of them an `unless`."
                )

    def _is_impossible(self, conditions: Sequence[Condition]) -> bool:
        return not self._circuit.allows(list(map(self._world.meets, conditions)))

    def dead_rules(self) -> Iterator[tuple[WrittenRule, str]]:
        for rule in (rule for rule in self._policy.rules if rule.then):
            if not self._circuit.allows([self._world.meets(rule.body)]):
                needed = without_spares(_conjuncts(rule.body)[::-1], self._is_impossible)[::-1]
                scales = {
                    t.name: self._policy.scales[t.name] for one in needed for _, t in one.leaves() if t.is_comparison
                }
                ranges = "".join(f", as {name} runs from {one.low:f} to {one.high:f}" for name, one in scales.items())
                why = f"no case has {Condition(ALL, tuple(needed))}{ranges if len(needed) == 1 else ''}"
                yield rule, f"{rule.place} can never apply: {why}. Mend it."

    def redundant_rules(self, live: Sequence[WrittenRule]) -> Iterator[str]:
        """Compares the policy with a copy of it in which one rule is switched off."""
        circuit, world = self._circuit, self._world
        is_off = {rule.id: circuit.variable() for rule in live}
        circuit.require_at_most_one(list(is_off.values()))
        copy = World(self._policy, circuit, {name: -literal for name, literal in is_off.items()})
        for own, other in (pair for name in world.bits for pair in zip(world.bits[name], copy.bits[name], strict=True)):
            circuit.require(-circuit.differ(own, other))
        for rule in live:
            names = [one.name for one in rule.then if rule in self._policy.givers.get(one.name, ())]
            differs = circuit.any_of(circuit.differ(world.outcomes[name], copy.outcomes[name]) for name in names)
            if len(names) == len(rule.then) and not circuit.allows([is_off[rule.id], differs]):
                small, whole = _small_case(circuit, world, world.meets(rule.body)) or ({}, {})
                others = listed([other.id for other in self._applying(names[0], whole, rule)])
                yield (
                    f"{rule.place} is redundant, as other rules give all that it does: {shown_case(small)} gets "
                    f"{names[0]} by {others} too. Mend or remove it."
                )

    def wrong_examples(self) -> Iterator[str]:
        """Takes each of the `entities` as a worked example, whose stated outcomes the rules must bear out."""
        policy = self._policy
        for key, entity in policy.document.entities.items():
            place = place_of(policy.origins, "entities", key)
            facts = policy.document.tables.get(entity.table, {}) | entity.facts
            values = {
                name: value for name, text in facts.items() if (value := self._value(place, name, text)) is not None
            }
            given = self._world.has_all({name: value for name, value in values.items() if name not in policy.givers})
            if not self._circuit.allows(given):
                yield f"{place} has facts that the rules do not allow together. Mend them or the rules."
            for name in (name for name in values if name in policy.givers):
                stated = self._world.outcomes[name] * (1 if values[name] else -1)
                if self._circuit.allows(given) and not self._circuit.allows([*given, stated]):
                    yield f"{place} is {'' if values[name] else 'not '}{name}, but the rules say otherwise. Mend one."

    def _value(self, place: str, name: str, text: str) -> Value | None:
        if scale := self._policy.scales.get(name):
            if not (
                NUMBER.fullmatch(text) and scale.low <= Decimal(text) <= scale.high and not Decimal(text) % scale.step
            ):
                limits = f"from {scale.low:f} to {scale.high:f}, in steps of {scale.step:f}"
                raise UserError(f"{place} gives {name} the value '{text}'. Write a figure {limits}.")
            return Decimal(text)
        if name not in (known := self._policy.document.predicates):
            raise UserError(f"{place} names {name}, which is no predicate{suggestion(name, known)}")
        if text.lower() not in TRUTH_VALUES:
            raise UserError(f"{place} gives {name} the value '{text}'; write yes, no or disputed.")
        return TRUTH_VALUES[text.lower()]


def _conjuncts(condition: Condition) -> list[Condition]:
    return [one for part in condition.parts for one in _conjuncts(part)] if condition.op == ALL else [condition]


def _refuse(faults: Sequence[str]) -> None:
    if faults:
        more = [f"There are {len(faults) - MOST_SHOWN:,} more."] if faults[MOST_SHOWN:] else []
        raise UserError("\n".join([*faults[:MOST_SHOWN], *more]))


def inspect(policy: Policy) -> dict[str, list[str]]:
    """Raises UserError if some case has no one answer. Otherwise it returns the lesser faults, by their sort."""
    _refuse(list(_self_denials(policy)))
    inspector = _Inspector(policy)
    _refuse(list(inspector.clashes()) or list(inspector.wrong_examples()))
    dead = dict(inspector.dead_rules())
    return {
        "outcomes that no rule gives": [f"No rule gives {name}." for name, own in policy.givers.items() if not own],
        "thresholds outside their number's range": list(_idle_thresholds(policy)),
        "rules that can never apply": list(dead.values()),
        "redundant rules": list(inspector.redundant_rules([r for r in policy.rules if r.then and r not in dead])),
    }
