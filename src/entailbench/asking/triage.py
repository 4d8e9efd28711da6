"""Sees each outcome on its way to the store. It stops a model that fails often, and warns of unusable replies."""

from collections import Counter
from collections.abc import Mapping
from typing import TypeGuard

from entailbench.asking.driver import Driver
from entailbench.asking.faults import FatalFault, PromptFault
from entailbench.asking.provider import checked_reply
from entailbench.core import runs, tokens
from entailbench.core.errors import UserError
from entailbench.core.progress import Progress
from entailbench.core.reply import ANSWERED, FAILED, OK, TOO_LONG, TRUNCATED, UNREADABLE, Reply

MOST_FAILED, MOST_FAILED_SHARE = 2, 0.1  # So many questions may always fail, and more up to this share of a shard.
FIRST_REPLIES = 10
_FIXES = {
    TRUNCATED: "Raise its limit on a reply's tokens, which counts thinking too.",
    UNREADABLE: "Look at them in store/replies/. If its server can do so, set `structured_output: true`.",
}


def is_too_long(fault: Exception) -> TypeGuard[PromptFault]:
    return isinstance(fault, PromptFault) and fault.status == TOO_LONG


class Triage:
    def __init__(self, driver: Driver) -> None:
        self._driver, self._name, self.has_answered = driver, driver.model.name, driver.store.has_answers()
        self.failed: list[Reply] = []
        self._questions: set[str] = set()  # Those that failed. Each may be asked in several ways.
        self._first: Counter[str] = Counter()
        self._progress = Progress("Replies", driver.requests_due)

    def keep(self, key: str, reply: Reply) -> None:
        """Raises UserError once too many requests have failed."""
        self._driver.keep(key, checked_reply(self._name, reply))
        self.has_answered |= reply.status in ANSWERED
        if key not in self._driver.made:  # An open batch may hold other shards' requests.
            return
        _, prompt = self._driver.made[key]
        self._progress.advance()
        if reply.status == FAILED:
            self.failed.append(reply)
            self._questions.add(prompt.item.question_id or prompt.item.item_id)
            self._require_few(len(self.failed))
        elif reply.status in (OK, TRUNCATED) and not reply.tool_calls and self._first.total() < FIRST_REPLIES:
            is_unreadable = prompt.task and prompt.task.read(prompt.item, reply.text).answer is None
            self._first[UNREADABLE if reply.status == OK and is_unreadable else reply.status] += 1
            if self._first.total() == FIRST_REPLIES and self._first[OK] < FIRST_REPLIES / 2:
                found = " and ".join(f"{self._first[status]} are {status}" for status in _FIXES if self._first[status])
                runs.warn(
                    f"models.{self._name}: of its first {FIRST_REPLIES} replies, {found}. These score 0. Ctrl-C is "
                    f"safe, and stops the spending. {_FIXES[max(_FIXES, key=self._first.__getitem__)]}"
                )

    def give_up(self, faults: Mapping[str, Exception]) -> None:
        """Gives a status to each of these requests, by key. Raises FatalFault if the output limit is the cause."""
        if not self.has_answered and any(self._blames_limit(*one) for one in faults.items()):
            raise FatalFault(
                f"{next(iter(faults.values()))} No prompt fits beside the limit on a reply's tokens, so lower that "
                "limit in `params`. If the prompts are too long by themselves, set `context_window`."
            )
        for key, fault in faults.items():
            if is_too_long(fault):
                self.keep(key, Reply(TOO_LONG, prompt_tokens=0, completion_tokens=0, error=str(fault)))
            else:
                self.keep(key, Reply(FAILED, error=str(fault)))

    def _blames_limit(self, key: str, fault: Exception) -> bool:
        request, cap = self._driver.missing.get(key), self._driver.model.output_cap
        if not (is_too_long(fault) and request):
            return False
        return fault.blames_settings or bool(cap and tokens.estimate(request.text) < (fault.window or cap))

    def finish(self) -> None:
        """A failure can be put down to its prompt only if the model has answered another."""
        if self.failed and not self.has_answered:
            raise self._error(len(self.failed), "and it has answered none")
        self._require_few(sum(one.reply.status == FAILED for one in self._driver.exchanges()))  # With the later turns.

    def _require_few(self, failed: int) -> None:
        if len(self._questions) > MOST_FAILED and failed > MOST_FAILED_SHARE * len(self._driver.prompts):
            raise self._error(failed, "too many to go on")

    def _error(self, failed: int, verdict: str) -> UserError:
        count = f"{failed} of {len(self._driver.prompts)} requests have no reply"
        return UserError(f"models.{self._name}: {count}, {verdict}. The last failed with: {self.failed[-1].error}")
