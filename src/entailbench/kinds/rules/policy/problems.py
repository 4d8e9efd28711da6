"""Turns groups of cases into problems, each in each setting."""

import json
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import date
from decimal import Decimal
from functools import partial

from entailbench.core import seeds
from entailbench.core.item import DECISION, INQUIRY, UNDETERMINED, Item
from entailbench.core.part import Name
from entailbench.kinds.rules.config import ABSTRACT, CLOSED, Settings
from entailbench.kinds.rules.policy.exposure import Exposed
from entailbench.kinds.rules.policy.groups import Asked, CaseGroup
from entailbench.kinds.rules.policy.inquiries import Inquiry
from entailbench.kinds.rules.policy.reasons import Reasons, deciding_rules
from entailbench.kinds.rules.policy.text import look_up_text, policy_text
from entailbench.kinds.rules.policy.wording import PolicyWording
from entailbench.kinds.stages.problems import Worded
from entailbench.logic.policy.evaluation import exact
from entailbench.logic.policy.inputs import Case, Value, value_text
from entailbench.logic.policy.policy import Giver, Policy
from entailbench.logic.sat.expressions import CATEGORY, LIST, NUMBER
from entailbench.problems.problem import Answer, Goal, Problem
from entailbench.wording.setting import Frame, Setting
from entailbench.wording.templates import templates_named

AS_IF = ": as if "  # Stands between a rule's id and the words of a misreading.


@dataclass(frozen=True, kw_only=True)
class PolicyItem(Item):
    """Adds the case as JSON, the input that its group varies, and the rules and misreadings that bear on it.

    `misread_answers` has the answer that each misreading gives, or "" if it gives none. An inquiry may have a `hidden`
    fact, and has the facts that are `needed` to force its answer.
    """

    case: str
    varied: str
    condition: str
    rule_ids: list[str] = field(hash=False)
    misreadings: list[str] = field(hash=False, repr=False)
    misread_answers: list[str] = field(hash=False, repr=False)
    hidden: str | None = None
    needed: list[str] = field(default_factory=list, hash=False)


def as_json(case: Case) -> str:
    def plain(value: Decimal | date) -> object:
        return str(value) if isinstance(value, date) else float(value) if value % 1 else int(value)

    return json.dumps(case, ensure_ascii=False, default=plain)


def answer_text(answer: Value) -> str:
    """Writes an answer as a score's `answer` reads when it is sorted and joined."""
    if isinstance(answer, tuple):
        return ", ".join(sorted(set(map(value_text, answer))))
    return "" if answer is None else str(answer).lower() if isinstance(answer, bool) else value_text(answer)


def options_of(policy: Policy, groups: Sequence[CaseGroup]) -> dict[str, list[Value]]:
    """Returns each result's possible answers. A number's are those that occur, which no prompt shows."""
    options: dict[str, list[Value]] = {}
    for name, result in policy.results.items():
        if policy.types[name] == NUMBER:
            options[name] = sorted({asked.answer for group in groups if group.outcome == name for asked in group.cases})
        elif policy.types[name] in (CATEGORY, LIST):
            given = [exact(row.value.value) for row in result.every_row]
            options[name] = sorted(
                set(policy.values.get(name) or given), key=lambda one: one.casefold() if isinstance(one, str) else one
            )
    return options


def _spelled(wording: PolicyWording, fact: tuple[str, Value]) -> tuple[str, str]:
    return value_text(fact[1]), wording.value(fact[1])


