"""Articles and number: "an hour", "2 knives", and which names can be counted at all."""

import re
import unicodedata
from collections.abc import Sequence
from functools import lru_cache

from entailbench.english.lexicon import (
    ADJECTIVE,
    DETERMINERS,
    NOUN,
    PREPOSITIONS,
    forms,
    inflector,
    is_participle,
    lemmas,
)

# These endings judge a word that the dictionary lacks.
_SINGULAR_ENDING = re.compile(r"([suiao]s|ics|[^s]ses|oes|ves|etes|erpes|abies|aries|eps)$")
_NO_SINGULAR = ("news", "lens", "means", "goods", "clothes", "glasses", "pants", "shorts", "arms", "customs", "blues")
_NUMBER = re.compile(r"(?i)(two|three|four|five|six|seven|eight|nine|ten|twelve|\d+) \S+$")  # As in "four seasons".
_DOUBTFUL_ENDING = re.compile(r"...(ate|ose|ic|ial|lar|form|ia|ity|sis)$")
_ADJECTIVE_ENDING = re.compile(r"...(able|ible|ous|ful|less|ical)$")
_MASS_ENDING = re.compile(r"(ology|graphy|nomy|sophy|metry|ics|ism|ware|[a-z]{3}ing|ness|istry|sis|itis)$")
# Substances and fields, which are seldom counted, though the dictionary gives them a plural.
_MASS_NOUNS = """
air art bread butter clay concrete cotton dough education electricity energy equipment flour food gas heat history
information insurance knowledge law leather machinery meat medicine milk oil power research rice salt sand science
steel studies sugar theory water wood wool
"""
_MASS = re.compile(r"(?:sea|snack|fast|hard|soft|neuro|bio|geo|hydro|pre)?(?:{})".format("|".join(_MASS_NOUNS.split())))


def indefinite(noun: str) -> str:
    """Returns the noun with "a" or "an" before it."""
    return f"{_article(noun.split()[0])} {noun}"


@lru_cache(100_000)
def _article(word: str) -> str:
    """inflect knows the sound of words and acronyms. It does not know that of digits, codes or accented letters."""
    word = unicodedata.normalize("NFD", word).lstrip('"') or "-"  # An accent now follows its letter.
    if re.match(r"(?i)[æœø8]|1[18](?!\d)|[aeiou][\u0300-\u036f]", word):
        return "an"
    # A few capitals are read letter by letter, as in "an SUV", unless they are a word, as in "a RAM chip".
    is_spelled = re.fullmatch("[A-Z]{1,3}", word) and word not in ("LAN", "MAC", "ROM", "SAN", "SIM")
    is_spelled = is_spelled and not (word[2:] and lemmas(word).keys() & {"NOUN", "ADJ"})
    if is_spelled or re.match(r"[A-Z]\d|[a-z][A-Z]", word):
        return "an" if word[0].upper() in "AEFHILMNORSX" else "a"
    if not re.match(r"(?i:[aeiouhxy])|[A-Z][A-Z]|[a-zA-Z]\b", word):
        return "a"
    return str(inflector().a(word)).split()[0]


def head_index(words: Sequence[str]) -> int:
    """Returns the index of a noun phrase's head: the word before a preposition or bracket, or else the last."""
    ends = (i for i, word in enumerate(words) if i and (word[0] == "(" or (word in PREPOSITIONS and words[i + 1 :])))
    at = next(ends, len(words)) - 1
    is_clause = (
        0 < at < len(words) - 1 and words[at].endswith("ed") and not may_be_noun(words[at])
    )  # "gene involved in"
    return at - 1 if is_clause else at


def head_of(noun: str) -> str:
    return (words := noun.split())[head_index(words)]


def _with_head(noun: str, head: str) -> str:
    words = noun.split()
    words[head_index(words)] = head
    return " ".join(words)


