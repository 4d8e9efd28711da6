"""Turns a predicate's wording, such as "has a strange attractor", into a denial, a question or an infinitive."""

import re

from entailbench.english.phrases import Phrase

_INVERTING = {"is": "be", "was": "have been", "can": "be able to"}
_NEGATIVE = re.compile(r"(is|was|can|does) not\b|cannot\b|\w+n['\u2019]t\b|has no\b|(?:is|was|has|can) never\b")
_ADVERBS = ("always", "sometimes", "perhaps", "nowadays", "afterwards", "its", "as")
_PERFECT = re.compile(r"been |\w+(?:(?<!e)ed$|(?:ed|en) (?:an?|the|its|his|her|all|every|to|by|in|from)\b)")


def check_verb_phrase(text: str) -> str:
    """Returns the wording without a full stop. Raises ValueError if it is negative or starts with no verb."""
    verb = text.split()[0]
    if _NEGATIVE.match(text):
        raise ValueError(f"has the wording '{text}'; word it in the positive, and write `not` in rules and facts")
    if verb in _ADVERBS or not (verb in _INVERTING or re.fullmatch(r"[a-z-]+(?<![siu])s", verb)):
        raise ValueError(f"has the wording '{text}'; start it with a verb, as in 'is red', 'has wings' or 'can fly'")
    return text.rstrip(".")


def _split(text: str) -> tuple[str, str, str]:
    """Returns the auxiliary verb, the words after it, and the infinitive: ("is", "red", "be red") for "is red"."""
    verb, _, rest = text.partition(" ")
    if verb in _INVERTING:
        return verb, rest, f"{_INVERTING[verb]} {rest}"
    if verb == "has" and _PERFECT.match(rest):
        return verb, rest, f"have {rest}"
    bare = f"{Phrase(verb).base} {rest}".strip()
    return "does", bare, bare


def denied(text: str) -> str:
    auxiliary, rest, _ = _split(text)
    return f"cannot {rest}" if auxiliary == "can" else f"{auxiliary} not {rest}"


def asked(text: str, subject: str) -> str:
    auxiliary, rest, _ = _split(text)
    return f"{auxiliary} {subject} {rest}"


def infinitive(text: str) -> str:
    return _split(text)[2]
