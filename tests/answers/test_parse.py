import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from entailbench.answers.members import Options
from entailbench.answers.parse import Parsed, parse_reply
from entailbench.tasks.registry import task_of

PEOPLE = ["Ann Lee", "Ann Lee (1)", "Bo", "Rock and Roll", "Individual1", "Individual12", "St. Ives"]
IRIS = ["http://a.org/x#ann", "http://a.org/x#bo", "http://b.org/bo", "http://a.org/x#a,b"]
SPELLED = [":ann", ":bo", "ns1:bo", "<http://a.org/x#a,b>"]


def parsed(reply, answer_type, *options):
    return parse_reply(reply, task_of(answer_type).form, *options)


def test_real_replies_are_read_as_labelled(data):
    cases = [json.loads(line) for line in (data / "orbench/reply-cases.jsonl").read_text().splitlines()]
    assert cases
    for case in cases:
        answer = [str(case["answer"]).lower()] if isinstance(case["answer"], bool) else case["answer"]
        assert parsed(case["reply"], case["answer_type"]) == Parsed(answer, case["confidence"], case["steps"]), case


@pytest.mark.parametrize(
    "reply",
    [
        "ANSWER: FALSE\nCONFIDENCE: 0.85\nREASONING_STEPS: 3",
        "**ANSWER:** FALSE\n**CONFIDENCE:** 85%\n**REASONING_STEPS:** 3",
        "- **Answer**: **False**\r\n- **Confidence**: 85 %\r\n- **Reasoning steps**: 3",
        "ANSWER: FALSE CONFIDENCE: 0.85 REASONING_STEPS: 3",
        "ANSWER: FALSE, CONFIDENCE: .85, REASONING_STEPS: 3.",
        "ANSWER: FALSE | CONFIDENCE: 0,85 | REASONING\\_STEPS: 3",
        "<think>ANSWER: TRUE\nCONFIDENCE: 0.1</think>ANSWER: FALSE\nCONFIDENCE: 85/100\nREASONING_STEPS: 3",
        "So ANSWER: TRUE?</think>\nANSWER: Not true\nCONFIDENCE: 0.85\nREASONING_STEPS: 3",
        '```json\n{"answer": false, "confidence": 0.85, "reasoning_steps": 3}\n```',
        "```\nANSWER: <FALSE>\nCONFIDENCE: 0.85\nREASONING_STEPS: 3\n```",
        "ANSWER: FALSE\nCONFIDENCE: 0.85. That is high.\nREASONING_STEPS: 3\n\nIf the answer is TRUE, I erred.",
        "ANSWER: FALSE\nCONFIDENCE: 0.85\nREASONING_STEPS: 3\n\nOne might think the correct answer is TRUE, but no.",
        "ANSWER: FALSE\nCONFIDENCE: 0.85\nREASONING_STEPS: 3\nExplanation of the answer: is it stated? Answer: yes.",
        "ANSWER: TRUE\nCONFIDENCE: 0.85\nREASONING_STEPS: 3\n\nWait, that's wrong. The answer is FALSE.",
        "We check whether the answer is TRUE.\n\n$\\boxed{\\text{FALSE}}$\nCONFIDENCE: 0.85\nREASONING_STEPS: 3",
        "### Answer\nFalse\n### Confidence: 0.85\n### Reasoning steps: 3",
        "ANSWER: TRUE\nWait.\nANSWER: FALSE because Bo is no cat\nCONFIDENCE: 0.85\nREASONING_STEPS: 3",
        "ANSWER: FALSE\nCONFIDENCE: 0.85\nREASONING_STEPS: 3\n\nANSWER: <TRUE or FALSE>",
    ],
)
def test_the_format_may_be_dressed_up(reply):
    assert parsed(reply, "boolean") == Parsed(["false"], 0.85, 3)


@pytest.mark.parametrize(
    "reply",
    [
        "",
        "ANSWER: TRUE or FALSE",
        "ANSWER: FALSE or TRUE",
        "ANSWER: untrue",
        "ANSWER: not false",
        "ANSWER: UNKNOWN",
        "ANSWER: TRUE is wrong",
        "ANSWER: True? No.",
        "ANSWER: No information is given",
        "It is not true that I can tell.",
        "Yes, Ann is a parent, but not a mother. So the statement is FALSE.",
        "No-one is stated to be her aunt, but by rule 3 Isaura is.",
        "I don't think the answer is TRUE.",
        "<think>ANSWER: TRUE",
        "ANSWER: TRUE\n\nOn reflection:\nANSWER: I cannot tell",
    ],
)
def test_a_doubtful_label_is_unreadable(reply):
    assert parsed(reply, "boolean").answer is None


