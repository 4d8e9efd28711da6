"""The provider for OpenAI-compatible endpoints. It imports the HTTP client only to send, so that jobs start quickly."""

import json
import re
import shlex
import shutil
from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from entailbench.asking.ledger import Ledger
from entailbench.asking.provider import Prompt, Provider, Session
from entailbench.asking.providers.openai.batch_records import open_records
from entailbench.asking.providers.openai.config import OpenAI
from entailbench.asking.providers.openai.keys import read_key
from entailbench.asking.store import Store
from entailbench.asking.stored import StoredProvider
from entailbench.core import seeds
from entailbench.core.item import FREE_TEXT
from entailbench.core.progress import log
from entailbench.core.reply import Keep, Request
from entailbench.tasks.registry import task_of

BATCH_MINUTES = 1560  # A batch may take 24 hours.


class OpenAIProvider(StoredProvider[OpenAI]):
    config_class = OpenAI

    def __init__(self, name: str, config: OpenAI) -> None:
        super().__init__(name, config)
        self.output_cap = config.output_cap
        self.may_charge, self.runs_weights = bool(config.api_key_env), bool(config.serve)

    def send(self, rounds: Iterable[Sequence[Request]], keep: Keep, ledger: Ledger, session: Session) -> None:
        from entailbench.asking.providers.openai.remote import ask_remote

        ask_remote(self.name, self.config, rounds, keep, ledger, session)

    def grammar(self, prompt: Prompt) -> str | None:
        item = prompt.item
        is_held = self.config.structured_output and item.answer_type != FREE_TEXT
        fields = task_of(item.answer_type).schema(item, prompt.mode) if is_held else None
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