def _singular_word(word: str) -> str:
    if word == "people":
        return "person"
    if not (word.isalpha() and word.islower()):
        return word
    if nouns := lemmas(word).get(NOUN):
        is_own_word = word in nouns and (word in _NO_SINGULAR or word[-1] != "s" or _SINGULAR_ENDING.search(word))
        return word if is_own_word else next((noun for noun in nouns if noun != word), word)
    if len(word) < 4 or not word.endswith("s") or _SINGULAR_ENDING.search(word):
        return word
    return str(inflector().singular_noun(word) or word)


def singular(noun: str) -> str:
    """Returns the noun phrase with its head in the singular. One that is not plainly a plural is left as it is."""
    return noun if _NUMBER.match(noun) or has_determiner(noun) else _with_head(noun, _singular_word(head_of(noun)))


@lru_cache(100_000)
def plural(noun: str) -> str:
    head = head_of(noun)
    if not re.search(r"[a-z]{2}$", head) or head in ("it", "me", "he"):  # inflect would take it for a pronoun.
        return _with_head(noun, head if head.endswith("s") else head + "s")
    is_regular = head.endswith("z") and not lemmas(head)  # inflect would double the z, as in "quizzes".
    return _with_head(noun, head + "es" if is_regular else inflector().plural_noun(head))


def is_plural(noun: str) -> bool:
    head = head_of(noun).lower()
    return _singular_word(head) != head or (head.endswith("s") and _has_no_plural(head) and not _is_own_plural(head))


def _has_no_plural(word: str) -> bool:
    return bool(lemmas(word)) and forms(word, NOUN).get("NNS") == (word,)


def _is_own_plural(word: str) -> bool:
    """Says whether the word is counted without a change of form, as in "2 sheep"."""
    return word not in ("news", "furniture", "cattle", "diabetes") and bool(inflector().plural_noun(word) == word)


def cannot_be_counted(noun: str) -> bool:
    """Says whether the phrase's head has no plural, like "music", or has no singular, like "glasses"."""
    head = head_of(noun).lower()
    return _has_no_plural(head) and not _is_own_plural(head)


def may_be_mass(noun: str) -> bool:
    """Says whether the phrase's head can stand without an article in some sense, like "rock"."""
    return (head := head_of(noun).lower()) in forms(head, NOUN).get("NNS", ())


def is_mass(noun: str) -> bool:
    """Says whether the phrase, as the name of a topic or a substance, usually takes no article."""
    head = head_of(noun).lower()
    is_abstract = not lemmas(head) and head.endswith("ity")
    return bool(_MASS_ENDING.search(head) or _MASS.fullmatch(head) or is_abstract) or (
        cannot_be_counted(head) and (not head.endswith("s") or head in ("news", "diabetes"))
    )


def may_be_noun(word: str) -> bool:
    """Says whether the dictionary lists the word as a noun, or lacks it, and its ending does not speak against one."""
    if known := lemmas(word):
        return NOUN in known
    return not (is_participle(word) or _ADJECTIVE_ENDING.search(word) or word in PREPOSITIONS)


def has_determiner(noun: str) -> bool:
    """Says whether the noun starts with a word such as "some", after which neither "a" nor a number can come."""
    first, *rest = noun.lower().split()
    return bool(rest) and first in DETERMINERS


def is_count_noun(noun: str, is_wary: bool = False) -> bool:
    """Says whether "a NOUN" and "every NOUN" are good English. If `is_wary`, jargon such as "palmate" is not."""
    head = head_of(noun)
    if has_determiner(noun):
        return False
    if len(head) < 3 or not head.isalpha() or head.isupper():  # A code can be counted.
        return True
    head = head.lower()
    if (
        is_wary
        and _DOUBTFUL_ENDING.search(head)
        and (not lemmas(head) or (head.endswith(("ility", "sis")) and may_be_mass(head)))
    ):
        return False
    is_gerund = head.endswith("ing") and len(noun.split()) > 1 and ADJECTIVE not in lemmas(head)
    return (may_be_noun(head) or is_gerund) and not cannot_be_counted(head) and not is_plural(head)
