"""The fields that YES or NO items share, and the prompts of items whose whole reply is YES or NO."""

from typing import Any

from entailbench.core.item import BOOLEAN, PROMPT_COLUMNS, VERDICT
from entailbench.wording.templates import Templates


def yes_no_fields() -> dict[str, Any]:
    return {"answer_type": BOOLEAN, "options": ["true", "false"], "spellings": ["YES", "NO"]}


def verdict_fields(is_yes: bool, is_stated: bool = False) -> dict[str, Any]:
    """Returns the answer's fields for an item that asks for a bare YES or NO."""
    labels = {"gold": ["true" if is_yes else "false"], "stated": ["true" if is_stated else "false"]}
    return {**yes_no_fields(), **labels, "reply_form": VERDICT}


def verdict_prompts(templates: Templates, context: str, question: str, turn: int) -> dict[str, Any]:
    """Returns each mode's prompt. A dialogue's later turns follow its first, so they do not repeat the context."""
    prompts = {}
    for mode, column in PROMPT_COLUMNS.items():
        values = {"question": question, "manner": templates.fill(f"manner.{mode}")}
        if turn:
            prompts[column] = templates.fill("later_turn", **values)
        else:
            prompts[column] = templates.fill("prompt", context=context, **values).lstrip()
    return prompts
