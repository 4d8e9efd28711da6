"""The task `repair`: a reply names the statements to remove, so that a fault goes and other conclusions stay."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from entailbench.answers.citations import REMOVE, cited_ranges
from entailbench.core.error_kinds import CONCLUSION_LOST, FAULT_REMAINS, SPARE_REMOVAL, UNREAD
from entailbench.core.errors import LeftOut
from entailbench.core.item import REPAIR, Item
from entailbench.core.reply import OK, UNREADABLE, Score
from entailbench.tasks.plain import REASONING, reasoning_field
from entailbench.tasks.stepwise import ABOUT_NAMES, Key, Posed, StepwiseTask

if TYPE_CHECKING:
    from entailbench.problems.problem import Problem
    from entailbench.wording.setting import Derivable, Setting


class RepairTask(StepwiseTask):
    """The `options` are the statements' numbers, and the `gold` is one repair.

    Half of the problems name the wrong conclusion. The others state its denial, which must stay, and so they clash.
    """

    name = REPAIR
    leaves_out = f"{ABOUT_NAMES}, and a conclusion that one removal would take away at no cost"

    def pose_from(self, problem: Problem, setting: Setting, context: Derivable) -> Posed:
        from entailbench.core import seeds
        from entailbench.logic.stepwise.logics import denial_of
        from entailbench.logic.stepwise.repairs import fault_in
        from entailbench.wording.owl import in_reading_order
        from entailbench.wording.templates import templates_named

        logic, wrong, rng = context.logic, context.goal, seeds.generator("repair", problem.question_id)
        fault = self.once_for_all_settings(
            problem, context, lambda: fault_in(logic, context.statements, wrong, context.kept, rng)
        )
        if not fault:
            raise LeftOut("their fact has no second route, or nothing rules out a repair by one removal")
        denials = [logic.stating(denial_of(wrong))] if seeds.generator("clash", problem.group_id).random() < 0.5 else []
        lines = context.lines([*fault.statements, *denials])
        numbers = {statement: str(number) for number, statement in enumerate(lines, 1)}
        kept = context.lines([*map(logic.stating, fault.kept), *denials]).values()
        values = {"kept": "\n".join(in_reading_order(f"- {line}" for line in kept))}
        values |= {} if denials else {"wrong": context.phrases.write(wrong)}
        question = templates_named("proofs").fill("repair.clash" if denials else "repair.wrong", **values)
        removed = sorted(fault.removed, key=lambda one: int(numbers[one]))
        gold = [numbers[one] for one in removed]
        fields = {
            "gold": gold,
            "options": list(numbers.values()),
            "chance": problem.columns.get("chance", 0.0),
            "formal_problem": None,
            "explanation": [f"{numbers[one]}. {lines[one]}" for one in removed],
        }
        own = {"kept": fault.kept, "denial": int(numbers[denials[0]]) if denials else None}
        return Posed(lines, question, f"REMOVE: {', '.join(gold)}", own, fields)

    def judge(self, item: Item, key: Key, reply: str) -> Score:
        ranges, count = cited_ranges(reply, REMOVE), len(key.statements)
        if ranges is None:
            return Score(0.0, UNREADABLE)
        if not all(1 <= low <= high <= count for low, high in ranges):
            return Score(0.0, UNREADABLE, proof_note=f"It names a statement beyond the {count}.", error_kind=UNREAD)
        removed = sorted({number for low, high in set(ranges) for number in range(low, high + 1)})
        kind, note = _error_in(removed, key) or (None, None)
        return Score(float(not kind), OK, list(map(str, removed)), proof_note=note, error_kind=kind)

    def write(self, item: Item, answer: Sequence[str], confidence: float, steps: int, has_proof: bool) -> str:
        return f"REMOVE: {', '.join(answer) or 'none'}"

    def credit(self, item: Item, answer: Sequence[str]) -> float:
        return float(set(answer) == set(item.gold))

    def grammar(self, item: Item, mode: str) -> str:
        return rf"{REASONING[mode]}REMOVE: [0-9]{{1,5}}(, [0-9]{{1,5}}){{0,20}}"

    def schema(self, item: Item, mode: str) -> dict[str, object]:
        return {**reasoning_field(mode), "remove": {"type": "array", "items": {"type": "integer"}}}


def _error_in(removed: Sequence[int], key: Key) -> tuple[str, str] | None:
    """Returns the kind of error and a note. The rest clash with a denial just if they give the fact that it denies."""
    logic, denial = key.logic, key.own["denial"]
    if denial in removed:
        return CONCLUSION_LOST, f"Statement {denial} must stay."
    gone = {*removed, denial}
    rest = [statement for number, statement in enumerate(key.statements, 1) if number not in gone]
    derived = logic.chase(rest).proofs
    if key.goal in derived or logic.entails_underived(rest, key.goal):
        return FAULT_REMAINS, f"This still follows: {key.phrases.write(key.goal)}"
    for fact in key.facts("kept"):
        if fact not in derived and not logic.entails_underived(rest, fact):
            return CONCLUSION_LOST, f"This no longer follows: {key.phrases.write(fact)}"
    for number in removed:
        if not logic.entails([*rest, key.statements[number - 1]], key.goal):
            return SPARE_REMOVAL, f"Statement {number} can stay."
    return None
