"""The reward: a pure function of two strings, so that it can be stored in any data set and run in any worker."""

import json
from collections.abc import Iterable, Iterator

from entailbench.core.errors import UserError
from entailbench.core.item import PROMPT_COLUMNS, SET, Item, partial_item
from entailbench.tasks.registry import SCORED_BY, score_reply

LONGEST_REPLY = 500_000  # In characters. No model's window holds a longer one, so it is not read.


def task_of(item: Item) -> str:
    """Returns all that `reward` must know of an item. It holds the answer, so never show it to the model."""
    return json.dumps({name: getattr(item, name) for name in SCORED_BY}, separators=(",", ":"))


def reward(task: str, reply: str | None) -> float:
    """Returns the reply's score, from 0 to 1. A set earns only what it scores above naming every option."""
    if not reply or len(reply) > LONGEST_REPLY:
        return 0.0
    item = partial_item(json.loads(task))
    score = score_reply(item, reply).score
    if item.answer_type != SET or score == 1:
        return score
    by_naming_all = len(item.gold) / len(item.options)
    return max(0.0, (score - by_naming_all) / (1 - by_naming_all)) if by_naming_all < 1 else 0.0


def prompted(items: Iterable[Item], mode: str) -> Iterator[tuple[Item, str]]:
    """Yields each item with its prompt. A dialogue's later turns are left out, as they need the earlier replies."""
    if mode not in PROMPT_COLUMNS:
        raise UserError(f"The mode must be {' or '.join(PROMPT_COLUMNS)}, and not {mode}.")
    for item in (item for item in items if not (item.dialogue_id and item.turn)):
        if not (prompt := getattr(item, PROMPT_COLUMNS[mode])):
            raise UserError(f"{item.item_id} has no prompt, so it cannot be trained on.")
        yield item, prompt
