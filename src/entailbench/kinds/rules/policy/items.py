"""Words groups of cases as items, in each setting."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from decimal import Decimal

from entailbench.core import seeds
from entailbench.core.item import BOOLEAN, ENTAILED, PROMPT_COLUMNS, REFUTED, TERNARY, UNDETERMINED, Item
from entailbench.core.part import Name
from entailbench.kinds.rules.config import ABSTRACT, CLOSED, DECISION, Settings
from entailbench.kinds.rules.policy.groups import Asked, Group
from entailbench.kinds.rules.policy.misreadings import Misreading
from entailbench.kinds.rules.policy.reasons import Reasons, deciding_rules
from entailbench.kinds.rules.policy.wording import PolicyWording
from entailbench.logic.policy.policy import Case, Policy
from entailbench.results.tables import Row
from entailbench.wording.templates import Templates

AS_IF = ": as if "  # Stands between a rule's id and the words of a misreading.
_LABELS = {True: "true", False: "false", None: "unknown"}
_EVIDENCE = {True: ENTAILED, False: REFUTED, None: UNDETERMINED}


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


class PolicyWriter:
    def __init__(
        self,
        policy: Policy,
        text: str | None,
        name: str,
        suite: Settings,
        seed: int,
        split: str | None,
        templates: Templates,
    ) -> None:
        """Writes the items of one `split`. `text` is the policy in its owner's words."""
        self._policy, self._name, self._seed, self._split, self._fill = policy, name, seed, split, templates.fill
        self._type, own, document = (
            TERNARY if suite.answers == TERNARY else BOOLEAN,
            PolicyWording(policy, templates),
            policy.document,
        )
        abstract = PolicyWording(policy, templates, seeds.digest(seed, split))
        self._wordings = {
            setting: abstract if setting == ABSTRACT else own for setting in suite.settings_for(is_policy=True)
        }
        known = (
            self._fill("closed_book", domain=document.domain)
            if document.domain
            else self._fill("closed_book_without_domain")
        )
        ours = "\n\n".join(filter(None, [own.policy(self._type == TERNARY), document.conventions]))
        self._starts = {
            CLOSED: f"{known} {document.conventions}".strip(),
            "open_book": self._fill("policy.own_text", rules=text) if text else ours,
            ABSTRACT: abstract.policy(self._type == TERNARY),
        }

    def names(self) -> Iterator[Name]:
        for setting, wording in self._wordings.items():
            for name, phrase in wording.phrases.items():
                yield Name(setting, name, "number" if name in self._policy.scales else "predicate", phrase)

    def items(self, group: Group, exposed: Sequence[Sequence[Misreading]]) -> Iterator[PolicyItem]:
        """`exposed` has, for each of the group's cases, the misreadings that would change its answer."""
        group_id, first, second = f"{self._name}/all/{group.key}", group.cases[0].whole, group.cases[1].whole
        rule_ids = [rule.id for rule in deciding_rules(self._policy, first, second, group.outcome)]
        labels = (one.slice for own in exposed for one in own if one.slice and one.rule.id in rule_ids)
        slices = [*(f"rule={name}" for name in rule_ids), *dict.fromkeys(labels)]
        order = seeds.generator("order", self._seed, group.key).sample(range(len(group.cases)), len(group.cases))
        for number, at in enumerate(order):  # An item's number must not give its answer away.
            asked, facts = group.cases[at], _as_json(group.cases[at].case)
            reasons = Reasons(self._policy, asked.whole, asked.case, group.outcome)
            for setting, wording in self._wordings.items():
                context, question = (
                    f"{self._starts[setting]}\n\n{wording.case(asked.case)}",
                    wording.question(group.outcome),
                )
                yield PolicyItem(
                    item_id=f"{group_id}/{number}/{setting}",
                    question_id=f"{group_id}/{number}",
                    group_id=group_id,
                    split=self._split,
                    family=DECISION,
                    setting=setting,
                    context=context,
                    question=question,
                    predicate=group.outcome,
                    case=facts,
                    varied=", ".join(group.pair.changed),
                    condition=group.pair.target.name,
                    rule_ids=rule_ids,
                    misreadings=list(dict.fromkeys(one.rule.id + AS_IF + one.words for one in exposed[at])),
                    slices=slices,
                    depth=reasons.depth,
                    **self._answer_fields(asked),
                    **self._proof_fields(group, asked, reasons, wording),
                    **self._prompts(context, question),
                )

    def _answer_fields(self, asked: Asked) -> Row:
        options = list(_LABELS.values())[: 3 if self._type == TERNARY else 2]
        return {
            "answer_type": self._type,
            "gold": [_LABELS[asked.gold]],
            "options": options,
            "spellings": [option.upper() for option in options] if self._type == TERNARY else ["YES", "NO"],
            "stated": options[-1:],
            "evidence": _EVIDENCE[asked.gold],
        }

    def _proof_fields(self, group: Group, asked: Asked, reasons: Reasons, wording: PolicyWording) -> Row:
        if asked.gold is None:
            both = [
                " ".join(wording.fact(name, one.whole[name]) for name in group.pair.changed) for one in group.cases[:2]
            ]
            return {"explanation": [f"The answer would differ between these two: {' '.join(both)}"]}
        is_enough = all(name in asked.case for name in reasons.facts)  # If not, the answer takes a split into cases.
        facts = {name: asked.case[name] for name in (reasons.facts if is_enough else asked.case)}
        rules = reasons.rules if is_enough else self._policy.rules
        ending = [] if asked.gold else ["No rule that could give this outcome applies."]
        return {
            "proof": [*(f"{rule.id}: {rule}" for rule in rules), _as_json(facts)],
            "explanation": [*map(wording.rule, rules), *(wording.fact(*fact) for fact in facts.items()), *ending],
        }

    def _prompts(self, context: str, question: str) -> Row:
        fill = self._fill
        values = {"task": fill(f"policy.task.{self._type}"), "answer": fill(f"policy.answer.{self._type}")}
        return {
            column: fill(
                "policy.prompt", context=context, question=question, manner=fill(f"policy.manner.{mode}"), **values
            )
            for mode, column in PROMPT_COLUMNS.items()
        }
