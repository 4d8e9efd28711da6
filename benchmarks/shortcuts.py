"""Scores the audit's guessers on generated problems, each from a world of its own, and describes those problems.

python benchmarks/shortcuts.py [--count 1000] [--source FILE] [--levels 3 4 5 6 7 8]
"""

import argparse
from collections import defaultdict
from collections.abc import Sequence
from statistics import mean, median

import entailbench
from entailbench import Item
from entailbench.audit.guessers import trained_guessers
from entailbench.core.tokens import estimate
from entailbench.guessers.reasoners import answer_from, claims_found
from entailbench.logic.bounded.problems import FormalProblem
from entailbench.tasks.registry import task_of


def credit(item: Item, problem: FormalProblem, found: Sequence[object]) -> float:
    """Returns what a reasoner earns on average, over the ways to break its ties."""
    task = task_of(item.answer_type)
    if not task.picks_one:
        return task.credit(item, answer_from(item, problem.claims, found))
    tied = [option for option, claim in zip(item.options, problem.claims, strict=True) if claim in found]
    return mean(option in item.gold for option in tied or item.options)


def report(skill: str, items: Sequence[Item]) -> None:
    scores = defaultdict(list)
    for item in items:
        problem = FormalProblem.from_json(item.formal_problem)
        for name, found in claims_found(problem, item.work).items():
            scores[name].append(credit(item, problem, found))
    print(f"{skill}: {len(items):,} problems, {len({item.structure for item in items})} structures")
    for name, own in sorted(scores.items()):
        print(f"  {name}: {mean(own):.1%} of {len(own):,}")
    for finding in trained_guessers(items, [], items, {}):
        print(f"  {finding.finding}")
    for level in sorted({item.level for item in items}):
        own = [item for item in items if item.level == level]
        work, depth = (median(getattr(item, name) or 0 for item in own) for name in ("work", "depth"))
        print(f"  level {level}: work {work}, depth {depth}, tokens {median(estimate(one.context) for one in own)}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--count", type=int, default=1000)
    parser.add_argument("--source")
    parser.add_argument("--levels", type=int, nargs="+", default=range(3, 9))
    parser.add_argument("--setting", default="abstract")
    parser.add_argument("--cores", type=int)
    given = parser.parse_args()
    suite = {"kind": "generated", "answers": "choice", "levels": given.levels, "settings": given.setting}
    bench = entailbench.prepare(suite | ({"source": given.source, "ignore_imports": True} if given.source else {}))
    structures = set()
    for skill in bench.levels():
        items = bench.draw_many(given.count, skill, cores=given.cores)
        structures.update(item.structure for item in items)
        report(skill, items)
    print(f"In all: {len(structures):,} structures")


if __name__ == "__main__":
    main()
