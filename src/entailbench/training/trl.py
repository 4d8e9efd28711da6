"""For TRL's `GRPOTrainer`: a data set's rows, and the reward function that reads them."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import lru_cache
from typing import Any

from entailbench.core.item import Item
from entailbench.training.curriculum import Curriculum
from entailbench.training.rewards import labels_of, prompted, reward, task_of

ROWS_REMEMBERED = 1024


def rows(items: Iterable[Item], mode: str = "cot", chat: bool = True, thinks: bool = False) -> list[dict[str, Any]]:
    """Returns rows for `datasets.Dataset.from_list`. A model with no chat template needs `chat=False`."""
    return [
        {"prompt": [{"role": "user", "content": prompt}] if chat else prompt, "task": task_of(item, thinks)}
        | labels_of(item)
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


def with_curriculum(
    curriculum: Curriculum, size: int, **row_options: Any
) -> tuple[Any, Callable[..., list[float | None]]]:
    """Returns a data set whose rows are drawn when they are read, and the reward function that moves the curriculum.

    The `row_options` are those of `rows`. The data set must be read in the process that computes the rewards.
    """
    from datasets import Dataset

    # The trainer reads a row once for each of its replies, and those must all get the same prompt.
    @lru_cache(maxsize=ROWS_REMEMBERED)
    def row(seed: int) -> dict[str, Any]:
        return rows([curriculum.draw(seed)], **row_options)[0]

    def drawn(batch: Mapping[str, Sequence[int]]) -> dict[str, list[Any]]:
        found = list(map(row, batch["seed"]))
        return {name: [one[name] for one in found] for name in (found[0] if found else ())}

    def curriculum_reward(prompts: object, completions: Any, **columns: Any) -> list[float | None]:
        rewards = entailbench_reward(prompts, completions, **columns)
        for skill, value, chance in zip(columns["skill"], rewards, columns["chance"], strict=True):
            curriculum.record(skill, value or 0.0, chance)
        return rewards

    return Dataset.from_dict({"seed": range(size)}).with_transform(drawn), curriculum_reward
