"""For reasoning-gym: importing this registers generated problems as the data set `entailbench`."""

from dataclasses import dataclass, field
from typing import Any

from reasoning_gym.dataset import ProceduralDataset
from reasoning_gym.factory import register_dataset

from entailbench.api import prepare
from entailbench.training.curriculum import Curriculum
from entailbench.training.rewards import labels_of, prompted, reward, task_of

NAME = "entailbench"


@dataclass
class Config:
    suite: dict[str, Any] = field(default_factory=dict)  # The keys of a generated suite, such as `levels`.
    mode: str = "cot"
    seed: int | None = None
    size: int = 500
    thinks: bool = False
    split: str | None = None
    curriculum: bool = False  # Whether the levels follow the scores so far.


class Dataset(ProceduralDataset):  # type: ignore[misc]
    def __init__(self, config: Config) -> None:
        super().__init__(config, config.seed, config.size)
        self._bench = prepare({"kind": "generated", **config.suite}, seed=self.seed)
        self.curriculum = Curriculum(self._bench, split=config.split) if config.curriculum else None

    def __getitem__(self, idx: int) -> dict[str, Any]:
        drawn = self.curriculum.draw(idx) if self.curriculum else self._bench.draw(idx, split=self.config.split)
        ((item, prompt),) = prompted([drawn], self.config.mode)
        about = {"source_dataset": NAME, "source_index": idx, "difficulty": {"skill": item.family, "level": item.level}}
        task = task_of(item, self.config.thinks)
        return {
            "question": prompt,
            "answer": item.reference_reply,
            "metadata": about | labels_of(item) | {"task": task},
        }

    def score_answer(self, answer: str | None, entry: dict[str, Any]) -> float:
        about = entry["metadata"]
        value = reward(about["task"], answer)
        if self.curriculum:
            self.curriculum.record(about["skill"], value, about["chance"])
        return value


register_dataset(NAME, Dataset, Config)
