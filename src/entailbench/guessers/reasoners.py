"""Guessers that reason over a generated item's axioms, but ignore one thing or stop early."""

from collections.abc import Collection, Sequence

from entailbench.core import seeds
from entailbench.core.item import Item
from entailbench.logic.bounded.careless import Careless, features_of
from entailbench.logic.bounded.nearness import nearest
from entailbench.logic.bounded.problems import FormalProblem, proved_within
from entailbench.logic.certificates.forms import Atom
from entailbench.results.schemas import CONNECTIVITY, EARLY_STOP
from entailbench.tasks.registry import task_of

WORK_SHARE = 4  # A search stops at one part in this many of its level's work.
OTHER_SOLVER = "glucose4"  # MiniSat measured the work, so it is sure to fail with less. Another may be lucky.


def claims_found(problem: FormalProblem, work: int) -> dict[str, Collection[Atom]]:
    """Returns the claims that each guesser takes to follow. One is left out if the problem lacks what it ignores."""
    claims = list(filter(None, problem.claims))
    shown = problem._replace(axioms=sorted(problem.axioms))  # The stored order is the one that measured the work.
    positions = proved_within(shown, work // WORK_SHARE, OTHER_SOLVER) or ()
    found: dict[str, Collection[Atom]] = {EARLY_STOP: set(filter(None, map(problem.claims.__getitem__, positions)))}
    if not problem.needs_search:
        for feature in features_of(problem.axioms):
            found[f"ignores_{feature}"] = set(Careless(problem.axioms, feature).derived(claims))
        found[CONNECTIVITY] = set(nearest(problem.axioms, claims))
    return found


def answer_from(item: Item, claims: Sequence[Atom | None], found: Collection[Atom]) -> list[str]:
    """Turns what was `found` of the item's claims into an answer. Ties are broken alike in all of a group's mirrors."""
    task = task_of(item.answer_type)
    options = [option for option, claim in zip(item.options, claims, strict=True) if claim in found]
    if not task.picks_one:
        return options
    order = seeds.generator("ties", item.group_id).sample(item.options, len(item.options))
    return [min(options or task.labels[-1:] or item.options, key=order.index)]
