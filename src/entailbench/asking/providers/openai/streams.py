"""Puts the chunks of a streamed chat completion together."""

import json
from collections import defaultdict
from itertools import groupby
from typing import Any

from entailbench.asking.faults import UNCOUNTED, TransientFault


class StreamedResponse:
    """Adding a chunk of the wrong shape raises TypeError or AttributeError."""

    def __init__(self) -> None:
        self._response: dict[str, Any] = {}
        self._choice: dict[str, Any] = {}
        self._pieces: dict[str, list[Any]] = defaultdict(list)
        self._calls: dict[object, dict[str, Any]] = {}

    def add(self, chunk: Any) -> None:
        self._response |= {name: value for name, value in chunk.items() if value}
        for choice in chunk.get("choices") or ():
            delta = choice.get("delta") or choice.get("message") or {}
            for name in ("content", "refusal", "reasoning_content", "reasoning"):
                if piece := delta.get(name):
                    self._pieces[name] += piece if isinstance(piece, list) else [piece]
            for part in delta.get("tool_calls") or ():
                call = self._calls.setdefault(part.get("index", part.get("id")), {"function": defaultdict(str)})
                call |= {name: value for name, value in part.items() if value and name not in ("function", "index")}
                for name, piece in (part.get("function") or {}).items():
                    call["function"][name] += piece or ""
            self._choice |= {name: value for name, value in choice.items() if value}

    @property
    def is_finished(self) -> bool:
        return "finish_reason" in self._choice

    def as_json(self) -> str:
        """Returns the response as it would be unstreamed. Raises TransientFault if the stream did not finish."""
        if not self.is_finished:
            raise TransientFault("the response broke off", billed=UNCOUNTED)
        message = {name: _joined(pieces) for name, pieces in self._pieces.items()}
        choice = self._choice | {"message": message | {"tool_calls": list(self._calls.values())}}
        return json.dumps(self._response | {"choices": [choice]})


def _joined(pieces: list[Any]) -> list[Any]:
    """Joins each run of texts, so that a key or a surrogate pair that was split is whole again."""
    runs = groupby(pieces, lambda piece: isinstance(piece, str))
    return [piece for is_text, run in runs for piece in (["".join(run)] if is_text else run)]
