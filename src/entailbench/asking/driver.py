"""Runs a model's episodes. They go as far as the store takes them, and then on in rounds of requests.

Asking is a run of the driver. A plan, and any other replay, is a driver that is not run.
"""

from collections import defaultdict
from collections.abc import Awaitable, Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Protocol

from entailbench.asking import costs
from entailbench.asking.config import StoredModel, read_system_prompt
from entailbench.asking.episode import Episode
from entailbench.asking.provider import Exchange, Prompt
from entailbench.asking.store import Store
from entailbench.core import seeds, tokens
from entailbench.core.reply import FAILED, TOO_LONG, UNANSWERED, Message, Reply, Request

HELD_BACK = Reply(TOO_LONG, prompt_tokens=0, completion_tokens=0, error="it is over `context_window`, and was not sent")


class AskedModel(costs.Priced, Protocol):
    name: str

    @property
    def config(self) -> StoredModel: ...

    def grammar(self, prompt: Prompt) -> str | None: ...

    def is_final(self, reply: Reply) -> bool: ...


class Driver:
    """`made` has each request so far with its prompt, and `missing` those that have no reply. Both go by the key."""

    def __init__(self, model: AskedModel, prompts: Sequence[Prompt], store: Store) -> None:
        self.model, self.prompts, self.store = model, prompts, store
        self.made: dict[str, tuple[Request, Prompt]] = {}
        self.missing: dict[str, Request] = {}
        self.replies: dict[str, Reply] = {}
        dialogues = defaultdict(list)
        for at, (item, mode, repeat) in enumerate(prompts):
            dialogues[at if item.dialogue_id is None else item.dialogue_id, mode, repeat].append(at)
        system = model.config.system and read_system_prompt(model.config.system)
        start = partial(Episode, system=system, request_for=self._request, has_tool_calling=model.config.tool_calling)
        self._places = {start([prompts[at] for at in own]): own for own in dialogues.values()}
        self.unfinished = list(self._places)
        self._advance()

    @property
    def requests_due(self) -> int:
        """Counts the missing requests, and the prompts that wait for them."""
        return len(self.missing) + sum(len(one.prompts) - len(one.answers) - 1 for one in self.unfinished)

    async def run(self, send: Callable[[], Awaitable[None]]) -> None:
        """`send` must `keep` a reply for each of the `missing` requests, or raise."""
        while self.missing:
            await send()
            self._advance()

    def keep(self, key: str, reply: Reply) -> None:
        self.store.add(self._key_in_store(key, reply.status), reply)
        self.replies[key] = reply
        self.missing.pop(key, None)

    def exchanges(self, cause: str | None = None) -> list[Exchange]:
        """Returns an exchange for each prompt, in order. One that has no reply is `unanswered`, for this cause."""
        found = [Exchange(prompt, Reply(UNANSWERED, error=cause)) for prompt in self.prompts]
        for episode, places in self._places.items():
            for at, (key, reply) in zip(places, episode.answers, strict=False):
                found[at] = Exchange(self.prompts[at], reply, key, costs.reply_cost(self.model.price, reply))
        return found

    def _advance(self) -> None:
        """Gives each episode its reply, again and again, until all have ended or wait for a missing request."""
        moving = self.unfinished
        while moving:
            due = {one: one.request for one in moving if one.request}
            new = {request.key: (request, one.prompt) for one, request in due.items() if request.key not in self.made}
            self.made |= new
            self._look_up({key: request for key, (request, _) in new.items() if key not in self.replies})
            moving = [episode for episode, request in due.items() if request.key in self.replies]
            for episode in moving:
                episode.take(self.replies[due[episode].key])
        self.unfinished = [episode for episode in self.unfinished if episode.request]

    def _look_up(self, requests: Mapping[str, Request]) -> None:
        """Gives each request its stored reply, holds it back as too long, or else adds it to `missing`."""
        too_long = {key: self._key_in_store(key, TOO_LONG) for key in requests}
        found = self.store.find([*requests, *too_long.values()], self.model.is_final)
        window, failures = self.model.config.context_window, {}
        for key, request in requests.items():
            if reply := found.get(key) or found.get(too_long[key]):
                self.replies[key] = reply
            elif window and tokens.estimate(request.text) > window:
                self.replies[key] = HELD_BACK
            else:
                failures[key] = self._key_in_store(key, FAILED)
        noted = self.store.find(failures.values())
        self.missing |= {key: replace(requests[key], failed_before=note in noted) for key, note in failures.items()}

    def _request(self, prompt: Prompt, messages: list[Message]) -> Request:
        grammar, tools = self.model.grammar(prompt), prompt.tools if self.model.config.tool_calling else []
        unseen = prompt.task.unseen(prompt.item) if prompt.task else []
        if tools or unseen or any(message["role"] in ("system", "tool") for message in messages):
            key = self.store.key(messages, grammar, prompt.repeat, tools, *unseen)
        else:  # Stored replies have keys of this form.
            *earlier, text = (message["content"] for message in messages)
            key = self.store.key(text, grammar, prompt.repeat, *([earlier] if earlier else []))
        return Request(key, tuple(messages), grammar, tools)

    def _key_in_store(self, key: str, status: str) -> str:
        """A "too long" stands until `context_window` changes. A failure is no reply: it only sends the request last."""
        if status == TOO_LONG:
            return seeds.digest(key, TOO_LONG, self.model.config.context_window)
        return seeds.digest(key, FAILED) if status == FAILED else key
