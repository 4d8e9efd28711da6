"""Reads the cells of a spreadsheet of rules, as people type them. A cell that could mean two things is refused."""

import re
from collections.abc import Callable, Container, Iterable, Sequence
from datetime import date
from decimal import Decimal

from entailbench.logic.sat.conditions import ALL, ANY_OF, SIGN, SPELLINGS, Condition, comparison, joined
from entailbench.logic.sat.expressions import DAY, FIGURE, constant, day_of, named

POINT, COMMA = "point", "comma"
EXACT = "\ue000"  # Ends a figure that a workbook holds as a number, and not as text.
_ANYTHING = {"", "-", "--", "\u2013", "\u2014", "*", "any", "all", "anything", "either", "both", "n/a", "don't care"}
OTHERWISE = {"otherwise", "else", "default", "anything else", "everything else", "all other", "all others"}
TRUTHS = dict.fromkeys(["yes", "y", "true", "\u2713", "\u2714", "wahr", "vrai"], True)
TRUTHS |= dict.fromkeys(["no", "n", "false", "\u2717", "\u2718", "falsch", "faux"], False)
_MONEY = r"(?:US|[ACR])?[$€£¥\u20b9]|USD|EUR|GBP|CHF"
_DIGITS = r"\d{1,3}(?:[ '\u2019]\d{3})+(?:[.,]\d+)?(?!\d)|\d+(?:[.,]\d+)*|\.\d+"
_WORDS = r"(?:or|and|to|up|over|above|more|less|under|below|plus|fewer|older|younger|later|earlier)\b"
_AMOUNT = re.compile(
    rf"(?P<minus>-)?(?P<money>{_MONEY})? ?(?P<also>-)?(?P<digits>{_DIGITS})(?:[.,]-)?"
    rf"(?: ?(?P<unit>{_MONEY}|%|°[CF]?|(?!{_WORDS})[^\W\d]+\.?))?",
    re.I,
)
_MULTIPLES = {"k", "mn", "mio", "bn", "thousand", "million", "billion"}
_MONTHS = {
    "jan",
    "feb",
    "mar",
    "mär",
    "apr",
    "may",
    "mai",
    "jun",
    "jul",
    "aug",
    "sep",
    "oct",
    "okt",
    "nov",
    "dec",
    "dez",
}
_BEFORE = {
    ">=": "at least|from|minimum|min\\.?|no less than|not less than|on or after|since",
    "<=": "at most|up to and including|up to|maximum|max\\.?|no more than|not more than|on or before|until",
    "<": "under|below|less than|fewer than|before|younger than",
    ">": "over|above|more than|greater than|after|older than",
    "!=": "not|other than|except",
}
_AFTER = {
    ">=": r"\+|plus|(?:or|and) (?:more|over|above|up|older|higher|later)",
    "<=": "(?:or|and) (?:less|fewer|under|below|younger|lower|earlier)",
}
_ALTERNATIVES = re.compile(rf"(?i) ?(?:[;|]|,(?!\d) ?(?:or )?| or (?!{_WORDS})) ?")
_DASHES = str.maketrans("\u2013\u2014\u2212\u2011", "----")


class Unclear(Exception):
    """The cell could mean two things. The message ends the sentence "it has this cell, which ..."."""


def is_anything(text: str) -> bool:
    return text.casefold().strip("()") in _ANYTHING | OTHERWISE


def decimal_mark(cells: Iterable[str]) -> str | None:
    """Returns the mark that a sheet is seen to use, by a figure such as 12,50 or 0.5, or None."""
    figures = [found for cell in cells if EXACT not in cell for found in re.findall(r"\d+(?:[.,]\d+)+", cell)]
    shown = {
        mark
        for mark, own, other in ((POINT, r"\.", ","), (COMMA, ",", r"\."))
        for figure in figures
        if re.fullmatch(rf"\d{{1,3}}(?:{other}\d{{3}})+{own}\d+|\d+{own}(?:\d{{1,2}}|\d{{4,}})|0{own}\d+", figure)
    }
    return POINT if POINT in shown else COMMA if shown else None


