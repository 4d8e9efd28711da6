"""No reply, however odd, raises in the parser, the grader or the reward."""

import json
import math

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support.projects import ROOT

import entailbench
from entailbench.answers.members import Options
from entailbench.answers.parse import parse_reply
from entailbench.tasks.registry import task_of

NAMES = ["Ida Vance", "Omar Lind", "Pia Roth"]
PIECES = [
    *("ANSWER:", "CONFIDENCE:", "REASONING_STEPS:", "PROOF:", "COUNTEREXAMPLE:", "FINAL_ANSWER:", "TRUE", "no", "YES"),
    *(
        '{"answer":',
        "{'answer':",
        '"proof":',
        "<think>",
        "</think>",
        "\\boxed{",
        "```",
        "1e999",
        "nan",
        "1/0",
        "²",
        "٣",
    ),
    *(
        "9" * 5000,
        "[" * 1200,
        "]" * 1200,
        "(" * 300,
        '{"value":' * 400,
        "}" * 400,
        "1-99999999999",
        " and ",
        "\0",
        "\ud800",
    ),
    *"[]{}(),;:|-.*\"'\n 1",
]


@pytest.fixture(scope="module")
def items():
    suites = [
        {"kind": "generated", "levels": 1, "sample": 4, **keys}
        for keys in ({}, {"answers": "proof"}, {"label_only": True}, {"answers": "choice"})
    ]
    suites.append({"kind": "rules", "source": ROOT / "resources/chaos", "sample": 24, "answers": "proof"})
    every = (item for suite in suites for item in entailbench.prepare(suite).items())
    return list(
        {(item.answer_type, item.reply_form, item.family, item.gold == ["true"]): item for item in every}.values()
    )


@settings(max_examples=300)
@given(st.lists(st.sampled_from(PIECES) | st.text(max_size=3), max_size=12), st.data())
def test_any_reply_gets_a_score(items, pieces, data):
    item = data.draw(st.sampled_from(items))
    cut = data.draw(st.integers(0, len(item.reference_reply)))
    for reply in ("".join(pieces), item.reference_reply[:cut] + "".join(pieces) + item.reference_reply[cut:]):
        score = entailbench.score(item, reply)
        assert 0 <= score.score <= 1 and math.isfinite(score.confidence or 0) and (score.steps or 0) < 2**31


def test_a_deeply_nested_answer_is_unreadable(items):
    for item in items:
        assert entailbench.score(item, f'{{"answer": {"[" * 900}{"]" * 900}}}').status == "unreadable"


@pytest.mark.parametrize(
    ("answer_type", "reply", "expected"),
    [
        ("set", "ANSWER:\nIda Vance\nPia Roth\nEach follows from one rule.", NAMES[::2]),
        ("set", "ANSWER:\n- Ida Vance\nRuled out:\n- Omar Lind", NAMES[:1]),
        ("set", "ANSWER: 1) Ida Vance 2) Omar Lind 3) Pia Roth", NAMES),
        ("set", json.dumps({"answer": [NAMES[:2]]}), NAMES[:2]),
        ("boolean", "ANSWER: FALSE, provided that they differ. Otherwise TRUE.", None),
        ("boolean", "ANSWER: TRUE, assuming that the rules hold.", ["true"]),
        ("boolean", "<|channel>thought\nANSWER: FALSE? No.<channel|>TRUE", ["true"]),
        ("boolean", "<|channel>thought\nANSWER: FALSE\nor is it", None),
    ],
)
def test_a_reply_is_read_as_its_writer_meant_it(answer_type, reply, expected):
    assert parse_reply(reply, task_of(answer_type).form, Options(NAMES, NAMES)).answer == expected
