"""Scores the guesser that learns a policy from other cases, so that each model's lead is measured against it too."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from statistics import mean

from entailbench.audit.finding import Finding, warning_if
from entailbench.audit.shortcuts import Guesses
from entailbench.core.item import DECISION, Item
from entailbench.guessers.cases import guesses_from_cases
from entailbench.results.schemas import FROM_CASES
from entailbench.tasks.registry import task_of


def case_guesser(
    items: Sequence[Item], with_contexts: Callable[[], Iterable[Item]], guesses: Guesses
) -> Iterator[Finding]:
    """Adds its answers to `guesses`. All questions share one policy, so that it learns some is no fault."""
    known = {item.item_id: item for item in items if item.family == DECISION}
    if not known:
        return
    shown = (replace(known[one.item_id], context=one.context) for one in with_contexts() if one.item_id in known)
    found = guesses[FROM_CASES] = dict(guesses_from_cases(shown))
    if found:
        score = mean(task_of(known[name].answer_type).credit(known[name], answer) for name, answer in found.items())
        text = f"A guesser that has not read the policy, but has seen the answers to other cases, scores {score:.1%}."
        yield Finding("case_guesser", warning_if(False), 0, len(found), text)
