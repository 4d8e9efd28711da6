"""Finds the labelled fields of a reply, however the model dressed them up."""

import json
import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

ANSWER, ANSWER_SENTENCE, CONFIDENCE, STEPS, UNLABELLED = (
    "answer",
    "answer_sentence",
    "confidence",
    "steps",
    "unlabelled",
)
# An answer's label starts a line, or is in capitals. An aside is a sentence that starts "The answer is".
_LABELS = re.compile(
    r"""(?:^|(?<=[.!?]\ )|(?=ans|con|rea))(?:  # Where a label can start. This only saves time.
        (?P<answer>^[ \t>\#-]*(?:\d[.)]\ )?(?:final[ _])?answers?(?:[ \t]*[:=]|(?<=\#\ answer)[ \t]*$))
      | (?P<answer_sentence>(?:^|(?<=[.!?]\ ))[ \t]*(?:(?:so|thus|therefore|hence|actually),?\ )?
            (?:(?:the|my)\ (?:(?:final|best|correct)\ )?answer\ is\b:?|final\ answer:))
      | (?P<other>^[ \t]*(?:reasoning|explanation|justification|note|rationale)[ \t]*:(?=\s))
      | (?<![^\W_])(?<![:/\#])(?:
            (?P<shouted>(?-i:ANSWER(?:[ \t]*:|(?=[ \t]+(?:TRUE|FALSE|UNKNOWN)\b))))
          | (?P<confidence>confidence(?:[ _](?:score|level))?[ \t]*[:=]
                |(?-i:CONF(?:IDENCE|ID)?)(?=[ \t]*(?:[\d.:]|$)):?)
          | (?P<steps>(?:reasoning(?:\\?_|[ -])?steps)[ \t]*[:=]|(?-i:REASONING_ST[A-Z]*):?)))
    """,
    re.I | re.X | re.M,
)
_IN_EVERY_LABEL = ("answer", "conf", "reasoning", "explanation", "justification", "note", "rationale")
TEXTS_REMEMBERED = 5000  # The size of the parser's caches. Most labelled lines are one of a few short texts.
_LINES = re.compile(r".*\n|.+")
_TAGGED = re.compile(r"<(answer|confidence|reasoning_steps)>([^\0]{0,4000}?)</\1>", re.I)
_MARKUP = re.compile(r"\*+|(?<!\w)__|__(?!\w)|(?<!`)`(?!`)")


class Field(NamedTuple):
    label: str
    text: str


def without_thinking(reply: str) -> str:
    """Some servers drop the opening tag. Thinking that never closes has no answer after it."""
    if "<" not in reply:
        return reply
    after = re.split(r"</think(?:ing)?>", reply, flags=re.I)[-1]
    return re.split(r"<think(?:ing)?>", after, flags=re.I)[0]


def fields_of(reply: str) -> list[Field]:
    text = reply.replace("\r\n", "\n").replace("\r", "\n").replace("\uff1a", ":")
    if "{" in text:
        text = "".join(_json_as_lines(text))
    if "</" in text:
        text = _TAGGED.sub(r"\n\1: \2\n\n", text)
    if "*" in text or "__" in text or "`" in text:
        text = _MARKUP.sub("", text)
    if "\\" in text:
        text = re.sub(r"\\(?:text|mathrm)\w*\{([^{}]*)\}", r"\1", text)
        text = re.sub(r"(?i)(answer(?::| is:?)\s*)?(?:\$+|\\[(\[]\s*)?\\boxed\{([^{}]*)\}\$*", _unboxed, text)
    fields, label, start, at = [], UNLABELLED, 0, 0
    for line in _LINES.findall(text):
        for following, begins, ends in _labels_in(line):
            fields.append(Field(label, text[start : at + begins]))
            label, start = following, at + ends
        at += len(line)
    return [*fields, Field(label, text[start:])]


@lru_cache(TEXTS_REMEMBERED)
def _labels_in(line: str) -> list[tuple[str, int, int]]:
    """No label spans lines. Plain searches skip reasoning far faster than the pattern, but fold case less widely."""
    if line.isascii() and not any(map(line.lower().__contains__, _IN_EVERY_LABEL)):
        return []
    return [(ANSWER if found["shouted"] else str(found.lastgroup), *found.span()) for found in _LABELS.finditer(line)]


def looks_like_format(name: str) -> bool:
    return bool(_LABELS.search(name) or _MARKUP.search(name))


def _unboxed(found: re.Match[str]) -> str:
    return (found[1] or "\nThe answer is ") + found[2] + "\n"


def _json_as_lines(text: str) -> Iterator[str]:
    done = 0
    for opening in re.finditer(r'\{\s*"', text):
        if opening.start() < done:
            continue
        try:
            found, end = json.JSONDecoder().raw_decode(text, opening.start())
        except (ValueError, RecursionError):
            continue
        known = {key.lower().replace(" ", "_"): value for key, value in found.items()}
        lines = [f"\n{key}: {_plain(known[key])}\n" for key in (ANSWER, CONFIDENCE, "reasoning_steps") if key in known]
        if lines:
            yield text[done : opening.start()] + "".join(lines) + "\n"
            done = end
    yield text[done:]


def _plain(value: object) -> str:
    if isinstance(value, dict):
        return _plain(value.get("label", value.get("value", "```")))
    return "[" + ", ".join(map(_plain, value)) + "]" if isinstance(value, list) else str(value)
