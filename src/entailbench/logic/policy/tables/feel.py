"""Reads the part of DMN's language FEEL that is supported: simple tests, constants and arithmetic.

Anything else raises ValueError, which names it.
"""

import re
from collections.abc import Mapping

from entailbench.logic.sat.conditions import (
    ALL,
    ALWAYS,
    AMONG,
    ANY_OF,
    FAILS,
    HOLDS,
    SIGN,
    Condition,
    comparison,
    joined,
)
from entailbench.logic.sat.expressions import DAY, NAME, Expr, constant, parse_expression

_STRING = re.compile(r'"((?:[^"\\]|\\.)*)"')
_INTERVAL = re.compile(r"([\[(\]])(.+?)\.\.(.+)([\])\[])")
_UNSUPPORTED = re.compile(
    r"\b(?:if|for|some|every|function|null|instance of|between|and|or)\b|\*\*|[?{\[]|[a-z][\w ]*\("
)
TRUTHS = {"true": "yes", "false": "no"}  # A decision that is true or false is a category.


def formula(text: str, names: Mapping[str, str]) -> Expr:
    text = " ".join(text.split())
    if found := _STRING.fullmatch(text):
        return constant(re.sub(r"\\(.)", r"\1", found[1]))
    if text in TRUTHS:
        return constant(TRUTHS[text])
    plain = re.sub(rf'(?:date ?\( ?"({DAY.pattern})" ?\)|@"({DAY.pattern})")', r"\1\2", text)
    plain = re.sub(r'(?:duration ?\( ?"P(\d+)D" ?\)|@"P(\d+)D")', r"\1\2", plain)
    plain = re.sub(r"\b(min|max) ?\( ?\[([^\[\]]*)\] ?\)", r"\1(\2)", plain).replace("round half up(", "round(")
    try:
        return parse_expression(plain, names)
    except ValueError:
        known = re.sub(r"\b(?:min|max|floor|ceiling|abs|round) ?\(", "", _STRING.sub("", plain))
        if construct := _UNSUPPORTED.search(known):
            raise ValueError(f"FEEL's `{construct[0].rstrip('(')}` is not supported") from None
        raise


def entries(text: str) -> list[str]:
    """Splits a list at its commas, but not at those in a string or a call."""
    parts, depth = [""], 0
    for token in re.findall(rf"{_STRING.pattern.replace('((', '(?:(', 1)}|\w\(|.", " ".join(text.split())):
        depth += 1 if len(token) == 2 and token[1] == "(" else -1 if token == ")" and depth else 0
        if token == "," and not depth:
            parts.append("")
        else:
            parts[-1] += token
    return [part.strip() for part in parts]


def tests(text: str, subject: Expr, names: Mapping[str, str]) -> Condition:
    """Reads an input entry, which is a list of alternatives."""
    text = text.strip()
    if text in ("", "-"):
        return ALWAYS
    if found := re.fullmatch(r"(?s)not ?\((.*)\)", text):
        return tests(found[1], subject, names).denied()
    parts = [_test(entry, subject, names) for entry in entries(text)]
    if all(part.op == AMONG for part in parts):
        return parts[0]._replace(values=tuple(value for part in parts for value in part.values))
    return joined(ANY_OF, parts)


def _test(text: str, subject: Expr, names: Mapping[str, str]) -> Condition:
    if found := _INTERVAL.fullmatch(text):
        low = comparison(subject, ">=" if found[1] == "[" else ">", formula(found[2], names))
        return joined(ALL, [low, comparison(subject, "<=" if found[4] == "]" else "<", formula(found[3], names))])
    sign = SIGN.match(text)
    op, rest = (sign[1], text[sign.end() :]) if sign else ("=", text)
    value = formula(rest, names)
    if value.op == NAME or not isinstance(value.value, str) or value.parts:
        return comparison(subject, op, value)
    if subject.op != NAME or op not in ("=", "!="):
        raise ValueError(f"{subject} cannot be compared so with {rest}")
    if rest in TRUTHS:
        test = Condition(HOLDS if rest == "true" else FAILS, name=subject.value)
    else:
        test = Condition(AMONG, name=subject.value, values=(value.value,))
    return test if op == "=" else test.denied()
