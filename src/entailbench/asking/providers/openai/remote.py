"""Gets replies for `provider: openai`: from open batches first, then by batch or live."""

import asyncio
import gc
from collections.abc import Iterable, Sequence
from contextlib import ExitStack
from pathlib import Path

from entailbench.asking.ledger import Ledger
from entailbench.asking.providers.openai.batch import Batches
from entailbench.asking.providers.openai.batch_records import open_records
from entailbench.asking.providers.openai.config import OpenAI
from entailbench.asking.providers.openai.connection import Connection
from entailbench.asking.providers.openai.endpoint import ask_live
from entailbench.asking.providers.openai.keys import read_key
from entailbench.asking.providers.openai.responses import LastingFault, PassingFault
from entailbench.asking.providers.openai.serve import served
from entailbench.core import runs
from entailbench.core.errors import UserError
from entailbench.core.reply import Keep, Reply, Request


def ask_remote(
    name: str,
    model: OpenAI,
    rounds: Iterable[Sequence[Request]],
    keep: Keep,
    ledger: Ledger,
    folder: Path,
    server_log: Path,
) -> None:
    """`folder` is the model's own in the store."""
    if runs.is_stopped(name):
        raise UserError(f"models.{name} was stopped earlier in this run, so its later shards asked nothing.")
    missing: dict[str, Request] = {}
    made: set[str] = set()

    def kept(key: str, reply: Reply) -> None:
        keep(key, reply)
        missing.pop(key, None)

    async def ask(base_url: str, key: str | None) -> None:
        async with Connection(model, base_url, key) as connection:
            batches = Batches(connection, model, ledger, folder, kept)
            for requests in rounds:
                made.update(request.key for request in requests)
                missing.update((request.key, request) for request in requests)
                await batches.collect(open_records(folder, set(missing)))  # Paid for, even if `batch` is off by now.
                if missing and not batches.fault:
                    if model.batch:
                        await batches.ask(list(missing.values()))
                    else:
                        await ask_live(connection, model, ledger, list(missing.values()), kept)
                if missing:
                    raise batches.fault or PassingFault("the batch has gaps")

    gc.freeze()  # The SDK has many long-lived objects, and scanning them again and again slows the requests.
    try:
        key = read_key(name, model)
        with ExitStack() as stack:
            url = model.serve and stack.enter_context(served(name, model.serve, model.serve_seconds, server_log, key))
            asyncio.run(ask(url or str(model.base_url), key))
    except UserError:
        runs.stop_model(name)
        raise
    except (LastingFault, PassingFault) as fault:
        is_lasting = isinstance(fault, LastingFault)
        if is_lasting:
            runs.stop_model(name)
        raise UserError(
            f"models.{name}: {fault if is_lasting else f'some requests kept failing ({fault}).'}\n"
            f"{len(missing)} of {len(made)} requests have no reply. Every reply so far is kept, and the next run "
            "asks only what is missing."
        ) from None
