"""The task `choice`, which asks for the one candidate of which a fact follows."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from entailbench.answers.parse import Parsed
from entailbench.answers.steps import answer_line
from entailbench.core.item import CHOICE, VERDICT, Item
from entailbench.core.reply import Score
from entailbench.tasks.label import label_schema
from entailbench.tasks.name_set import named_fields
from entailbench.tasks.plain import REASONING, PlainTask, any_spelling, reasoning_field

if TYPE_CHECKING:
    from entailbench.problems.problem import Problem
    from entailbench.wording.setting import Setting


class ChoiceTask(PlainTask):
    """An item whose `reply_form` is VERDICT asks for the name alone."""

    name, needs, picks_one = CHOICE, ("candidates",), True

    def pose(self, problem: Problem, setting: Setting) -> Item | None:
        if not (problem.goal.is_choice and setting.spell):
            return None
        return self.item(
            problem,
            setting,
            **named_fields(problem, setting.spell),
            reply_form=VERDICT if setting.frame.is_label_only else None,
            **self.prompts(setting.frame, setting.context, setting.question),
        )

    def read(self, item: Item, reply: str) -> Parsed:
        """A reply that names several has made no choice."""
        answer, confidence, steps = super().read(item, reply)
        said = (answer_line(reply) or "").strip("\"'<>. ").casefold()  # A value may be a word such as "none".
        exact = [
            option for option, spelling in zip(item.options, item.spellings, strict=True) if spelling.casefold() == said
        ]
        answer = exact if len(exact) == 1 else answer if answer is not None and len(answer) < 2 else None
        return Parsed(answer, None, None) if item.reply_form == VERDICT else Parsed(answer, confidence, steps)

    def unanswered(self, item: Item, status: str) -> Score:
        return Score(0.0, status) if item.reply_form == VERDICT else super().unanswered(item, status)

    def write(self, item: Item, answer: Sequence[str], confidence: float, steps: int, has_proof: bool) -> str:
        text = super().write(item, answer, confidence, steps, has_proof)
        return text.partition("\n")[0] if item.reply_form == VERDICT else text

    def grammar(self, item: Item, mode: str) -> str:
        if item.reply_form == VERDICT:
            return f"{REASONING[mode]}ANSWER: {any_spelling(item)}"
        return self.grammar_around(any_spelling(item), mode)

    def schema(self, item: Item, mode: str) -> dict[str, object]:
        if item.reply_form == VERDICT:
            return {**reasoning_field(mode), "answer": label_schema(item)}
        return self.schema_around(label_schema(item), mode)
