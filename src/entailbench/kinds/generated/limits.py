"""Predicts a level's length and time without building it, so that one which is too large is refused at once."""

# At level L, a context has at most about `fixed + scale * 2 ** (L * power)` tokens. A test checks these figures.
_TOKENS = {
    "chain": (500, 190, 0.5),
    "closure": (500, 330, 0.5),
    "counting": (900, 500, 0.5),
    "unnamed": (1300, 330, 0.5),
    "cases": (500, 600, 0.25),
    "source": (300, 28, 1.0),
}
_TERNARY_GROWTH = 1.5
_SECONDS_PER_UNIT = {"cases": 5e-5, "counting": 1e-3}  # On one core of about 2 GHz.
_USUAL_SECONDS = 2e-4
_BEYOND_ANY_LIMIT = 200  # A higher level would overflow a float.


def expected_tokens(skill: str, level: int, is_ternary: bool) -> int:
    fixed, scale, power = _TOKENS[skill]
    return round(
        (fixed + scale * 2 ** (min(level, _BEYOND_ANY_LIMIT) * power)) * (_TERNARY_GROWTH if is_ternary else 1)
    )


def why_too_large(skill: str, level: int, is_ternary: bool, most_tokens: int, most_seconds: float) -> str | None:
    """Says which limit the level would pass, and how to mend that. A TBox's problems have the `skill` "source"."""

    def passed_limit(level: int) -> str | None:
        if expected_tokens(skill, level, is_ternary) > most_tokens:
            return f"max_context_tokens: {most_tokens}"
        seconds = 2 ** min(level, _BEYOND_ANY_LIMIT) * _SECONDS_PER_UNIT.get(skill, _USUAL_SECONDS)
        return f"reasoner_seconds: {most_seconds:g}" if seconds > most_seconds else None

    if not (limit := passed_limit(level)):
        return None
    highest = max((one for one in range(1, _BEYOND_ANY_LIMIT) if not passed_limit(one)), default=0)
    lower = f"use levels up to {highest}, or " if highest else ""
    what = "with a source" if skill == "source" else f"of {skill}"
    return f"level {level} {what} would pass `{limit}`; {lower}raise that limit"
