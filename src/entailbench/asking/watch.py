"""Watches a shard's replies as they arrive: it stops a model that fails often, and warns of unreadable replies."""

from collections import Counter

from entailbench.answers.citations import with_fields_apart
from entailbench.answers.registry import ANSWER_TYPES
from entailbench.answers.scoring import read_reply
from entailbench.asking.conversations import Conversations
from entailbench.asking.store import Store
from entailbench.core import runs
from entailbench.core.errors import UserError
from entailbench.core.reply import FAILED, OK, TRUNCATED, UNREADABLE, Reply

MOST_FAILED, MOST_FAILED_SHARE = 2, 0.1  # A shard may have either of these, whichever is more.
FIRST_REPLIES = 10
_FIXES = {
    TRUNCATED: "Raise its limit on a reply's tokens, which counts thinking too.",
    UNREADABLE: "Look at them in store/replies/. If its server can do so, set `structured_output: true`.",
}


class Watch:
    def __init__(self, model: str, work: Conversations) -> None:
        self._model, self._work = model, work
        self._failed: list[Reply] = []
        self._first: Counter[str] = Counter()

    def see(self, key: str, reply: Reply) -> None:
        """Raises UserError once too many requests have failed."""
        if reply.status == FAILED:
            self._failed.append(reply)
            if len(self._failed) > max(MOST_FAILED, MOST_FAILED_SHARE * len(self._work.prompts)):
                raise self._error("too many to go on")
        elif reply.status in (OK, TRUNCATED) and self._first.total() < FIRST_REPLIES:
            self._first[TRUNCATED if reply.status == TRUNCATED else self._reading(key, reply)] += 1
            if self._first.total() == FIRST_REPLIES and self._first[OK] < FIRST_REPLIES / 2:
                found = " and ".join(f"{self._first[status]} are {status}" for status in _FIXES if self._first[status])
                runs.warn(
                    f"models.{self._model}: of its first {FIRST_REPLIES} replies, {found}. These score 0. Ctrl-C is "
                    f"safe, and stops the spending. {_FIXES[max(_FIXES, key=self._first.__getitem__)]}"
                )

    def finish(self, store: Store) -> None:
        """A failure can be put down to its prompt only if the model has answered another."""
        if self._failed and not store.has_answers():
            raise self._error("and it has answered none")

    def _error(self, verdict: str) -> UserError:
        count = f"{len(self._failed)} of {len(self._work.prompts)} requests have no reply"
        return UserError(f"models.{self._model}: {count}, {verdict}. The last failed with: {self._failed[-1].error}")

    def _reading(self, key: str, reply: Reply) -> str:
        item = next(self._work.prompts[n].item for n, request in self._work.requests.items() if request.key == key)
        if item.answer_type not in ANSWER_TYPES:
            return OK
        text = with_fields_apart(reply.text) if item.proof_key else reply.text
        return UNREADABLE if read_reply(item, text).answer is None else OK
