"""Compiles the equations that a model is shown into a function. Anything other than arithmetic is refused."""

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


def _checked_expression(text: str, names: Sequence[str], place: str) -> str:
    """Returns `text` as Python source. Raises UserError unless it is arithmetic on `names` and the built-in names."""
    try:
        tree = ast.parse(re.sub(r"\bmod\b", "%", text).replace("^", "**").strip(), mode="eval")
    except (SyntaxError, ValueError, RecursionError):
        raise UserError(f"{place}: cannot read '{text}'. Write arithmetic, with * for every product.") from None
    for node in ast.walk(tree):
        is_number = not isinstance(node, ast.Constant) or type(node.value) in (int, float)
        if not isinstance(node, _ALLOWED + _OPERATORS) or not is_number:
            allowed = ", ".join(_BUILT_IN)
            raise UserError(f"{place}: '{text}' is not plain arithmetic. Use + - * / ^ mod, and {allowed}.")
        if isinstance(node, ast.Name) and node.id not in (*names, *_BUILT_IN):
            raise UserError(f"{place}: '{text}' uses {node.id}, which has no value. Add it to `parameters`.")
        if isinstance(node, ast.Constant) and isinstance(node.value, int):
            node.value = float(node.value)  # An integer power such as 9^9^9 could use unbounded time and memory.
    return ast.unparse(tree)


def _normalised(text: str) -> str:
    return unicodedata.normalize("NFKC", text)  # Python normalises identifiers in the same way.


def evaluate(text: str, parameters: Mapping[str, float], place: str) -> float:
    scope = {"__builtins__": {}, **_BUILT_IN, **parameters}
    try:
        return float(eval(_checked_expression(text, list(parameters), place), scope))
    except (ArithmeticError, TypeError, ValueError):
        raise UserError(f"{place}: '{text}' is not a number. Mend it.") from None


def evaluate_parameters(parameters: Mapping[str, str], place: str) -> dict[str, float]:
    return {_normalised(name): evaluate(text, {}, place) for name, text in parameters.items()}


def _unrolled(lines: Sequence[str], size: int) -> Iterator[str]:
    """Yields the lines. One with x[i] is repeated for each of `size` sites on a ring, with x_0, x_1 and so on."""
    for line in lines:
        for site in range(size if "[i" in line else 1):
            pieces = re.split(r"\[i ?((?:[+-] ?\d+)?)\]", line)
            pieces[1::2] = [f"_{(site + int(offset.replace(' ', '') or 0)) % size}" for offset in pieces[1::2]]
            yield "".join(pieces)


def system_of(lines: Sequence[str], parameters: Mapping[str, float], sites: int, place: str) -> System:
    """Compiles the equations into a flow or a map. `sites` is the range of x[i], and `place` starts each error."""
    found = []
    for line in _unrolled([_normalised(line) for line in lines], sites):
        match = _LINE.fullmatch(line)
        if not match or not (match["rate"] or match["next"] or match["helper"]).isidentifier():
            raise UserError(f"{place}: cannot run '{line}'. Write `dx/dt = ...`, `next x = ...` or `name = ...`.")
        found.append(match)
    rates, nexts = ([match[kind] for match in found if match[kind]] for kind in ("rate", "next"))
    if bool(rates) == bool(nexts):
        raise UserError(f"{place} needs either `dx/dt = ...` lines or `next x = ...` lines, and not both.")
    names, body = [TIME, *parameters, *rates, *nexts], [f"{', '.join(rates or nexts)}, = state_"]
    for match in (match for match in found if match["helper"]):
        body.append(f"{match['helper']} = {_checked_expression(match['right'], names, place)}")
        names.append(match["helper"])
    results = [_checked_expression(match["right"], names, place) for match in found if not match["helper"]]
    scope: dict[str, Any] = {"__builtins__": {}, **_BUILT_IN, **parameters}
    try:
        exec("\n    ".join([f"def step_({TIME}, state_):", *body, f"return [{', '.join(results)}]"]), scope)
    except SyntaxError:
        raise UserError(f"{place}: a variable's name is a reserved word. Rename it.") from None
    return System(bool(rates), len(results), scope["step_"])
