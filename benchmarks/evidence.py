"""Times grading a reply beside drawing its problem, for each task that asks for evidence.

python benchmarks/evidence.py [--level 5] [--count 100]
"""

import argparse
import time

import entailbench


def wrong(item: entailbench.Item) -> str:
    """Returns a reply that can be read, and is wrong only at its end."""
    reply = str(item.reference_reply)
    if item.answer_type == "derivation":
        return reply.rpartition(" FROM ")[0] + " FROM 1"
    other = next(one for one in reversed(item.options) if one not in item.gold)
    return f"{reply}, {other}" if item.answer_type == "repair" else f"ANSWER: {other}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--level", type=int, default=5)
    parser.add_argument("--count", type=int, default=100)
    given = parser.parse_args()
    for task in ("derivation", "missing", "repair"):
        bench = entailbench.prepare({"kind": "generated", "answers": task, "levels": [given.level]})
        bench.draw(-1)  # This loads the modules.
        started = time.process_time()
        items = [bench.draw(seed) for seed in range(given.count)]
        drawing = time.process_time() - started
        for name, replies in {"right": [item.reference_reply for item in items], "wrong": map(wrong, items)}.items():
            started = time.process_time()
            earned = sum(entailbench.score(item, reply).score for item, reply in zip(items, replies, strict=True))
            share = (time.process_time() - started) / drawing
            print(f"{task}: grading a {name} reply takes {share:.2f} of a draw, and earns {earned / given.count:.2f}")


if __name__ == "__main__":
    main()
