"""Finds the labelled fields of a reply, whether it is plain text, Markdown, JSON, XML tags or LaTeX."""

import json
import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

ANSWER, CONFIDENCE, STEPS, UNLABELLED = "answer", "confidence", "steps", "unlabelled"
ANSWER_SENTENCE = "answer_sentence"  # The label of a sentence that starts with words such as "The answer is".
# The label of an answer must start a line, or be in capitals.
_LABELS = re.compile(
    r"""(?:^|(?<=[.!?]\ )|(?=ans|con|rea))(?:  # Where a label can start. This only saves time.
        (?P<answer>^[ \t>\#-]*(?:\d[.)]\ )?(?:final[ _])?answers?(?:[ \t]*[:=]|(?<=\#\ answer)[ \t]*$))
      | (?P<answer_sentence>(?:^|(?<=[.!?]\ ))[ \t]*(?:(?:so|thus|therefore|hence|actually),?\ )?
            (?:(?:the|my)\ (?:(?:final|best|correct)\ )?answer\ is\b:?|final\ answer:))
      | (?P<other>^[ \t]*(?:reasoning|explanation|justification|note|rationale)[ \t]*:(?=\s))
      | (?<![^\W_])(?<![:/\#])(?:
            (?P<capital>(?-i:ANSWER(?:[ \t]*:|(?=[ \t]+(?:TRUE|FALSE|UNKNOWN)\b))))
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
    """Returns the text after the last `</think>`, which may lack its opening tag, and before any unclosed `<think>`."""
    if "<" not in reply:
        return reply
    after = re.split(r"</think(?:ing)?>", reply, flags=re.I)[-1]
    return re.split(r"<think(?:ing)?>", after, flags=re.I)[0]


def fields_of(reply: str) -> list[Field]:
    """Splits the reply at labels such as `ANSWER:`, without its markup. The first field is what precedes any label."""
    text = reply.replace("\r\n", "\n").replace("\r", "\n").replace("\uff1a", ":")
    if "{" in text:
        text = "".join(_json_as_lines(text))
    if "</" in text:
        text = _TAGGED.sub(r"\n\1: \2\n\n", text)
    if "*" in text or "__" in text or "`" in text:
        text = _MARKUP.sub("", text)
    if "\\" in text:
        text = re.sub(r"\\(?:text|mathrm)\w*\{([^{}]*)\}", r"\1", text)
        text = re.sub(r"(?i)(answer(?::| is:?)\s*)?(?:\$+|\\[(\[]\s*)?\\boxed\{([^{}]*)\}\$*", _boxed_as_answer, text)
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
    return [(ANSWER if found["capital"] else str(found.lastgroup), *found.span()) for found in _LABELS.finditer(line)]


def looks_like_format(name: str) -> bool:
    """Says whether the parser would take some of this name for a field's label or for markup."""
    return bool(_LABELS.search(name) or _MARKUP.search(name))


def _boxed_as_answer(found: re.Match[str]) -> str:
    return (found[1] or "\nThe answer is ") + found[2] + "\n"


def _json_as_lines(text: str) -> Iterator[str]:
    """Yields the text in pieces, with each JSON object that has a reply's fields rewritten as `key: value` lines."""
    done = 0
    for opening in re.finditer(r'\{\s*"', text):
        if opening.start() < done:
            continue
        try:
            found, end = json.JSONDecoder().raw_decode(text, opening.start())
        except (ValueError, RecursionError):
            continue
        known = {key.lower().replace(" ", "_"): value for key, value in found.items()}
        keys = [key for key in (ANSWER, CONFIDENCE, "reasoning_steps") if key in known]
        if lines := [f"\n{key}: {_json_as_text(known[key])}\n" for key in keys]:
            yield text[done : opening.start()] + "".join(lines) + "\n"
            done = end
    yield text[done:]


def _json_as_text(value: object) -> str:
    if isinstance(value, dict):
        return _json_as_text(value.get("label", value.get("value", "```")))
    return "[" + ", ".join(map(_json_as_text, value)) + "]" if isinstance(value, list) else str(value)
