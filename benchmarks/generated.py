"""Counts generated items per CPU second, with their checking, beside reasoning-gym's puzzles, and times the reward.

pip install reasoning-gym
python benchmarks/generated.py [--sample 200]
"""

import argparse
import time
from collections.abc import Callable, Sized

import reasoning_gym

import entailbench
from entailbench.training import reward, task_of


def rate(make: Callable[[], Sized]) -> float:
    started = time.process_time()
    return len(make()) / (time.process_time() - started)


def compare(title: str, keys: dict[str, object], peer: str, **peer_keys: int) -> None:
    suite = {"kind": "generated", **keys}
    theirs = rate(lambda: list(reasoning_gym.create_dataset(peer, seed=0, **peer_keys)))
    print(f"{title}. reasoning-gym's {peer}: {theirs:,.1f} items per CPU second")
    bench = entailbench.prepare(suite)
    ways: dict[str, Callable[[], Sized]] = {
        "items(), three settings": bench.items,
        "items(), one setting": entailbench.prepare(suite | {"settings": "natural"}).items,
        "draw(), a new problem each": lambda: [bench.draw(seed) for seed in range(peer_keys["size"] // 2)],
    }
    for name, make in ways.items():
        ours = rate(make)
        print(f"  {name}: {ours:,.1f}, which is {ours / theirs:.2f} times as many")


def scoring(sample: int) -> None:
    started = time.process_time()
    items = entailbench.prepare({"kind": "generated", "levels": [1, 2, 3], "sample": sample}).items()
    made = len(items) / (time.process_time() - started)
    labelled = [item for item in items if item.answer_type == "boolean"]
    # Each reply is different, so that no cache helps.
    cases = [(task_of(item), f"Step {n}: it seems so.\n{item.reference_reply}") for n, item in enumerate(labelled)]
    scored = rate(lambda: [reward(*case) for case in cases])
    print(f"The reward for a label: {scored:,.0f} per CPU second, which is {scored / made:.0f} times the items made")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sample", type=int, default=200)
    sample = parser.parse_args().sample
    entailbench.prepare({"kind": "generated", "levels": 1, "sample": 4}).items()  # Imports are not timed.
    compare("Levels 1 to 3", {"levels": [1, 2, 3], "sample": sample}, "knights_knaves", size=20 * sample)
    scoring(sample)
    hard = {"skills": "cases", "levels": 7, "sample": sample}
    compare("cases at level 7", hard, "zebra_puzzles", size=sample // 5, num_people=6, num_characteristics=6)


if __name__ == "__main__":
    main()
