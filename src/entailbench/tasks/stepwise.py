"""What the tasks `derivation`, `missing` and `repair` share: numbered statements, their key, and the prompt."""

from __future__ import annotations

import json
from abc import abstractmethod
from collections.abc import Callable, Mapping, Sequence
from functools import lru_cache
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar

from entailbench.core.errors import LeftOut
from entailbench.core.item import ENTAILED, PROMPT_COLUMNS, Item
from entailbench.core.reply import UNGRADED, Score
from entailbench.english.facts import Fact, Phrasebook
from entailbench.tasks.task import Task

if TYPE_CHECKING:
    from entailbench.logic.stepwise.logics import FactLogic
    from entailbench.problems.problem import Problem
    from entailbench.wording.setting import Derivable, Setting

T = TypeVar("T")
ABOUT_NAMES = "a set, a fact that does not follow, a question about classes, a case split"


class Key(NamedTuple):
    """What a grader knows, from the column `proof_key`. Statement n is line n. `own` has what its task added."""

    logic: FactLogic
    statements: Sequence[Any]
    goal: Fact
    phrases: Phrasebook
    reference: str
    own: Mapping[str, Any]

    def facts(self, name: str) -> list[Fact]:
        return list(map(tuple, self.own[name]))


@lru_cache(maxsize=32)
def read_key(text: str) -> Key:
    from entailbench.logic.stepwise.logics import LOGICS

    name, statements, goal, forms, names, reference, own = json.loads(text)
    logic = LOGICS[name]
    return Key(logic, list(map(logic.from_json, statements)), tuple(goal), Phrasebook(forms, names), reference, own)


class Posed(NamedTuple):
    """A task's part of an item. `lines` has each statement in order, and `fields` has more of the item's fields."""

    lines: Mapping[Any, str]
    question: str
    reference: str
    own: Mapping[str, Any]
    fields: Mapping[str, Any]


class StepwiseTask(Task):
    """Its prompt is in the section of resources/prompts/proofs.yaml that has the task's name."""

    needs, needs_evidence = ("statements",), True

    def __init__(self) -> None:
        self._last: tuple[object, Any] = None, None

    @abstractmethod
    def pose_from(self, problem: Problem, setting: Setting, context: Derivable) -> Posed: ...

    @abstractmethod
    def judge(self, item: Item, key: Key, reply: str) -> Score: ...

    def pose(self, problem: Problem, setting: Setting) -> Item:
        from entailbench.logic.bounded.chase import Unbounded
        from entailbench.logic.hermit.reasoner import Undecided
        from entailbench.wording.setting import numbered

        if not setting.derivable:
            raise LeftOut("they are dialogues, or show no statements")
        context = setting.derivable()
        try:
            posed = self.pose_from(problem, setting, context)
        except (Unbounded, Undecided):
            raise LeftOut("a reasoner gave up on them") from None
        phrases, text = context.phrases, "\n\n".join(filter(None, [context.preamble, numbered(posed.lines.values())]))
        key = [context.logic.name, list(posed.lines), context.goal, phrases.forms, phrases.names]
        fields = {
            "evidence": ENTAILED,
            "context": text,
            "question": posed.question,
            "statements": list(posed.lines.values()),
            "size": len(posed.lines),
            "proof_key": json.dumps([*key, posed.reference, posed.own], separators=(",", ":")),
            **self._prompts(context, setting, text, posed.question),
        }
        return self.item(problem, setting, **fields | dict(posed.fields))

    def _prompts(self, context: Derivable, setting: Setting, text: str, question: str) -> dict[str, str]:
        from entailbench.wording.templates import templates_named

        fill = templates_named("proofs").fill
        words = "rules" if context.subject else "formal" if setting.name == "formal" else "english"
        reading = "stepwise.formal" if words == "formal" else "reading.english"
        values = {
            "reading": fill("stepwise.about", subject=context.subject) if context.subject else fill(reading),
            "task": fill(f"{self.name}.task", a_fact=fill(f"stepwise.facts.{words}")),
            "form": fill(f"{self.name}.form"),
        }
        return {
            column: fill("stepwise.prompt", context=text, question=question, manner=fill(f"manner.{mode}"), **values)
            for mode, column in PROMPT_COLUMNS.items()
        }

    def once_for_all_settings(self, problem: Problem, context: Derivable, find: Callable[[], T]) -> T:
        """Returns what `find` does. A question's settings are mostly adjacent, so the last result is kept."""
        asked = problem.question_id, context.statements, context.goal
        last = self._last
        if last[0] != asked:
            last = self._last = asked, find()
        found: T = last[1]
        return found

    def grade(self, item: Item, reply: str) -> Score:
        from entailbench.logic.bounded.chase import Unbounded
        from entailbench.logic.hermit.reasoner import Undecided

        try:
            return self.judge(item, read_key(str(item.proof_key)), reply)
        except (Unbounded, Undecided):
            return Score(0.0, UNGRADED, proof_note="The reasoner could not decide whether the reply is right.")

    def write(self, item: Item, answer: Sequence[str], confidence: float, steps: int, has_proof: bool) -> str:
        if has_proof and list(answer) == item.gold:
            return read_key(str(item.proof_key)).reference
        return super().write(item, answer, confidence, steps, has_proof)


def require_readable(phrases: Phrasebook, facts: Sequence[Fact]) -> None:
    if any(phrases.read(phrases.write(fact)) != fact for fact in facts):
        raise LeftOut("some of their names are too alike to tell apart in a reply")
