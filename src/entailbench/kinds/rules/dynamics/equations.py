"""Turns the equations that a model is shown into a function. They are arithmetic only, and can run nothing else."""

import ast
import math
import re
import unicodedata
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from entailbench.core.errors import UserError

TIME = "t"
_BUILT_IN = {name: getattr(math, name) for name in ("sin", "cos", "tan", "exp", "log", "sqrt", "tanh", "floor")}
_BUILT_IN |= {"abs": abs, "π": math.pi, "pi": math.pi}
_ALLOWED = (ast.Expression, ast.BinOp, ast.UnaryOp, ast.Call, ast.Name, ast.Load, ast.Constant)
_OPERATORS = (ast.Add, ast.Sub, ast.Mult, ast.Div, ast.Pow, ast.Mod, ast.USub, ast.UAdd)
_LINE = re.compile(r"(?:d(?P<rate>\w+)/dt|next (?P<next>\w+)|(?P<helper>\w+)) ?= ?(?P<right>[^=]+)")


@dataclass(frozen=True)
class System:
    """`step` takes the time and the state. It gives a flow's rates of change, or a map's next state."""

    is_flow: bool
    size: int
    step: Callable[[float, Sequence[float]], list[float]]


def _expression(text: str, names: Sequence[str], place: str) -> str:
    try:
        tree = ast.parse(re.sub(r"\bmod\b", "%", text).replace("^", "**").strip(), mode="eval")
    except (SyntaxError, ValueError, RecursionError):
        raise UserError(f"{place}: cannot read '{text}'. Write arithmetic, with * for every product.") from None
    for node in ast.walk(tree):
        is_number = not isinstance(node, ast.Constant) or type(node.value) in (int, float)
        if not isinstance(node, _ALLOWED + _OPERATORS) or not is_number:
            raise UserError(
                f"{place}: '{text}' is not plain arithmetic. Use + - * / ^ mod, and {', '.join(_BUILT_IN)}."
            )
        if isinstance(node, ast.Name) and node.id not in (*names, *_BUILT_IN):
            raise UserError(f"{place}: '{text}' uses {node.id}, which has no value. Add it to `parameters`.")
        if isinstance(node, ast.Constant) and isinstance(node.value, int):
            node.value = float(node.value)  # A power of whole numbers could take any time and memory.
    return ast.unparse(tree)


def _plain(text: str) -> str:
    return unicodedata.normalize("NFKC", text)  # As Python spells identifiers.


def number(text: str, parameters: Mapping[str, float], place: str) -> float:
    try:
        return float(eval(_expression(text, list(parameters), place), {"__builtins__": {}, **_BUILT_IN, **parameters}))
    except (ArithmeticError, TypeError, ValueError):
        raise UserError(f"{place}: '{text}' is not a number. Mend it.") from None


def numbers(parameters: Mapping[str, str], place: str) -> dict[str, float]:
    return {_plain(name): number(text, {}, place) for name, text in parameters.items()}


def _unrolled(lines: Sequence[str], size: int) -> Iterator[str]:
    """A line with x[i] stands for one line per site of a ring."""
    for line in lines:
        for site in range(size if "[i" in line else 1):
            pieces = re.split(r"\[i ?((?:[+-] ?\d+)?)\]", line)
            pieces[1::2] = [f"_{(site + int(offset.replace(' ', '') or 0)) % size}" for offset in pieces[1::2]]
            yield "".join(pieces)


def system_of(lines: Sequence[str], parameters: Mapping[str, float], sites: int, place: str) -> System:
    found = []
    for line in _unrolled([_plain(line) for line in lines], sites):
        if (
            not (match := _LINE.fullmatch(line))
            or not (match["rate"] or match["next"] or match["helper"]).isidentifier()
        ):
            raise UserError(f"{place}: cannot run '{line}'. Write `dx/dt = ...`, `next x = ...` or `name = ...`.")
        found.append(match)
    rates, nexts = ([match[kind] for match in found if match[kind]] for kind in ("rate", "next"))
    if bool(rates) == bool(nexts):
        raise UserError(f"{place} needs either `dx/dt = ...` lines or `next x = ...` lines, and not both.")
    names, body = [TIME, *parameters, *rates, *nexts], [f"{', '.join(rates or nexts)}, = state_"]
    for match in (match for match in found if match["helper"]):
        body.append(f"{match['helper']} = {_expression(match['right'], names, place)}")
        names.append(match["helper"])
    results = [_expression(match["right"], names, place) for match in found if not match["helper"]]
    scope: dict[str, Any] = {"__builtins__": {}, **_BUILT_IN, **parameters}
    try:
        exec("\n    ".join([f"def step_({TIME}, state_):", *body, f"return [{', '.join(results)}]"]), scope)
    except SyntaxError:
        raise UserError(f"{place}: a variable's name is a reserved word. Rename it.") from None
    return System(bool(rates), len(results), scope["step_"])
