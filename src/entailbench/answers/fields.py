"""The third step of reading a reply: finding the places in which it gives an answer, a confidence or its steps."""

import re
from functools import lru_cache
from typing import NamedTuple

from entailbench.answers.cleaning import EMPHASIS

ANSWER, CONFIDENCE, STEPS, OTHER, UNLABELLED = "answer", "confidence", "steps", "other", "unlabelled"
# These are inside sentences, so they count only where a clear answer follows: "the answer is", "the statement is".
MENTION, STATEMENT = "mention", "statement"
_KIND = r"(?:final|best|correct|right|corrected|revised|updated|short)"
_LABELS = re.compile(
    rf"""(?P<answer>^[^\w\n]{{0,9}}(?:\d[.)]\ )?(?:my\ )?(?:{_KIND}[ _-]?)?answers?
            \ ?(?:[:=]|-?>|[\u2013\u2014\u2192]|-(?!\w)|$))
      | (?P<other>^\W{{0,4}}(?:reasoning|explanation|justification|note|rationale)\ ?:(?=\s))
      | (?<![^\W_])(?<![:/\#])(?:
            (?P<mention>(?:the|my|our)\ (?:{_KIND}\ )?answer\ (?:is|(?:should|must|has\ to)\ (?:be|have\ been))\b:?
                |final[ _]answer\ ?:)
          | (?P<statement>(?:the|this|that)\ (?:statement|claim)\ is\b:?)
          | (?P<capital>(?-i:ANSWER(?:\ ?:|(?=\ (?:TRUE|FALSE|UNKNOWN)\b))))
          | (?P<confidence>confidence(?:[ _](?:score|level))?\ ?(?:[:=]|[-\u2013](?=\ ))
                |(?-i:CONF(?:IDENCE|ID)?)(?=\ ?(?:[\d.:]|$)):?)
          | (?P<steps>reasoning[ _-]?steps\ ?(?:[:=]|[-\u2013](?=\ ))|(?-i:REASONING_ST[A-Z]*):?))
    """,
    re.I | re.X | re.M,
)
_IN_EVERY_LABEL = (
    "answer",
    "conf",
    "reasoning",
    "explanation",
    "justification",
    "note",
    "rationale",
    "statement",
    "claim",
)
_SUPPOSING = re.compile(
    r"\b(?:if|whether|unless|suppose|assum\w+|would|could|might|may|maybe|perhaps|otherwise|think|thought|seems?"
    r"|suggests?|tempting|initially|not|never|cannot)\b|n't\b",
    re.I,
)
_CONCLUDING = re.compile(r"[.!?;:] |\b(?:so|thus|hence|therefore)\b(?!.*\b(?:so|thus|hence|therefore)\b)", re.I)
CORRECTING = re.compile(
    r"\b(?:wait|hold on|actually|correction|mistake|sorry|apolog\w+|oops|overlooked|misread|on reflection|after all"
    r"|on second thought|should (?:be|have been))\b",
    re.I,
)
_NEXT_QUESTION = re.compile(
    r"^\W{0,4}(?:(?:(?:next|new|another) )?(?:question|q|user|human)(?: ?\d{1,3})? ?:|(?:problem|question) 2\b)",
    re.I | re.M,
)
TEXTS_REMEMBERED = 5000  # The size of the parser's caches. Most labelled lines are one of a few short texts.
_LINES = re.compile(r".*\n|.+")
LOOK_BACK = 200


class Field(NamedTuple):
    label: str
    text: str


def is_supposed(before: str) -> bool:
    """Says whether these words make what follows them a supposition or a doubt, as "One might think that" does."""
    sentence = re.split(r"[.!?] ", before[-LOOK_BACK:])[-1]
    is_conditional = re.match(r"\W*(?:if|suppose|assuming|unless|otherwise)\b", sentence, re.I)
    return bool(
        is_conditional
        or _SUPPOSING.search(re.sub(r"(?i)^\W*(?:since|because|as)\b.*,", "", _CONCLUDING.split(sentence)[-1]))
    )


def questions_of(text: str) -> list[str]:
    """Splits the text where a question is put. A model may repeat ours before it answers, or make up more after."""
    return _NEXT_QUESTION.split(text, maxsplit=3)[:3] if ":" in text else [text]


def fields_of(text: str) -> list[Field]:
    """Splits plain text at labels such as `ANSWER:`. The first field is what precedes any label."""
    fields, label, start, at = [], UNLABELLED, 0, 0
    for line in _LINES.findall(text):
        for following, begins, ends in _labels_in(line):
            fields.append(Field(label, text[start : at + begins]))
            label, start = following, at + ends
        at += len(line)
    return [*fields, Field(label, text[start:])]


@lru_cache(TEXTS_REMEMBERED)
def _labels_in(line: str) -> list[tuple[str, int, int]]:
    """Returns the name, start and end of each label in the line."""
    # This test skips lines of reasoning far faster than the pattern does, but it folds case alike only for ASCII.
    if line.isascii() and not any(map(line.lower().__contains__, _IN_EVERY_LABEL)):
        return []
    labels = []
    for found in _LABELS.finditer(line):
        label, before = str(found.lastgroup), line[max(0, found.start() - LOOK_BACK) : found.start()]
        if label == "capital":
            label = MENTION if re.search(r"[^\W\d] $", before) else ANSWER
        if label in (MENTION, STATEMENT) and is_supposed(before):
            continue
        labels.append((MENTION if label == STATEMENT and CORRECTING.search(before) else label, *found.span()))
    return labels


def looks_like_format(name: str) -> bool:
    """Says whether the parser would take some of this name for a field's label or for markup."""
    return bool(_LABELS.search(name) or EMPHASIS.search(name))