def test_ternary_has_unknown_and_cannot_place_not_true():
    assert parsed("ANSWER: Unknown.", "ternary").answer == ["unknown"]
    assert parsed("ANSWER: not true", "ternary").answer is None
    assert parsed("ANSWER: No, it cannot be determined", "ternary").answer is None


@pytest.mark.parametrize("text", ["85", "1.5", "120%", "-0.2", "high", "1e-3", "3/0"])
def test_a_confidence_with_no_clear_scale_is_not_read(text):
    assert parsed(f"ANSWER: TRUE\nCONFIDENCE: {text}", "boolean") == Parsed(["true"], None, None)


@pytest.mark.parametrize(
    ("written", "members"),
    [
        ("ann_lee, BO.", ["Ann Lee", "Bo"]),
        ("Ann Lee (1); Bo (her son)", ["Ann Lee (1)", "Bo"]),
        ("Bo and Ann Lee", ["Bo", "Ann Lee"]),
        ("Bo, and Rock and Roll", ["Bo", "Rock and Roll"]),
        ("\n- Bo\n- **St. Ives**", ["Bo", "St. Ives"]),
        ("\n1. Bo\n2. Ann Lee", ["Bo", "Ann Lee"]),
        ("\n- Bo\n\n- Ann Lee\n\n- Zed", ["Bo", "Ann Lee", "Zed"]),
        ("Bo\nAnn Lee", ["Bo", "Ann Lee"]),
        ("Ann Lee, Bo. Both follow from rule 2, I think.", ["Ann Lee", "Bo"]),
        ("The individuals are: Bo, St. Ives and Rock and Roll", ["Bo", "St. Ives", "Rock and Roll"]),
        ("\n- Bo: by rule 1\n- Ann Lee - stated", ["Bo", "Ann Lee"]),
        ("\\boxed{\\text{Bo}, \\text{Ann Lee}}", ["Bo", "Ann Lee"]),
        ("Bo\n\nThe final answer is based on transitivity.", ["Bo"]),
        ("None of them", []),
        ("Individual12", ["Individual12"]),
        ("Ann, Bo, Bo", ["Ann", "Bo"]),
        ("Bo\nThis is what follows from the facts.", ["Bo"]),
        ("No individuals", []),
        ("I cannot tell from this.", None),
    ],
)
def test_members_match_whole_names(written, members):
    assert parsed(f"ANSWER: {written}\nCONFIDENCE: 1", "set", Options(PEOPLE, PEOPLE)).answer == members


@pytest.mark.parametrize(
    ("written", "members"),
    [
        (", ".join(SPELLED), IRIS),
        ("ann, <http://b.org/bo>, http://a.org/x#bo", [IRIS[0], IRIS[2], IRIS[1]]),
        ("bo", ["bo"]),
        ("?x = :ann, ?x = :bo", IRIS[:2]),
        (":ann :bo", IRIS[:2]),
    ],
)
def test_formal_members_become_full_iris_unless_ambiguous(written, members):
    assert parsed(f"ANSWER: {written}", "set", Options(IRIS, SPELLED)).answer == members


def test_names_that_look_like_the_format_are_still_names():
    names = ["CONF 2024", "The answer is blowing", "<http://a.org/q?answer=1>", ":a__", ":a", "<http://a.org/a*b>"]
    reply = f"ANSWER: {', '.join(names)}\nCONFIDENCE: 1"
    assert parsed(reply, "set", Options(names, names)) == Parsed(names, 1, None)


PIECES = [
    "ANSWER:",
    "CONFIDENCE:",
    "TRUE",
    "\n",
    " ",
    ",",
    "{",
    '"',
    "}",
    "<",
    ">",
    "[",
    "Bo",
    " and ",
    "1",
    ".",
    "%",
    "-",
]


@given(st.lists(st.sampled_from(PIECES) | st.text(max_size=3)).map("".join), st.sampled_from(["boolean", "set"]))
def test_no_reply_breaks_the_parser(reply, answer_type):
    confidence = parsed(reply, answer_type, Options(PEOPLE, PEOPLE)).confidence
    assert confidence is None or 0 <= confidence <= 1
