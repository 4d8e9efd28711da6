"""For TRL's `GRPOTrainer`: a data set's rows, and the reward function that reads them."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from entailbench.core.item import Item
from entailbench.training.rewards import prompted, reward, task_of


def rows(items: Iterable[Item], mode: str = "cot", chat: bool = True, thinks: bool = False) -> list[dict[str, Any]]:
    """Returns rows for `datasets.Dataset.from_list`. A model with no chat template needs `chat=False`."""
    return [
        {"prompt": [{"role": "user", "content": prompt}] if chat else prompt, "task": task_of(item, thinks)}
        for item, prompt in prompted(items, mode)
    ]


def entailbench_reward(
    prompts: object,
    completions: Sequence[str | Sequence[Mapping[str, Any]]],
    completion_ids: object = None,
    *,
    task: Sequence[str | None],
    **_: object,
) -> list[float | None]:
    """Returns None for a row with no `task`, so that the data set may be mixed with others."""
    texts = [one if isinstance(one, str) else one[-1].get("content") for one in completions]
    return [None if own is None else reward(own, text) for own, text in zip(task, texts, strict=True)]
