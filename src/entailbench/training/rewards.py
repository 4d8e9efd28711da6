"""The reward: a pure function of two strings, so that it can be stored in any data set and run in any worker."""

import json
import re
from collections.abc import Iterable, Iterator
from typing import Any

from entailbench.answers.cleaning import has_ended_thinking, is_still_thinking, without_markup
from entailbench.core.errors import UserError
from entailbench.core.item import INQUIRY, PROMPT_COLUMNS, SET, Item, partial_item
from entailbench.tasks.registry import SCORED_BY, score_reply

LONGEST_REPLY = 500_000  # In characters. No model's window holds a longer one, so it is not read.
_ENDING = re.compile(r"(?<!\.)\.$|[!)\]}>\"`]$|^[\d\W]*$|^\W*none\W*$")  # That of a sentence, or a line with no prose.
_FIELD = re.compile(r"\W*(?:[A-Z_ ]+|(?i:answer|confidence|proof|counterexample|remove|reasoning.steps)):")


def task_of(item: Item, thinks: bool = False) -> str:
    """Returns all that `reward` must know of an item. It holds the answer, so never show it to the model.

    `thinks` says that the chat template opens the model's thinking, so that a reply which does not end it was cut off.
    """
    fields = {name: getattr(item, name) for name in SCORED_BY} | ({"thinks": True} if thinks else {})
    return json.dumps(fields, separators=(",", ":"))


def _is_cut_off(item: Item, reply: str, thinks: bool) -> bool:
    """Says whether the reply stops within its thinking. If it has no tags, the sign is a stop in mid-sentence."""
    if is_still_thinking(reply) or has_ended_thinking(reply) or thinks:
        return is_still_thinking(reply) or not has_ended_thinking(reply)
    last_line = without_markup(reply).strip().rpartition("\n")[2].strip()
    if _ENDING.search(last_line) or _FIELD.match(last_line):
        return False
    return not set(item.options).intersection(score_reply(item, last_line).answer or ())


def reward(task: str, reply: str | None) -> float:
    """Returns the reply's score, from 0 to 1. A set earns only what it scores above naming every option."""
    if not reply or len(reply) > LONGEST_REPLY:
        return 0.0
    fields = json.loads(task)
    thinks, item = fields.pop("thinks", False), partial_item(fields)
    if _is_cut_off(item, reply, thinks):
        return 0.0
    score = score_reply(item, reply).score
    if item.answer_type != SET or score == 1:
        return score
    by_naming_all = len(item.gold) / len(item.options)
    return max(0.0, (score - by_naming_all) / (1 - by_naming_all)) if by_naming_all < 1 else 0.0


def step_rewards(task: str, reply: str | None) -> list[float]:
    """Returns 1 or 0 for each step of a derivation, in order. The list is empty for any other task."""
    fields = json.loads(task)
    is_thinking = fields.pop("thinks", False) and not has_ended_thinking(reply or "")
    if not reply or len(reply) > LONGEST_REPLY or is_thinking:
        return []
    return score_reply(partial_item(fields), reply).step_scores or []


def prompted(items: Iterable[Item], mode: str) -> Iterator[tuple[Item, str]]:
    """Yields each item with its prompt. A dialogue's later turns are left out, as they need the earlier replies."""
    if mode not in PROMPT_COLUMNS:
        raise UserError(f"The mode must be {' or '.join(PROMPT_COLUMNS)}, and not {mode}.")
    for item in (item for item in items if not (item.dialogue_id and item.turn)):
        if item.answer_type == INQUIRY:
            raise UserError(f"{item.item_id} takes several turns. Train on it through entailbench.training.Inquiry.")
        if not (prompt := getattr(item, PROMPT_COLUMNS[mode])):
            raise UserError(f"{item.item_id} has no prompt, so it cannot be trained on.")
        yield item, prompt


def labels_of(item: Item) -> dict[str, Any]:
    """Returns the columns that say what sort of problem a row has. The skill of any other kind's item is its family."""
    return {"skill": item.family, "level": item.level, "structure": item.structure, "chance": item.chance}
