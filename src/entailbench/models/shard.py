"""A shard's requests, and which of them the store already answers."""

from collections.abc import Sequence
from pathlib import Path

from entailbench import seeds, tables
from entailbench.models import embedded, tokens
from entailbench.models.asks import asks_of
from entailbench.models.config import Embedded, OpenAI
from entailbench.models.reply import TOO_LONG, Reply, Request
from entailbench.models.store import Store


class Shard:
    def __init__(
        self, model: OpenAI | Embedded, store: Store, items: Path, prompts: Path, positions: Sequence[int]
    ) -> None:
        self._store, self._window = store, model.context_window
        self.asks = asks_of(model, prompts, positions)
        forms = {}
        if isinstance(model, Embedded):
            forms = {
                row["item_id"]: row for row in tables.stream(items, ["item_id", "answer_type", "spellings"], positions)
            }
        self.requests = []
        for ask in self.asks:
            form = forms.get(ask.item_id)
            grammar = embedded.grammar(form["answer_type"], form["spellings"], ask.mode) if form else None
            self.requests.append(Request(store.key(ask.prompt, grammar, ask.repeat), ask.prompt, grammar))
        aliases = {self._too_long_key(request.key): request.key for request in self.requests}
        found = store.find([*aliases, *aliases.values()])
        self.replies = {aliases[key]: reply for key, reply in found.items() if key in aliases}
        self.replies |= {key: reply for key, reply in found.items() if key not in aliases}
        self.held_back: set[str] = set()
        for request in self.missing() if self._window else ():
            if tokens.estimate(request.prompt) > (self._window or 0):
                self.replies[request.key] = Reply(TOO_LONG, prompt_tokens=0, completion_tokens=0)
                self.held_back.add(request.key)

    def missing(self) -> list[Request]:
        return list({request.key: request for request in self.requests if request.key not in self.replies}.values())

    def keep(self, key: str, reply: Reply) -> None:
        self._store.add(self._too_long_key(key) if reply.status == TOO_LONG else key, reply)
        self.replies[key] = reply

    def _too_long_key(self, key: str) -> str:
        """ "Too long" holds for one window only, so a new `context_window` asks again."""
        return seeds.digest(key, TOO_LONG, self._window)
