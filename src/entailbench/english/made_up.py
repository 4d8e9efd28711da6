"""Words that mean nothing, so that a reader learns nothing from them."""

import math
import random

_WORD = ("bdfgklmnprtvz", "aeiou", "lmnrs", "bdgkpvz", "aeiou", "bkpvxz")
_NAME = ("BDFGKLMNPRTVZ", "aeiou", ("dv", "kv", "lz", "mv", "nv", "rz", "sv", "vr", "zl", "zn"), "aeiou")
WORD_COUNT = math.prod(map(len, _WORD))
# None of these is symmetric or transitive by common sense, and none implies another.
_VERBS = """
admires advises amuses applauds coaches consults copies envies feeds flatters greets guards guides hires hosts imitates
interviews invites mentions nominates notices obeys pays phones praises quotes recommends sketches sponsors supports
teases thanks trains trusts visits warns watches welcomes
"""
VERBS = tuple(_VERBS.split())


def made_up_word(rng: random.Random) -> str:
    """Draws a word such as "dalgob"."""
    return "".join(map(rng.choice, _WORD))


def numbered_word(number: int) -> str:
    """Returns a different word for each number below WORD_COUNT."""
    letters = []
    for choices in _WORD:
        number, at = divmod(number, len(choices))
        letters.append(choices[at])
    return "".join(letters)


def made_up_name(rng: random.Random, extra_syllables: int = 0) -> str:
    """Draws a name such as "Balzo"."""
    return "".join(map(rng.choice, _NAME + _NAME[2:] * extra_syllables))


def word_number(word: str) -> int:
    """Returns the number from which `numbered_word` makes the start of this word."""
    number = 0
    for choices, letter in reversed(list(zip(_WORD, word, strict=False))):
        number = number * len(choices) + choices.index(letter)
    return number


def as_verb(word: str) -> str:
    """Returns a made-up word as it follows "she"."""
    return word + ("es" if word[-1] in "vxz" else "s")
