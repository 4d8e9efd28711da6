"""The `bounded` baseline: a reasoner that stops after some units of work, and then says "not proved"."""

from entailbench.core import seeds
from entailbench.core.item import ENTAILED, REFUTED, Item
from entailbench.tasks.registry import task_of


def bounded_guess(steps: int, item: Item) -> tuple[list[str], float]:
    """Returns an answer and a confidence. Among candidates of which it has proved none, it guesses.

    It reasons over an item's `formal_problem`. For an item without one, it takes the stored proof as found if its
    `depth` is at most `steps`, and otherwise answers from what the context states.
    """
    task = task_of(item.answer_type)
    labels = task.labels or (item.options if item.options == ["true", "false"] else [])  # A proof may have either form.
    if item.formal_problem:
        from entailbench.logic.bounded.problems import FormalProblem, proved_within

        problem = FormalProblem.from_json(item.formal_problem)
        found = proved_within(problem, steps)
        proved = [item.options[at] for at in found or ()]
        if problem.needs_search and found == []:
            proved = list(labels[-1:])
    else:
        is_found = item.evidence in (ENTAILED, REFUTED) and item.depth is not None and item.depth <= steps
        if not is_found and (item.stated or not task.picks_one):
            return item.stated, 0.5
        proved = item.gold if is_found else []
    if proved:
        return proved, 1.0
    if task.picks_one and not labels:
        return [seeds.generator("bounded", item.group_id).choice(item.options)], 1 / len(item.options)
    return list(labels[-1:]), 0.5
