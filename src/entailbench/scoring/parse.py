"""Reads a reply's answer, confidence and steps. When in doubt it reads nothing, since a guess would be scored."""

import re
from dataclasses import dataclass

from entailbench.scoring.fields import ANSWER, ASIDE, CONFIDENCE, STEPS, Field, fields_of, without_thinking
from entailbench.scoring.members import NO_MEMBERS, Options, normal_form

_LABELS = {"true": "true", "yes": "true", "false": "false", "no": "false", "unknown": "unknown"}
_LABEL = rf"({'|'.join(_LABELS)})\b"
# The format's own placeholder, which models often repeat before or after their answer.
_PLACEHOLDER = re.compile(r"\W*true\s*(?:,|/|\||or)\s*false\b|\s*<[^<>]*\b(?:names|separated)\b[^<>]*>", re.I)
_NUMBER = r"[\s\[(<\"'~≈]*(\d+(?:[.,]\d+)?|\.\d+)"
LONGEST_UNKNOWN_NAME = 8


@dataclass(frozen=True)
class Parsed:
    """`answer` is None if the reply is unreadable, and empty if it says that the set is."""

    answer: list[str] | None
    confidence: float | None
    steps: int | None


def parse_reply(reply: str, answer_type: str, options: Options | None = None) -> Parsed:
    text = without_thinking(reply)
    fields = fields_of(text)
    confidences = [_confidence(field.text) for field in fields if field.label == CONFIDENCE]
    steps = [_steps(field.text) for field in fields if field.label == STEPS]
    return Parsed(
        _answer(fields, answer_type, options or Options(), is_cut=text.rstrip().endswith(("...", "…"))),
        next((value for value in reversed(confidences) if value is not None), None),
        next((value for value in reversed(steps) if value is not None), None),
    )


def _answer(fields: list[Field], answer_type: str, options: Options, is_cut: bool) -> list[str] | None:
    def read(text: str) -> list[str] | None:
        return _members(text, options) if answer_type == "set" else _label(text, answer_type)

    labelled = [(i, field.text) for i, field in enumerate(fields) if field.label == ANSWER]
    # A blank field means the empty set only where the reply goes on to its confidence.
    texts = [
        text
        for i, text in labelled
        if not _PLACEHOLDER.match(text)
        and not text.lstrip().startswith("## ")
        and (text.strip() or (answer_type == "set" and fields[i + 1 :] and fields[i + 1].label == CONFIDENCE))
    ]
    if texts:
        answers = [read(text) for text in texts]
        # The last answer stands, unless the reply breaks off while it is still changing its mind.
        return None if is_cut and any(answer not in (None, answers[-1]) for answer in answers) else answers[-1]
    if labelled or is_cut or fields[0].text.lstrip().startswith("ANSW"):
        return None
    if asides := [field.text for field in fields if field.label == ASIDE and field.text.strip()]:
        return read(asides[-1])
    # With no label, the reply may simply go on from the prompt's "ANSWER:".
    start, goes_on = fields[0].text.lstrip(": "), fields[1:] and fields[1].label == CONFIDENCE
    answer = read(start) if start.strip() or goes_on else None
    if answer_type == "set" and answer and not goes_on and not any(options.resolve(name)[0][1] for name in answer):
        return None
    return answer


def _paragraph(text: str) -> str:
    return re.split(r"\n[ \t]*\n|\n\s*```", text.strip(), maxsplit=1)[0]


def _label(text: str, answer_type: str) -> list[str] | None:
    value = _paragraph(text).lower().strip("[]()<>{}\"'“”$:- \t")
    if answer_type == "boolean":
        value = re.sub(r"^not true\b", "false", value)
    first = re.match(_LABEL + r"[\]\)>\"'”]*", value)
    if not first:
        return None
    label, rest = _LABELS[first[1]], value[first.end() :]
    other = re.match(r"\W*(?:(?:or|and|wait|actually)\W+)*" + _LABEL + r"(?![ \t]+\w)", rest)
    ends = re.match(r"[ \t]*(?:$|[^\w\s?]|\n|(?:because|since|as)\b)", rest)
    if (other and _LABELS[other[1]] != label) or not ends or (label == "unknown" and answer_type == "boolean"):
        return None
    return [label]


def _members(text: str, options: Options) -> list[str] | None:
    value = re.sub(r"[ \t]+#[ \t].*", "", _paragraph(text)).strip().rstrip("|")
    if value.startswith("```"):
        return None
    lines = value.split("\n")
    # A list goes on over lines only if it starts on its own line, or its lines end with commas.
    if text.split("\n", 1)[0].strip(" \t[{"):
        lines = lines[: next((i + 1 for i, line in enumerate(lines) if not line.rstrip().endswith(",")), None)]
    value = "\n".join(lines).strip(" \t\n.[]{}")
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


def _says_none(name: str) -> bool:
    phrase = r"(there (is|are) )?no (such )?(individuals?|class(es)?|answers?|results?|names?)( found)?|none \(.*\)|∅"
    return normal_form(name) in NO_MEMBERS or bool(re.fullmatch(phrase, name, re.I))


def _is_prose(name: str) -> bool:
    words = name.lower().split()
    return len(words) > LONGEST_UNKNOWN_NAME or (
        len(words) > 2 and bool({"is", "are", "not", "cannot", "i"} & set(words))
    )


def _confidence(text: str) -> float | None:
    """A bare number above 1 has no known scale, so it is not read."""
    found = re.match(_NUMBER + r"[ \t]*(?:(%|per ?cent)|(?:/|out of)[ \t]*(\d+))?(?!\.?\d|e[-+]?\d)", text)
    if not found or re.match(r"[ \t]*\n\s*1\. +\w", text):  # A numbered list starts with a number too.
        return None
    scale = 100.0 if found[2] else float(found[3] or 1)
    value = float(found[1].replace(",", "."))
    return value / scale if scale and value <= scale else None


def _steps(text: str) -> int | None:
    """A numbered list of steps starts with a number too."""
    found = re.match(r"[\s\[(<\"']*(\d{1,6})(?!\d|[.):][ \t]*\w)", text)
    return int(found[1]) if found else None
