"""Scores one reply, by LLM-ORBench's formulas."""

from entailbench.answers.citations import with_fields_apart
from entailbench.answers.members import Options
from entailbench.answers.parse import Parsed, parse_reply
from entailbench.answers.registry import ANSWER_TYPES
from entailbench.answers.verdicts import read_verdict
from entailbench.core.item import VERDICT, Item
from entailbench.core.proof_keys import read_key
from entailbench.core.reply import OK, UNGRADED, UNREADABLE, Score

# The fields of an item that scoring reads.
SCORED_BY = ["answer_type", "gold", "options", "spellings", "reply_form", "proof_key"]


def read_reply(item: Item, text: str) -> Parsed:
    if item.reply_form == VERDICT:
        return Parsed(read_verdict(text), None, None)
    answer_type = ANSWER_TYPES[item.answer_type]
    if answer_type.labels:
        return parse_reply(text, answer_type)
    return parse_reply(text, answer_type, Options(item.options, item.spellings))


def _score_proof(item: Item, key: str, text: str, status: str) -> Score:
    """A right label earns what its proof does. `proof_valid` is None for a no that needs no counterexample."""
    from entailbench.answers import proofs  # Only a proof needs the reasoners.
    from entailbench.logic.hermit.reasoner import Undecided

    answer = parse_reply(with_fields_apart(text), ANSWER_TYPES[item.answer_type]).answer if status == OK else None
    if answer != item.gold:
        is_due = item.gold == ["true"] or read_key(key).counterexample is not None
        return Score(0.0, status if answer or status != OK else UNREADABLE, answer, proof_valid=0.0 if is_due else None)
    try:
        score, is_valid, note = proofs.grade(key, answer == ["true"], text)
    except Undecided:
        return Score(0.0, UNGRADED, answer, proof_note="HermiT could not decide whether the statements prove it.")
    return Score(score, OK, answer, proof_valid=None if is_valid is None else float(is_valid), proof_note=note)


def score_reply(item: Item, text: str, status: str = OK) -> Score:
    """Scores a reply. With no answer it scores 0. If it lacks a confidence that was asked for, its calibration is 0."""
    if item.proof_key:
        return _score_proof(item, item.proof_key, text, status)
    calibration = None if item.reply_form == VERDICT else 0.0
    if status != OK:
        return Score(0.0, status, calibration=calibration)
    answer, confidence, steps = read_reply(item, text)
    if answer is None:
        return Score(0.0, UNREADABLE, None, confidence, steps, calibration)
    answer_type = ANSWER_TYPES[item.answer_type]
    score = answer_type.score(answer, item.gold)
    if confidence is not None:
        calibration = 1 - abs(confidence - score)
    return Score(score, OK, answer, confidence, steps, calibration, answer_type.hallucination(answer, item.gold))
