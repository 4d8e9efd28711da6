"""Reads an answer that is one label."""

import re
from functools import lru_cache

from entailbench.answers.fields import CORRECTING, TEXTS_REMEMBERED
from entailbench.answers.form import AnswerForm
from entailbench.answers.members import Options

LABEL_BY_WORD = {"true": "true", "yes": "true", "false": "false", "no": "false", "unknown": "unknown"}
_WORD = rf"({'|'.join(LABEL_BY_WORD)})\b"
_LEAD_IN = (
    r"\W{0,20}(?:(?:it|this|that|the (?:statement|claim|answer)) is |it's )?"
    r"(?:(?:indeed|clearly|definitely|certainly|therefore|still) )?"
)
# After a label, these start its reason. Any other word makes it part of a phrase, as in "no information".
_REASONS = (
    "because|since|as|according|based|from|given|by|per|under|due|via|for|with|in|it|it's|they|this|that|there|the"
    "|indeed"
)
_ENDS = re.compile(rf"[\])>\"'$]* ?(?:$|[^\w\s?-]|-+(?!\w)|\n|(?:{_REASONS})\b)", re.I)
_HEDGE = re.compile(
    r"\W{0,6}(?:(?:or|and|but|wait|actually|maybe|possibly|perhaps|probably)\W{1,3}){0,3}"
    + _WORD
    + r"(?! (?!if\b|otherwise\b)\w)|\W{0,4}(?:or|(?:only )?if|unless)\b",
    re.I,
)
_CONDITION = re.compile(r"\W{0,4}(?:assuming|supposing|provided|providing|(?:as|so) long as|on condition)\b", re.I)
_STRESSED = re.compile(r"\b(?:TRUE|FALSE|UNKNOWN|YES|NO)\b|(?<=[Ss]o )(?:yes|no)(?=\W{0,9}$)")
LONGEST_LABELLED = 400


class Label(AnswerForm):
    def __init__(self, labels: tuple[str, ...]) -> None:
        self.labels = labels

    def read(self, text: str, options: Options) -> list[str] | None:
        return [label] if (label := leading_label(text.strip()[:LONGEST_LABELLED], "unknown" in self.labels)) else None

    def read_opening(self, text: str, options: Options, confidence_follows: bool) -> list[str] | None:
        """Takes a label that opens the text, or is alone on its last line, unless the text stresses another."""
        *above, last = text.strip().rsplit("\n", 2)
        is_alone = re.fullmatch(rf"\W*{_WORD}\W*", last[:LONGEST_LABELLED], re.I) and not "".join(above[-1:]).endswith(
            "?"
        )
        opens = re.match(rf"\W*(?:{_WORD}|not true)", text[:LONGEST_LABELLED], re.I)
        opening = self.read(text, options) if opens else None
        is_listed = not opening and re.match(rf"\W*{_WORD}\W*\n", text[:LONGEST_LABELLED], re.I)  # "TRUE\nFALSE".
        closing = self.read(last, options) if is_alone and not is_listed else None
        stressed = [] if closing else _STRESSED.findall(text)
        found = {*(opening or ()), *(closing or ()), *(LABEL_BY_WORD[word.lower()] for word in stressed)}
        return opening or closing if len(found) == 1 else None


TWO_LABELS, THREE_LABELS = Label(("true", "false")), Label(("true", "false", "unknown"))


def is_hedged(rest: str, label: str) -> bool:
    """Says whether the text after a label takes it back, as ", or maybe no" and ", if it is bounded" do."""
    if _CONDITION.match(rest) and {LABEL_BY_WORD[word] for word in re.findall(rf"\b{_WORD}", rest.lower())} - {label}:
        return True
    found = _HEDGE.match(rest)
    return bool(found and LABEL_BY_WORD.get((found[1] or "").lower()) != label)


def is_taken_back(rest: str, label: str) -> bool:
    """Says whether what follows an answer corrects something, and then stresses another label."""
    ends = [correction.end() for correction in CORRECTING.finditer(rest)]
    stressed = _STRESSED.findall(rest, ends[-1], ends[-1] + LONGEST_LABELLED) if ends else []
    return bool(stressed) and LABEL_BY_WORD[stressed[-1].lower()] != label


def ends_label(rest: str) -> bool:
    """Says whether a label that this text follows stands by itself."""
    return bool(_ENDS.match(rest))


@lru_cache(TEXTS_REMEMBERED)
def leading_label(text: str, has_unknown: bool) -> str | None:
    """Returns the label that the text starts with. Returns None if there is none, or if what follows casts doubt."""
    value = re.split(r"\n ?\n|\n ?```", text, maxsplit=1)[0].lower()
    value = value if has_unknown else re.sub(rf"^({_LEAD_IN})not true\b", r"\1false", value)
    if not (first := re.match(_LEAD_IN + _WORD, value)) or value.startswith("```"):
        return None
    label, rest = LABEL_BY_WORD[first[1]], value[first.end() :]
    if first[1] in ("yes", "no") and has_unknown and re.search(r"\w", rest):  # "No, it cannot be determined".
        return None
    return label if ends_label(rest) and not is_hedged(rest, label) and (has_unknown or label != "unknown") else None