class Figures:
    """Reads one column's figures, and gathers their `units`.

    `mark` is the sheet's decimal mark, if that is known. `is_stated` says that the config gives it.
    """

    def __init__(self, mark: str | None, is_stated: bool) -> None:
        self._mark, self._is_stated, self.units = mark, is_stated, dict[str, None]()

    def value(self, text: str) -> Decimal | date | None:
        """Returns None if the text is no figure or date."""
        text = text.strip().translate(_DASHES).removesuffix(" 00:00:00")
        if text.endswith(EXACT):
            if not FIGURE.fullmatch(text[:-1]):
                raise Unclear("has over 6 decimals. Round it")
            return Decimal(text[:-1])
        if DAY.fullmatch(text):
            try:
                return day_of(text)
            except ValueError:
                raise Unclear("is no date") from None
        if re.fullmatch(r"\d\d?([./-])\d\d?\1(?:\d\d|\d{4})", text):
            raise Unclear("could be either of two dates. Write it as 2026-03-01")
        found = _AMOUNT.fullmatch(text)
        if not found:
            return None
        unit = (found["unit"] or "").rstrip(".")
        if unit.casefold() in _MULTIPLES or (found["money"] and unit.casefold() == "m"):
            raise Unclear("is abbreviated. Write the figure in full")
        self.units |= {own: None for own in (found["money"], unit) if own}
        digits = self._plain(re.sub(r"[ '\u2019]", "", found["digits"]))
        return Decimal(f"{found['minus'] or found['also'] or ''}{digits}") if digits else None

    def _plain(self, digits: str) -> str | None:
        if not self._mark and re.fullmatch(r"[1-9]\d{0,2}[.,]\d{3}", digits):
            raise Unclear("could have decimals or thousands. Set `decimal_mark` to point or comma")
        is_comma = self._mark == COMMA or (not self._mark and digits.count(".") > 1)
        point, group = (",", ".") if is_comma else (".", ",")
        if not re.fullmatch(rf"(?:[1-9]\d{{0,2}}(?:[{group}]\d{{3}})+|\d*)(?:[{point}]\d+)?", digits):
            if digits.count(",") > 1 and "." not in digits:
                return None  # It is a list.
            raise Unclear(f"does not fit the sheet's decimal {self._mark}. Write a list as 1, 2, and all figures alike")
        plain = digits.replace(group, "").replace(point, ".")
        if not FIGURE.fullmatch(plain):
            raise Unclear("has over 15 digits or 6 decimals. Round it")
        return plain

    def test(self, text: str, name: str) -> Condition | None:
        """Reads a cell that tests a figure or a date. Returns None if it is no such thing."""
        text = text.translate(_DASHES).lstrip("'")
        if re.fullmatch(r"\d+,\d\d?", text) and not self._is_stated:
            raise Unclear("could be one figure or two. Write a list as 1, 2, or set `decimal_mark: comma`")
        if re.fullmatch(rf"(?i)\d\d?[-. ]+(?:{'|'.join(_MONTHS)})\w*\.?|(?:{'|'.join(_MONTHS)})[-. ]+\d\d?", text):
            raise Unclear("looks like a range that a spreadsheet turned into a date. Write it as 1 to 5")
        if whole := self._one_test(text, name):
            return whole
        pieces = re.split(",", text) if re.fullmatch(r"\d+(,\d+)+", text) else _ALTERNATIVES.split(text)
        parts = [self._one_test(piece, name) for piece in pieces if piece]
        found = [part for part in parts if part]
        if len(pieces) < 2 or len(found) < len(parts):
            return None
        return joined(ALL if " or " not in text and _enclose(found) else ANY_OF, found)

    def _one_test(self, text: str, name: str) -> Condition | None:
        def compared(sign: str, words: str) -> Condition | None:
            value = self.value(words)
            return None if value is None else comparison(named(name), SPELLINGS.get(sign, sign), constant(value))

        def both(low: Condition | None, high: Condition | None) -> Condition | None:
            if low and high and (type(low.bound) is not type(high.bound) or not _enclose([low, high], True)):
                raise Unclear("is a range with nothing in it. Put the lower end first")
            return joined(ALL, [low, high]) if low and high else None

        text = text.strip()
        if found := re.fullmatch(r"([\[(\]])(.+?)(?:\.\.|;|, )(.+)([\])\[])", text):
            return both(
                compared(">=" if found[1] == "[" else ">", found[2]),
                compared("<=" if found[4] == "]" else "<", found[3]),
            )
        if sole := self._one_sided(text, compared):
            return sole
        text = re.sub(r"(?i)^(?:between|from) ", "", text)
        for split in re.finditer(r"(?i) ?(?:\.\.\.?|-) ?| (?:to|through|and|&) | (?=[<>\u2264\u2265])", text):
            first, second = text[: split.start()], text[split.end() :]
            low, high = compared(">=", first) if first else None, compared("<=", second)
            low, high = low or self._one_sided(first, compared), high or self._one_sided(second, compared)
            if low and high and {low.op[0], high.op[0]} == {"<", ">"}:
                return both(low, high)
        return None

    @staticmethod
    def _one_sided(text: str, compared: Callable[[str, str], Condition | None]) -> Condition | None:
        if sign := SIGN.match(text):
            return compared(sign[1], text[sign.end() :])
        for op, words in _BEFORE.items():
            if found := re.fullmatch(rf"(?i)(?:{words}) (.+)", text):
                return compared(op, found[1])
        for op, words in _AFTER.items():
            if found := re.fullmatch(rf"(?i)(.+?) ?(?:{words})( [^\W\d]+)?", text):
                return compared(op, found[1] + (found[2] or ""))
        return compared("=", text) if text else None


def _enclose(tests: Sequence[Condition], may_touch: bool = False) -> bool:
    """Says whether these are a lower and an upper bound with something between them."""
    by_side = {test.op[0]: test.bound for test in tests if test.sides}
    if len(tests) != 2 or set(by_side) != {"<", ">"}:
        return False
    return bool(by_side[">"] <= by_side["<"] if may_touch else by_side[">"] < by_side["<"])


def listed_values(text: str, alone: Container[str]) -> tuple[list[str], bool]:
    """Returns the categories that a cell lists, and whether it denies them.

    A slash or "and" parts two values only if each is among those that stand `alone` in the column, in small letters.
    """
    denial = re.match(r"(?i)(?:(?:all|any|anything) (?:but|except)|not|except|other than|!=|<>|\u2260)[ (]*", text)
    is_word = denial is not None and (denial[0][-1] in " (" or not denial[0][0].isalpha())
    rest = text[denial.end() :].removesuffix(")" * denial[0].count("(")) if denial and is_word else text
    values = []
    for part in re.split(r"(?i)\s*(?:[,;|]\s*(?:or\s)?|\sn?or\s)\s*", rest):
        pieces = re.split(r"(?i)\s*(?:/|&|\+|\sand\s)\s*", part)
        values += pieces if all(piece.casefold() in alone for piece in pieces) else [part]
    return [value.strip("\"'\u201c\u201d ") for value in values if value], is_word
