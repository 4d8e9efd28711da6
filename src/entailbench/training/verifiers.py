"""For verifiers: an endless taskset of generated problems, and a multi-turn environment of inquiries."""

from collections.abc import Iterator
from itertools import count
from typing import Any

import verifiers.v1 as vf

from entailbench.api import prepare
from entailbench.core.item import INQUIRY, PROMPT_COLUMNS, partial_item
from entailbench.tasks.registry import SCORED_BY
from entailbench.training.inquiry import Inquiry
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


class InquiryData(vf.TaskData):  # type: ignore[misc]
    item: dict[str, Any]
    mode: str


class InquiryTask(vf.Task[InquiryData]):  # type: ignore[misc]
    pass


class InquiryConfig(vf.TasksetConfig):  # type: ignore[misc]
    suite: dict[str, Any] = {}
    """The keys of a policy's suite, such as `source`."""
    mode: str = "cot"
    seed: int = 0
    split: str | None = None


class InquiryTaskset(vf.Taskset[InquiryTask, InquiryConfig]):  # type: ignore[misc]
    def load(self) -> Iterator[InquiryTask]:
        config = self.config
        items = prepare({"kind": "rules", **config.suite, "families": [INQUIRY]}, seed=config.seed).items()
        for item in (item for item in items if config.split in (None, item.split)):
            (opening,) = Inquiry(item, config.mode, tool_calling=False).reset()
            fields = {name: getattr(item, name) for name in (*SCORED_BY, "item_id", PROMPT_COLUMNS[config.mode])}
            yield InquiryTask(
                InquiryData(id=item.item_id, prompt=opening["content"], item=fields, mode=config.mode), config.task
            )


class InquiryEnvConfig(vf.EnvConfig):  # type: ignore[misc]
    agent: vf.AgentConfig = vf.AgentConfig()


class InquiryEnv(vf.Env[InquiryEnvConfig]):  # type: ignore[misc]
    """Plays the tool. The model writes its look-ups out, so the harness needs no tools of its own."""

    async def run(self, task: InquiryTask, agents: Any) -> None:
        inquiry, earned = Inquiry(partial_item(task.data.item), task.data.mode, tool_calling=False), 0.0
        async with agents.agent.interaction(task) as interaction:
            segment = await interaction.turn()
            while not segment.terminated:
                messages, earned, is_done, _ = inquiry.step(segment.last_reply)
                if is_done:
                    break
                segment = await interaction.turn(messages[-1]["content"])
        interaction.trace.record_reward("right_and_knew_enough", 0.0 if interaction.trace.is_truncated else earned, 1.0)
