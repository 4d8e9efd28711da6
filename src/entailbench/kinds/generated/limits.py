"""Predicts a level's length and time without building it, so that one which is too large is refused at once."""

from collections.abc import Sequence

# At level L, a context in the natural setting has at most about `fixed + scale * 2 ** (L * power)` tokens.
# The other settings are longer by these factors. A test checks the figures.
_FACTORS = {"natural": 1.0, "formal": 2.3, "abstract": 3.0}
_TOKENS = {
    "chain": (1500, 24, 1.0),
    "closure": (3400, 27, 1.0),
    "counting": (2200, 27, 1.0),
    "unnamed": (1200, 22, 1.0),
    "cases": (600, 1700, 0.26),
    "source": (1000, 30, 1.0),  # Its contexts vary too much to tell. They are measured as they are built.
}
SOURCE_TOKENS = 15  # For each statement of a context that has a source's names.
_SECONDS_PER_UNIT = 1e-3  # To build and check one group, for each unit of its work, on a core of about 2 GHz.
_BEYOND_ANY_LIMIT = 200  # A higher level would overflow a float.


def expected_tokens(skill: str, level: int, settings: Sequence[str]) -> int:
    fixed, scale, power = _TOKENS[skill]
    natural = fixed + scale * 2 ** (min(level, _BEYOND_ANY_LIMIT) * power)
    return round(natural * max(_FACTORS[setting] for setting in settings))


def why_too_large(skill: str, level: int, settings: Sequence[str], most_tokens: int, most_seconds: float) -> str | None:
    """Says which limit the level would pass, and how to mend that. A TBox's problems have the `skill` "source"."""

    def passed_limit(level: int) -> str | None:
        if expected_tokens(skill, level, settings) > most_tokens:
            return f"max_context_tokens: {most_tokens}"
        seconds = 2 ** min(level, _BEYOND_ANY_LIMIT) * _SECONDS_PER_UNIT
        return f"reasoner_seconds: {most_seconds:g}" if seconds > most_seconds else None

    if not (limit := passed_limit(level)):
        return None
    highest = max((one for one in range(1, _BEYOND_ANY_LIMIT) if not passed_limit(one)), default=0)
    lower = f"use levels up to {highest}, or " if highest else ""
    what = "with a source" if skill == "source" else f"of {skill}"
    return f"level {level} {what} would pass `{limit}`; {lower}raise that limit"
