"""The answer types `boolean` and `ternary`, whose answer is one label."""

import re
from functools import lru_cache

from entailbench.answers.answer_type import AnswerType
from entailbench.answers.fields import TEXTS_REMEMBERED
from entailbench.answers.members import Options

_LABEL_BY_WORD = {"true": "true", "yes": "true", "false": "false", "no": "false", "unknown": "unknown"}
_WORD = rf"({'|'.join(_LABEL_BY_WORD)})\b"


class Label(AnswerType):
    def __init__(self, name: str, title: str, labels: tuple[str, ...]) -> None:
        self.name, self.title, self.labels = name, title, labels

    def read(self, text: str, options: Options) -> list[str] | None:
        return [label] if (label := _leading_label(text, "unknown" in self.labels)) else None

    def read_opening(self, text: str, options: Options, confidence_follows: bool) -> list[str] | None:
        answer = self.read(text, options)
        others = {word.lower() for word in re.findall(r"\b(?:TRUE|FALSE|UNKNOWN)\b", text)} - set(answer or ())
        first_line = text.strip().split("\n")[0]
        opens_with_label = re.match(r"(?i)\W*(?:true|false|unknown|(?:yes|no|not true)\W*$)", first_line)
        return answer if opens_with_label and not others else None

    def grammar(self, option: str, count: int) -> str:
        return option


@lru_cache(TEXTS_REMEMBERED)
def _leading_label(text: str, has_unknown: bool) -> str | None:
    """Returns the label that the text starts with. Returns None if there is none, or if what follows casts doubt."""
    paragraph = re.split(r"\n[ \t]*\n|\n\s*```", text.strip(), maxsplit=1)[0]
    value = paragraph.lower().strip("[]()<>{}\"'“”$:- \t")
    if not has_unknown:
        value = re.sub(r"^not true\b", "false", value)
    first = re.match(_WORD + r"[\]\)>\"'”]*", value)
    if not first:
        return None
    label, rest = _LABEL_BY_WORD[first[1]], value[first.end() :]
    other = re.match(r"\W*(?:(?:or|and|wait|actually)\W+)*" + _WORD + r"(?![ \t]+\w)", rest)
    ends = re.match(r"[ \t]*(?:$|[^\w\s?]|\n|(?:because|since|as)\b)", rest)
    if first[1] in ("yes", "no") and (rest.startswith("-") or (has_unknown and rest.strip(" .!"))):
        return None
    if (other and _LABEL_BY_WORD[other[1]] != label) or not ends or (label == "unknown" and not has_unknown):
        return None
    return label
