"""Asks a model for a shard's replies, and returns them as a table."""

from collections import Counter
from typing import Any

import pyarrow as pa

from entailbench.asking.config import LanguageModel
from entailbench.asking.provider import Prompt, Provider, Session, Shard, checked_reply, prompts_of
from entailbench.core.errors import UserError
from entailbench.results import schemas


def ask_shard(provider: Provider[Any], shard: Shard, session: Session) -> pa.Table:
    run = {"suite": shard.suite, "part": shard.part, "model": provider.name}
    rows: list[dict[str, Any]] = [
        run
        | {"item_id": prompt.item.item_id, "mode": prompt.mode, "repeat": prompt.repeat}
        | {**vars(checked_reply(provider.name, reply)), "request": request, "cost_usd": cost}
        for prompt, reply, request, cost in provider.answer(shard, session)
    ]
    config, given = provider.config, Counter((row["item_id"], row["mode"], row["repeat"]) for row in rows)
    prompts = prompts_of(shard.items, config) if isinstance(config, LanguageModel) else map(Prompt, shard.items)
    due = Counter((prompt.item.item_id, prompt.mode, prompt.repeat) for prompt in prompts)
    if given != due:
        key = min((given - due) | (due - given))
        fault = f"gave {given[key]} replies to {key[0]} ({key[1]}, repeat {key[2]}), and not {due[key]}"
        raise UserError(f"models.{provider.name}: its provider {fault}. Mend the provider.")
    return pa.Table.from_pylist(rows, schemas.REPLIES)
