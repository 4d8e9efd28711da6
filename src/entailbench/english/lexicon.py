"""Looks words up in lemminflect's dictionary, and inflects them with inflect. Each is loaded on first use."""

from collections.abc import Mapping
from functools import cache, lru_cache
from typing import Any

NOUN, VERB, ADJECTIVE, ADVERB = "NOUN", "VERB", "ADJ", "ADV"
_PREPOSITIONS = """
of in to by with for from at on as than into under over about after before within between during above across against
along among around behind below beneath beside beyond inside near onto outside per since through throughout toward
towards until upon via without
"""
PARTICLES = frozenset({"up", "out", "off", "down", "away", "back", "together", "apart", "forward"})
DETERMINERS = frozenset({"some", "any", "all", "each", "every", "many", "several", "few", "no", "this", "these"})
PREPOSITIONS = frozenset(_PREPOSITIONS.split())
ARTICLES = ("a", "an", "the")
MODALS = ("can", "could", "may", "might", "must", "shall", "should", "will", "would")
CONJUNCTIONS = ("and", "or", "&")


@cache
def inflector() -> Any:
    from unittest.mock import patch

    # inflect adds run-time type checks to its functions as it is imported, which would cost every job two seconds.
    with patch("typeguard.typechecked", lambda function: function):
        import inflect
    return inflect.engine()


@lru_cache(100_000)
def lemmas(word: str) -> Mapping[str, tuple[str, ...]]:
    """Returns the word's dictionary forms by part of speech. An unknown word has none."""
    import lemminflect

    return dict(lemminflect.getAllLemmas(word.lower()))


@lru_cache(100_000)
def forms(lemma: str, part: str) -> Mapping[str, tuple[str, ...]]:
    """Returns the forms of a noun or verb by their Penn Treebank tags, such as NNS for the plural."""
    import lemminflect

    return dict(lemminflect.getAllInflections(lemma.lower(), part))


def verb_of(word: str, tag: str) -> str | None:
    """Returns the verb of which the word is this form: VB, VBZ ("owns"), VBD ("took"), VBN ("taken") or VBG."""
    for lemma in lemmas(word).get(VERB, ()):
        own = forms(lemma, VERB)
        if word in (own.get(tag) or (own.get("VBD", ()) if tag == "VBN" else ())):
            return lemma
    return None


def is_participle(word: str) -> bool:
    return bool(verb_of(word, "VBN")) if lemmas(word) else len(word) > 4 and word.endswith("ed")


def is_adverb(word: str) -> bool:
    return set(lemmas(word)) == {ADVERB} or (word.endswith("ly") and not {NOUN, VERB} & set(lemmas(word)))


def is_english_word(word: str) -> bool:
    return word in PREPOSITIONS or word in (*ARTICLES, *CONJUNCTIONS) or bool(lemmas(word))
