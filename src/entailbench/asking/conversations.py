"""Builds a shard's requests, and finds those that the store already answers."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

from entailbench.answers.cleaning import without_think_tags
from entailbench.asking.provider import Prompt
from entailbench.asking.store import Store
from entailbench.core import seeds, tokens
from entailbench.core.reply import FAILED, TOO_LONG, Reply, Request

NO_REPLY = "(no reply)"  # Some providers refuse a conversation that has an empty message.
_EARLIER = "an earlier turn of its dialogue failed: "


def _failure_key(key: str) -> str:
    """Returns the key under which a failure is noted. The note is no reply: it only sends the request last."""
    return seeds.digest(key, FAILED)


class Conversations:
    """Turns prompts into requests. A dialogue's turn becomes a request only when the turn before it has its reply."""

    def __init__(
        self, prompts: Sequence[Prompt], store: Store, window: int | None, grammar: Callable[[Prompt], str | None]
    ) -> None:
        self.prompts, self._store, self._window, self._grammar = prompts, store, window, grammar
        self.requests: dict[int, Request] = {}  # By the prompt's number, which is its position in `prompts`.
        self.previous: dict[int, int] = {}  # For each later turn of a dialogue, the number of the turn before it.
        self.waiting = list(range(len(self.prompts)))  # The numbers of the prompts that are not yet requests.
        self.replies: dict[str, Reply] = {}  # By the request's key.
        self.held_back: set[str] = set()  # The keys of the requests that are too long to send.
        latest: dict[tuple[str, str, int], int] = {}
        for number, prompt in enumerate(self.prompts):
            if prompt.item.dialogue_id is not None:
                if (dialogue := (prompt.item.dialogue_id, prompt.mode, prompt.repeat)) in latest:
                    self.previous[number] = latest[dialogue]
                latest[dialogue] = number
        self._advance()

    def missing(self) -> list[Request]:
        """Returns the distinct requests that are ready to send and have no reply."""
        requests = self.requests.values()
        return list({request.key: request for request in requests if request.key not in self.replies}.values())

    def rounds(self) -> Iterator[list[Request]]:
        """Yields the requests round by round. The caller must `keep` a round's replies before it takes the next."""
        while missing := self.missing():
            yield missing
            self._advance()

    def keep(self, key: str, reply: Reply) -> None:
        aliases = {TOO_LONG: self._too_long_key, FAILED: _failure_key}
        self._store.add(aliases[reply.status](key) if reply.status in aliases else key, reply)
        self.replies[key] = reply

    def reply_to(self, number: int) -> Reply | None:
        return self.replies.get(self.requests[number].key) if number in self.requests else None

    def _advance(self) -> None:
        """Builds each request that waits for no earlier turn, and gives it its stored reply or marks it too long."""
        while ready := [n for n in self.waiting if n not in self.previous or self.reply_to(self.previous[n])]:
            self.requests |= {number: self._request(number) for number in ready}
            self.waiting = [number for number in self.waiting if number not in self.requests]
            keys = {self.requests[number].key for number in ready} - self.replies.keys()
            aliases = {self._too_long_key(key): key for key in keys}
            found = self._store.find([*aliases, *keys])
            self.replies |= {aliases[key]: reply for key, reply in found.items() if key in aliases}
            self.replies |= {key: reply for key, reply in found.items() if key not in aliases}
            failures = self._store.find([_failure_key(key) for key in keys - self.replies.keys()])
            for number in (number for number in ready if not self.reply_to(number)):
                request = self.requests[number]
                if _failure_key(request.key) in failures:
                    self.requests[number] = replace(request, failed_before=True)
                if self._status_before(number) == FAILED:
                    cause = self.replies[self.requests[self.previous[number]].key].error or ""
                    self.replies[request.key] = Reply(FAILED, error=_EARLIER + cause.removeprefix(_EARLIER))
                elif self._is_too_long(number):
                    self.replies[request.key] = Reply(TOO_LONG, prompt_tokens=0, completion_tokens=0)
                    self.held_back.add(request.key)

    def _request(self, number: int) -> Request:
        prompt = self.prompts[number]
        grammar = self._grammar(prompt)
        if number not in self.previous:
            return Request(self._store.key(prompt.text, grammar, prompt.repeat), prompt.text, grammar)
        before = self.requests[self.previous[number]]
        # Earlier thinking is removed here. If a chat template dropped it, the server would seem to cut the prompt.
        said = without_think_tags(self.replies[before.key].text).strip() or NO_REPLY
        history = (*before.history, before.prompt, said)
        # After a failure the turn is not sent, and must not find the reply to a turn that followed an empty one.
        asked = (*history, FAILED) if self._status_before(number) == FAILED else history
        return Request(self._store.key(prompt.text, grammar, prompt.repeat, asked), prompt.text, grammar, history)

    def _status_before(self, number: int) -> str | None:
        before = self.reply_to(self.previous[number]) if number in self.previous else None
        return before.status if before else None

    def _is_too_long(self, number: int) -> bool:
        if self._status_before(number) == TOO_LONG:
            return True
        return self._window is not None and tokens.estimate(self.requests[number].text) > self._window

    def _too_long_key(self, key: str) -> str:
        """Returns the key under which a "too long" reply is stored. A new `context_window` changes it."""
        return seeds.digest(key, TOO_LONG, self._window)
