"""The base of the providers that call a language model. It asks only for the replies that the store lacks."""

import math
from collections.abc import Iterable, Sequence
from itertools import chain
from typing import Any, TypeVar

from entailbench.asking import costs
from entailbench.asking.config import Price, StoredModel
from entailbench.asking.conversations import Conversations
from entailbench.asking.ledger import Ledger, nanodollars
from entailbench.asking.provider import Exchange, Prompt, Provider, Session, Shard, checked_reply, prompts_of
from entailbench.asking.store import Store
from entailbench.asking.watch import Watch
from entailbench.core import runs
from entailbench.core.errors import BudgetSpent, UserError
from entailbench.core.item import Item
from entailbench.core.progress import Progress, log
from entailbench.core.reply import Keep, Reply, Request

M = TypeVar("M", bound=StoredModel)
WEIGHTS_MB, CLUSTER_THREADS = 4000, 4  # For a job that runs a model itself.


class StoredProvider(Provider[M]):
    """Stores a model's replies. A subclass writes `complete`, or `send` if it handles many requests at once."""

    price: Price | None = None
    output_cap: int | None = None  # The most tokens that a reply can have.
    may_charge = True  # Whether requests may cost money. If so, `budget_usd` needs a `price`.
    runs_weights = False  # Whether the job itself runs the model, and so needs the machine's cores and memory.

    def __init__(self, name: str, config: M) -> None:
        super().__init__(name, config)
        self.price = getattr(config, "price", self.price)

    def complete(self, request: Request) -> Reply:
        """Calls the model once."""
        raise NotImplementedError

    def send(self, rounds: Iterable[Sequence[Request]], keep: Keep, ledger: Ledger, session: Session) -> None:
        """Passes a reply to `keep` for every request, within the budget. Each round must end before the next starts."""
        for request in chain.from_iterable(rounds):
            ceiling = nanodollars(costs.ceiling(self, request.text))
            if not ledger.claim(ceiling):
                raise UserError(f"models.{self.name}: {ledger.shortfall_message(ceiling)}")
            keep(request.key, reply := self.complete(request))
            cost = costs.reply_cost(self.price, reply)
            ledger.settle(ceiling, ceiling if cost is None else nanodollars(cost))

    def grammar(self, prompt: Prompt) -> str | None:
        """Returns what the reply will be held to, such as a regular expression, if the model can be held to it."""
        return None

    def deterministic_keys(self) -> dict[str, Any]:
        """Returns the config keys that make the model's replies as repeatable as they can be."""
        return {}

    def submitted(self, store: Store, keys: set[str]) -> set[str]:
        """Returns the keys of all requests in the uncollected batches that hold any of `keys`."""
        return set()

    def budget_obstacle(self) -> str | None:
        """Says why `budget_usd` could not be kept for this model, or returns None if it can."""
        if self.price is None and self.may_charge:
            return (
                f"models.{self.name} has no `price`, so `budget_usd` cannot be kept. "
                "Add `price: {input: ..., output: ...}`, in US dollars per million tokens."
            )
        if self.price and self.price.output and not self.output_cap:
            return (
                f"models.{self.name} has no limit on a reply's length, so `budget_usd` cannot be kept. "
                "Add `max_completion_tokens` or `max_tokens` to its `params`."
            )
        return None

    def require_keepable_budget(self, budget_usd: float | None) -> None:
        if budget_usd is not None and (obstacle := self.budget_obstacle()):
            raise UserError(obstacle)

    def conversations(self, items: Iterable[Item], store: Store) -> Conversations:
        return Conversations(prompts_of(items, self.config), store, self.config.context_window, self.grammar)

    def answer(self, shard: Shard, session: Session) -> list[Exchange]:
        with Store(session.store, self.config.identity()) as store, Ledger(session.store, session.budget_usd) as ledger:
            work = self.conversations(shard.items, store)
            needed = len(work.missing()) + len(work.waiting)
            log.info("%d replies, of which %d need a request", len(work.prompts), needed)
            progress, watch = Progress("Replies", needed), Watch(self.name, work)

            def keep(key: str, reply: Reply) -> None:
                work.keep(key, checked_reply(self.name, reply))
                progress.advance()
                watch.see(key, reply)

            if needed:
                self.require_keepable_budget(session.budget_usd)
                ledger.totals()  # This finds a damaged file before any money is claimed.
                store.open()
                try:
                    self.send(work.rounds(), keep, ledger, session)
                except UserError as error:
                    raise (BudgetSpent(str(error)) if ledger.fell_short else error) from None
                watch.finish(store)
        if work.held_back:
            count, where = len(work.held_back), f"models.{self.name}, in {shard.suite}"
            runs.warn(f"{where}: {count} prompts are over the context window; they are not sent, and score 0")
        keys = [work.requests[number].key for number in range(len(work.prompts))]
        return [
            Exchange(prompt, work.replies[key], key, costs.reply_cost(self.price, work.replies[key]))
            for prompt, key in zip(work.prompts, keys, strict=True)
        ]

    def shard_count(self, items: int, shard_size: int) -> int:
        items = min(items, self.config.limit or items)
        return min(items, math.ceil(items * len(self.config.modes) * self.config.repeats / shard_size))

    def job_resources(self, cores: int, on_cluster: bool) -> dict[str, int | str]:
        if self.runs_weights:
            return {"mem_mb": WEIGHTS_MB, "threads": CLUSTER_THREADS if on_cluster else cores, **self.config.resources}
        return dict(self.config.resources)
