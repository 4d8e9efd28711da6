"""Runs the ask step by itself, on made-up prompts."""

from pathlib import Path

import pandas as pd

from entailbench.results import tables
from entailbench.steps import ask as jobs


class Part:
    def __init__(self, folder, prompts, turns=None):
        """With `turns`, each run of that many prompts is a dialogue."""
        self.folder = Path(folder)
        prompts = [f"prompt {n}" for n in range(prompts)] if isinstance(prompts, int) else prompts
        ids = [f"s/all/{n}" for n in range(len(prompts))]
        tables.write(self.folder / "items.parquet", ITEMS, ({"item_id": i, "group_id": i} for i in ids))
        rows = (
            {"item_id": ids[n], "prompt": text, "cot_prompt": f"{text} think", "dialogue_id": turns and str(n // turns)}
            for n, text in enumerate(prompts)
        )
        tables.write(self.folder / "prompts.parquet", PROMPTS, rows)

    def ask(self, settings, budget=None, shard=0, shards=1, name="m"):
        out = self.folder / f"replies-{name}-{shard}.parquet"
        items, prompts = self.folder / "items.parquet", self.folder / "prompts.parquet"
        where = {"store": self.folder / "store", "server_log": self.folder / "server.log", "out": out}
        jobs.ask(items, prompts, [items], [], "s", "all", name, settings, 0, shard, shards, budget, **where)
        return pd.read_parquet(out)
