"""Compares two sentences by their skeletons: the order of their names, and the small words that give it a meaning.

A few common ways to turn a sentence round are first undone. Any other change of order, or any new word that could
carry meaning, makes the skeletons differ.
"""

import re
from collections.abc import Sequence

# These start the token of an individual, of a class or an object property, and of a data property.
MEMBER, TERM, ATTRIBUTE = "@", "#", "%"
_SYNONYMS = {"when": "if", "whenever": "if", "each": "every", "all": "every", "any": "every"}
_FILLERS = """
a an the is are was were be has have had do does did as that which who whom also too then it its they their them thing
things something true both and not no nothing only t isn doesn some at least one value values for
"""
_ONE, _NAME, _BE = r"(@\S+)", r"(#\S+)", "(?:is|are|was|were) (?:not |also )?"
# Each turns a form into "SUBJECT PROPERTY OBJECT".
_TURNS = [
    (r"^(is|was) (@\S+) (?=\S)", r"\2 \1 "),
    (r"^(?:if )?(?:anyone|everyone|someone) s (#\S+) is (?:also )?(?:one of )?their (#\S+)$", r"if @X \1 @Y @X \2 @Y"),
    (rf"{_ONE} (?:does not )?(?:has|have) {_ONE} as (?:an? |the |his |her |its |their )?{_NAME}", r"\1 \3 \2"),
    (rf"{_ONE} {_BE}(?:one of )?{_ONE} s {_NAME}", r"\2 \3 \1"),
    (rf"{_ONE} {_BE}(?:an? |the ){_NAME} of {_ONE}", r"\3 \2 \1"),
    (rf"{_ONE} s {_NAME} {_BE}{_ONE}", r"\1 \2 \3"),
    (rf"the {_NAME} of {_ONE} {_BE}{_ONE}", r"\2 \1 \3"),
    (rf"{_ONE} {_BE}{_NAME} by {_ONE}", r"\3 \2 \1"),
    (rf"only {_NAME} as {_NAME}", r"\2 \1"),
    (rf"the (%\S+) of {_ONE}|{_ONE} s (%\S+)", r"\2\3"),
    (r"if and only if|(?:exactly|precisely) if|just in case", "iff"),
    (r"^every ", ""),
    (r"at least (?=\d)", "minimum "),
]


def _skeleton(tokens: Sequence[str]) -> list[str]:
    text = " ".join(_SYNONYMS.get(token, token) for token in tokens)
    for pattern, replacement in _TURNS:
        text = re.sub(pattern, replacement, text)
    fillers = set(_FILLERS.split())
    return [token for token in text.split() if token not in fillers and not token.startswith(ATTRIBUTE)]


def _denials(tokens: Sequence[str]) -> list[bool]:
    """Says, for each denial, whether it is in the conclusion of an "if"."""
    start = tokens.index("then") if "then" in tokens else len(tokens) // 2 if "if" in tokens else 0
    return [at >= start for at, token in enumerate(tokens) if token in ("not", "no", "t")] if "if" in tokens else []


def says_the_same(first: Sequence[str], second: Sequence[str]) -> bool:
    """Takes each sentence as a list of tokens."""
    keeps_the_subject = (first[0] in ("no", "nothing")) == (second[0] in ("no", "nothing")) and second[0] != "only"
    return keeps_the_subject and _skeleton(first) == _skeleton(second) and _denials(first) == _denials(second)
