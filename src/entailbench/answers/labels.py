"""The answer types `boolean` and `ternary`, whose answer is one label."""

import re
from functools import lru_cache

from entailbench.answers.answer_type import AnswerType
from entailbench.answers.fields import TEXTS_REMEMBERED
from entailbench.answers.members import Options

_LABELS = {"true": "true", "yes": "true", "false": "false", "no": "false", "unknown": "unknown"}
_LABEL = rf"({'|'.join(_LABELS)})\b"


class Label(AnswerType):
    def __init__(self, name: str, title: str, labels: tuple[str, ...]) -> None:
        self.name, self.title, self.labels = name, title, labels

    def read(self, text: str, options: Options) -> list[str] | None:
        return [label] if (label := _label(text, "unknown" in self.labels)) else None

    def read_opening(self, text: str, options: Options, confidence_follows: bool) -> list[str] | None:
        answer = self.read(text, options)
        others = {word.lower() for word in re.findall(r"\b(?:TRUE|FALSE|UNKNOWN)\b", text)} - set(answer or ())
        opens_with_label = re.match(
            r"(?i)\W*(?:true|false|unknown|(?:yes|no|not true)\W*$)", text.strip().split("\n")[0]
        )
        return answer if opens_with_label and not others else None

    def grammar(self, option: str, count: int) -> str:
        return option


def _paragraph(text: str) -> str:
    return re.split(r"\n[ \t]*\n|\n\s*```", text.strip(), maxsplit=1)[0]


@lru_cache(TEXTS_REMEMBERED)
def _label(text: str, has_unknown: bool) -> str | None:
    value = _paragraph(text).lower().strip("[]()<>{}\"'“”$:- \t")
    if not has_unknown:
        value = re.sub(r"^not true\b", "false", value)
    first = re.match(_LABEL + r"[\]\)>\"'”]*", value)
    if not first:
        return None
    label, rest = _LABELS[first[1]], value[first.end() :]
    other = re.match(r"\W*(?:(?:or|and|wait|actually)\W+)*" + _LABEL + r"(?![ \t]+\w)", rest)
    ends = re.match(r"[ \t]*(?:$|[^\w\s?]|\n|(?:because|since|as)\b)", rest)
    if first[1] in ("yes", "no") and (rest.startswith("-") or (has_unknown and rest.strip(" .!"))):
        return None
    if (other and _LABELS[other[1]] != label) or not ends or (label == "unknown" and not has_unknown):
        return None
    return label
