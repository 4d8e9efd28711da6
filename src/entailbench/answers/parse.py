"""Reads a reply's answer, confidence and steps. When in doubt it reads nothing, since a guess would be scored."""

import re
from functools import lru_cache
from typing import NamedTuple

from entailbench.answers.cleaning import without_markup, without_thinking
from entailbench.answers.fields import (
    ANSWER,
    CONFIDENCE,
    MENTION,
    STATEMENT,
    STEPS,
    TEXTS_REMEMBERED,
    Field,
    fields_of,
    questions_of,
)
from entailbench.answers.form import AnswerForm
from entailbench.answers.labels import is_taken_back
from entailbench.answers.members import Options

# The format's own placeholder, which models often repeat before or after their answer.
_PLACEHOLDER = re.compile(
    r"\W*(?:true|yes)\s*(?:,|/|\||or)\s*(?:false|no(?![ \t]+\w))\b|\s*<[^<>]*\b(?:names|separated)\b[^<>]*>", re.I
)
_NUMBER = r"[\s\[(<\"'~≈]*(\d+(?:[.,]\d+)?|\.\d+)"
_NO_OPTIONS = Options()
LONGEST_NUMBER = 200  # Only this much of a field is searched for a number or the placeholder.


class Parsed(NamedTuple):
    """What was read from a reply. `answer` is None if it is unreadable, and empty if the reply gives the empty set."""

    answer: list[str] | None
    confidence: float | None
    steps: int | None


def parse_reply(reply: str, form: AnswerForm, options: Options = _NO_OPTIONS) -> Parsed:
    """Drops the thinking and the markup, finds the fields, and matches the answer to the options."""
    first = None
    for text in questions_of(without_markup(options.with_placeholders(without_thinking(reply)))):
        fields = fields_of(text)
        confidences = [_confidence(field.text[:LONGEST_NUMBER]) for field in fields if field.label == CONFIDENCE]
        steps = [_steps(field.text[:LONGEST_NUMBER]) for field in fields if field.label == STEPS]
        parsed = Parsed(
            _answer(fields, form, options, is_cut=text.rstrip().endswith(("...", "…"))),
            next((value for value in reversed(confidences) if value is not None), None),
            next((value for value in reversed(steps) if value is not None), None),
        )
        if parsed.answer is not None or any(field.label == ANSWER for field in fields):
            return parsed
        first = first or parsed
    return first or Parsed(None, None, None)


def _answer(fields: list[Field], form: AnswerForm, options: Options, is_cut: bool) -> list[str] | None:
    """Finds the answer among the reply's fields. `is_cut` says that the reply breaks off with an ellipsis."""
    answers: list[list[str] | None] = []
    statements: list[list[str] | None] = []
    since: list[str] = []  # The text from the last answer on.
    for field, following in zip(fields, [*fields[1:], None], strict=True):
        text, given = field.text.strip(), len(answers)
        if _PLACEHOLDER.match(text[:LONGEST_NUMBER]):
            continue
        answer = form.read(field.text, options) if field.label in (MENTION, STATEMENT) else None
        if answer and (form.labels or all(map(options.is_option, answer))):
            (answers if field.label == MENTION else statements).append(answer)
        # A blank field means the empty set only where the reply goes on to its confidence.
        is_given = text or (not form.labels and following and following.label == CONFIDENCE)
        if field.label == ANSWER and is_given:
            answers.append(form.read(field.text, options))
        if len(answers) > given:
            since.clear()
        since.append(text)
    if answers:
        if form.labels and answers[-1] and is_taken_back("\n".join(since), answers[-1][0]):
            return None
        # The last answer stands, unless the reply breaks off while it is still changing its mind.
        return None if is_cut and any(answer not in (None, answers[-1]) for answer in answers) else answers[-1]
    opening = fields[0].text.lstrip(": ")
    if is_cut or opening.lstrip().startswith("ANSW") or any(field.label == ANSWER for field in fields):
        return None
    # With no answer in so many words, all that the reply does say must agree.
    first = form.read_opening(opening, options, len(fields) > 1 and fields[1].label == CONFIDENCE)
    said = [answer for answer in (first, *statements) if answer is not None]
    return said[0] if said and all(answer == said[0] for answer in said) else None


@lru_cache(TEXTS_REMEMBERED)
def _confidence(text: str) -> float | None:
    """Reads a confidence such as 0.8, 80% or 8/10, as a share. A bare number above 1 has no scale, and gives None."""
    found = re.match(_NUMBER + r"[ \t]*(?:(%|per ?cent)|(?:/|out of)[ \t]*(\d+))?(?!\.?\d|e[-+]?\d)", text)
    if not found or re.match(r"[ \t]*\n\s*1\. +\w", text):  # A numbered list starts with a number too.
        return None
    scale = 100.0 if found[2] else float(found[3] or 1)
    value = float(found[1].replace(",", "."))
    return value / scale if scale and value <= scale else None


@lru_cache(TEXTS_REMEMBERED)
def _steps(text: str) -> int | None:
    """Reads the number of steps that the text starts with. The number that opens a numbered list gives None."""
    found = re.match(r"[\s\[(<\"']*(\d{1,6})(?!\d|[.):][ \t]*\w)", text)
    return int(found[1]) if found else None
