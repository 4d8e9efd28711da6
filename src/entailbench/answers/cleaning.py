"""The first two steps of reading a reply: dropping its thinking, and dropping its markup."""

import ast
import json
import re
from collections.abc import Iterator

_TAG = r"(?:\w{1,12}:)?(?:think(?:ing)?|thought)"
_THINKING_ENDS = re.compile(
    rf"</{_TAG}>|\[/{_TAG}\]|\u25c1/think\u25b7|<\|end_of_thought\|>|assistantfinal|<\|channel\|>final<\|message\|>"
    r"|<channel\|>",
    re.I,
)
_THINKING_STARTS = re.compile(
    rf"<{_TAG}>|\[{_TAG}\]|\u25c1think\u25b7|<\|begin_of_thought\|>|<\|channel\|>analysis|\A(?-i:analysis(?=[A-Z]))"
    r"|<\|channel>thought",
    re.I,
)
_TURN_ENDS = re.compile(
    r"<[|\uff5c](?:im_end|endoftext|eot_id|end|return|end.of.(?:text|sentence))[|\uff5c]>|</s>|<end_of_turn>"
)
_CHARACTERS = str.maketrans(
    dict.fromkeys("\u200b\u200c\u200d\u2060\ufeff\ufe0f")
    | dict.fromkeys("\t\u00a0\u2002\u2003\u2009\u202f\u3000", " ")
    | dict(zip("\uff1a\uff0c\u3001\uff1b\u3002\u2018\u2019\u201c\u201d\r", ":,,;.''\"\"\n", strict=True))
)
_KEYS = r"(?:final[ _]?)?answers?|confidence|reasoning[ _]steps"
EMPHASIS = re.compile(r"\*+|(?<!\w)_+(?=[^\W_])|(?<=[^\s_])_+(?!\w)|(?<!`)`(?!`)|~~|<\|")
CODE = "```"  # Stays where a block of code starts, as code is no answer.
# Each has a text that the reply must hold for it to matter, a pattern, and what replaces it. They are applied in order.
_REWRITES = [
    (trigger, re.compile(pattern, re.I | re.M), replacement)
    for trigger, pattern, replacement in [
        ("<|", r"<\|[^|<>\n]{1,40}\|>", ""),
        ("</", rf"<({_KEYS})>([^<]{{0,4000}}(?:<(?!/?\1>)[^<]{{0,4000}}){{0,99}})</\1>", r"\n\1: \2\n\n"),
        ("<", r"<br ?/?>|</(?:p|li|div|h\d)>", "\n"),
        ("<", r"<(?:s|del)>[^<\n]{0,200}</(?:s|del)>|</?(?:b|i|u|em|strong|code|span|p|li|[uo]l|div|h\d)>", ""),
        ("<span", r"<span [^<>\n]{0,200}>", ""),
        ("&nbsp;", "&nbsp;", " "),
        ("- [", r"^ ?- \[x\]", "-"),
        ("- [", r"^ ?- \[ \]", "- not"),
        ("```", r"```([^`\n]{1,200})```", r"\1"),
        ("~~", r"~~[^~\n]{1,200}~~", ""),
        ("\\", r"\\_", "_"),
        ("\\", r"\\(?:text|math)\w{0,9}\{([^{}]{0,400})\}", r"\1"),
        ("\\", r"\\[{}()\[\]]|\\(?:left|right|displaystyle)\b|\\[,; ]", " "),
        ("\\boxed", r"(answer(?::| is:?)[\s$]{0,9})\\boxed\{([^{}]{0,4000})\}\$*", r"\1\2\n"),
        ("\\boxed", r"\${0,2}\\boxed\{([^{}]{0,4000})\}\$*", r"\nThe answer is \1\n"),
        ("```", r"^ ?```(?:text|txt|plain\w*|json|yaml|markdown)? ?$", ""),
        ("|", rf"^ ?\| ?\**({_KEYS})\**:?\** ?\|(?! ?\**(?:{_KEYS}))([^|\n]*)\| ?$", r"\1: \2"),
    ]
]
MOST_OBJECTS, LONGEST_OBJECT, DEEPEST = 1000, 100_000, 5


def without_thinking(reply: str) -> str:
    """Returns what follows the last end of thinking, whose start may be missing, and precedes any that never ends.

    An episode repeats this in its next turn, so a change voids the stored turns that follow an affected reply.
    """
    return _THINKING_STARTS.split(_THINKING_ENDS.split(reply)[-1], maxsplit=1)[0]


def has_ended_thinking(reply: str) -> bool:
    return bool(_THINKING_ENDS.search(reply))


def is_still_thinking(text: str) -> bool:
    return bool(_THINKING_STARTS.search(_THINKING_ENDS.split(text)[-1]))


def without_markup(reply: str) -> str:
    """Returns plain lines, with single spaces. JSON, tags, tables and boxes become lines such as `answer: TRUE`."""
    text = reply.replace("\r\n", "\n").translate(_CHARACTERS)
    text = _TURN_ENDS.split(text, maxsplit=1)[0] if "<" in text else text
    text = re.sub(r"\n(?: ?\n){2,}", "\n\n", re.sub(" {2,}", " ", text)) if "  " in text or "\n\n\n" in text else text
    text = "".join(_objects_as_lines(text)) if "{" in text else text
    for trigger, pattern, replacement in _REWRITES:
        text = pattern.sub(replacement, text) if trigger in text else text
    return EMPHASIS.sub("", re.sub("_{3,}", "__", text)) if any(map(text.__contains__, "*_`~")) else text


def _object_at(text: str, start: int) -> tuple[object, int]:
    """Returns the JSON object or Python dict that starts here, and its end. Returns None for anything else."""
    try:
        if text[start + 1 : start + 9].lstrip()[0] == '"':
            found, length = json.JSONDecoder(strict=False).raw_decode(text[start : start + LONGEST_OBJECT])
            return found, start + length
        end = text.index("}", start, start + 2000) + 1
        return ast.literal_eval(text[start:end]), end
    except (ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
        return None, start


def _objects_as_lines(text: str) -> Iterator[str]:
    """Yields the text in pieces, with each object that has a reply's fields rewritten as `key: value` lines."""
    done = 0
    for start in [found.start() for found in re.finditer(r"""\{\s{0,4}["']""", text)][-MOST_OBJECTS:]:
        found, end = _object_at(text, start) if start >= done else (None, 0)
        if isinstance(found, dict):
            fields = {key: value for key, value in found.items() if re.fullmatch(_KEYS, str(key), re.I)}
            if re.search(r"(?i)answer:\s*$", text[max(done, start - 12) : start]) and not any(
                "ans" in key.lower() for key in fields
            ):
                fields = {"answer": found} | fields
            if fields and len(found) > len(fields) and not any("ans" in key.lower() for key in fields):
                fields = {"answer": CODE} | fields  # The answer is under a key that was not asked for.
            if fields:
                yield text[done:start] + "".join(f"\n{key}: {_as_text(one)}\n" for key, one in fields.items()) + "\n"
                done = end
    yield text[done:]


def _as_text(value: object, depth: int = 0) -> str:
    if depth > DEEPEST:
        return CODE
    if isinstance(value, dict):
        return _as_text(next((value[key] for key in ("label", "value", "name") if key in value), CODE), depth + 1)
    if isinstance(value, list):
        parts = [_as_text(one, depth + 1) for one in value]
        return CODE if CODE in parts else f"[{', '.join(parts)}]"
    return str(value)
