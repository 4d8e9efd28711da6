"""A question's logical form, and what an answer to it commits a model to."""

import json
from dataclasses import dataclass, field
from functools import cached_property

from entailbench.logic.sat.formulas import ANY, Formula, about, all_of, cases_of, from_json, implies, negated, shown

Slots = dict[str, str | Formula]


@dataclass(frozen=True)
class Form:
    """An inference asks whether `claim` follows from `given` by the rules. Any other form asks whether it is true."""

    claim: Formula
    given: tuple[Formula, ...] = ()
    is_inference: bool = False

    @cached_property
    def premises(self) -> list[Formula]:
        """The given facts about the claim's own case. No rule links two cases, so the others do not matter."""
        return [fact for fact in self.given if cases_of(fact) == cases_of(self.claim)]

    @cached_property
    def law(self) -> Formula:
        """The inference as a general implication, about any case."""
        return about(ANY, implies(self.premises, self.claim))

    @cached_property
    def cases(self) -> list[str]:
        return [case for case in cases_of(*self.given, self.claim) if case != ANY]

    def commitment(self, says_yes: bool) -> Formula:
        """Returns what an answer asserts. For an inference, yes asserts its law, and no asserts an exception to it."""
        if not self.is_inference:
            return self.claim if says_yes else negated(self.claim)
        return self.law if says_yes else about(f"an exception to {shown(self.law)}", negated(self.law))

    def __str__(self) -> str:
        given = shown(all_of(self.given)) if self.given else ""
        if self.is_inference:
            return f"{given} |= {shown(self.claim)}"
        return f"{shown(self.claim)}, given {given}" if given else shown(self.claim)

    def to_json(self) -> str:
        return json.dumps({"claim": self.claim, "given": self.given, "is_inference": self.is_inference})

    @staticmethod
    def from_json(text: str) -> "Form":
        tree = json.loads(text)
        return Form(from_json(tree["claim"]), from_json(tree["given"]), tree["is_inference"])


@dataclass(frozen=True)
class Question:
    """`shape` names the templates, and `slots` fills them: `a`, `b` and `c` with cases, and the rest with literals."""

    shape: str
    form: Form
    slots: Slots = field(compare=False)
    tags: tuple[str, ...] = ()
    bias: str | None = None
    skills: tuple[str, ...] = ()
