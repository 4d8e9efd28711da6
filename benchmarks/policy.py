"""Times the build of a policy of 300 rules beside one of 30, and of a table of 2,000 rows beside one of 200.

python benchmarks/policy.py
"""

import random
import statistics
import tempfile
import time
from itertools import product
from pathlib import Path

import yaml

import entailbench
from entailbench.english.made_up import numbered_word

RUNS = 3


def random_policy(size: int) -> dict[str, object]:
    """Has an input for every two rules, and an outcome for every five. A third of the rules rest on another outcome."""
    rng = random.Random(size)
    flags, numbers = [f"F{n}" for n in range(size * 2 // 5)], [f"n{n}" for n in range(size // 10)]
    outcomes, rules = [f"O{n}" for n in range(size // 5)], []
    for number in range(size):
        first, second, third, exception = rng.sample(flags, 4)
        conditions = [first, {"any": [second, f"not {third}"]}, f"{rng.choice(numbers)} <= {rng.randrange(10, 90)}"]
        if number >= 5 and number % 3 == 0:
            conditions.append(rng.choice(outcomes[: number // 5]))
        rules.append({"id": f"r{number}", "if": conditions, "unless": exception, "then": outcomes[number // 5]})
    words = map(numbered_word, range(10**5))
    return {
        "numbers": {name: {"says": f"has {{}} {next(words)}s", "range": [0, 100]} for name in numbers},
        "predicates": {name: f"is {next(words)}" for name in flags + outcomes},
        "outcomes": outcomes,
        "rules": rules,
    }


def table(size: int) -> str:
    """A tariff by zone, service and weight."""
    rng, zones = random.Random(size), [numbered_word(n) for n in range(size // 20)]
    weights = ["< 2", "2-4", "5-9", "10-19", ">= 20"]
    rows = product(zones, ["letter", "parcel", "express", "freight"], weights)
    return "Zone,Service,Weight,Price\n" + "".join(f"{','.join(row)},{rng.randrange(4, 400)}\n" for row in rows)


def cpu_seconds(path: Path, questions: int) -> float:
    started = time.process_time()
    suite = {"kind": "rules", "source": str(path), "settings": ["open_book", "abstract"], "sample": questions}
    assert len({item.question_id for item in entailbench.prepare(suite).items()}) == questions
    return time.process_time() - started


def compare(texts: dict[str, str], questions: int) -> None:
    with tempfile.TemporaryDirectory() as folder:
        paths = [Path(folder, name) for name in texts]
        for path in paths:
            path.write_text(texts[path.name])
        cpu_seconds(paths[0], 2)  # This loads the libraries.
        runs = [[cpu_seconds(path, questions) for path in paths] for _ in range(RUNS)]
    small, large = map(statistics.median, zip(*runs, strict=True))
    print(f"{paths[0].stem}: {small:.2f} s. {paths[1].stem}: {large:.2f} s. Ratio: {large / small:.1f}")


def main() -> None:
    compare({f"{size} rows.csv": table(size) for size in (200, 2000)}, 600)
    compare({f"{size} rules.yaml": yaml.safe_dump(random_policy(size)) for size in (30, 300)}, 2000)


if __name__ == "__main__":
    main()
