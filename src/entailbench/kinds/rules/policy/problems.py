"""Turns groups of cases into problems, each in each setting."""

import json
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from decimal import Decimal

from entailbench.core import seeds
from entailbench.core.item import Item
from entailbench.core.part import Name
from entailbench.kinds.rules.config import ABSTRACT, CLOSED, DECISION, Settings
from entailbench.kinds.rules.policy.groups import Asked, CaseGroup
from entailbench.kinds.rules.policy.misreadings import Misreading
from entailbench.kinds.rules.policy.reasons import Reasons, deciding_rules
from entailbench.kinds.rules.policy.wording import PolicyWording
from entailbench.kinds.stages.problems import Worded
from entailbench.logic.policy.policy import Case, Policy
from entailbench.logic.sat.written_rules import WrittenRule
from entailbench.problems.problem import Goal, Problem
from entailbench.wording.setting import Frame, Setting
from entailbench.wording.templates import templates_named

AS_IF = ": as if "  # Stands between a rule's id and the words of a misreading.


@dataclass(frozen=True, kw_only=True)
class PolicyItem(Item):
    """Adds the case as JSON, the input that its group varies, and the rules and misreadings that bear on it."""

    case: str
    varied: str
    condition: str
    rule_ids: list[str] = field(hash=False)
    misreadings: list[str] = field(hash=False, repr=False)


def _as_json(case: Case) -> str:
    def figure(value: Decimal) -> float:
        return float(value) if value % 1 else int(value)

    return json.dumps(case, ensure_ascii=False, default=figure)


class PolicyProblems:
    def __init__(
        self, policy: Policy, text: str | None, name: str, suite: Settings, seed: int, split: str | None
    ) -> None:
        """Makes the problems of one `split`. `text` is the policy in its owner's words."""
        self._policy, self._name, self._seed, self._split = policy, name, seed, split
        templates, document = templates_named("rules"), policy.document
        own, abstract = PolicyWording(policy, templates), PolicyWording(policy, templates, seeds.digest(seed, split))
        self._wordings = {one: abstract if one == ABSTRACT else own for one in suite.settings_for(is_policy=True)}
        self._frame, fill = Frame(templates, "policy.", says_yes=True), templates.fill
        known = fill("closed_book", domain=document.domain) if document.domain else fill("closed_book_without_domain")
        ours = "\n\n".join(filter(None, [own.policy(suite.is_ternary), document.conventions]))
        self._starts = {
            CLOSED: f"{known} {document.conventions}".strip(),
            "open_book": fill("policy.own_text", rules=text) if text else ours,
            ABSTRACT: abstract.policy(suite.is_ternary),
        }

    def names(self) -> Iterator[Name]:
        for setting, wording in self._wordings.items():
            for name, phrase in wording.phrases.items():
                yield Name(setting, name, "number" if name in self._policy.scales else "predicate", phrase)

    def worded(self, group: CaseGroup, exposed: Sequence[Sequence[Misreading]], match_id: str) -> Iterator[Worded]:
        """`exposed` has, for each of the group's cases, the misreadings that would change its answer."""
        group_id, first, second = f"{self._name}/all/{group.key}", group.cases[0].whole, group.cases[1].whole
        rule_ids = [rule.id for rule in deciding_rules(self._policy, first, second, group.outcome)]
        labels = (one.slice for own in exposed for one in own if one.slice and one.rule.id in rule_ids)
        slices = [*(f"rule={name}" for name in rule_ids), *dict.fromkeys(labels)]
        order = seeds.generator("order", self._seed, group.key).sample(range(len(group.cases)), len(group.cases))
        for number, at in enumerate(order):  # An item's number must not give its answer away.
            asked = group.cases[at]
            reasons = Reasons(self._policy, asked.whole, asked.case, group.outcome)
            rules, facts = self._grounds(asked, reasons)
            columns = {
                "split": self._split,
                "concept_id": match_id,
                "match_id": match_id,
                "predicate": group.outcome,
                "case": _as_json(asked.case),
                "varied": ", ".join(group.pair.changed),
                "condition": group.pair.target.name,
                "rule_ids": rule_ids,
                "misreadings": list(dict.fromkeys(one.rule.id + AS_IF + one.words for one in exposed[at])),
                "slices": slices,
                "depth": reasons.depth,
                "proof": [*(f"{rule.id}: {rule}" for rule in rules), _as_json(facts)] if asked.is_decided else [],
            }
            goal, question_id = Goal([group.outcome]), f"{group_id}/{number}"
            problem = Problem(
                asked.theory, goal, asked.answer, question_id, group_id, DECISION, (), columns, PolicyItem
            )
            for name, wording in self._wordings.items():
                context = f"{self._starts[name]}\n\n{wording.case(asked.case)}"
                question = wording.question(group.outcome)
                explanation = (
                    _why_decided(asked, rules, facts, wording) if asked.is_decided else _why_not(group, wording)
                )
                yield problem, Setting(name, self._frame, context, question, columns={"explanation": explanation})

    def _grounds(self, asked: Asked, reasons: Reasons) -> tuple[Iterable[WrittenRule], Case]:
        """Returns the rules and facts that give the answer. If it takes a split into cases, those are all of them."""
        if all(name in asked.case for name in reasons.facts):
            return reasons.rules, {name: asked.case[name] for name in reasons.facts}
        return self._policy.rules, asked.case


def _why_decided(asked: Asked, rules: Iterable[WrittenRule], facts: Case, wording: PolicyWording) -> list[str]:
    ending = [] if asked.answer.proved else ["No rule that could give this outcome applies."]
    return [*map(wording.rule, rules), *(wording.fact(*fact) for fact in facts.items()), *ending]


def _why_not(group: CaseGroup, wording: PolicyWording) -> list[str]:
    facts = (wording.fact(name, asked.whole[name]) for asked in group.cases[:2] for name in group.pair.changed)
    return [f"The answer would differ between these two: {' '.join(facts)}"]
