"""Writes replies in the form that a prompt asks for, and gives that form as a grammar or a JSON schema."""

import json
import re
from collections.abc import Sequence

from entailbench.answers.registry import ANSWER_TYPES
from entailbench.core.item import FREE_TEXT, VERDICT, Item
from entailbench.core.proof_keys import read_key


def written_reply(item: Item, answer: Sequence[str], confidence: float, steps: int, has_proof: bool = False) -> str:
    """Writes the reply that gives this answer. If a proof is asked for, it is given only if the writer `has_proof`."""
    if item.proof_key:
        key, label = read_key(item.proof_key), f"ANSWER: {answer[0].upper()}"
        if not has_proof or answer != item.gold:
            return label
        if answer == ["true"]:
            return f"{label}\nPROOF: {', '.join(map(str, key.reference)) or 'none'}"
        return label if key.counterexample is None else f"{label}\nCOUNTEREXAMPLE: {key.counterexample}"
    spelled = dict(zip(item.options, item.spellings, strict=True))
    names = ", ".join(spelled[option] for option in answer)
    return f"ANSWER: {names}\nCONFIDENCE: {confidence:.2f}\nREASONING_STEPS: {steps}"


def reference_reply(item: Item) -> str:
    """Writes a right reply to the item's `prompt`."""
    if item.reply_form == VERDICT:
        return item.spellings[item.options.index(item.gold[0])]
    return written_reply(item, item.gold, 1.0, item.depth or 0, has_proof=True)


def reply_grammar(item: Item, mode: str) -> str:
    """Returns a regular expression for the whole reply. It is in the request's key, so an edit voids stored replies."""
    if item.answer_type == FREE_TEXT:
        return r"([^\n]{1,160}\n){1,10}"
    option = "(" + "|".join(re.sub(r"([\\.+*?()|\[\]{}^$])", r"\\\1", name) for name in item.spellings) + ")"
    answer = ANSWER_TYPES[item.answer_type].grammar(option, len(item.spellings))
    reasoning = r"([^\n]{1,240}\n){1,6}" if mode == "cot" else ""
    if item.proof_key:
        proof = r"TRUE\nPROOF: [0-9]{1,4}(, [0-9]{1,4}){0,60}"
        return rf"{reasoning}ANSWER: ({proof}|FALSE(\nCOUNTEREXAMPLE: [^\n]{{1,240}})?)"
    if item.reply_form == VERDICT:
        return f"{reasoning}FINAL_ANSWER: {answer}" if reasoning else answer
    return rf"{reasoning}ANSWER: {answer}\nCONFIDENCE: (0\.[0-9]|1\.0)\nREASONING_STEPS: [0-9]{{1,2}}"


def reply_schema(item: Item, mode: str) -> str | None:
    """Returns a JSON schema for the reply. It is in the request's key, so an edit voids stored replies."""
    if item.answer_type not in ANSWER_TYPES:
        return None
    label = {"type": "string", "enum": list(item.spellings)}
    fields: dict[str, object] = {"reasoning": {"type": "string"}} if mode == "cot" else {}
    if item.proof_key:
        fields |= {"answer": label, "proof": _list_of("integer"), "counterexample": _list_of("string")}
    elif item.reply_form == VERDICT:
        fields |= {"final_answer": label}
    else:
        fields |= {"answer": label if ANSWER_TYPES[item.answer_type].labels else _list_of("string")}
        fields |= {"confidence": {"type": "number"}, "reasoning_steps": {"type": "integer"}}
    return json.dumps({"type": "object", "properties": fields, "required": [*fields], "additionalProperties": False})


def _list_of(kind: str) -> dict[str, object]:
    return {"type": "array", "items": {"type": kind}}
