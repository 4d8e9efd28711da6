"""For verl: the rows of its Parquet files, and the function that its reward manager calls."""

from collections.abc import Iterable
from typing import Any

from entailbench.core.item import Item
from entailbench.training.rewards import labels_of, prompted, reward, task_of


def rows(items: Iterable[Item], mode: str = "cot", thinks: bool = False) -> list[dict[str, Any]]:
    return [
        {
            "data_source": "entailbench",
            "prompt": [{"role": "user", "content": prompt}],
            "reward_model": {"style": "rule", "ground_truth": task_of(item, thinks)},
            "extra_info": {"index": index, "item_id": item.item_id, **labels_of(item)},
        }
        for index, (item, prompt) in enumerate(prompted(items, mode))
    ]


def compute_score(
    data_source: str, solution_str: str, ground_truth: str, extra_info: object = None, **_: object
) -> float:
    return reward(ground_truth, solution_str)
