"""Decides when two spellings are the same name. Both the wording of items and the reading of replies rely on it."""

import re
import unicodedata
from functools import lru_cache

NAMES_REMEMBERED = 200_000


@lru_cache(NAMES_REMEMBERED)
def normal_form(name: str) -> str:
    """Returns the name without case, spacing or punctuation, since those do not tell two names apart."""
    folded = unicodedata.normalize("NFKC", name).casefold()
    return "".join(c for c in folded if unicodedata.category(c)[0] in "LMN") or folded.strip()


@lru_cache(NAMES_REMEMBERED)
def local_name(name: str) -> str:
    """Returns the name without its namespace, whether that is a prefix or part of an IRI."""
    if re.fullmatch(r"<?\w+:/[^\s>]*>?|<[^\s>]*>", name):
        return re.split(r"[#/:]", name.strip("<>").rstrip("/#"))[-1]
    return re.sub(r"^[\w-]*:(?=\S+$)", "", name)
