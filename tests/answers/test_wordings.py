"""Replies as models word them. A reply may go unread, but must never be read as what it does not say."""

import random

import pytest

from entailbench.answers.members import Options
from entailbench.answers.parse import parse_reply
from entailbench.answers.verdicts import read_verdict
from entailbench.tasks.registry import task_of

NAMES = ["Ida", "Joe Park", "Kim"]


def read(kind, text):
    return read_verdict(text) if kind == "verdict" else parse_reply(text, task_of(kind).form, Options(NAMES, NAMES))[0]


@pytest.mark.parametrize(
    ("kind", "text", "answer"),
    [
        ("boolean", "Yes, it is a kind of vessel.", ["true"]),
        ("boolean", "ANSWER: TRUE\n\nWait, that is wrong. The correct answer is FALSE.", ["false"]),
        ("boolean", "ANSWER: TRUE\n\nOops, I skipped a rule, which makes it FALSE", None),
        ("boolean", "TRUE\nFALSE", None),
        ("boolean", "ANSWER: TRUE, or possibly FALSE", None),
        ("boolean", "<|channel|>analysis<|message|>ANSWER: TRUE", None),
        ("boolean", "analysisANSWER: TRUE? No.assistantfinalANSWER: FALSE", ["false"]),
        ("boolean", "ANSWER: FALSE\n\nUser: And Kim?\nANSWER: TRUE", ["false"]),
        ("ternary", "The answer is $\\boxed{\\text{UNKNOWN}}$", ["unknown"]),
        ("ternary", "If Kim were a clerk, the answer is TRUE.", None),
        ("verdict", "FINAL_ANSWER: NO\nHold on. Correction: YES", None),
        ("verdict", "FINAL_ANSWER: <b>No</b>", ["false"]),
        ("set", "### ANSWER: Ida, Kim\n### CONFIDENCE: 1", ["Ida", "Kim"]),
        ("set", "ANSWER:\n- [x] Ida\n- [ ] Kim", ["Ida"]),
        ("set", "ANSWER:\n\u274c Ida\n\u2705 Joe Park", ["Joe Park"]),
        ("set", "ANSWER: Ida, and perhaps Kim", None),
        ("set", "ANSWER: Nobody fits that description", None),
        ("set", '{"people": ["Ida"], "confidence": 1}', None),
        ("set", '{"answer": [], "confidence": 1}', []),
    ],
)
def test_a_reply_is_read_as_it_is_meant_or_not_at_all(kind, text, answer):
    assert read(kind, text) == answer


def test_random_markup_gives_only_what_the_reply_holds():
    pieces = [
        "ANSWER:",
        "FINAL_ANSWER",
        "The answer is ",
        "CONFIDENCE: 1e9",
        "yes",
        "TRUE",
        "not ",
        " or ",
        "Ida",
        "\0",
    ]
    pieces += [
        *"\n\n  ,.:*_`#|{}[]()<>\"'\\$",
        "<think>",
        "</think>",
        '{"answer":',
        "\\boxed{",
        "```",
        "<answer>",
        "- ",
    ]
    rng = random.Random(0)
    for _ in range(3000):
        text = "".join(rng.choices(pieces, k=rng.randint(1, 14)))
        assert read("ternary", text) in (None, ["true"]) and "Kim" not in (read("set", text) or ())
        if "yes" not in text and "TRUE" not in text:
            assert read("boolean", text) is read("verdict", text) is None
