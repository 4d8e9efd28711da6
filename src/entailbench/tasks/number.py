"""The task `number`, which asks for an exact amount. Its `options` serve the guessers, and no prompt shows them."""

from __future__ import annotations

from typing import TYPE_CHECKING

from entailbench.answers.amounts import read_amount
from entailbench.answers.cleaning import without_markup, without_thinking
from entailbench.answers.parse import Parsed, parse_reply
from entailbench.answers.steps import answer_line
from entailbench.core.item import AMOUNT, Item
from entailbench.tasks.name_set import named_fields
from entailbench.tasks.plain import PlainTask

if TYPE_CHECKING:
    from entailbench.problems.problem import Problem
    from entailbench.wording.setting import Setting

SHORT_REPLY = 8  # In words. A reply of no more may be the bare answer.


class NumberTask(PlainTask):
    name, picks_one = AMOUNT, True

    def pose(self, problem: Problem, setting: Setting) -> Item | None:
        if not (problem.goal.is_amount and setting.spell):
            return None
        prompts = self.prompts(setting.frame, setting.context, setting.question)
        return self.item(problem, setting, **named_fields(problem, setting.spell), **prompts)

    def read(self, item: Item, reply: str) -> Parsed:
        line, whole = answer_line(reply), without_markup(without_thinking(reply)).strip()
        opening = whole.partition("\nCONFIDENCE")[0]
        amount = read_amount(line or (opening if len(opening.split()) <= SHORT_REPLY and ":" not in opening else ""))
        return parse_reply(reply, self.form)._replace(answer=None if amount is None else [amount])

    def grammar(self, item: Item, mode: str) -> str:
        return self.grammar_around(r"-?[0-9]{1,12}(\.[0-9]{1,6})?", mode)

    def schema(self, item: Item, mode: str) -> dict[str, object]:
        return self.schema_around({"type": "number"}, mode)
