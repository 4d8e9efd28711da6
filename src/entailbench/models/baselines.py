"""Answers that take no reasoning. They are written as replies, and go through the same parser as any model's."""

from collections.abc import Sequence

from entailbench import seeds
from entailbench.models.prior import Prior
from entailbench.models.reply import OK, Reply
from entailbench.tables import Row

COLUMNS = [
    *("item_id", "group_id", "setting", "answer_type", "subject", "predicate", "object"),
    *("gold", "options", "spellings", "stated"),
]


def baseline_replies(strategy: str, everything: Sequence[Row], asked: Sequence[Row], seed: int) -> list[Reply]:
    prior = Prior(everything) if strategy == "prior" else None
    replies = []
    for item in asked:
        answer, confidence = prior.guess(item) if prior else _guess(strategy, item, seed)
        spelled = dict(zip(item["options"], item["spellings"], strict=True))
        names = ", ".join(spelled[member] for member in answer)
        replies.append(Reply(OK, f"ANSWER: {names}\nCONFIDENCE: {confidence:.2f}\nREASONING_STEPS: 0"))
    return replies


def _guess(strategy: str, item: Row, seed: int) -> tuple[list[str], float]:
    is_set, options = item["answer_type"] == "set", item["options"]
    if strategy == "random":
        rng = seeds.generator("random", seed, item["item_id"])
        if is_set:
            return [option for option in options if rng.random() < 0.5], 0.5
        return [rng.choice(options)], 1 / len(options)
    answers = {
        "oracle": item["gold"],
        "lookup": item["stated"],
        "always_true": options if is_set else ["true"],
        "always_false": [] if is_set else ["false"],
    }
    return answers[strategy], 1.0
