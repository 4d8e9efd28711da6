"""For verifiers: an endless taskset of generated problems."""

from collections.abc import Iterator
from itertools import count
from typing import Any

import verifiers.v1 as vf

from entailbench.api import prepare
from entailbench.training.rewards import labels_of, prompted, reward, task_of


class EntailbenchData(vf.TaskData):  # type: ignore[misc]
    task: str
    skill: str
    level: int
    structure: str
    chance: float


class EntailbenchTask(vf.Task[EntailbenchData]):  # type: ignore[misc]
    @vf.reward  # type: ignore[untyped-decorator]
    async def correct(self, trace: vf.Trace) -> float:
        return 0.0 if trace.is_truncated else reward(self.data.task, trace.last_reply)


class EntailbenchConfig(vf.TasksetConfig):  # type: ignore[misc]
    suite: dict[str, Any] = {}
    """The keys of a generated suite, such as `levels`."""
    mode: str = "cot"
    seed: int = 0
    thinks: bool = False
    split: str | None = None


class EntailbenchTaskset(vf.Taskset[EntailbenchTask, EntailbenchConfig]):  # type: ignore[misc]
    INFINITE = True

    def load(self) -> Iterator[EntailbenchTask]:
        bench = prepare({"kind": "generated", **self.config.suite}, seed=self.config.seed)
        for item, prompt in prompted((bench.draw(n, split=self.config.split) for n in count()), self.config.mode):
            task = task_of(item, self.config.thinks)
            data = EntailbenchData(id=item.item_id, prompt=prompt, task=task, **labels_of(item))
            yield EntailbenchTask(data, self.config.task)
