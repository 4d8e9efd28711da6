"""Finds the faults of a policy itself, each with a small case that shows it."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from decimal import Decimal
from itertools import pairwise

import networkx
import z3

from entailbench.core.errors import UserError, suggestion
from entailbench.english.phrases import listed, some_of
from entailbench.logic.policy.cases import shown_case, small_case
from entailbench.logic.policy.evaluation import decided, exact, meets
from entailbench.logic.policy.inputs import Case, Value, cuts_of, value_text
from entailbench.logic.policy.policy import Policy
from entailbench.logic.policy.result_faults import MOST_SHOWN, ResultInspector, why_impossible
from entailbench.logic.policy.solver import Solver, Undecided, World
from entailbench.logic.sat.conditions import ALL, ALWAYS, HOLDS, Condition
from entailbench.logic.sat.expressions import CATEGORY, DATE, FIGURE, FLAG, LIST, day_of
from entailbench.logic.sat.rule_files import TRUTH_VALUES, place_of
from entailbench.logic.sat.written_rules import WrittenRule


def _self_denials(policy: Policy) -> Iterator[str]:
    strata = {name: at for at, stratum in enumerate(policy.strata) for name in stratum}
    for denied, outcome, edge in policy.needs.edges(data=True):
        if edge["is_denied"] and strata[denied] == strata[outcome]:
            circle = [denied, *networkx.shortest_path(policy.needs, outcome, denied)]
            rules = [policy.needs.edges[pair]["rule"] for pair in pairwise(circle)]
            conditions = Condition(ALL, tuple(rule.body for rule in rules))
            for path, test in conditions.leaves():
                conditions = conditions.replaced(path, ALWAYS) if test.name in policy.givers else conditions
            world = World(policy, Solver(), is_decided=False)
            found = small_case(world, world.meets(conditions))
            example = f" In {shown_case(found[0])}, nothing else settles it." if found else ""
            steps = listed([f"{rule.id} ({rule})" for rule in rules])
            yield (
                f"{edge['rule'].place}: {denied} depends on its own denial, by {steps}."
                f"{example} Remove one of these conditions."
            )


def _idle_thresholds(policy: Policy) -> Iterator[str]:
    """A table often closes a range at the end of its input's own, as in 0 to 17. That is no slip."""
    for rule, test in policy.tests():
        own = policy.inputs.get(test.name)
        if not own or test.bound is None or (not isinstance(rule, WrittenRule) and test.bound in own.ends):
            continue
        if not any(cut in own.codes[:-1] for cut in cuts_of(test, own.code(test.bound))):
            low, high = map(value_text, own.ends)
            yield (
                f"{rule.place} has `{test}`, which decides nothing, as {test.name} "
                f"runs from {low} to {high}. Mend the figure, or widen the `range`."
            )


