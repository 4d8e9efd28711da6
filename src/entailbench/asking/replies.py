"""Asks a model for a shard's replies, and returns them as a table."""

from collections import Counter
from collections.abc import Iterable
from typing import Any

import pyarrow as pa

from entailbench.asking.config import LanguageModel
from entailbench.asking.provider import Exchange, Prompt, Provider, Session, Shard, checked_reply, prompts_of
from entailbench.asking.store import Store
from entailbench.asking.stored import StoredProvider
from entailbench.core.errors import UserError
from entailbench.core.reply import UNANSWERED, Reply
from entailbench.results import schemas


def _rows(model: str, shard: Shard, exchanges: Iterable[Exchange]) -> list[dict[str, Any]]:
    return [
        {"suite": shard.suite, "part": shard.part, "model": model}
        | {"item_id": prompt.item.item_id, "mode": prompt.mode, "repeat": prompt.repeat}
        | {**vars(reply), "request": request, "cost_usd": cost}
        for prompt, reply, request, cost in exchanges
    ]


def _prompts(provider: Provider[Any], shard: Shard) -> list[Prompt]:
    config = provider.config
    return prompts_of(shard.items, config) if isinstance(config, LanguageModel) else list(map(Prompt, shard.items))


def unfinished_shard(provider: Provider[Any], shard: Shard, session: Session, cause: str) -> pa.Table:
    """Returns the replies that the store has for a shard, and an `unanswered` row with the cause for each other."""
    if isinstance(provider, StoredProvider):
        exchanges = provider.driver(shard.items, Store(session.store, provider.config.identity())).exchanges(cause)
    else:
        exchanges = [Exchange(prompt, Reply(UNANSWERED, error=cause)) for prompt in _prompts(provider, shard)]
    return pa.Table.from_pylist(_rows(provider.name, shard, exchanges), schemas.REPLIES)


def ask_shard(provider: Provider[Any], shard: Shard, session: Session) -> pa.Table:
    exchanges = [Exchange(*exchange) for exchange in provider.answer(shard, session)]
    for exchange in exchanges:
        checked_reply(provider.name, exchange.reply)
    rows = _rows(provider.name, shard, exchanges)
    given = Counter((row["item_id"], row["mode"], row["repeat"]) for row in rows)
    due = Counter((prompt.item.item_id, prompt.mode, prompt.repeat) for prompt in _prompts(provider, shard))
    if given != due:
        key = min((given - due) | (due - given))
        fault = f"gave {given[key]} replies to {key[0]} ({key[1]}, repeat {key[2]}), and not {due[key]}"
        raise UserError(f"models.{provider.name}: its provider {fault}. Mend the provider.")
    return pa.Table.from_pylist(rows, schemas.REPLIES)
