"""Watches a shard's replies as they arrive: it stops a model that fails often, and warns of unreadable replies."""

from collections import Counter

from entailbench.asking.conversations import Conversations
from entailbench.asking.store import Store
from entailbench.core import runs
from entailbench.core.errors import UserError
from entailbench.core.item import FREE_TEXT, Item
from entailbench.core.reply import FAILED, OK, TRUNCATED, UNREADABLE, Reply
from entailbench.tasks.registry import task_of

MOST_FAILED, MOST_FAILED_SHARE = 2, 0.1  # So many questions may always fail, and more up to this share of a shard.
FIRST_REPLIES = 10
_FIXES = {
    TRUNCATED: "Raise its limit on a reply's tokens, which counts thinking too.",
    UNREADABLE: "Look at them in store/replies/. If its server can do so, set `structured_output: true`.",
}


class Watch:
    def __init__(self, model: str, work: Conversations) -> None:
        self._model, self._work = model, work
        self._failed: list[Reply] = []
        self._questions: set[str | None] = set()  # Those that failed. Each may be asked in several ways.
        self._first: Counter[str] = Counter()

    def see(self, key: str, reply: Reply) -> None:
        """Raises UserError once too many requests have failed."""
        if reply.status != FAILED and self._first.total() >= FIRST_REPLIES:
            return
        numbers = (number for number, request in self._work.requests.items() if request.key == key)
        if (number := next(numbers, None)) is None:  # An open batch may hold other shards' requests.
            return
        item = self._work.prompts[number].item
        if reply.status == FAILED:
            self._failed.append(reply)
            self._questions.add(item.question_id or item.item_id)
            self._require_few(len(self._failed))
        elif reply.status in (OK, TRUNCATED):
            self._first[TRUNCATED if reply.status == TRUNCATED else self._reading(item, reply)] += 1
            if self._first.total() == FIRST_REPLIES and self._first[OK] < FIRST_REPLIES / 2:
                found = " and ".join(f"{self._first[status]} are {status}" for status in _FIXES if self._first[status])
                runs.warn(
                    f"models.{self._model}: of its first {FIRST_REPLIES} replies, {found}. These score 0. Ctrl-C is "
                    f"safe, and stops the spending. {_FIXES[max(_FIXES, key=self._first.__getitem__)]}"
                )

    def finish(self, store: Store) -> None:
        """A failure can be put down to its prompt only if the model has answered another."""
        if self._failed and not store.has_answers():
            raise self._error(len(self._failed), "and it has answered none")
        replies = map(self._work.reply_to, range(len(self._work.prompts)))
        self._require_few(sum(bool(reply and reply.status == FAILED) for reply in replies))  # With the later turns.

    def _require_few(self, failed: int) -> None:
        if len(self._questions) > MOST_FAILED and failed > MOST_FAILED_SHARE * len(self._work.prompts):
            raise self._error(failed, "too many to go on")

    def _error(self, failed: int, verdict: str) -> UserError:
        count = f"{failed} of {len(self._work.prompts)} requests have no reply"
        return UserError(f"models.{self._model}: {count}, {verdict}. The last failed with: {self._failed[-1].error}")

    def _reading(self, item: Item, reply: Reply) -> str:
        if item.answer_type in (FREE_TEXT, None):
            return OK
        return UNREADABLE if task_of(item.answer_type).read(item, reply.text).answer is None else OK
