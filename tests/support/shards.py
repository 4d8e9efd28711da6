"""Asks a model made-up prompts, with no workflow."""

from pathlib import Path

from entailbench.asking.provider import Session, Shard
from entailbench.asking.registry import provider_of
from entailbench.asking.replies import ask_shard
from entailbench.asking.selection import positions_in_shard
from entailbench.core.item import partial_item


class Part:
    def __init__(self, folder, prompts, turns=None):
        """`prompts` is a list or a number. With `turns`, each run of that many prompts is a dialogue."""
        self.folder = Path(folder)
        self.folder.mkdir(exist_ok=True)
        prompts = [f"prompt {n}" for n in range(prompts)] if isinstance(prompts, int) else prompts
        self.items = [
            partial_item(
                {"item_id": f"s/all/{n}", "group_id": str(n), "dialogue_id": turns and str(n // turns)}
                | {"prompt": text, "cot_prompt": f"{text} think"}
            )
            for n, text in enumerate(prompts)
        ]

    def ask(self, settings, budget=None, shard=0, shards=1, name="m"):
        positions = positions_in_shard([item.dialogue_id for item in self.items], range(len(self.items)), shard, shards)
        asked = Shard("s", "all", [self.items[at] for at in positions], lambda: self.items)
        session = Session(self.folder / "store", self.folder / "server.log", budget_usd=budget)
        return ask_shard(provider_of(name, settings), asked, session).to_pandas()
