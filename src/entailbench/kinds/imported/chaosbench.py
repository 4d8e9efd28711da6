"""Reads ChaosBench-Logic's releases: questions in JSON Lines, and one JSON file per system."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import Annotated, Any

from pydantic import BaseModel, BeforeValidator, Field, StrictBool, ValidationError

from entailbench.core.errors import UserError
from entailbench.core.funnel import Funnel
from entailbench.core.item import PUBLISHED, Item
from entailbench.core.part import Name
from entailbench.core.text_files import json_records
from entailbench.logic.sat.rulebase import RuleBase
from entailbench.sources.files import SourceFile
from entailbench.tasks.registry import BINARY
from entailbench.wording.setting import Frame
from entailbench.wording.templates import Templates

_LABELS = {"yes": True, "true": True, "no": False, "false": False}
_INT_AS_TEXT = BeforeValidator(lambda value: str(value) if isinstance(value, int) else value)
_NonBlankText = Annotated[str, _INT_AS_TEXT, Field(pattern=r"\S")]


class _Question(BaseModel):
    id: _NonBlankText
    question: _NonBlankText
    ground_truth: Any
    type: _NonBlankText = "untyped"
    system_id: str | None = None
    template: str | None = None
    dialogue_id: _NonBlankText | None = None
    turn: int | None = None

    @property
    def label(self) -> bool | None:
        return _LABELS.get(str(self.ground_truth).strip().lower())


class _System(BaseModel):
    system_id: str
    name: _NonBlankText | None = None
    truth_assignment: dict[str, StrictBool]


def _read(files: Sequence[SourceFile]) -> tuple[list[_Question], list[_System]]:
    questions, systems, places = [], [], dict[str, str]()
    for place, record in (found for file in files for found in json_records(*file)):
        try:
            if isinstance(record, dict) and "truth_assignment" in record:
                systems.append(_System.model_validate(record))
                continue
            questions.append(question := _Question.model_validate(record))
        except ValidationError as failure:
            error = failure.errors()[0]
            raise UserError(
                f"{place}: {'.'.join(map(str, error['loc'])) or 'the entry'}: {error['msg']}. A question needs `id`, "
                "`question` and `ground_truth`; a system needs `system_id` and `truth_assignment`."
            ) from None
        if places.setdefault(question.id, place) != place:
            raise UserError(f"{place} has the id {question.id}, as {places[question.id]} has. List only one of them.")
    return questions, systems


def _conversations(questions: Sequence[_Question]) -> list[list[_Question]]:
    """Groups the questions by dialogue, in the order of their turns. A question in no dialogue stands alone."""
    found: dict[tuple[bool, str], list[_Question]] = defaultdict(list)
    for question in questions:
        found[question.dialogue_id is None, question.dialogue_id or question.id].append(question)
    for (is_single, name), turns in found.items():
        if not is_single and len({turn.turn for turn in turns} - {None}) < len(turns):
            raise UserError(f"Dialogue {name} has a turn with no `turn`, or two with the same. Number its turns.")
    return [sorted(turns, key=lambda turn: turn.turn or 0) for turns in found.values()]


def read_questions(
    files: Sequence[SourceFile], base: RuleBase, suite: str, templates: Templates, counts: Funnel
) -> list[Item]:
    """Returns the release's questions as items. The funnel says what is wrong with the release."""
    questions, systems = _read(files)
    counts.count("questions in the release", len(questions))
    conversations = _conversations(questions)
    if unscorable := [question for question in questions if question.label is None]:
        ids = ", ".join(question.id for question in unscorable[:5]) + (", ..." if len(unscorable) > 5 else "")
        detail = [f"{question.id} has the answer {question.ground_truth}" for question in unscorable]
        counts.warn(f"unscorable, as the answer is neither yes nor no: {ids}", detail)
    # The rest of such a dialogue would refer to a turn that the model never saw.
    incomplete = [turns for turns in conversations if any(turn.label is None for turn in turns)]
    lost = [turn.id for turns in incomplete for turn in turns if turn.label is not None]
    counts.warn("left out, as their dialogue has an unscorable turn", lost)
    conversations = [turns for turns in conversations if all(turn.label is not None for turn in turns)]
    counts.count("dialogues", sum(turns[0].dialogue_id is not None for turns in conversations))
    singles = [turns[0] for turns in conversations if turns[0].dialogue_id is None]
    stray_turns = [question.id for question in singles if question.type == "multi_turn"]
    counts.warn("turns that belong to no dialogue, and are asked alone", stray_turns)
    times_asked = Counter(question.question for question in singles)
    counts.warn("questions that are asked more than once", [text for text, n in times_asked.items() if n > 1])
    counts.count("systems whose truth table is checked against the rules", len(systems))
    unknown = {name for system in systems for name in system.truth_assignment} - set(base.predicates)
    counts.warn("predicates that the rules lack, and that are not checked", sorted(unknown))
    for system in systems:
        known = {name: holds for name, holds in system.truth_assignment.items() if name in base.predicates}
        if broken := base.broken_rules(known):
            counts.warn(f"the truth table of {system.system_id} {broken}", [], 1)
    return [_item(turn, number, suite, templates) for turns in conversations for number, turn in enumerate(turns)]


def system_names(files: Sequence[SourceFile]) -> list[Name]:
    return [Name("closed_book", system.system_id, "system", system.name) for system in _read(files)[1] if system.name]


def _item(question: _Question, turn: int, suite: str, templates: Templates) -> Item:
    item_id = f"{suite}/all/{question.id}"
    dialogue_id = question.dialogue_id and f"{suite}/all/dialogue/{question.dialogue_id}"
    return Item(
        item_id=item_id,
        question_id=item_id,
        group_id=dialogue_id or item_id,
        dialogue_id=dialogue_id,
        turn=turn,
        family=question.type,
        setting="closed_book",
        context="",
        question=question.question,
        subject=question.system_id,
        evidence=PUBLISHED,
        explanation=["This is the published answer. It has not been proved."],
        tags=question.template,
        gold=["true" if question.label else "false"],
        stated=["false"],
        **BINARY.asking_fields(Frame(templates, is_label_only=True, says_yes=True), "", question.question, turn > 0),
    )
