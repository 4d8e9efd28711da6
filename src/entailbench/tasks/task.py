"""What a task provides. docs/extending.md has an example.

An export carries a copy of the tasks, to score replies with. So they import no library until they pose an item.
"""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from entailbench.answers.form import AnswerForm
from entailbench.answers.members import Options
from entailbench.answers.parse import Parsed, parse_reply
from entailbench.answers.sets import NAME_SET
from entailbench.core.item import Item
from entailbench.core.reply import OK, UNREADABLE, Score

if TYPE_CHECKING:
    from entailbench.problems.problem import Problem
    from entailbench.wording.setting import Setting


def overlap(answer: Sequence[str], gold: Sequence[str]) -> float:
    """Returns Jaccard's index, from 0 to 1."""
    return len(set(answer) & set(gold)) / len({*answer, *gold}) if answer or gold else 1.0


class Task(ABC):
    """One way to ask. Write `pose` at least. By default a reply lists some of the item's options after `ANSWER:`."""

    name: str  # Its items' `answer_type`, and the value of `answers` that selects it. For `boolean`, that is `binary`.
    needs: tuple[str, ...] = ()  # What a suite must have for it: the keys of `Suite.lacks`.
    form: AnswerForm = NAME_SET
    needs_evidence = False  # Whether a bare answer earns nothing, so that the audit need not try to guess it.
    leaves_out = ""  # What `check` says of the problems for which `pose` raises LeftOut.
    most_turns = 10  # A model that still calls a tool in this turn counts as cut off.

    @property
    def title(self) -> str:
        """What the report calls its questions."""
        return self.name

    @property
    def labels(self) -> tuple[str, ...]:
        return self.form.labels

    @property
    def picks_one(self) -> bool:
        """Whether an answer is exactly one of the item's options."""
        return bool(self.labels)

    @abstractmethod
    def pose(self, problem: Problem, setting: Setting) -> Item | None:
        """Returns the item that asks the problem, or None if it is to be asked as a plain yes/no or set question.

        It raises LeftOut for a problem that is not to be asked at all.
        """

    def item(self, problem: Problem, setting: Setting, **fields: Any) -> Item:
        """Returns an item with all that the problem and the setting say, and with the task's own `fields`.

        Those must include `gold`, `options` and `prompt`. By default options are spelled as they are, nothing is
        `stated`, and the mode `cot` has the same prompt.
        """
        known = {
            "item_id": f"{problem.question_id}/{setting.name}",
            "question_id": problem.question_id,
            "group_id": problem.group_id,
            "family": problem.family,
            "evidence": problem.answer.evidence,
            "setting": setting.name,
            "context": setting.context,
            "question": setting.question,
            "answer_type": self.name,
            "spellings": fields["options"],
            "stated": [],
            "cot_prompt": fields["prompt"],
        }
        return problem.item_class(**{**known, **problem.columns, **setting.columns, **fields})

    def read(self, item: Item, reply: str) -> Parsed:
        """Reads a reply's `answer`, which is None if it gives no clear one, and its `confidence` and `steps`."""
        if self.labels:
            return parse_reply(reply, self.form)
        return parse_reply(reply, self.form, Options(item.options, item.spellings))

    def grade(self, item: Item, reply: str) -> Score:
        """Scores a reply by its overlap with the gold. Only the item's fields in `SCORED_BY` may be read."""
        answer = self.read(item, reply).answer
        return self.unanswered(item, UNREADABLE) if answer is None else Score(overlap(answer, item.gold), OK, answer)

    def unanswered(self, item: Item, status: str) -> Score:
        """Returns the score of a reply that has no answer, for the reason that `status` gives."""
        return Score(0.0, status)

    def write(self, item: Item, answer: Sequence[str], confidence: float, steps: int, has_proof: bool) -> str:
        """Writes the reply that gives this answer. Evidence is given only if the writer `has_proof`."""
        spelled = dict(zip(item.options, item.spellings, strict=True))
        return f"ANSWER: {', '.join(spelled[option] for option in answer) or 'none'}"

    def reference_reply(self, item: Item) -> str:
        """Writes a right reply to the item's `prompt`."""
        return self.write(item, item.gold, 1.0, item.depth or 0, True)

    def credit(self, item: Item, answer: Sequence[str]) -> float:
        """Returns what a guesser earns, who gives this answer with no evidence."""
        return self.grade(item, self.write(item, answer, 1.0, 0, False)).score

    def tools(self, item: Item) -> list[dict[str, Any]]:
        """Returns the tools that the model may call before it answers, in the form of OpenAI's chat completions."""
        return []

    def unseen(self, item: Item) -> list[object]:
        """Returns what tells apart items that have one prompt, so that they do not share one sampled reply."""
        return []

    def turns_for(self, item: Item) -> int:
        return self.most_turns

    def how_to_write_calls(self) -> str | None:
        """Returns what a model with no tool calling is told, or None if the task has no written form of a call."""
        return None

    def written_calls(self, reply: str) -> list[tuple[str, str]]:
        """Returns the tool's name and the arguments, as JSON, of each call that a reply writes out."""
        return []

    def with_calls(self, reply: str, calls: Sequence[tuple[str, str]]) -> str:
        """Returns the text that `grade` gets, given an episode's last reply and the calls that it really made."""
        return reply

    def use_tool(self, item: Item, name: str, arguments: str) -> str:
        """Returns a call's result, which must depend on nothing else. The name and the JSON may be faulty."""
        raise NotImplementedError

    def grammar(self, item: Item, mode: str) -> str | None:
        """Returns a regular expression for the reply. It is in the request's key, so an edit voids stored replies."""
        return None

    def schema(self, item: Item, mode: str) -> dict[str, object] | None:
        """Returns the JSON schema of each field of a structured reply. It too is in the request's key."""
        return None