class _Inspector:
    def __init__(self, policy: Policy, world: World) -> None:
        self._policy, self._solver, self._world = policy, world.solver, world

    def _applying(self, outcome: str, whole: Case, without: WrittenRule | None = None) -> list[WrittenRule]:
        values = decided(self._policy, whole)
        return [rule for rule in self._policy.givers.get(outcome, ()) if rule != without and meets(values, rule.body)]

    def clashes(self) -> Iterator[str]:
        if not self._solver.allows([]):
            limits = some_of(list(dict.fromkeys(rule.id for rule, _, _ in self._policy.limits)))
            yield f"{self._policy.file}: no case can meet the rules {limits}. Mend them."
        for rule, body, head in self._policy.bans:
            broken = self._solver.all_of([self._world.meets(body), self._world.fails(head)])
            if found := small_case(self._world, broken):
                names = [test.name for _, test in Condition(ALL, (body, head.denied())).leaves() if test.op == HOLDS]
                given = [f"{name} by {own[0].id}" for name in names if (own := self._applying(name, found[1]))]
                result = f"gets {listed(given)}" if given else f"does not get {head.name}"
                yield (
                    f"{rule.place} clashes with other rules: {shown_case(found[0])} {result}, against this rule "
                    f"({rule}). Give one of them an `unless`."
                )

    def dead_rules(self) -> Iterator[tuple[WrittenRule, str]]:
        for rule in (rule for rule in self._policy.rules if rule.then):
            if why := why_impossible(self._world, rule.body):
                yield rule, f"{rule.place} can never apply: {why}. Mend it."

    def redundant_rules(self, live: Sequence[WrittenRule]) -> Iterator[str]:
        """Compares the policy with a copy of it in which one rule is switched off."""
        solver, world = self._solver, self._world
        if not live:
            return
        is_off = {rule.id: solver.flag() for rule in live}
        solver.require(z3.AtMost(*is_off.values(), 1))
        copy = World(self._policy, solver, world.inputs, {name: solver.denial(flag) for name, flag in is_off.items()})
        for rule in live:
            names = [one.name for one in rule.then if rule in self._policy.givers.get(one.name, ())]
            differs = solver.any_of(world.values[name].value != copy.values[name].value for name in names)
            if len(names) == len(rule.then) and not solver.allows([is_off[rule.id], world.meets(rule.body), differs]):
                small, whole = small_case(world, world.meets(rule.body)) or ({}, {})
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
            given = self._world.has_all({name: value for name, value in values.items() if name in policy.inputs})
            if not self._solver.allows(given):
                yield f"{place} has facts that the rules do not allow together. Mend them or the rules."
                continue
            for name, value in ((name, value) for name, value in values.items() if name not in policy.inputs):
                if not self._solver.allows([*given, self._world.has_answer(name, value)]):
                    said = (
                        f"has {name} = {facts[name]}"
                        if name in policy.results
                        else f"is {'' if value else 'not '}{name}"
                    )
                    yield f"{place} {said}, but the rules say otherwise. Mend one."

    def _value(self, place: str, name: str, text: str) -> Value:
        policy = self._policy
        if name not in (known := [*policy.inputs, *policy.needs]):
            raise UserError(f"{place} names {name}, which is no predicate{suggestion(name, known)}")
        kind, own, start = (
            policy.types.get(name, FLAG),
            policy.inputs.get(name),
            f"{place} gives {name} the value '{text}'",
        )
        if kind == FLAG and text.lower() not in TRUTH_VALUES:
            raise UserError(f"{start}; write yes, no or disputed.")
        if kind == CATEGORY and text not in policy.values[name]:
            raise UserError(start + suggestion(text, policy.values[name]))
        if kind in (FLAG, CATEGORY):
            return TRUTH_VALUES[text.lower()] if kind == FLAG else text
        if kind == LIST:
            members = [one.strip() for one in text.split(",")]
            return {exact(Decimal(one)) if FIGURE.fullmatch(one) else one for one in members}
        with suppress(ValueError):
            value = day_of(text) if kind == DATE else Decimal(text) if FIGURE.fullmatch(text) else None
            if value is not None and (
                not own or (own.code(value) in own.codes and own.value(own.code(value)) == value)
            ):
                return value
        limits = " from {} to {}, in steps of {:f}".format(*map(value_text, own.ends), own.step) if own else ""
        raise UserError(f"{start}. Write a {'date' if kind == DATE else 'figure'}{limits}.")


def _refuse(faults: Sequence[str]) -> None:
    if faults:
        more = [f"There are {len(faults) - MOST_SHOWN:,} more."] if faults[MOST_SHOWN:] else []
        raise UserError("\n".join([*faults[:MOST_SHOWN], *more]))


def inspect(policy: Policy) -> dict[str, list[str]]:
    """Raises UserError if some case has no one answer. Otherwise it returns the lesser faults, by their sort."""
    try:
        return _faults(policy)
    except Undecided:
        raise UserError(
            f"{policy.file}: the solver cannot check this policy. Narrow the `range` of the numbers that are "
            "multiplied or divided by each other, or split a long table."
        ) from None


def _faults(policy: Policy) -> dict[str, list[str]]:
    _refuse(list(_self_denials(policy)))
    world = World(policy, Solver())
    world.require_limits()
    inspector, results = _Inspector(policy, world), ResultInspector(policy, world)
    _refuse(list(inspector.clashes()) or list(inspector.wrong_examples()))
    overlaps = list(results.overlaps())
    _refuse([text for text, is_fatal in overlaps if is_fatal])
    dead = dict(inspector.dead_rules())
    return {
        "outcomes that no rule gives": [f"No rule gives {name}." for name, own in policy.givers.items() if not own],
        "thresholds outside their number's range": list(dict.fromkeys(_idle_thresholds(policy))),
        "rules that can never apply": [*dead.values(), *results.dead_rows()],
        "cases that no row covers, which are not asked": list(results.gaps()),
        "rows that overlap, where cases are asked only if they agree": [text for text, _ in overlaps],
        "divisions by zero, where cases are not asked": list(results.divisions_by_zero()),
        "redundant rules": list(inspector.redundant_rules([r for r in policy.rules if r.then and r not in dead])),
    }
