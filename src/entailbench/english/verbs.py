"""Turns a verb phrase, such as "has a strange attractor", into a denial, a question, an infinitive or a plural."""

import re
from functools import lru_cache
from typing import NamedTuple

from entailbench.english import nouns
from entailbench.english.lexicon import (
    ADJECTIVE,
    ARTICLES,
    MODALS,
    PREPOSITIONS,
    VERB,
    forms,
    is_adverb,
    is_participle,
    lemmas,
    verb_of,
)

_NEGATIVE = re.compile(
    rf"(is|was|has|had|does|did|{'|'.join(MODALS)}) (not|never)\b|cannot\b|\w+n['\u2019]t\b|ha[sd] no\b"
)
_INFINITIVES = {
    "is": "be",
    "was": "have been",
    "has": "have",
    "had": "have",
    "can": "be able to",
    "could": "be able to",
}
_INFINITIVES |= {"may": "be allowed to", "might": "be able to", "will": "be going to", "would": "be going to"}
_DUTIES = ("must", "shall", "should")  # "must not" forbids, so it is not the denial of "must".
_DETERMINERS = (*ARTICLES, "its", "his", "her", "their", "all", "every", "some", "any")
# After "has", these describe what is had, as in "has limited liability". They do not make a perfect tense.
_STATES = "advanced bounded broken closed damaged fixed hidden increased limited mixed reduced restricted written"


class Verb(NamedTuple):
    """The forms of the verb that starts a phrase. `main` is what follows the `auxiliary` in a question."""

    auxiliary: str
    main: str
    infinitive: str
    plural: str

    @staticmethod
    @lru_cache(100_000)
    def of(verb: str, rest: str = "") -> "Verb":
        """`rest` is the words after the verb, which tell "has left" from "has wings"."""
        if verb in ("is", "was", *MODALS) or (verb in ("has", "had") and _is_perfect(rest.split())):
            many = {"is": "are", "was": "were", "has": "have"}.get(verb, verb)
            return Verb(verb, "", _INFINITIVES.get(verb, "have to"), many)
        if not verb.endswith("s") and (lemma := _past_tense_of(verb)):
            return Verb("did", lemma, f"have {forms(lemma, VERB).get('VBN', (verb,))[0]}", verb)
        lemma = verb_of(verb, "VBZ") or re.sub(
            r"(?<=ss|sh|ch|zz)es$|(?<=[xo])es$|s$", "", re.sub(r"(?<=..)ies$", "y", verb)
        )
        return Verb("does", lemma, lemma, lemma)

    def denied(self, rest: str, many: bool = False) -> str:
        if self.auxiliary in _DUTIES:
            return _joined("do" if many else "does", "not have to", rest)
        start = "cannot" if self.auxiliary in ("can", "might") else f"{self._agreeing(many)} not"
        return _joined(start, self.main, rest)

    def asked(self, subject: str, rest: str, many: bool = False) -> str:
        return _joined(self._agreeing(many), subject, self.main, rest)

    def _agreeing(self, many: bool) -> str:
        plurals = {"is": "are", "was": "were", "has": "have", "does": "do"}
        return plurals.get(self.auxiliary, self.auxiliary) if many else self.auxiliary


def _joined(*parts: str) -> str:
    return " ".join(filter(None, parts))


def _past_tense_of(word: str) -> str | None:
    return verb_of(word, "VBD") if lemmas(word) else None


def _is_perfect(words: list[str]) -> bool:
    """Says whether these words, after "has", make a perfect tense."""
    words = words[1:] if words[1:] and words[0] in ("already", "ever", "just", "recently") else words
    if not words or words[0] in _DETERMINERS or not is_participle(first := words[0]):
        return words[:1] == ["been"]
    if first in lemmas(first).get("NOUN", ()) and first in lemmas(first).get(VERB, ()):  # "has input", "has cost"
        return bool(words[1:]) and words[1] in _DETERMINERS
    if not words[1:] or words[1] in (*_DETERMINERS, *PREPOSITIONS) or words[1][0].isdigit() or is_adverb(words[1]):
        return True
    describes = ADJECTIVE in lemmas(first) and nouns.is_plural(" ".join(words[1:]))
    return bool(lemmas(first)) and not describes and first not in _STATES.split()


def is_finite_verb(word: str) -> bool:
    """Says whether the word can follow "she" as the verb of a sentence."""
    if word in ("is", "was", "has", *MODALS) or _past_tense_of(word) or verb_of(word, "VBZ"):
        return True
    is_listed_otherwise = word in ("its", "as", "this", "his", *PREPOSITIONS) or "ADV" in lemmas(word)
    return not is_listed_otherwise and bool(re.fullmatch(r"[a-z-]+(?<![siu])s", word))


def check_verb_phrase(text: str) -> str:
    """Returns the wording without a full stop. Raises ValueError if it is negative or starts with no verb."""
    if _NEGATIVE.match(text):
        raise ValueError(f"has the wording '{text}'; word it in the positive, and write `not` in rules and facts")
    if not is_finite_verb(text.split()[0].rstrip(".")):
        raise ValueError(f"has the wording '{text}'; start it with a verb, as in 'is red', 'has wings' or 'can fly'")
    return text.rstrip(".")


def _split(text: str) -> tuple[Verb, str]:
    verb, _, rest = text.partition(" ")
    return Verb.of(verb, rest), rest


def is_compound(text: str) -> bool:
    """Says whether the verb phrase joins several, so that a "not" before it might deny only the first."""
    return bool(re.search(r",\s| (and|or|but|nor|unless|yet|&|and/or) ", re.sub(r'\(.*?\)|".*?"', "", text)))


def denied(text: str) -> str:
    if is_compound(text):
        return f'does not fit the description "{text}"'
    verb, rest = _split(text)
    return verb.denied(rest)


def asked(text: str, subject: str) -> str:
    if any(map(is_finite_verb, re.findall(r"(?:,| and| or| but) (\w+)", text))):  # Only one verb can be put first.
        text = f'fits the description "{text}"'
    verb, rest = _split(text)
    return verb.asked(subject, rest, many=subject == "they")


def infinitive(text: str) -> str:
    verb, rest = _split(text)
    return _joined(verb.infinitive, rest)


def after_they(text: str) -> str:
    """Returns a verb phrase, which may be a denial, as it follows "they"."""
    if text.startswith("cannot "):
        return text
    verb, rest = _split(text)
    return _joined(verb.plural, rest)
