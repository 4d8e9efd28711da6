"""Reads the one number that an answer gives: "$1,200.00", "1200 dollars" and "1200" are the same."""

import re
from decimal import Decimal

_SMALL = "zero one two three four five six seven eight nine ten eleven twelve"
_WORDS = {word: number for number, word in enumerate(_SMALL.split())}
_FIGURE = re.compile(r"(-\s?)?(?:[$€£¥]\s?(-)?)?(\d{1,3}(?:[ ']\d{3})+(?:[.,]\d+)?(?!\d)|\d+(?:[.,]\d+)*|\.\d+)")
_HEDGES = re.compile(r"(?i)\b(?:not|or|between|about|around|approx\w*|at least|at most|more|less|over|under)\b|[~≈<>]")
_MULTIPLES = re.compile(r"(?i)\d\s?(?:k|e[-+]?\d+|hundred|thousand|million|billion)\b|\b(?:hundred|thousand|million)\b")
LONGEST = 300


def read_amount(text: str) -> str | None:
    """Returns the number as a plain decimal, or None if there is not just one. Working before an = is passed over."""
    text = text[:LONGEST].replace("\u2212", "-").replace("\u2013", "-").replace("{,}", ",").strip("<> ")
    plain = re.sub(r"\([^()]*\)", " ", text)
    text = plain if re.search(r"\d", plain) or not re.search(r"\d", text) else text
    text = re.split(r"(?i)[,;:]? (?:because|since|as) |\. | - ", text.rpartition("=")[2] if "=" in text else text)[0]
    if _HEDGES.search(text) or _MULTIPLES.search(text):
        return None
    found = {_figure(digits, bool(minus or inner)) for minus, inner, digits in _FIGURE.findall(text)}
    words = re.findall(r"[a-z]+", text.lower())
    if not found:
        found = {str(_WORDS[word]) for word in words if word in _WORDS} or (
            {"0"} if words in (["none"], ["nothing"]) else set()
        )
        found = found if not any(word.endswith("ty") for word in words) else set()
    return found.pop() if len(found) == 1 else None


def _figure(digits: str, is_negative: bool) -> str | None:
    """A comma before three digits parts thousands. Any other is a decimal comma."""
    digits = re.sub(r"[ ']", "", digits)
    if re.fullmatch(r"[1-9]\d{0,2}(,\d{3})+(\.\d+)?", digits):
        digits = digits.replace(",", "")
    elif re.fullmatch(r"(\d+|[1-9]\d{0,2}(\.\d{3})+),\d+", digits):
        digits = digits.replace(".", "").replace(",", ".")
    if not re.fullmatch(r"\d*\.?\d+", digits):
        return None
    whole, _, decimals = f"{Decimal(digits):f}".partition(".")
    plain = f"{whole}.{decimals.rstrip('0')}".rstrip(".")
    return f"-{plain}" if is_negative and plain != "0" else plain
