"""Reads the statements that a reply cites, and the names in its counterexample."""

import re
from collections.abc import Container, Iterator
from itertools import takewhile

from entailbench.answers.cleaning import without_thinking

PROOF, COUNTEREXAMPLE, REMOVE = "p", "c", "r"
LAST_FIELDS = 10  # Of a reply that loops, only this many are looked at.
_LABEL = re.compile(r"(?<![^\W_])(proof|counter-?example|remove)[\"']?[ \t]{0,3}[:=]", re.I)
_NUMBERS = re.compile(r"(?<!\w)(\d{1,9})(?: ?(?:-|\u2013|to) ?(\d{1,9}))?(?!\w)")
_ENTRY = re.compile(r"[ \t•*-]{0,9}(?:statement )?\(?(\d{1,9})[.):] +\D", re.I)  # A line that quotes its statement.
_NEXT_KEY = re.compile(r"\b(?:answer|confidence|reasoning\w{0,6})[\"']? ?:", re.I)
_FILLER = {"and", "none", "statement", "statements", "is", "a", "an", "in", "of", "member", "to"}


def _plain(reply: str) -> str:
    text = re.sub(r"[*`]|</(?:proof|counterexample)>", "", without_thinking(reply).replace("\r\n", "\n"), flags=re.I)
    return re.sub(r"<(proof|counterexample)>", r"\n\1:", text, flags=re.I)


def with_fields_apart(reply: str) -> str:
    """Starts a paragraph at each PROOF or COUNTEREXAMPLE, so that none is read as the rest of a label."""
    return re.sub(rf"(?<![\"']){_LABEL.pattern}", r"\n\n\g<0>", _plain(reply), flags=re.I)


def _fields(reply: str, which: str) -> Iterator[str]:
    """Yields the text after each label of this sort, up to the next field. The last comes first."""
    parts = _LABEL.split(_plain(reply))
    texts = [text.strip() for label, text in zip(parts[1::2], parts[2::2], strict=True) if label[0].lower() == which]
    own = [text for text in texts if not text.startswith(("<only after", "<the "))]  # That is the prompt's placeholder.
    return (_NEXT_KEY.split(text, maxsplit=1)[0] for text in own[: -LAST_FIELDS - 1 : -1])


def _is_list(text: str, known: Container[str] = ()) -> bool:
    return all(word in _FILLER or word in known or word.isdigit() for word in re.findall(r"\w+", text.lower()))


def _ranges(text: str) -> tuple[list[tuple[int, int]], bool]:
    """Returns the ranges of numbers in a field, and whether it starts as a list and not as prose."""
    ranges, lines = list[tuple[int, int]](), text.split("\n")
    for at, line in enumerate(lines):
        if (entry := _ENTRY.match(line)) and not _is_list(line):
            ranges.append((int(entry[1]), int(entry[1])))
        elif at and not (line.strip() and _is_list(line)):
            break
        else:
            ranges += [(int(low), int(high or low)) for low, high in _NUMBERS.findall(line)]
    return ranges, bool(_ENTRY.match(lines[0])) or (_is_list(lines[0]) and bool(ranges or "none" in lines[0].lower()))


def cited_ranges(reply: str, which: str = PROOF) -> list[tuple[int, int]] | None:
    """Reads the last such field that is a list, as in "3, 7-9 and 12", or else the last with numbers in line 1."""
    found = list(map(_ranges, _fields(reply, which)))
    return next((ranges for ranges, is_list in found if is_list), next((own for own, _ in found if own), None))


def counterexample_words(reply: str, known: Container[str]) -> list[str] | None:
    """Reads the known words of the last COUNTEREXAMPLE that is a list, or else of the last. Prose ends the list."""
    found = []
    for text in _fields(reply, COUNTEREXAMPLE):
        first, *rest = re.split(r"\n|\. ", text)
        listed = " ".join([first, *takewhile(lambda part: _is_list(part, known), rest)])
        found.append(
            (not _is_list(first, known), [word for word in re.findall(r"\w+", listed.lower()) if word in known])
        )
    return min(found, key=lambda pair: pair[0])[1] if found else None
