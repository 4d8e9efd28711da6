"""Times the build of 2,000 questions for a policy of 300 rules, beside one of 30. Run: python benchmarks/policy.py"""

import random
import statistics
import tempfile
import time
from pathlib import Path

import yaml

import entailbench
from entailbench.english.made_up import numbered_word

QUESTIONS, RUNS = 2000, 3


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


def cpu_seconds(path: Path) -> float:
    started = time.process_time()
    suite = {"kind": "rules", "source": str(path), "settings": ["open_book", "abstract"], "sample": QUESTIONS}
    assert len({item.question_id for item in entailbench.prepare(suite).items()}) == QUESTIONS
    return time.process_time() - started


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        paths = {size: Path(folder, f"{size}.yaml") for size in (30, 300)}
        for size, path in paths.items():
            path.write_text(yaml.safe_dump(random_policy(size)))
        cpu_seconds(paths[30])  # This loads the libraries.
        runs = [[cpu_seconds(path) for path in paths.values()] for _ in range(RUNS)]
    small, large = map(statistics.median, zip(*runs, strict=True))
    print(f"30 rules: {small:.2f} s. 300 rules: {large:.2f} s. Ratio: {large / small:.1f}")


if __name__ == "__main__":
    main()
