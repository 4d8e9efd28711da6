"""The workflow step that asks one model one shard of items."""

from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

from entailbench import tables
from entailbench.models import baselines, embedded
from entailbench.models.config import PROVIDERS, Baseline, Embedded, OpenAI
from entailbench.models.reply import ZERO_SHOT, Reply, Request
from entailbench.models.selection import groups_within, shard_of
from entailbench.models.store import Store
from entailbench.progress import Progress, log


def ask(
    items: Path,
    prompts: Path,
    suite_items: list[Path],
    suite: str,
    part: str,
    name: str,
    settings: dict[str, Any],
    seed: int,
    shard: int,
    shards: int,
    store: Path,
    out: Path,
) -> None:
    """Write the shard's replies, asking only for those that the store lacks."""
    model = PROVIDERS[settings["provider"]].model_validate(settings)
    index = tables.read(items, ["item_id", "group_id"])
    positions: Sequence[int] = range(len(index))
    if model.limit:
        everyone = (row["group_id"] for path in suite_items for row in tables.read(path, ["group_id"]))
        chosen = groups_within(everyone, model.limit, seed)
        positions = [i for i in positions if index[i]["group_id"] in chosen]
    positions = shard_of(positions, shard, shards)
    if isinstance(model, Baseline):
        rows = tables.read(items, baselines.COLUMNS)
        replies = baselines.baseline_replies(model.strategy, rows, [rows[i] for i in positions], seed)
    else:
        assert isinstance(model, OpenAI | Embedded)
        replies = _stored_or_asked(name, model, items, prompts, positions, store)
    where = {"suite": suite, "part": part, "model": name, "mode": ZERO_SHOT}
    pairs = zip(positions, replies, strict=True)
    tables.write(out, tables.REPLIES, (where | {"item_id": index[i]["item_id"]} | asdict(reply) for i, reply in pairs))


def _stored_or_asked(
    name: str, model: OpenAI | Embedded, items: Path, prompts: Path, positions: Sequence[int], top: Path
) -> list[Reply]:
    texts = [row["prompt"] for row in tables.stream(prompts, ["prompt"], positions)]
    with Store(top, model.model_dump(include={"provider", "model", "base_url", "params"})) as store:
        if isinstance(model, Embedded):
            forms = [embedded.grammar(**row) for row in tables.stream(items, ["answer_type", "spellings"], positions)]
            requests = [Request(store.key(text, form), text, form) for text, form in zip(texts, forms, strict=True)]
        else:
            requests = [Request(store.key(text), text) for text in texts]
        replies = store.find([request.key for request in requests])
        missing = list({request.key: request for request in requests if request.key not in replies}.values())
        log.info("%d items, of which %d need a request", len(requests), len(missing))
        progress = Progress("Replies", len(missing))

        def keep(request: Request, reply: Reply) -> None:
            store.add(request.key, reply)
            replies[request.key] = reply
            progress.advance()

        if missing:
            store.open()
            if isinstance(model, Embedded):
                embedded.ask_embedded(name, model, missing, keep)
            else:
                from entailbench.models.endpoint import ask_endpoint  # The SDK takes a second to import.

                ask_endpoint(name, model, missing, keep)
    return [replies[request.key] for request in requests]
