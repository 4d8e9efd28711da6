"""Asks a model for a shard's replies, and returns them as a table."""

from typing import Any

import pyarrow as pa

from entailbench.asking.provider import Provider, Session, Shard
from entailbench.core.errors import UserError
from entailbench.results import schemas


def ask_shard(provider: Provider[Any], shard: Shard, session: Session) -> pa.Table:
    run = {"suite": shard.suite, "part": shard.part, "model": provider.name}
    rows = [
        run
        | {"item_id": prompt.item.item_id, "mode": prompt.mode, "repeat": prompt.repeat}
        | {**vars(reply), "request": request, "cost_usd": cost}
        for prompt, reply, request, cost in provider.answer(shard, session)
    ]
    if unanswered := {item.item_id for item in shard.items}.difference(row["item_id"] for row in rows):
        raise UserError(f"models.{provider.name}: its provider gave no reply to {min(unanswered)}. Mend the provider.")
    return pa.Table.from_pylist(rows, schemas.REPLIES)
