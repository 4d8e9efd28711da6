"""Finds the labelled fields of a reply, however the model dressed them up."""

import json
import re
from collections.abc import Iterator
from typing import NamedTuple

ANSWER, ASIDE, CONFIDENCE, STEPS, UNLABELLED = "answer", "aside", "confidence", "steps", "unlabelled"
_LABELS = re.compile(
    r"""(?<![^\W_])(?<![:/\#])(?:
        (?P<answer>(?:final[ _])?answers?[ \t]*[:=](?!\w+[ \t]*,)|answers?:|(?:final|best|correct)\ answer\ is\b:?
            |(?-i:ANSWER)(?=[ \t]+(?-i:TRUE|FALSE|UNKNOWN)\b)|(?<=\#\ )answer[ \t]*$)
      | (?P<aside>answer\ is\b:?)
      | (?P<confidence>confidence(?:[ _](?:score|level))?[ \t]*[:=]|(?-i:CONF(?:IDENCE|ID)?)(?=[ \t]*(?:[\d.:]|$)):?)
      | (?P<steps>(?:reasoning(?:\\?_|[ -])?steps)[ \t]*[:=]|(?-i:REASONING_ST[A-Z]*):?)
      | (?P<other>^[ \t]*(?:reasoning|explanation|justification|note|rationale)[ \t]*:(?=\s))
    )""",
    re.I | re.X | re.M,
)


class Field(NamedTuple):
    label: str
    text: str


def without_thinking(reply: str) -> str:
    """Some servers drop the opening tag. Thinking that never closes has no answer after it."""
    after = re.split(r"</think(?:ing)?>", reply, flags=re.I)[-1]
    return re.split(r"<think(?:ing)?>", after, flags=re.I)[0]


def fields_of(reply: str) -> list[Field]:
    text = "".join(_json_as_lines(re.sub(r"\r\n?", "\n", reply).replace("\uff1a", ":")))
    text = re.sub(r"<(answer|confidence|reasoning_steps)>([^\0]{0,4000}?)</\1>", r"\n\1: \2\n\n", text, flags=re.I)
    text = re.sub(r"\$*\\boxed\{(?:\\text\w*\{([^{}]*)\}|([^{}]*))\}\$*", r"\1\2", text)
    text = re.sub(r"\*+|(?<!\w)__|__(?!\w)|(?<!`)`(?!`)", "", text)
    labels = list(_LABELS.finditer(text))
    starts = [*(label.start() for label in labels), len(text)]
    found = [Field(UNLABELLED, text[: starts[0]])]
    return found + [
        Field(str(label.lastgroup), text[label.end() : end]) for label, end in zip(labels, starts[1:], strict=True)
    ]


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
