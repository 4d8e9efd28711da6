"""The base of the providers that call a language model. It asks only for the replies that the store lacks."""

import asyncio
import math
from collections.abc import Iterable
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

from entailbench.asking.config import Price, StoredModel
from entailbench.asking.driver import HELD_BACK, Driver
from entailbench.asking.faults import Fault, TransientFault
from entailbench.asking.ledger import Ledger
from entailbench.asking.provider import Exchange, Prompt, Provider, Session, Shard, prompts_of
from entailbench.asking.sender import Sender
from entailbench.asking.store import Store
from entailbench.asking.workers import Worker
from entailbench.core import runs
from entailbench.core.errors import BudgetSpent, UserError
from entailbench.core.files import file_digest
from entailbench.core.item import Item
from entailbench.core.progress import log
from entailbench.core.reply import Reply, Request

M = TypeVar("M", bound=StoredModel)
WEIGHTS_MB, CLUSTER_THREADS = 4000, 4  # For a job that runs a model itself.


class StoredProvider(Provider[M]):
    """Stores a model's replies. A subclass writes `complete`."""

    price: Price | None = None
    output_cap: int | None = None  # The most tokens that a reply can have.
    may_charge = True  # Whether requests may cost money. If so, `budget_usd` needs a `price`.
    runs_weights = False  # Whether the job itself runs the model, and so needs the machine's cores and memory.

    def __init__(self, name: str, config: M) -> None:
        super().__init__(name, config)
        self.price = getattr(config, "price", self.price)
        if hasattr(self, "send"):
            raise UserError(f"models.{name}: its provider has a `send`, which is not called. Write only `complete`.")

    def complete(self, request: Request) -> Reply:
        """Calls the model once."""
        raise NotImplementedError

    def run(self, sender: Sender, session: Session) -> None:
        """Runs the driver to its end. `complete` is called in this thread, in which no event loop is running."""
        caller, loop = Worker(), Worker().started()

        async def call(request: Request) -> Reply:
            return await asyncio.wrap_future(caller.submit(partial(self.complete, request)))

        running = loop.submit(lambda: asyncio.run(sender.run(call)))
        running.add_done_callback(lambda _: caller.stop())
        loop.stop()
        caller.serve()
        running.result()

    def is_final(self, reply: Reply) -> bool:
        """Says whether a stored reply stands. If not, its request is asked again."""
        return True

    def input_files(self) -> list[str]:
        return [self.config.system] if self.config.system else []

    def describe(self) -> dict[str, Any]:
        hashes = {path: file_digest(Path(path)) for path in self.input_files()}
        return super().describe() | ({"sha256": hashes} if hashes else {})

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
                "Add `max_completion_tokens` or `max_tokens` to its `params`, or for a function set `max_tokens`."
            )
        return None

    def require_keepable_budget(self, budget_usd: float | None) -> None:
        if budget_usd is not None and (obstacle := self.budget_obstacle()):
            raise UserError(obstacle)

    def driver(self, items: Iterable[Item], store: Store) -> Driver:
        return Driver(self, prompts_of(items, self.config), store)

    def answer(self, shard: Shard, session: Session) -> list[Exchange]:
        with Store(session.store, self.config.identity()) as store, Ledger(session.store, session.budget_usd) as ledger:
            driver = self.driver(shard.items, store)
            log.info("%d replies, of which %d need a request", len(driver.prompts), driver.requests_due)
            if driver.missing:
                self.require_keepable_budget(session.budget_usd)
                ledger.totals()  # This finds a damaged file before any money is claimed.
                store.open()
                self._run_unless_stopped(Sender(driver, ledger), session)
        exchanges = driver.exchanges()
        if count := sum(exchange.reply == HELD_BACK for exchange in exchanges):
            where = f"models.{self.name}, in {shard.suite}"
            runs.warn(f"{where}: {count} prompts are over the context window; they are not sent, and score 0")
        return exchanges

    def _run_unless_stopped(self, sender: Sender, session: Session) -> None:
        """Turns a fault into a UserError. One that is not passing also stops the model's later shards."""
        if cause := runs.why_stopped(self.name):
            raise UserError(cause)
        try:
            self.run(sender, session)
        except (UserError, Fault) as fault:
            cause, lacking = str(fault), len(sender.driver.missing) + len(sender.triage.failed)
            if isinstance(fault, Fault):
                cause = (
                    f"models.{self.name}: {fault}\n{lacking} of {len(sender.driver.made)} requests have no reply. "
                    "Every reply so far is kept, and the next run asks only what is missing."
                )
            if not isinstance(fault, TransientFault):
                runs.stop_model(self.name, cause)
            raise (BudgetSpent if sender.ledger.fell_short else UserError)(cause) from None
        sender.triage.finish()

    def shard_count(self, items: int, shard_size: int) -> int:
        items = min(items, self.config.limit or items)
        return min(items, math.ceil(items * len(self.config.modes) * self.config.repeats / shard_size))

    def job_resources(self, cores: int, on_cluster: bool) -> dict[str, int | str]:
        if self.runs_weights:
            return {"mem_mb": WEIGHTS_MB, "threads": CLUSTER_THREADS if on_cluster else cores, **self.config.resources}
        return dict(self.config.resources)
