"""One reply's score, by LLM-ORBench's formulas."""

from typing import NamedTuple

from entailbench.parsing.answers import VERDICT, overlap, read_reply
from entailbench.replies import OK, UNREADABLE
from entailbench.tables import Row

TOTALS = ["prompt_tokens", "completion_tokens", "cost_usd"]
COPIED = [
    "question_id",
    "group_id",
    "family",
    "setting",
    "answer_type",
    "evidence",
    "depth",
    "dialogue_id",
    "slices",
    "gold",
    "clean_id",
    "concept_id",
]
ECHOED = ["suite", "part", "model", "mode", "item_id", "repeat", *TOTALS, "seconds"]  # From the reply.
JUDGED_BY = ["answer_type", "gold", "options", "spellings", "reply_form"]
ITEM_COLUMNS = list(dict.fromkeys(["item_id", *COPIED, *JUDGED_BY]))


class Score(NamedTuple):
    status: str
    score: float
    calibration: float | None
    answer: list[str] | None = None
    confidence: float | None = None
    steps: int | None = None
    hallucination: float | None = None


def judge(item: Row, status: str, text: str) -> Score:
    """A reply with no answer scores 0 and stays. So does the calibration of one that withholds its confidence."""
    calibration = None if item["reply_form"] == VERDICT else 0.0
    if status != OK:
        return Score(status, 0.0, calibration)
    answer, confidence, steps = read_reply(item, text)
    if answer is None:
        return Score(UNREADABLE, 0.0, calibration, None, confidence, steps)
    score, hallucination = overlap(answer, item["gold"]), None
    if confidence is not None:
        calibration = 1 - abs(confidence - score)
    if item["answer_type"] == "set" and (given := set(answer)):
        hallucination = len(given.difference(item["gold"])) / len(given)
    return Score(OK, score, calibration, answer, confidence, steps, hallucination)


def score_reply(item: Row, reply: Row) -> Row:
    """A row of the table of scores."""
    known = {name: reply.get(name) for name in ECHOED} | {name: item[name] for name in COPIED}
    return known | judge(item, reply["status"], reply["text"])._asdict()
