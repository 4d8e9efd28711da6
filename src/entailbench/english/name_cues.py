"""Measures what two names suggest about a link between their bearers, without any reasoning."""

import re
from functools import lru_cache

GAPS = (1, 16, 48, 80)


@lru_cache(maxsize=100_000)
def _words_and_last_number(name: str) -> tuple[frozenset[str], int | None]:
    numbers = re.findall(r"\d{1,18}", name)
    return frozenset(re.findall(r"[^\W\d_]+", name.casefold())), int(numbers[-1]) if numbers else None


def share_a_word(first: str, second: str) -> bool:
    """Returns whether the names have a word in common, such as a surname."""
    return not _words_and_last_number(first)[0].isdisjoint(_words_and_last_number(second)[0])


def number_gap(first: str, second: str) -> int | None:
    """Grades the gap between the names' last numbers (birth years, say) from -4 to 4, or returns None without both."""
    a, b = _words_and_last_number(first)[1], _words_and_last_number(second)[1]
    if a is None or b is None:
        return None
    return sum(abs(a - b) >= step for step in GAPS) * (1 if a > b else -1)
