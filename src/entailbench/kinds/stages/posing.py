"""Has the suite's task turn a part's problems into items, and refuses any item that later steps would misread."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

from entailbench.core.errors import LeftOut, NoItems, UserError
from entailbench.core.item import CLOSED_WORLD, ENTAILED, PUBLISHED, REFUTED, UNDETERMINED, Item
from entailbench.core.part import Part
from entailbench.core.progress import log
from entailbench.core.splits import Splits
from entailbench.kinds.stages.job import Job
from entailbench.kinds.stages.problems import Problems
from entailbench.tasks.registry import pose, require_support, selected_task, tasks

_EVIDENCE = (ENTAILED, REFUTED, UNDETERMINED, CLOSED_WORLD, PUBLISHED)


def posed(result: Problems | Part, job: Job) -> Part:
    """Takes what the job's stage returned. An imported suite's stage returns a finished part."""
    if isinstance(result, Part):
        return result
    answers, splits = job["keys"]["answers"], Splits(job["keys"]["splits"], job["seed"])
    require_support(answers, result.lacks)
    items: Iterable[Item] = _asked(answers, result)
    items = validated(items, result.item_class, f"{job['suite']}/{result.name}/", f"task {answers}")
    if splits and not result.own_splits:
        items = splits.by_subject(items, result.funnel)
    return Part(result.name, splits.counted(items, result.funnel), result.names, result.funnel, result.item_class)


def warn_of_what_is_left_out(answers: str) -> None:
    if sorts := selected_task(answers).leaves_out:
        log.warning("%s", f"`answers: {answers}` leaves out {sorts}. So fewer questions than `sample` are asked.")


def _asked(answers: str, problems: Problems) -> Iterator[Item]:
    """Yields the items, and then counts the questions that the task left out."""
    left_out, asked = defaultdict[str, dict[str, None]](dict), set[str]()
    for problem, setting in problems.worded:
        try:
            yield pose(answers, problem, setting)
            asked.add(problem.question_id)
        except LeftOut as reason:
            left_out[str(reason)][problem.question_id] = None
    for why, questions in sorted(left_out.items()):
        problems.funnel.warn(f"questions left out under `answers: {answers}`, as {why}", [], len(questions))
    if left_out and not asked:
        reasons = "; or ".join(sorted(left_out))
        fix = "Raise `sample`, or set `answers` to another task."
        raise NoItems(f"No question of the part {problems.name} suits `answers: {answers}`, as {reasons}. {fix}")
    if left_out:
        problems.funnel.count("questions that are asked", len(asked))


def validated(
    items: Iterable[Item], item_class: type[Item], prefix: str, maker: str, needs_prompts: bool = True
) -> Iterator[Item]:
    """Yields the items, and raises UserError at a faulty one. `maker` names the kind or task that made them."""
    seen: set[str] = set()
    for item in items:
        if type(item) is not item_class:
            fault: str | None = "another class than its part's `item_class`"
        elif not item.item_id.startswith(prefix) or item.item_id in seen:
            fault = f"an id that is not unique, or does not start with {prefix}"
        else:
            fault = _fault_in_answer(item) or (None if item.prompt or not needs_prompts else "no prompt")
        if fault:
            raise UserError(f"The {maker} built {item.item_id} with {fault}. Mend it.")
        seen.add(item.item_id)
        yield item


def _fault_in_answer(item: Item) -> str | None:
    if item.answer_type not in tasks():
        return f"an answer type that is not one of {', '.join(tasks())}"
    if len(item.options) != len(item.spellings) or not set(item.gold) <= set(item.options):
        return "a gold that is not among its options, or options without spellings"
    labels = tasks()[item.answer_type].labels
    if labels and (len(item.gold) != 1 or set(item.options) != set(labels)):
        return f"options other than {', '.join(labels)}, or not exactly one of them as its gold"
    if tasks()[item.answer_type].picks_one and len(item.gold) != 1:
        return "not exactly one of its options as its gold"
    return None if item.evidence in _EVIDENCE else f"evidence that is not one of {', '.join(_EVIDENCE)}"
