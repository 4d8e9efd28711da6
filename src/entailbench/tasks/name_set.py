"""The task that asks an open goal: which names does a fact hold of?"""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, Any

from entailbench.core.item import SET, Item
from entailbench.core.reply import Score
from entailbench.tasks.plain import PlainTask, any_spelling

if TYPE_CHECKING:
    from entailbench.problems.problem import Problem
    from entailbench.wording.setting import Setting


def named_fields(problem: Problem, spell: Callable[[Any], tuple[str, str]]) -> dict[str, Any]:
    """Returns the `gold`, `stated`, `options` and `spellings` of an item whose options are its open goal's names."""
    named = {fact: spell(fact) for fact in problem.goal.facts}

    def values(facts: Iterable[Any]) -> list[str]:
        return sorted(named[fact][0] for fact in facts)

    return {
        "gold": values(problem.answer.proved),
        "stated": values(problem.stated),
        "options": values(named),
        "spellings": [spelling for _, spelling in sorted(named.values())],
    }


class SetTask(PlainTask):
    name, title = SET, "open"

    def pose(self, problem: Problem, setting: Setting) -> Item | None:
        if not (problem.goal.is_open and setting.spell):
            return None
        prompts = self.prompts(setting.frame, setting.context, setting.question)
        return self.item(problem, setting, **named_fields(problem, setting.spell), **prompts)

    def grade(self, item: Item, reply: str) -> Score:
        """Adds the hallucination, which is the share of the answer that is wrong."""
        score = super().grade(item, reply)
        names = set(score.answer or ())
        return score._replace(hallucination=len(names.difference(item.gold)) / len(names)) if names else score

    def grammar(self, item: Item, mode: str) -> str:
        name, most_further = any_spelling(item), max(len(item.spellings) - 1, 0)
        return self.grammar_around(f"{name}(, {name}){{0,{most_further}}}", mode)

    def schema(self, item: Item, mode: str) -> dict[str, object]:
        return self.schema_around({"type": "array", "items": {"type": "string"}}, mode)
