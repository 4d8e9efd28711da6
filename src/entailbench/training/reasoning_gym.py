"""For reasoning-gym: importing this registers generated problems as the data set `entailbench`."""

from dataclasses import dataclass, field
from typing import Any

from reasoning_gym.dataset import ProceduralDataset
from reasoning_gym.factory import register_dataset

from entailbench.api import prepare
from entailbench.training.rewards import prompted, reward, task_of

NAME = "entailbench"


@dataclass
class Config:
    suite: dict[str, Any] = field(default_factory=dict)  # The keys of a generated suite, such as `levels`.
    mode: str = "cot"
    seed: int | None = None
    size: int = 500
    thinks: bool = False


class Dataset(ProceduralDataset):  # type: ignore[misc]
    def __init__(self, config: Config) -> None:
        super().__init__(config, config.seed, config.size)
        self._bench = prepare({"kind": "generated", **config.suite}, seed=self.seed)

    def __getitem__(self, idx: int) -> dict[str, Any]:
        ((item, prompt),) = prompted([self._bench.draw(idx)], self.config.mode)
        about = {"source_dataset": NAME, "source_index": idx, "difficulty": {"skill": item.family, "level": item.level}}
        task = task_of(item, self.config.thinks)
        return {"question": prompt, "answer": item.reference_reply, "metadata": about | {"task": task}}

    def score_answer(self, answer: str | None, entry: dict[str, Any]) -> float:
        return reward(entry["metadata"]["task"], answer)


register_dataset(NAME, Dataset, Config)
