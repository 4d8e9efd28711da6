"""What two names give away about each other, to a reader who does not reason."""

import re
from functools import lru_cache

GAPS = (1, 16, 48, 80)


@lru_cache(maxsize=100_000)
def _parts(name: str) -> tuple[frozenset[str], int | None]:
    numbers = re.findall(r"\d{1,18}", name)
    return frozenset(re.findall(r"[^\W\d_]+", name.casefold())), int(numbers[-1]) if numbers else None


def share_a_word(first: str, second: str) -> bool:
    """Such as a surname."""
    return not _parts(first)[0].isdisjoint(_parts(second)[0])


def number_gap(first: str, second: str) -> int | None:
    """The sign and rough size of the difference between the names' last numbers, such as birth years."""
    a, b = _parts(first)[1], _parts(second)[1]
    if a is None or b is None:
        return None
    return sum(abs(a - b) >= step for step in GAPS) * (1 if a > b else -1)