class PolicyProblems:
    def __init__(
        self, policy: Policy, text: str | None, name: str, suite: Settings, seed: int, split: str | None
    ) -> None:
        """Makes the problems of one `split`. `text` is the policy in its owner's words."""
        self._policy, self._name, self._seed, self._split = policy, name, seed, split
        templates, document = templates_named("rules"), policy.document
        own, abstract = PolicyWording(policy, templates), PolicyWording(policy, templates, seeds.digest(seed, split))
        self._wordings = {one: abstract if one == ABSTRACT else own for one in suite.settings_for(is_policy=True)}
        self._frames = [Frame(templates, "policy.", says_yes=True), Frame(templates, "results.")]
        fill, has_tables = templates.fill, suite.tables_as == "table"
        known = fill("closed_book", domain=document.domain) if document.domain else fill("closed_book_without_domain")

        def start(setting: str, states_ranges: bool) -> str:
            if setting == ABSTRACT:
                return policy_text(abstract, states_ranges, has_tables)
            if setting == "open_book" and text:
                return fill("policy.own_text", rules=text)
            if setting == CLOSED:
                return f"{known} {document.conventions}".strip()
            return f"{policy_text(own, states_ranges, has_tables)}\n\n{document.conventions}".strip()

        self._starts = {setting: start(setting, suite.is_ternary) for setting in self._wordings}
        self._inquiry_starts = {
            setting: f"{start(setting, False)}\n\n{look_up_text(wording)}"
            for setting, wording in self._wordings.items()
            if INQUIRY in suite.families
        }

    def names(self) -> Iterator[Name]:
        for setting, wording in self._wordings.items():
            for name, label in wording.labels.items():
                yield Name(setting, name, self._policy.types.get(name, "predicate"), wording.phrases.get(name, label))

    def worded(
        self, group: CaseGroup, exposed: Sequence[Exposed], match_id: str, options: Sequence[Value]
    ) -> Iterator[Worded]:
        """`exposed` has, for each of the group's cases, the misreadings that would change its answer."""
        group_id = f"{self._name}/all/{group.key}"
        for number, at in self._in_random_order(group, len(group.cases)):
            asked = group.cases[at]
            problem, rules, facts = self._problem(group, asked, exposed, at, match_id, options)
            problem = replace(problem, question_id=f"{group_id}/{number}", group_id=group_id)
            for name, wording in self._wordings.items():
                why = _why_decided(asked, rules, facts, wording) if asked.is_decided else _why_not(group, wording)
                context = f"{self._starts[name]}\n\n{wording.case(asked.case)}"
                yield problem, self._setting(problem, name, context, options, why)

    def inquiring(
        self,
        group: CaseGroup,
        exposed: Sequence[Exposed],
        match_id: str,
        options: Sequence[Value],
        inquiries: Sequence[Inquiry],
    ) -> Iterator[Worded]:
        """Yields the group's `inquiries`, which are about its first cases with all their facts."""
        group_id = f"{self._name}/all/{group.key}-{INQUIRY}"
        for number, at in self._in_random_order(group, len(inquiries)):
            (withheld, needed), case = inquiries[at], (group.pair.first, group.pair.second)[at]
            asked = replace(group.cases[at], case=case, theory=group.cases[at].theory.only(list(case.items())))
            problem, rules, facts = self._problem(group, asked, exposed, at, match_id, options)
            columns = {**problem.columns, "hidden": withheld.hidden, "needed": needed}
            if not withheld.is_decidable:
                columns |= {"evidence": UNDETERMINED, "proof": [], "misreadings": [], "misread_answers": []}
            problem = replace(
                problem,
                question_id=f"{group_id}/{number}",
                group_id=group_id,
                family=INQUIRY,
                columns=columns,
                withheld=withheld,
            )
            for name, wording in self._wordings.items():
                why = _why_decided(asked, rules, facts, wording)
                if withheld.hidden and not withheld.is_decidable:
                    why = [f"The answer depends on {wording.look_up_name(withheld.hidden)}, which cannot be looked up."]
                look_ups = {one: (wording.look_up_name(one), wording.fact(one, value)) for one, value in case.items()}
                yield (
                    problem,
                    replace(self._setting(problem, name, self._inquiry_starts[name], options, why), look_ups=look_ups),
                )

    def _in_random_order(self, group: CaseGroup, count: int) -> Iterator[tuple[int, int]]:
        """An item's number must not give its answer away."""
        return enumerate(seeds.generator("order", self._seed, group.key).sample(range(count), count))

    def _problem(
        self,
        group: CaseGroup,
        asked: Asked,
        exposed: Sequence[Exposed],
        at: int,
        match_id: str,
        options: Sequence[Value],
    ) -> tuple[Problem, Mapping[Giver, str], Case]:
        """Returns a decision with no ids yet, and the rules and facts that give its answer."""
        policy, outcome = self._policy, group.outcome
        rule_ids = list(dict.fromkeys(rule.id for rule in deciding_rules(policy, *group.pair.decided, outcome)))
        labels = (one.slice for own in exposed for one, _ in own if one.slice and one.rule.id in rule_ids)
        reasons = Reasons(policy, asked.whole, asked.case, outcome)
        rules, facts = self._grounds(asked, reasons)
        misread = {one.rule.id + AS_IF + one.words: answer_text(answer) for one, answer in exposed[at]}
        columns = {
            "split": self._split,
            "concept_id": match_id,
            "match_id": match_id,
            "predicate": outcome,
            "case": as_json(asked.case),
            "varied": ", ".join(group.pair.changed),
            "condition": group.pair.target.name,
            "rule_ids": rule_ids,
            "misreadings": list(misread),
            "misread_answers": list(misread.values()),
            "slices": [*(f"rule={name}" for name in rule_ids), *dict.fromkeys(labels)],
            "depth": reasons.depth,
            "proof": [*(f"{rule.id}: {rule}" for rule in rules), as_json(facts)] if asked.is_decided else [],
        }
        goal, answer = self._goal_and_answer(asked, outcome, options)
        return Problem(asked.theory, goal, answer, "", "", DECISION, (), columns, PolicyItem), rules, facts

    def _setting(self, problem: Problem, name: str, context: str, options: Sequence[Value], why: list[str]) -> Setting:
        wording, goal = self._wordings[name], problem.goal
        shown = [] if goal.is_amount else sorted(options, key=wording.value) if name == ABSTRACT else options
        question, spell = wording.question(problem.columns["predicate"], shown), partial(_spelled, wording)
        return Setting(name, self._frames[goal.is_open], context, question, spell=spell, columns={"explanation": why})

    def _goal_and_answer(self, asked: Asked, name: str, options: Sequence[Value]) -> tuple[Goal, Answer]:
        if name not in self._policy.results:
            return Goal([name]), Answer(asked.evidence, [name] if asked.answer else [])
        kind = self._policy.types[name]
        goal = Goal([(name, one) for one in options], True, is_choice=kind == CATEGORY, is_amount=kind == NUMBER)
        members = dict.fromkeys(asked.answer) if kind == LIST else [asked.answer]
        return goal, Answer(asked.evidence, [(name, one) for one in members])

    def _grounds(self, asked: Asked, reasons: Reasons) -> tuple[Mapping[Giver, str], Case]:
        """Returns the rules and facts that give the answer. If it takes a split into cases, those are all of them."""
        if all(name in asked.case for name in reasons.facts):
            return reasons.rules, {name: asked.case[name] for name in reasons.facts}
        return {**dict.fromkeys(self._policy.rules, ""), **reasons.rules}, asked.case


def _why_decided(asked: Asked, rules: Mapping[Giver, str], facts: Case, wording: PolicyWording) -> list[str]:
    ending = ["No rule that could give this outcome applies."] if asked.answer is False else []
    return [*(wording.rule(*one) for one in rules.items()), *(wording.fact(*fact) for fact in facts.items()), *ending]


def _why_not(group: CaseGroup, wording: PolicyWording) -> list[str]:
    facts = (wording.fact(name, asked.whole[name]) for asked in group.cases[:2] for name in group.pair.changed)
    return [f"The answer would differ between these two: {' '.join(facts)}"]
