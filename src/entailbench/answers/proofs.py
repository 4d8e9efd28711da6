"""Grades the statements that a yes cites, and the counterexample that a no gives."""

import re
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from entailbench.answers.fields import without_thinking
from entailbench.answers.proof_checks import checker_for
from entailbench.answers.proof_keys import read_key

_LABEL = re.compile(
    r"(?:^[ \t>#-]*|(?<=[ \t.,;])(?=(?-i:PROOF|COUNTER)))(proof|counter-?example)[ \t]*[:=]", re.I | re.M
)
_NEXT_FIELD = re.compile(r"\n[ \t]*\n|^\W*(?:answer|confidence|reasoning\w*|explanation)\W*:", re.I | re.M)
_NUMBERS = re.compile(r"(\d{1,9})(?:[ \t]*(?:-|\u2013|to)[ \t]*(\d{1,9}))?")
_BETWEEN_NUMBERS = re.compile(r"(?:[\s,;.()\[\]{}#&\"'-]|and|statements?|none)*", re.I)


class Grade(NamedTuple):
    """`is_valid` is None where nothing but the label is asked for. `note` says what was wrong or spare."""

    score: float
    is_valid: bool | None
    note: str | None = None


def split_reply(reply: str) -> tuple[str, dict[str, str]]:
    """Returns the reply without its PROOF and COUNTEREXAMPLE fields, and the last of each by its first letter."""
    text = re.sub(r"[*`]|</(?:proof|counterexample)>", "", without_thinking(reply).replace("\r\n", "\n"), flags=re.I)
    rest, *parts = _LABEL.split(re.sub(r"<(proof|counterexample)>", r"\n\1:", text, flags=re.I))
    others, fields = [rest], {}
    for label, part in zip(parts[::2], parts[1::2], strict=True):
        end = found.start() if (found := _NEXT_FIELD.search(part := part.lstrip())) else len(part)
        if not part.startswith("<"):  # That would be the format's own placeholder.
            fields[label[0].lower()] = part[:end]
        others.append(part[end:])
    return "\n\n".join(others), fields


def _cited(text: str, count: int) -> set[int] | None:
    """Reads a list such as "3, 7-9 and 12", which ends at a line of prose. Returns None if a number is out of range."""
    numbers: set[int] = set()
    for at, line in enumerate(text.split("\n")):
        if at and not _BETWEEN_NUMBERS.fullmatch(_NUMBERS.sub("", line)):
            break
        for low, high in {(int(low), int(high or low)) for low, high in _NUMBERS.findall(line)}:
            if not 1 <= low <= high <= count:
                return None
            numbers.update(range(low, high + 1))
    return numbers


def _listed(numbers: Sequence[int]) -> str:
    return ", ".join(map(str, numbers[:20])) + (f" and {len(numbers) - 20} more" if numbers[20:] else "")


@lru_cache(maxsize=256)
def _grade_citations(key_text: str, cited: frozenset[int]) -> Grade:
    key = read_key(key_text)
    needed, count = key.reference, len(key.statements)
    if not cited.issuperset(needed):
        if not (checker := checker_for(key)).proves(sorted(cited)):
            lacking = _listed(sorted(set(needed) - cited))
            return Grade(0.0, False, f"The cited statements do not prove it. One proof also needs {lacking}.")
        needed = checker.minimal(sorted(cited))
    if not (spare := sorted(cited.difference(needed))):
        return Grade(1.0, True)
    # The second share makes citing everything worthless even where the proof is most of the context.
    score = min(len(needed) / len(cited), (count - len(cited)) / (count - len(needed)))
    return Grade(score, True, f"The proof holds without {_listed(spare)}.")


def grade(key_text: str, is_yes: bool, fields: dict[str, str]) -> Grade:
    """Grades what a reply gives for its label, which must be the right one."""
    key = read_key(key_text)
    if not is_yes:
        if key.counterexample is None:
            return Grade(1.0, None)
        fault = checker_for(key).fault_in(fields["c"]) if "c" in fields else "No counterexample is given."
        return Grade(0.0 if fault else 1.0, not fault, fault)
    if "p" not in fields:
        return Grade(0.0, False, "No proof is given.")
    if (cited := _cited(fields["p"], len(key.statements))) is None:
        return Grade(0.0, False, f"It cites a statement that is not among the {len(key.statements)}.")
    return _grade_citations(key_text, frozenset(cited))
