"""The tasks `binary` and `ternary`, which ask whether one fact follows."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from entailbench.answers.labels import THREE_LABELS, TWO_LABELS
from entailbench.answers.parse import Parsed
from entailbench.answers.verdicts import read_verdict
from entailbench.core.item import BOOLEAN, ENTAILED, REFUTED, TERNARY, VERDICT, Item
from entailbench.core.reply import Score
from entailbench.tasks.plain import REASONING, PlainTask, any_spelling, reasoning_field

if TYPE_CHECKING:
    from entailbench.problems.problem import Problem
    from entailbench.wording.setting import Frame, Setting


def label_fields(problem: Problem, labels: tuple[str, ...]) -> dict[str, Any]:
    """Returns the item's `gold`, `options` and `stated`. With two labels, a fact that does not follow is false."""
    gold = {ENTAILED: "true", REFUTED: "false"}.get(problem.answer.evidence, labels[-1])
    return {"gold": [gold], "options": list(labels), "stated": ["true" if problem.stated else labels[-1]]}


def label_schema(item: Item) -> dict[str, object]:
    return {"type": "string", "enum": list(item.spellings)}


class BinaryTask(PlainTask):
    """An item whose `reply_form` is VERDICT asks for the label alone."""

    name, title, form = BOOLEAN, "binary", TWO_LABELS

    def pose(self, problem: Problem, setting: Setting) -> Item | None:
        if problem.goal.is_open:
            return None
        is_later_turn = bool(setting.columns.get("dialogue_id") and problem.columns.get("turn"))
        asking = self.asking_fields(setting.frame, setting.context, setting.question, is_later_turn)
        return self.item(problem, setting, **label_fields(problem, self.labels) | asking)

    def asking_fields(self, frame: Frame, context: str, question: str, is_later_turn: bool = False) -> dict[str, Any]:
        """Returns the fields that ask a question and say how to read the reply. They do not depend on its answer."""
        says_yes = frame.says_yes and len(self.labels) == 2
        return {
            "answer_type": self.name,
            "options": list(self.labels),
            "spellings": ["YES", "NO"] if says_yes else [label.upper() for label in self.labels],
            "reply_form": VERDICT if frame.is_label_only else None,
            **self.prompts(frame, context, question, is_later_turn),
        }

    def read(self, item: Item, reply: str) -> Parsed:
        return Parsed(read_verdict(reply), None, None) if item.reply_form == VERDICT else super().read(item, reply)

    def unanswered(self, item: Item, status: str) -> Score:
        return Score(0.0, status) if item.reply_form == VERDICT else super().unanswered(item, status)

    def reference_reply(self, item: Item) -> str:
        if item.reply_form == VERDICT:
            return item.spellings[item.options.index(item.gold[0])]
        return super().reference_reply(item)

    def grammar(self, item: Item, mode: str) -> str:
        if item.reply_form != VERDICT:
            return self.grammar_around(any_spelling(item), mode)
        return f"{REASONING[mode]}FINAL_ANSWER: {any_spelling(item)}" if REASONING[mode] else any_spelling(item)

    def schema(self, item: Item, mode: str) -> dict[str, object]:
        if item.reply_form == VERDICT:
            return {**reasoning_field(mode), "final_answer": label_schema(item)}
        return self.schema_around(label_schema(item), mode)


class TernaryTask(BinaryTask):
    """FALSE is kept for a fact that the context contradicts. One that it leaves open is UNKNOWN."""

    name, title, form, needs = TERNARY, "ternary", THREE_LABELS, ("refutations",)
