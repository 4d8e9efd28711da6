"""The `bounded` baseline: a sound reasoner that stops after some units of work, and then says "not proved"."""

from entailbench.core.item import ENTAILED, REFUTED, Item
from entailbench.tasks.registry import task_of


def bounded_guess(steps: int, item: Item) -> tuple[list[str], float]:
    """Returns an answer and a confidence.

    It reasons over an item's `formal_problem`. For an item without one, it takes the stored proof as found if its
    `depth` is at most `steps`, and otherwise answers from what the context states.
    """
    if item.formal_problem:
        from entailbench.logic.bounded.problems import FormalProblem, finds_countermodel, proved_within

        problem = FormalProblem.from_json(item.formal_problem)
        proved = [item.options[at] for at in proved_within(problem, steps)]
        if item.proof_key and not proved and finds_countermodel(problem, steps):
            proved = ["false"]
    else:
        is_found = item.evidence in (ENTAILED, REFUTED) and item.depth is not None and item.depth <= steps
        if not is_found:
            return item.stated, 0.5
        proved = item.gold
    labels = task_of(item.answer_type).labels
    return (proved, 1.0) if proved else (list(labels[-1:]), 0.5)
