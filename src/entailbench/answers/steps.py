"""Reads the steps of a derivation, as models write them, and a fact that is given as an answer."""

import json
import re
import unicodedata
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple

from entailbench.answers.cleaning import without_markup, without_thinking
from entailbench.answers.fields import ANSWER, MENTION, fields_of
from entailbench.english.facts import Fact, Phrasebook

MOST_STEPS, LONGEST_LINE, LONGEST_RANGE = 10_000, 5000, 100
_START = re.compile(
    r"""[\s>#|•*+(\[-]*(?:S?(?P<number>\d{1,5})[.):\]][\s:]*|S(?P<label>\d{1,5})\ )?
        (?P<word>step(?![a-z])[\s#(_]*(?:S?(?P<own>\d{1,5})(?=\s*[).:=\u2013\u2014-]|\s))?\)?\s*[:.=\u2013\u2014-]?\s*
            (?:step\s*:|\(?S(?P<inner>\d{1,5})[).:])?)?""",
    re.I | re.X,
)
_FROM = re.compile(r"(?i)(?<![^\W_])(?:follows )?(?:from|by|using|via)(?![^\W_])")
_NEXT_FIELD = re.compile(r"(FROM[^\n]{1,300}?) +(?=STEP ?\d{0,5}:|ANSWER:)")
_PLACEHOLDER = re.compile(r"<[a-z]+[ ,>]")
_NUMBER = r"\d{1,9}(?!\w)"
_CITATION = re.compile(
    rf"""(?<![\w=])(?:steps\s+(?P<steps>{_NUMBER}(?:\s*(?:,|and|&|,\ and)\s*{_NUMBER})*)
        |(?:step\s*[#_]?\s*S?|S)(?P<step>{_NUMBER})
        |(?P<previous>(?:previous|last|prior|preceding)\ step|step\ above)
        |[RF]?(?P<low>{_NUMBER})(?:(?:-|\u2013|\ to\ )(?P<high>{_NUMBER}))?)""",
    re.I | re.X,
)
_LINKING_WORDS = re.compile(r"(?i)\b(?:and|from|by|using|with|rules?|facts?|statements?|axioms?|lines?)\b|\W")


class WrittenStep(NamedTuple):
    """`line` is as the reply has it. `fact` is None if it cannot be read.

    It cites bare `numbers`, earlier `steps` by their labels, and `facts` by their words. The label 0 is the last step.
    """

    line: str
    label: int | None
    fact: Fact | None
    numbers: Sequence[int] = ()
    steps: Sequence[int] = ()
    facts: Sequence[Fact] = ()


def answer_line(reply: str) -> str | None:
    """Returns the first line of the reply's last answer, or None if it has none."""
    fields = fields_of(without_markup(without_thinking(reply)))
    lines = [one.text.strip().partition("\n")[0] for one in fields if one.label in (ANSWER, MENTION)]
    return next((line for line in reversed(lines) if line and not _PLACEHOLDER.match(line)), None)


def read_steps(reply: str, phrases: Phrasebook) -> list[WrittenStep]:
    """Returns the last run of steps. Earlier runs are drafts, unless this one cites steps that it lacks."""
    runs, last_style = list[list[WrittenStep]](), None
    for line in list(_lines(without_thinking(reply)))[-MOST_STEPS:]:
        step, style = _step_in(line, phrases), "STEP" in line
        if step and (style != last_style or step.label == 1):
            runs.append([])
        if step:
            runs[-1].append(step)
        last_style = style if step else None
    steps = runs.pop() if runs else []
    for run in reversed(runs):
        if _is_whole(steps):
            break
        steps[:0] = run
    return steps


def _is_whole(steps: Sequence[WrittenStep]) -> bool:
    first = steps[0]
    if first.label is not None:
        return first.label <= 1
    return not (first.steps or first.facts) and all(one < at for at, own in enumerate(steps, 1) for one in own.steps)


def _lines(text: str) -> Iterator[str]:
    """Yields the lines that are not blank. A JSON object's steps become lines."""
    with suppress(ValueError, TypeError, KeyError, RecursionError):
        steps = json.JSONDecoder(strict=False).raw_decode(text, text.index("{"))[0]["steps"]
        text = "\n".join(f"STEP: {one if isinstance(one, str) else _as_line(one)}" for one in steps)
    return (line.strip() for line in _NEXT_FIELD.sub("\\1\n", text).splitlines() if line.strip())


def _as_line(step: dict[str, object]) -> str:
    cited = step["from"]
    return f"{step['fact']} FROM {', '.join(map(str, cited)) if isinstance(cited, list) else cited}"


def _step_in(line: str, phrases: Phrasebook) -> WrittenStep | None:
    """Returns None for prose. A line that is plainly meant as a step is one, even if it cannot be read."""
    text = re.sub(r"[*`]|(?<!\w)_+|_+(?!\w)", "", unicodedata.normalize("NFKC", line[:LONGEST_LINE]))
    start = _START.match(text)
    assert start
    rest, word = text[start.end() :], start["word"] or ""
    if not (start[0].strip() or "FROM" in rest or line[0] == "*") or _PLACEHOLDER.match(rest):
        return None
    number = start["own"] or start["inner"] or start["number"] or start["label"]
    label = int(number) if number else None
    for split in list(_FROM.finditer(rest))[:5]:
        fact = phrases.read(rest[: split.start()])
        step = fact and _cited(WrittenStep(line, label, fact), rest[split.end() :], phrases)
        if step and (step.numbers or step.steps or step.facts or word):
            return step
    if word.startswith("STEP") or word.lower().startswith("step:") or (start[0].strip() and "FROM" in rest):
        return WrittenStep(line, label, phrases.read(rest))
    return None


def _cited(step: WrittenStep, text: str, phrases: Phrasebook) -> WrittenStep:
    """Adds what the text cites. Words in brackets or quotation marks only repeat what a number stands for."""

    def without_remark(found: re.Match[str]) -> str:
        return " " if _LINKING_WORDS.sub("", _CITATION.sub("", found[0])) else found[0]

    numbers, steps, facts = list[int](), list[int](), list[Fact]()
    bare = re.sub(r'\([^()]*\)|"[^"]*"', without_remark, text)
    for piece in re.split(r"[,;]", bare if _CITATION.search(bare) else text)[:LONGEST_RANGE]:
        if fact := None if _CITATION.fullmatch(piece.strip()) else phrases.read(piece.strip().removeprefix("and ")):
            facts.append(fact)
            bare = bare.replace(piece, "")
    for found in _CITATION.finditer(bare):
        if found["low"]:
            low = int(found["low"])
            numbers += range(low, min(max(low, int(found["high"] or 0)), low + LONGEST_RANGE) + 1)
        else:
            steps += map(int, re.findall(r"\d+", found["steps"] or found["step"] or "0"))
    return step._replace(numbers=numbers, steps=list(dict.fromkeys(steps)), facts=facts)
