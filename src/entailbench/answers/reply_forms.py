"""Writes replies in the form that a prompt asks for, and gives that form as a grammar."""

import re
from collections.abc import Sequence

from entailbench.answers.registry import ANSWER_TYPES
from entailbench.core.item import FREE_TEXT, VERDICT, Item


def written_reply(item: Item, answer: Sequence[str], confidence: float, steps: int) -> str:
    """Writes the three-line reply that gives this answer."""
    spelled = dict(zip(item.options, item.spellings, strict=True))
    names = ", ".join(spelled[option] for option in answer)
    return f"ANSWER: {names}\nCONFIDENCE: {confidence:.2f}\nREASONING_STEPS: {steps}"


def reference_reply(item: Item) -> str:
    """Writes a right reply to the item's `prompt`."""
    if item.reply_form == VERDICT:
        return item.spellings[item.options.index(item.gold[0])]
    return written_reply(item, item.gold, 1.0, item.depth or 0)


def reply_grammar(item: Item, mode: str) -> str:
    """Returns a regular expression for the whole reply. It is in the request's key, so an edit voids stored replies."""
    if item.answer_type == FREE_TEXT:
        return r"([^\n]{1,160}\n){1,10}"
    option = "(" + "|".join(re.sub(r"([\\.+*?()|\[\]{}^$])", r"\\\1", name) for name in item.spellings) + ")"
    answer = ANSWER_TYPES[item.answer_type].grammar(option, len(item.spellings))
    reasoning = r"([^\n]{1,240}\n){1,6}" if mode == "cot" else ""
    if item.reply_form == VERDICT:
        return f"{reasoning}FINAL_ANSWER: {answer}" if reasoning else answer
    return rf"{reasoning}ANSWER: {answer}\nCONFIDENCE: (0\.[0-9]|1\.0)\nREASONING_STEPS: [0-9]{{1,2}}"
