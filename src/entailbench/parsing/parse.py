"""Reads a reply's answer, confidence and steps. When in doubt it reads nothing, since a guess would be scored."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from entailbench.parsing.fields import ANSWER, ASIDE, CONFIDENCE, STEPS, Field, fields_of, without_thinking
from entailbench.parsing.members import NO_MEMBERS, Options, normal_form

_LABELS = {"true": "true", "yes": "true", "false": "false", "no": "false", "unknown": "unknown"}
_LABEL = rf"({'|'.join(_LABELS)})\b"
# The format's own placeholder, which models often repeat before or after their answer.
_PLACEHOLDER = re.compile(
    r"\W*(?:true|yes)\s*(?:,|/|\||or)\s*(?:false|no(?![ \t]+\w))\b|\s*<[^<>]*\b(?:names|separated)\b[^<>]*>", re.I
)
_NUMBER = r"[\s\[(<\"'~≈]*(\d+(?:[.,]\d+)?|\.\d+)"
_BULLET = re.compile(r"(?:[-•]|\d+[.)])\s")
LONGEST_UNKNOWN_NAME = 8
FIELDS_REMEMBERED = 5000  # Most fields are one of a few short texts.
_NO_OPTIONS = Options()


class Parsed(NamedTuple):
    """`answer` is None if the reply is unreadable, and empty if it says that the set is."""

    answer: list[str] | None
    confidence: float | None
    steps: int | None


def parse_reply(reply: str, answer_type: str, options: Options | None = None) -> Parsed:
    options = options or _NO_OPTIONS
    text = options.shielded(without_thinking(reply))
    fields = fields_of(text)
    confidences = [_confidence(field.text) for field in fields if field.label == CONFIDENCE]
    steps = [_steps(field.text) for field in fields if field.label == STEPS]
    return Parsed(
        _answer(fields, answer_type, options, is_cut=text.rstrip().endswith(("...", "…"))),
        next((value for value in reversed(confidences) if value is not None), None),
        next((value for value in reversed(steps) if value is not None), None),
    )


def _answer(fields: list[Field], answer_type: str, options: Options, is_cut: bool) -> list[str] | None:
    def read(text: str) -> list[str] | None:
        if answer_type == "set":
            return _members(text, options)
        return [label] if (label := _label(text, answer_type)) else None

    def is_firm(answer: list[str] | None) -> bool:
        return bool(answer) and (answer_type != "set" or all(map(options.holds, answer or ())))

    answers = []
    for field, following in zip(fields, [*fields[1:], None], strict=True):
        text = field.text.strip()
        if field.label == ASIDE and is_firm(answer := read(field.text)):
            answers.append(answer)
        # A blank field means the empty set only where the reply goes on to its confidence.
        is_given = text or (answer_type == "set" and following and following.label == CONFIDENCE)
        if field.label == ANSWER and is_given and not _PLACEHOLDER.match(text):
            answers.append(read(field.text))
    if answers:
        # The last answer stands, unless the reply breaks off while it is still changing its mind.
        return None if is_cut and any(answer not in (None, answers[-1]) for answer in answers) else answers[-1]
    # With no label, the reply may simply go on from the prompt's "ANSWER:".
    start, goes_on = fields[0].text.lstrip(": "), fields[1:] and fields[1].label == CONFIDENCE
    if is_cut or start.lstrip().startswith("ANSW") or any(field.label == ANSWER for field in fields):
        return None
    answer = read(start) if start.strip() or goes_on else None
    if answer_type == "set":
        return answer if goes_on or not answer or any(map(options.holds, answer)) else None
    others = {word.lower() for word in re.findall(r"\b(?:TRUE|FALSE|UNKNOWN)\b", start)} - set(answer or ())
    opens_with_prose = not re.match(
        r"(?i)\W*(?:true|false|unknown|(?:yes|no|not true)\W*$)", start.strip().split("\n")[0]
    )
    return None if others or opens_with_prose else answer


def _paragraph(text: str) -> str:
    return re.split(r"\n[ \t]*\n|\n\s*```", text.strip(), maxsplit=1)[0]


@lru_cache(FIELDS_REMEMBERED)
def _label(text: str, answer_type: str) -> str | None:
    value = _paragraph(text).lower().strip("[]()<>{}\"'“”$:- \t")
    if answer_type == "boolean":
        value = re.sub(r"^not true\b", "false", value)
    first = re.match(_LABEL + r"[\]\)>\"'”]*", value)
    if not first:
        return None
    label, rest = _LABELS[first[1]], value[first.end() :]
    other = re.match(r"\W*(?:(?:or|and|wait|actually)\W+)*" + _LABEL + r"(?![ \t]+\w)", rest)
    ends = re.match(r"[ \t]*(?:$|[^\w\s?]|\n|(?:because|since|as)\b)", rest)
    if first[1] in ("yes", "no") and (rest.startswith("-") or (answer_type == "ternary" and rest.strip(" .!"))):
        return None
    if (other and _LABELS[other[1]] != label) or not ends or (label == "unknown" and answer_type == "boolean"):
        return None
    return label


def _members(text: str, options: Options) -> list[str] | None:
    if text.lstrip().startswith("```"):
        return None
    value = "\n".join(_list_lines(re.sub(r"[ \t]+#[ \t].*", "", text.split("```")[0]), options))
    for stop in re.finditer(r"\.[ \t]+(?=[A-Z])", value):  # A sentence may follow the last name.
        if options.knows(re.split(r"[,;\n]", value[: stop.start()])[-1]):
            value = value[: stop.start()]
            break
    value = value.strip(" \t\n.[]{}|")
    if value.startswith("<") and value.endswith(">") and value.count("<") == 1 and not re.match(r"<\w+:", value):
        value = value[1:-1]
    entries = re.findall(r"(?:<[^<>\s]*>|\([^()\n]*\)|[^,;\n])+", value)
    names = [name for entry in entries for name in options.resolve(entry)]
    strangers = [name for name, known in names if not known]
    if len(strangers) == len(names) <= 1 and (not names or _says_none(strangers[0])):
        return []
    if any(_is_prose(name) for name in strangers) or (len(names) == 1 and value.lower() in _LABELS):
        return None
    distinct = {name if known else normal_form(name): name for name, known in names}
    return list(distinct.values())


def _list_lines(text: str, options: Options) -> Iterator[str]:
    """After its first line, a list goes on while a line is an item of it, and not a remark."""
    previous, is_block = None, not text.split("\n", 1)[0].strip(" \t[{")
    for line in (line.strip() for line in text.strip().split("\n")):
        known = (options.knows(entry) for entry in re.split("[,;]", line) if entry)
        is_bullet = bool(_BULLET.match(line) and _BULLET.match(previous or ""))
        if not line:
            is_block = False
        elif previous is None or previous.endswith(",") or is_block or is_bullet or all(known):
            yield (previous := line)
        else:
            return


def _says_none(name: str) -> bool:
    phrase = r"(there (is|are) )?no (such )?(individuals?|class(es)?|answers?|results?|names?)( found)?|∅"
    phrase += r"|none (\(.*\)|of them)|cannot (be )?determined?"
    return normal_form(name) in NO_MEMBERS or bool(re.fullmatch(phrase, name, re.I))


def _is_prose(name: str) -> bool:
    words = name.lower().split()
    return len(words) > LONGEST_UNKNOWN_NAME or (
        len(words) > 2 and bool({"is", "are", "not", "cannot", "i"} & set(words))
    )


@lru_cache(FIELDS_REMEMBERED)
def _confidence(text: str) -> float | None:
    """A bare number above 1 has no known scale, so it is not read."""
    found = re.match(_NUMBER + r"[ \t]*(?:(%|per ?cent)|(?:/|out of)[ \t]*(\d+))?(?!\.?\d|e[-+]?\d)", text)
    if not found or re.match(r"[ \t]*\n\s*1\. +\w", text):  # A numbered list starts with a number too.
        return None
    scale = 100.0 if found[2] else float(found[3] or 1)
    value = float(found[1].replace(",", "."))
    return value / scale if scale and value <= scale else None


@lru_cache(FIELDS_REMEMBERED)
def _steps(text: str) -> int | None:
    """A numbered list of steps starts with a number too."""
    found = re.match(r"[\s\[(<\"']*(\d{1,6})(?!\d|[.):][ \t]*\w)", text)
    return int(found[1]) if found else None
