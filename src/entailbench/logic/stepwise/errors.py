"""Names the error in a step that does not follow, by the smallest change that would mend it."""

from collections.abc import Iterator, Sequence
from typing import Any

from entailbench.core.error_kinds import BACKWARDS, CONFUSED, INVENTED, JUMP, REVERSED, SKIPPED
from entailbench.logic.bounded.horn import Rule
from entailbench.logic.certificates.forms import DIFFERENT, SAME, Atom
from entailbench.logic.stepwise.logics import FactLogic


def error_in_step(logic: FactLogic, known: Sequence[Any], cited: Sequence[Any], fact: Atom) -> str:
    """`known` has the context's statements and the earlier steps' facts. The step cites some of those."""
    rules = list(filter(logic.is_rule, cited))
    premises = [atom for one in cited for atom in logic.facts_in(one) if atom[0] != DIFFERENT]
    fixed = [one for one in cited if logic.is_rule(one) or any(atom[0] == DIFFERENT for atom in logic.facts_in(one))]
    horn = logic.rules_in(rules)

    def is_mended(changed: Sequence[Atom]) -> bool:
        *given, conclusion = changed
        return logic.derives([*fixed, *map(logic.stating, given)], conclusion)

    step = [*premises, fact]
    if is_mended(step):  # It takes several of the cited rules.
        return JUMP
    if any(map(is_mended, _with_a_link_turned(step))):
        return BACKWARDS
    if _runs_in_reverse(horn, premises, fact):
        return REVERSED
    is_next = logic.derives([*rules, *(one for one in known if not logic.is_rule(one))], fact)
    if not is_next and logic.derives(known, fact):
        return JUMP
    if any(map(is_mended, _with_a_name_changed(step, horn))):
        return CONFUSED
    return SKIPPED if is_next or any(_lacks_a_condition(rule, premises, fact) for rule in horn) else INVENTED


def _with_a_link_turned(step: Sequence[Atom]) -> Iterator[list[Atom]]:
    for at, (predicate, subject, target) in enumerate(step):
        if target:
            yield [*step[:at], (predicate, target, subject), *step[at + 1 :]]


def _with_a_name_changed(step: Sequence[Atom], rules: Sequence[Rule]) -> Iterator[list[Atom]]:
    """In one fact, puts another of the step's names in the place of an individual, a class or a property."""
    individuals = dict.fromkeys(end for atom in step for end in atom[1:] if end)
    patterns = [pattern for rule in rules for pattern in (*rule.body, *rule.head)]
    predicates = {(name, y >= 0) for name, _, y in patterns} | {(name, bool(b)) for name, _, b in step}
    for at, (predicate, subject, target) in enumerate(step):
        others = [(predicate, one, target) for one in individuals]
        others += [(predicate, subject, one) for one in individuals if target]
        if at < len(step) - 1 or rules:  # With no rule, any fact would be a cited one under another name.
            names = sorted(name for name, is_link in predicates if is_link == bool(target))
            others += [(name, subject, target) for name in names if name not in (SAME, DIFFERENT)]
        for other in others:
            if other not in step or not rules:
                yield [*step[:at], other, *step[at + 1 :]]


def _runs_in_reverse(rules: Sequence[Rule], premises: Sequence[Atom], fact: Atom) -> bool:
    """Says whether the step starts from what a rule concludes, and ends at one of that rule's conditions."""
    cited = {name for name, _, _ in premises}
    if any(name == fact[0] for rule in rules for name, _, _ in rule.head):
        return False
    return any(fact[0] in (one[0] for one in rule.body) and rule.head[0][0] in cited for rule in rules)


def _lacks_a_condition(rule: Rule, premises: Sequence[Atom], fact: Atom) -> bool:
    conditions = [name for name, _, _ in rule.body]
    is_part = len(premises) < len(conditions) and all(name in conditions for name, _, _ in premises)
    return is_part and fact[0] in (name for name, _, _ in rule.head)
