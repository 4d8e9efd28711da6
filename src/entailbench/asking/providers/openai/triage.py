"""Decides whether a fault lies in its prompt, which is then given a status, or in the model's settings."""

from collections.abc import Iterable, Mapping
from typing import TypeGuard

from entailbench.asking.providers.openai.config import OpenAI
from entailbench.asking.providers.openai.responses import FatalFault, PromptFault
from entailbench.core import tokens
from entailbench.core.reply import ANSWERED, FAILED, TOO_LONG, Keep, Reply, Request


def is_too_long(fault: Exception) -> TypeGuard[PromptFault]:
    return isinstance(fault, PromptFault) and fault.status == TOO_LONG


class Triage:
    """Passes on each request's outcome, and tracks in `missing` the requests that have none."""

    def __init__(self, model: OpenAI, keep: Keep, has_answered: bool) -> None:
        self._model, self._keep, self.has_answered = model, keep, has_answered
        self.missing: dict[str, Request] = {}
        self.made: set[str] = set()
        self.failed = 0

    def expect(self, requests: Iterable[Request]) -> None:
        self.missing |= {request.key: request for request in requests}
        self.made.update(self.missing)

    def keep(self, key: str, reply: Reply) -> None:
        self.has_answered |= reply.status in ANSWERED
        self.failed += reply.status == FAILED
        self.missing.pop(key, None)
        self._keep(key, reply)

    def give_up(self, faults: Mapping[str, Exception]) -> None:
        """Gives a status to each of these requests, by key. Raises FatalFault if the output limit is the cause."""
        if not self.has_answered and any(self._blames_limit(*one) for one in faults.items()):
            raise FatalFault(
                f"{next(iter(faults.values()))} No prompt fits beside the limit on a reply's tokens, so lower that "
                "limit in `params`. If the prompts are too long by themselves, set `context_window`."
            )
        for key, fault in faults.items():
            if is_too_long(fault):
                self.keep(key, Reply(TOO_LONG, prompt_tokens=0, completion_tokens=0))
            else:
                self.keep(key, Reply(FAILED, error=str(fault)))

    def _blames_limit(self, key: str, fault: Exception) -> bool:
        if not (is_too_long(fault) and key in self.missing):
            return False
        cap = self._model.output_cap
        return fault.blames_settings or bool(cap and tokens.estimate(self.missing[key].text) < (fault.window or cap))
