"""The provider for OpenAI-compatible endpoints. It imports `openai` only to send, so that jobs start quickly."""

import asyncio
import json
import re
import shlex
import shutil
from collections.abc import Iterable
from contextlib import nullcontext, suppress
from pathlib import Path
from typing import Any

from entailbench.asking.faults import TransientFault
from entailbench.asking.provider import Prompt, Provider, Session
from entailbench.asking.providers.openai.batch_records import open_records
from entailbench.asking.providers.openai.config import OpenAI, read_key
from entailbench.asking.sender import Sender
from entailbench.asking.store import Store
from entailbench.asking.stored import StoredProvider
from entailbench.core import seeds
from entailbench.core.progress import log
from entailbench.core.reply import FILTERED, TOO_LONG, Reply

BATCH_MINUTES = 1560  # A batch may take 24 hours.


class OpenAIProvider(StoredProvider[OpenAI]):
    config_class = OpenAI

    def __init__(self, name: str, config: OpenAI) -> None:
        super().__init__(name, config)
        self.output_cap = config.output_cap
        self.may_charge, self.runs_weights = bool(config.api_key_env), bool(config.serve)

    def run(self, sender: Sender, session: Session) -> None:
        from entailbench.asking.providers.openai.serve import served

        model, key = self.config, read_key(self.name, self.config)
        server = model.serve and served(self.name, model.serve, model.serve_seconds, session.server_log, key)
        with server or nullcontext(str(model.base_url)) as url:
            asyncio.run(self._run_at(url, key, sender))

    async def _run_at(self, url: str, key: str | None, sender: Sender) -> None:
        from entailbench.asking.providers.openai.batch import Batches
        from entailbench.asking.providers.openai.endpoint import Endpoint

        endpoint, driver = Endpoint(self.config, url, key), sender.driver
        batches = Batches(endpoint, self.config, sender)

        async def send_round() -> None:
            await batches.collect(open_records(driver.store.folder, set(driver.missing)))  # Even if not `batch`.
            if driver.missing and not batches.fault:
                await (batches.ask() if self.config.batch else sender.send_round(endpoint.complete))
            if driver.missing:
                raise batches.fault or TransientFault("some requests of the batch got no reply")

        async with endpoint.client:
            await driver.run(send_round)

    def is_final(self, reply: Reply) -> bool:
        """A store may hold blank replies, and refusals without the server's error. Those may have been passing."""
        is_unexplained = reply.status in (FILTERED, TOO_LONG) and reply.prompt_tokens == 0 and not reply.error
        return not (reply.is_blank or is_unexplained)

    def grammar(self, prompt: Prompt) -> str | None:
        fields = self.config.structured_output and prompt.task and prompt.task.schema(prompt.item, prompt.mode)
        if not fields:
            return None
        schema = {"type": "object", "properties": fields, "required": [*fields], "additionalProperties": False}
        return json.dumps(schema)

    def deterministic_keys(self) -> dict[str, Any]:
        return {"params": self.config.params | {"temperature": 0}, "may_drop_temperature": True}

    def submitted(self, store: Store, keys: set[str]) -> set[str]:
        return {key for record in open_records(store.folder, keys) for key in record.known["claims"]}

    def check(self, budget_usd: float | None) -> str:
        key = read_key(self.name, self.config)
        self.require_keepable_budget(budget_usd)
        with suppress(ValueError):  # Bash accepts commands that shlex cannot split.
            program = next((word for word in shlex.split(self.config.serve or "") if "=" not in word), "exec")
            is_builtin = program in ("exec", "cd", "source", "export")
            if not (is_builtin or shutil.which(program.replace("~", str(Path.home()), 1))):
                log.warning("%s is not a program on this machine", program)
        return f"{'its key is set' if key else 'it sends no key'}; the server is not tried"

    def shard_count(self, items: int, shard_size: int) -> int:
        return 1 if self.config.batch else super().shard_count(items, shard_size)

    def job_resources(self, cores: int, on_cluster: bool) -> dict[str, int | str]:
        if self.config.batch:  # The job only waits, so on one machine it needs no core.
            return {"runtime": BATCH_MINUTES, "threads": int(on_cluster), **self.config.resources}
        return super().job_resources(cores, on_cluster)

    def queue(self, others: Iterable[Provider[Any]]) -> str | None:
        """Queues jobs by `base_url`. Batch jobs need no queue, unless they share requests or a limit on tokens."""
        identities = [other.config.identity() for other in others if isinstance(other, OpenAIProvider)]
        is_free = self.config.batch and not self.config.batch_tokens and self.config.identity() not in identities
        return None if is_free else self.config.base_url

    def local_queue(self) -> str | None:
        """Two servers would compete for one GPU, unless their commands choose different ones."""
        if not self.config.serve:
            return None
        return "GPU " + "".join(re.findall(r"_VISIBLE_DEVICES=(\S+)", self.config.serve))

    def describe(self) -> dict[str, Any]:
        """Returns the config with a hash in place of the `serve` command, because the command may hold a key."""
        if self.config.serve:
            return super().describe() | {"serve": f"(withheld; its hash is {seeds.digest(self.config.serve)[:12]})"}
        return super().describe()
