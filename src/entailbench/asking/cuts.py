"""Finds out from token counts whether a server cuts prompts. One low count may be chance, so it takes several."""

import math
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from entailbench.asking.config import StoredModel
from entailbench.asking.faults import FatalFault
from entailbench.core import runs, tokens
from entailbench.core.reply import FAILED, TOO_LONG, Reply, Request

SEVERAL = 3
_FIX = (
    "Give it a larger context (Ollama: OLLAMA_CONTEXT_LENGTH), or set `context_window` to the size that it has. "
    "If it only counts wrongly, set `detect_cuts: false`."
)


class _Suspect(NamedTuple):
    request: Request
    reply: Reply
    counted: int

    @property
    def is_sure(self) -> bool:
        return tokens.is_too_few(self.request.text, self.counted)

    def __str__(self) -> str:
        return f"the server read {self.counted} tokens of a prompt of about {tokens.estimate(self.request.text)}"


class Cuts:
    def __init__(self, model: StoredModel) -> None:
        self._model, self._is_wanted = model, getattr(model, "detect_cuts", False)
        self._held: list[_Suspect] = []
        self._lowest = math.inf  # The fewest tokens per character among the prompts that raised no suspicion.
        self._is_cutting = False

    def checked(self, request: Request, reply: Reply) -> Reply | None:
        """Returns the reply to keep, or None if it is held until `released`. Raises if the server cuts prompts."""
        counted, window = reply.prompt_tokens, self._model.context_window
        if not counted or not self._is_wanted:
            return reply
        if window and counted >= window - 4:  # The prompt filled the window, although the estimate let it through.
            return replace(reply, status=TOO_LONG)
        if not tokens.was_cut(request.text, counted):
            if counted >= tokens.SMALLEST_WINDOW:
                self._lowest = min(self._lowest, counted / len(request.text))
            return reply
        if not self._stands_out(suspect := _Suspect(request, reply, counted)):
            return reply
        self._held.append(suspect)
        alike = {
            one.request.text for one in self._held if one.is_sure or (one.counted == counted and self._stands_out(one))
        }
        if len(alike) >= SEVERAL:
            self._is_cutting = True
            raise FatalFault(f"{suspect}, and as few of {len(alike) - 1} others, so it cuts prompts. {_FIX}")
        return None

    def _stands_out(self, suspect: _Suspect) -> bool:
        return suspect.is_sure or suspect.counted / len(suspect.request.text) < 0.95 * self._lowest

    def released(self) -> Iterator[tuple[str, Reply]]:
        """Yields the held replies, by key. One whose count no tokenizer could give has failed."""
        held, self._held = self._held, []
        for suspect in [] if self._is_cutting else sorted(held, key=lambda suspect: suspect.is_sure):
            if suspect.is_sure:
                yield suspect.request.key, Reply(FAILED, error=f"{suspect}, so it probably cuts prompts. {_FIX}")
                continue
            if self._stands_out(suspect):
                runs.warn(f"{self._model.model}: {suspect}. The reply is kept. If it was cut, set `context_window`.")
            yield suspect.request.key, suspect.reply
