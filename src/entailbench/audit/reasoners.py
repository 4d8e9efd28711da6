"""Checks whether a reasoner that ignores one thing, or stops early, answers a generated suite."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from statistics import mean

from entailbench.audit.finding import Finding, warning_if
from entailbench.audit.guessers import Result, threshold_over
from entailbench.audit.shortcuts import MOST_ON_SETS, Guesses
from entailbench.core.item import BOOLEAN, CHOICE, SET, TERNARY, Item
from entailbench.guessers.reasoners import answer_from, claims_found
from entailbench.logic.bounded.problems import FormalProblem, claims_in
from entailbench.logic.certificates.forms import Atom
from entailbench.results.schemas import REASONERS
from entailbench.tasks.registry import task_of

CHECK = "careless_reasoners"
_WITH_CLAIMS = (BOOLEAN, TERNARY, SET, CHOICE)  # The tasks in which finding the right claim is enough.
MOST_STATEMENTS = 30_000  # For each part and skill: no further group is tried once its contexts have had so many.


def careless_reasoners(items: Sequence[Item], with_problems: Iterable[Item], guesses: Guesses) -> Iterator[Finding]:
    """Yields a finding for each answer type. Each reasoner is judged on the problems that have what it ignores.

    Its answers are added to `guesses`. On any other problem, it guesses.
    """
    known, spent, is_tried = {item.item_id: item for item in items}, Counter[tuple[str, str]](), dict[str, bool]()
    scores = defaultdict[str, dict[str, list[float]]](lambda: defaultdict(list))
    chances, last_question, found = dict[str, float | None](), "", dict[str, Collection[Atom]]()
    for stored in (stored for stored in with_problems if stored.formal_problem):
        item, text = known[stored.item_id], str(stored.formal_problem)
        if item.answer_type not in _WITH_CLAIMS or not is_tried.setdefault(
            item.group_id, spent[item.part, item.family] < MOST_STATEMENTS
        ):
            continue
        task, is_new = task_of(item.answer_type), item.question_id != last_question
        if is_new:  # A question's settings are adjacent, and have the same axioms.
            spent[item.part, item.family] += item.size or 0
            last_question, found = item.question_id, claims_found(FormalProblem.from_json(text), 2 ** (item.level or 0))
        chances[item.answer_type], claims = 1 / len(item.options) if task.picks_one else None, claims_in(text)
        for name in REASONERS:
            answer = answer_from(item, claims, found.get(name, ()))
            guesses.setdefault(name, {})[item.item_id] = answer
            if is_new and name in found:
                scores[item.answer_type][name].append(task.credit(item, answer))
    for answer_type, own in sorted(scores.items()):
        yield _finding(answer_type, own, chances[answer_type])


def _finding(answer_type: str, scores: dict[str, list[float]], chance: float | None) -> Finding:
    results = [
        Result(name, len(own), {name: mean(own)}, threshold_over(chance, len(own)) if chance else MOST_ON_SETS)
        for name, own in scores.items()
    ]
    faults = [result for result in results if result.is_fault]
    best = max(faults or results, key=lambda result: result.scores[result.best])
    text = (
        f"Of the reasoners that ignore one thing or stop early, the best, {best.best}, scores "
        f"{best.scores[best.best]:.1%} on {best.n:,} {task_of(answer_type).title} questions, against a threshold of "
        f"{best.threshold:.1%}."
    )
    detail = [f"{one.best} (n={one.n:,}): {one.scores[one.best]:.1%}" for one in results]
    return Finding(CHECK, warning_if(faults), len(faults), max(one.n for one in results), text, detail, answer_type)
