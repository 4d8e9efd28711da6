"""The tasks: the built-in ones, and those in the entry-point group `entailbench.tasks`."""

from __future__ import annotations

import json
from collections.abc import Mapping
from functools import cache
from typing import TYPE_CHECKING

from entailbench.core.errors import UserError, suggestion
from entailbench.core.item import AMOUNT, BOOLEAN, CHOICE, INQUIRY, SET, Item
from entailbench.core.plugins import plugin_classes
from entailbench.core.reply import OK, Score
from entailbench.tasks.choice import ChoiceTask
from entailbench.tasks.derivation import DerivationTask
from entailbench.tasks.inquiry import InquiryTask
from entailbench.tasks.label import BinaryTask, TernaryTask
from entailbench.tasks.missing import MissingTask
from entailbench.tasks.name_set import SetTask
from entailbench.tasks.number import NumberTask
from entailbench.tasks.proof import ProofTask
from entailbench.tasks.repair import RepairTask
from entailbench.tasks.task import Task

if TYPE_CHECKING:
    from entailbench.problems.problem import Problem
    from entailbench.wording.setting import Setting

# The fields of an item that grading may read.
SCORED_BY = ["answer_type", "gold", "options", "spellings", "reply_form", "proof_key"]
NEEDS = ("statements", "refutations", "candidates")
_NOT_SELECTED = (BOOLEAN, SET, AMOUNT, INQUIRY)  # The problem itself calls for these.
BINARY = BinaryTask()
_WITH_EVIDENCE = (ProofTask(), DerivationTask(), MissingTask(), RepairTask(), InquiryTask())
_BUILT_IN = {
    task.name: task for task in (BINARY, TernaryTask(), SetTask(), ChoiceTask(), NumberTask(), *_WITH_EVIDENCE)
}


@cache
def tasks() -> dict[str, Task]:
    """Returns every task, by its items' `answer_type`."""
    added = plugin_classes("entailbench.tasks", [*_BUILT_IN, "binary", "text"], _fault_in_plugin)
    return _BUILT_IN | {name: task_class() for name, task_class in added.items()}


def _fault_in_plugin(name: str, loaded: object) -> str | None:
    is_task = isinstance(loaded, type) and issubclass(loaded, Task) and getattr(loaded, "name", None) == name
    if not is_task:
        return f'a subclass of Task that has `name = "{name}"`'
    return None if set(getattr(loaded, "needs", ())) <= set(NEEDS) else f"a task whose `needs` are among {NEEDS}"


def task_of(answer_type: str) -> Task:
    """Other packages are loaded only for a task that is not built in."""
    task = _BUILT_IN.get(answer_type) or tasks().get(answer_type)
    if not task:
        raise UserError(f"These items are of the task {answer_type}. Install the package that adds it.")
    return task


def selected_task(answers: str) -> Task:
    """Returns the task that a suite's key `answers` names. Open goals are always asked as sets."""
    if answers == "binary":
        return BINARY
    if answers in _NOT_SELECTED or not (answers in _BUILT_IN or answers in tasks()):
        known = ["binary", *(name for name in tasks() if name not in _NOT_SELECTED)]
        raise UserError(f"answers cannot be {answers}{suggestion(answers, known)}")
    return task_of(answers)


def require_support(answers: str, lacks: Mapping[str, str]) -> None:
    """Raises UserError if the task needs something that the suite `lacks`, which gives the reason for each."""
    for need in selected_task(answers).needs:
        if need in lacks:
            raise UserError(f"answers cannot be {answers}, as {lacks[need]}")


def pose(answers: str, problem: Problem, setting: Setting) -> Item:
    """Asks the problem by the selected task. One that the task passes over is asked in its plain form.

    Raises LeftOut for one that is not to be asked.
    """
    goal = problem.goal
    plain = _BUILT_IN[AMOUNT if goal.is_amount else CHOICE if goal.is_choice else SET if goal.is_open else BOOLEAN]
    task = _BUILT_IN[INQUIRY] if problem.withheld else selected_task(answers)
    item = task.pose(problem, setting) or plain.pose(problem, setting)
    assert item
    return item


def score_reply(item: Item, text: str, status: str = OK) -> Score:
    """Scores one reply. Unless its `status` is OK, it has no answer and scores 0."""
    task = task_of(item.answer_type)
    return task.grade(item, text) if status == OK else task.unanswered(item, status)


def score_episode(item: Item, text: str, status: str, tool_calls: str | None) -> Score:
    """Scores an episode's last reply. `tool_calls` has the calls of all its turns, as JSON in OpenAI's form."""
    calls = [(call["function"]["name"], call["function"]["arguments"]) for call in json.loads(tool_calls or "[]")]
    return score_reply(item, task_of(item.answer_type).with_calls(text, calls) if status == OK else text, status)
