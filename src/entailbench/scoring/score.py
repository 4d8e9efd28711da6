"""One reply's score, by LLM-ORBench's formulas."""

from entailbench.models.reply import OK
from entailbench.scoring.members import Options
from entailbench.scoring.parse import parse_reply
from entailbench.tables import Row

UNREADABLE = "unreadable"
USAGE = ["prompt_tokens", "completion_tokens", "cost_usd", "seconds"]
COPIED = ["group_id", "family", "setting", "answer_type", "evidence", "depth"]
ITEM_COLUMNS = ["item_id", *COPIED, "gold", "options", "spellings"]


def score_reply(item: Row, reply: Row) -> Row:
    """A reply with no answer scores 0 and stays. So does the calibration of one with no confidence."""
    row = {name: reply[name] for name in ("suite", "part", "model", "mode", "item_id", "status")}
    row |= {name: reply.get(name) for name in ("repeat", *USAGE)}
    row |= {name: item[name] for name in COPIED} | {"score": 0.0, "calibration": 0.0}
    if reply["status"] != OK:
        return row
    is_set = item["answer_type"] == "set"
    parsed = parse_reply(
        reply["text"], item["answer_type"], Options(item["options"], item["spellings"]) if is_set else None
    )
    row |= {"answer": parsed.answer, "confidence": parsed.confidence, "steps": parsed.steps}
    if parsed.answer is None:
        return row | {"status": UNREADABLE}
    given, gold = set(parsed.answer), set(item["gold"])
    row["score"] = len(given & gold) / len(given | gold) if given | gold else 1.0
    if parsed.confidence is not None:
        row["calibration"] = 1 - abs(parsed.confidence - row["score"])
    if is_set and given:
        row["hallucination"] = len(given - gold) / len(given)
    return row
