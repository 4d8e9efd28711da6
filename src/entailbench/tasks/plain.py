"""What labels and sets share: a reply gives an answer, a confidence and a count of steps, as in LLM-ORBench."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import TYPE_CHECKING

from entailbench.core.item import PROMPT_COLUMNS, Item
from entailbench.core.reply import OK, UNREADABLE, Score
from entailbench.tasks.task import Task, overlap

if TYPE_CHECKING:
    from entailbench.wording.setting import Frame

REASONING = {"zero_shot": "", "cot": r"([^\n]{1,240}\n){1,6}"}  # What a grammar allows before the answer, by mode.


def reasoning_field(mode: str) -> dict[str, object]:
    return {"reasoning": {"type": "string"}} if mode == "cot" else {}


def any_spelling(item: Item) -> str:
    """Returns a regular expression that matches any one of the item's options."""
    return "(" + "|".join(re.sub(r"([\\.+*?()|\[\]{}^$])", r"\\\1", name) for name in item.spellings) + ")"


class PlainTask(Task):
    def prompts(self, frame: Frame, context: str, question: str, is_later_turn: bool = False) -> dict[str, str]:
        """Returns each mode's prompt, by its column. A dialogue's later turns do not repeat the context."""
        templates, section = frame.templates, frame.section
        keys = {name: f"{section}{name}.{self.name}" for name in ("task", "answer")}
        values = {name: templates.fill(key) for name, key in keys.items() if templates.has(key)}
        values = {} if is_later_turn else {"context": context, **values, **frame.values}
        if self.picks_one and frame.is_label_only and templates.has(f"{section}label_only"):
            section += "label_only."
        manners = (
            f"{section}manner.{self.name}" if templates.has(f"{section}manner.{self.name}") else f"{section}manner"
        )
        prompts = {}
        for mode, column in PROMPT_COLUMNS.items():
            key, manner = "later_turn" if is_later_turn else "prompt", templates.fill(f"{manners}.{mode}")
            text = templates.fill(section + key, question=question, manner=manner, **values)
            prompts[column] = text.lstrip() if values.get("context") == "" else text
        return prompts

    def grade(self, item: Item, reply: str) -> Score:
        """If the reply lacks a confidence that was asked for, its calibration is 0."""
        answer, confidence, steps = self.read(item, reply)
        failed = self.unanswered(item, UNREADABLE)._replace(confidence=confidence, steps=steps)
        if answer is None:
            return failed
        score = overlap(answer, item.gold)
        calibration = failed.calibration if confidence is None else 1 - abs(confidence - score)
        return Score(score, OK, answer, confidence, steps, calibration)

    def unanswered(self, item: Item, status: str) -> Score:
        return Score(0.0, status, calibration=0.0)

    def write(self, item: Item, answer: Sequence[str], confidence: float, steps: int, has_proof: bool) -> str:
        spelled = dict(zip(item.options, item.spellings, strict=True))
        names = ", ".join(spelled.get(option, option) for option in answer)
        return f"ANSWER: {names}\nCONFIDENCE: {confidence:.2f}\nREASONING_STEPS: {steps}"

    def credit(self, item: Item, answer: Sequence[str]) -> float:
        return overlap(answer, item.gold)

    def grammar_around(self, answer: str, mode: str) -> str:
        return rf"{REASONING[mode]}ANSWER: {answer}\nCONFIDENCE: (0\.[0-9]|1\.0)\nREASONING_STEPS: [0-9]{{1,2}}"

    def schema_around(self, answer: object, mode: str) -> dict[str, object]:
        numbers = {"confidence": {"type": "number"}, "reasoning_steps": {"type": "integer"}}
        return {**reasoning_field(mode), "answer": answer, **numbers}
