"""What it takes to decide a policy's cases, without its wording or its files. It can be written as text."""

import base64
import json
import zlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields, is_dataclass
from datetime import date
from decimal import Decimal
from typing import Any

from entailbench.logic.policy.inputs import Input
from entailbench.logic.policy.results import Result, Row
from entailbench.logic.sat.conditions import Condition
from entailbench.logic.sat.expressions import Expr
from entailbench.logic.sat.written_rules import WrittenRule

Limit = tuple[WrittenRule, Condition, Condition]  # A rule, by which a case that meets the first meets the second.


@dataclass(eq=False)
class Decisions:
    """`types` has the type of each name that is no predicate, and `values` each category's values.

    `givers` has the rules that give each outcome. `strata` has the outcomes and results in the order of deciding them.
    """

    inputs: Mapping[str, Input]
    types: Mapping[str, str]
    values: Mapping[str, Sequence[str]]
    results: Mapping[str, Result]
    givers: dict[str, list[WrittenRule]]
    limits: list[Limit]
    strata: Sequence[Sequence[str]]

    def packed(self) -> str:
        """Returns a text from which `unpacked` makes the same again. It names no file."""
        own = _plain([getattr(self, one.name) for one in fields(Decisions)])
        return base64.b64encode(zlib.compress(json.dumps(own, separators=(",", ":")).encode())).decode()


_MAKERS: dict[str, Any] = {
    one.__name__: one for one in (Input, Result, Row, Condition, Expr, WrittenRule, Decimal, range)
}
_MAKERS |= {"date": date.fromisoformat, "dict": lambda *pairs: dict(pairs)}
_PLACES = ("place", "table")


def _plain(value: Any) -> Any:
    """Returns JSON in which an object has one key, which names its maker."""
    name = type(value).__name__
    if is_dataclass(value):
        return {name: ["" if one.name in _PLACES else _plain(getattr(value, one.name)) for one in fields(value)]}
    if isinstance(value, Decimal | date | range):
        return {name: [value.start, value.stop] if isinstance(value, range) else [str(value)]}
    if isinstance(value, dict | list | tuple):
        parts = list(map(_plain, value.items() if isinstance(value, dict) else value))
        return {name: parts} if name in _MAKERS else parts
    return value


def _made(tree: Any) -> Any:
    if isinstance(tree, dict):
        ((name, parts),) = tree.items()
        return _MAKERS[name](*map(_made, parts))
    return tuple(map(_made, tree)) if isinstance(tree, list) else tree


def unpacked(text: str) -> Decisions:
    return Decisions(*_made(json.loads(zlib.decompress(base64.b64decode(text)))))
