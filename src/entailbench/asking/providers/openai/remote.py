"""Gets replies for `provider: openai`: from open batches first, then by batch or live."""

import asyncio
from collections.abc import Iterable, Sequence
from contextlib import ExitStack

from entailbench.asking.ledger import Ledger
from entailbench.asking.provider import Session
from entailbench.asking.providers.openai.batch import Batches
from entailbench.asking.providers.openai.batch_records import open_records
from entailbench.asking.providers.openai.config import OpenAI
from entailbench.asking.providers.openai.connection import Connection
from entailbench.asking.providers.openai.endpoint import ask_live
from entailbench.asking.providers.openai.keys import read_key
from entailbench.asking.providers.openai.responses import FatalFault, TransientFault
from entailbench.asking.providers.openai.serve import served
from entailbench.asking.providers.openai.triage import Triage
from entailbench.asking.store import Store
from entailbench.core import runs
from entailbench.core.errors import UserError
from entailbench.core.reply import Keep, Request


def ask_remote(
    name: str, model: OpenAI, rounds: Iterable[Sequence[Request]], keep: Keep, ledger: Ledger, session: Session
) -> None:
    """Passes a reply to `keep` for every request, or raises UserError. A fatal fault also stops later shards."""
    if cause := runs.why_stopped(name):
        raise UserError(cause)
    store, server_log = Store(session.store, model.identity()), session.server_log
    triage = Triage(model, keep, store.has_answers())

    async def ask(base_url: str, key: str | None) -> None:
        async with Connection(model, base_url, key) as connection:
            batches = Batches(connection, model, ledger, store.folder, triage)
            for requests in rounds:
                triage.expect(requests)
                await batches.collect(open_records(store.folder, set(triage.missing)))  # Paid for, even if not `batch`.
                if triage.missing and not batches.fault:
                    await (batches.ask() if model.batch else ask_live(connection, model, ledger, triage))
                if triage.missing:
                    raise batches.fault or TransientFault("some requests of the batch got no reply")

    try:
        key = read_key(name, model)
        with ExitStack() as stack:
            url = model.serve and stack.enter_context(served(name, model.serve, model.serve_seconds, server_log, key))
            asyncio.run(ask(url or str(model.base_url), key))
    except UserError as error:
        runs.stop_model(name, str(error))
        raise
    except (FatalFault, TransientFault) as fault:
        is_fatal = isinstance(fault, FatalFault)
        cause = (
            f"models.{name}: {fault if is_fatal else f'some requests kept failing ({fault}).'}\n"
            f"{len(triage.missing) + triage.failed} of {len(triage.made)} requests have no reply. Every reply so far "
            "is kept, and the next run asks only what is missing."
        )
        if is_fatal:
            runs.stop_model(name, cause)
        raise UserError(cause) from None
