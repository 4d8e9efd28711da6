"""What one shard asks of one model: each of its items, in each mode, as often as it is repeated."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from entailbench import tables
from entailbench.models.config import LanguageModel


@dataclass(frozen=True)
class Ask:
    item_id: str
    mode: str
    repeat: int
    prompt: str
    dialogue_id: str | None = None


def asks_of(model: LanguageModel, prompts: Path, positions: Sequence[int]) -> list[Ask]:
    columns = ["item_id", "dialogue_id", *(tables.PROMPT_COLUMNS[mode] for mode in model.modes)]
    return [
        Ask(row["item_id"], mode, repeat, row[tables.PROMPT_COLUMNS[mode]], row["dialogue_id"])
        for row in tables.stream(prompts, columns, positions)
        for mode in model.modes
        for repeat in range(model.repeats)
    ]
