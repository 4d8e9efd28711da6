import pytest

from entailbench.answers.verdicts import read_verdict

YES = [
    "YES",
    "yes.",
    "**Yes**, it is chaotic.",
    "Yes, there is no attractor.",
    "True",
    "YES (both are NO)",
    "Yes. For both systems the answer is no, so they are alike.",
    "Yes.\n- Deterministic: yes\n- Random: no",
    "Yes. I previously said NO, which was a mistake.",
    "Yes \u2705",
    "\u201cYES\u201d",
    "FINAL_ANSWER: The answer is YES.",
    "ANSWER: YES\nCONFIDENCE: 0.50\nREASONING_STEPS: 0",
    "No. Wait, it has a positive exponent. Yes.",
    "FINAL_ANSWER: NO\nOn reflection that is wrong.\nFINAL_ANSWER: YES",
    "FINAL_ANSWER: YES\n\nNo other answer fits.",
    "I will end with FINAL_ANSWER: YES or FINAL_ANSWER: NO.\nIt is.\n**FINAL\\_ANSWER:** yes",
    "Final answer: $\\boxed{\\text{YES}}$",
    "## Final Answer\n\nYES",
    '{"final_answer": "YES"}',
    "<think>NO. FINAL_ANSWER: NO</think>\nYES",
    "It is chaotic, so the answer is yes.",
    "Yes.\n1. Chaotic: true\n2. Random: false",
]
NO = [
    "NO",
    "No, it is nonlinear but periodic.",
    "no",
    "It is nonlinear. But is it chaotic? No.",
    "NO\n\nAt r = 4 the answer would be yes, but not here.",
    "NO. A YES would require a strange attractor.",
    "1. Chaotic: yes.\n2. Rule 1 excludes it.\nThe answer to the question is no.",
    "Step 1: Is it chaotic? Yes.\nThus the correct response is no.",
    "It is periodic, and so: NO",
    "The answer is NO because the converse fails.",
    "Step 1: is it sensitive? Yes.\nStep 2: is it bounded? No.\nFINAL_ANSWER: NO",
    "<answer>No</answer>",
    "FINAL_ANSWER: FALSE",
]
NEITHER = [
    "",
    "Nonlinear",
    "I do not know",
    "I do not know.",
    "No idea.",
    "Not sure",
    "There is no way to tell.",
    "No one knows.",
    "Yesterday's notes are unknown to me.",
    "YES or NO",
    "It depends: YES for r=4, NO for r=2.",
    "Yes. Is it random? No.",
    "Is it chaotic?\nYes.\nSo it cannot be periodic.",
    "Yes and no.",
    "I cannot say YES.",
    "I cannot answer with a simple yes or no.",
    "Yes, at first sight.\nFINAL_ANSWER: UNKNOWN",
    "FINAL_ANSWER: Nonlinear",
    "FINAL_ANSWER: No idea",
    "<think>So YES.",
]


@pytest.mark.parametrize(
    ("reply", "expected"),
    [(reply, label) for replies, label in ((YES, ["true"]), (NO, ["false"]), (NEITHER, None)) for reply in replies],
)
def test_the_last_explicit_answer_wins(reply, expected):
    assert read_verdict(reply) == expected
