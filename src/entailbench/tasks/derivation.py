"""The task `derivation`: a reply shows its steps, and each is checked against what it cites."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any

from entailbench.answers.steps import WrittenStep, answer_line, read_steps
from entailbench.core.error_kinds import CONFUSED, DID, INVENTED, PADDED, STOPPED, UNREAD
from entailbench.core.errors import LeftOut
from entailbench.core.item import DERIVATION, Item
from entailbench.core.reply import OK, UNREADABLE, Score
from entailbench.english.facts import Fact
from entailbench.tasks.label import label_schema
from entailbench.tasks.name_set import named_fields
from entailbench.tasks.plain import REASONING, any_spelling, reasoning_field
from entailbench.tasks.stepwise import ABOUT_NAMES, Key, Posed, StepwiseTask, require_readable

if TYPE_CHECKING:
    from entailbench.logic.stepwise.derivations import Inference
    from entailbench.problems.problem import Problem
    from entailbench.wording.setting import Derivable, Setting

MOST_SPARE, MOST_CITED = 3, 60  # In one step. With no limit, citing everything would do the work of choosing.


class DerivationTask(StepwiseTask):
    name, picks_one = DERIVATION, True
    leaves_out = f"{ABOUT_NAMES}, an individual that has no name, and a fact that is stated"

    def pose_from(self, problem: Problem, setting: Setting, context: Derivable) -> Posed:
        from entailbench.logic.stepwise.derivations import derivation_of
        from entailbench.wording.templates import templates_named

        found = self.once_for_all_settings(
            problem, context, lambda: derivation_of(context.logic, context.statements, context.goal)
        )
        if not found:
            raise LeftOut("their proof needs a case split, an unnamed individual, a data value or a SWRL rule")
        if not found.steps:
            raise LeftOut("their fact is stated")
        if len(context.candidates) < 2:
            raise LeftOut("no other name could be a candidate")
        phrases, lines = context.phrases, context.lines(context.statements)
        require_readable(phrases, [*found.useful, *context.candidates])
        if problem.goal.is_choice and setting.spell:
            fields, question = named_fields(problem, setting.spell), setting.question
            options = [setting.spell(fact)[0] for fact in problem.goal.facts]
        else:
            options = list(map(phrases.write, context.candidates))
            fields = {"gold": [phrases.write(context.goal)], "options": options, "spellings": options}
            question = templates_named("proofs").fill("derivation.either", first=options[0], second=options[1])
        steps = list(_written(found.steps, lines, context))
        answer = fields["spellings"][fields["options"].index(fields["gold"][0])]
        own = {"useful": sorted(found.useful), "candidates": dict(zip(options, context.candidates, strict=True))}
        fields |= {"explanation": steps, "chance": 0.0}
        return Posed(lines, question, "\n".join([*steps, f"ANSWER: {answer}"]), own, fields)

    def judge(self, item: Item, key: Key, reply: str) -> Score:
        """Only the first wrong step is classified. Later steps still earn credit if they do not rest on it."""
        answer, checker = self._answer(item, key, reply), _Checker(key, read_steps(reply, key.phrases))
        status = OK if answer else UNREADABLE
        failed = Score(0.0, status, answer, proof_valid=0.0, step_scores=checker.scores)
        if checker.first_error:
            at, kind = checker.first_error
            note, line = f"Step {at + 1} {DID[kind]}.", checker.steps[at].line
            status = UNREADABLE if kind == UNREAD else status
            return failed._replace(status=status, proof_note=note, error_kind=kind, wrong_step=line)
        if not (answer or checker.steps):
            return failed
        if key.goal not in checker.derived:
            note = f"The derivation {DID[STOPPED]}." if checker.steps else "No step is given."
            return failed._replace(proof_note=note, error_kind=STOPPED)
        if answer != item.gold:
            note = "The steps hold, but the answer is " + ("another name." if answer else "missing.")
            return failed._replace(proof_note=note, error_kind=CONFUSED if answer else UNREAD)
        return failed._replace(score=1.0, proof_valid=1.0)

    def _answer(self, item: Item, key: Key, reply: str) -> list[str] | None:
        """Reads a candidate's name, or its whole fact."""
        line = answer_line(reply)
        if line is None:
            return None
        fact = key.phrases.read(line)
        named = [option for option, own in key.own["candidates"].items() if tuple(own) == fact]
        answer = named or self.read(item, f"ANSWER: {line}").answer
        return answer if answer and len(answer) == 1 else None

    def unanswered(self, item: Item, status: str) -> Score:
        return Score(0.0, status, proof_valid=0.0, step_scores=[])

    def credit(self, item: Item, answer: Sequence[str]) -> float:
        return 0.0

    def grammar(self, item: Item, mode: str) -> str:
        step = r"STEP: [^\n]{1,120} FROM S?[0-9]{1,4}(, S?[0-9]{1,4}){0,9}\n"
        return rf"{REASONING[mode]}({step}){{1,40}}ANSWER: {any_spelling(item)}"

    def schema(self, item: Item, mode: str) -> dict[str, object]:
        fields = {"fact": {"type": "string"}, "from": {"type": "array", "items": {"type": "string"}}}
        step = {"type": "object", "properties": fields, "required": [*fields], "additionalProperties": False}
        return {**reasoning_field(mode), "steps": {"type": "array", "items": step}, "answer": label_schema(item)}


def _written(steps: Sequence[Inference], lines: Mapping[Any, str], context: Derivable) -> Iterator[str]:
    numbers = {statement: number for number, statement in enumerate(lines, 1)}
    labels = {step.fact: number for number, step in enumerate(steps, 1)}
    for fact, statements, earlier in steps:
        cited = [
            *sorted(numbers[one] for one in statements),
            *(f"S{n}" for n in sorted(map(labels.__getitem__, earlier))),
        ]
        yield f"STEP: {context.phrases.write(fact)} FROM {', '.join(map(str, cited))}"


class _Checker:
    """Checks the steps in order. `first_error` has the position and the kind of the first that is wrong."""

    def __init__(self, key: Key, steps: Sequence[WrittenStep]) -> None:
        self._key, self.steps = key, steps
        self._stated = {fact: one for one in key.statements for fact in key.logic.facts_in(one)}
        self._by_label: dict[int, Fact | None] = {}  # None for a wrong step. The label 0 is the latest.
        self._has_marks = any(one for step in steps for one in step.steps)  # Else a bare number may be a step's.
        self.derived, self.scores = dict[Fact, None](), list[float]()
        self.first_error: tuple[int, str] | None = None
        useful = set(key.facts("useful"))
        for at, step in enumerate(steps):
            label = at + 1 if step.label is None else step.label
            spare = self._spare_citations(at, step, label)
            fact = None if spare is None else step.fact
            self.scores.append(float(spare == 0 and fact in useful and fact not in self.derived))
            self._by_label |= {0: fact, label: fact}
            self.derived |= {fact: None} if fact else {}

    def _spare_citations(self, at: int, step: WrittenStep, label: int) -> int | None:
        """Returns how many of the step's citations it could do without, or None if it is wrong."""
        from entailbench.logic.stepwise.derivations import needed_for_step
        from entailbench.logic.stepwise.errors import error_in_step

        logic, fact, cited = self._key.logic, step.fact, self._cited(step, label)
        if fact in self._stated or fact in self.derived:
            return len(cited or ()) or 1  # It is idle, whatever it cites.
        kind = UNREAD if fact is None else INVENTED if cited is None else PADDED
        if fact and cited is not None and len(cited) <= MOST_CITED:
            meant = [] if self._has_marks else [self._by_label.get(number) for number in step.numbers if number]
            needed, count = needed_for_step(logic, cited, fact), len(cited)
            if needed is None and any(meant):
                needed = needed_for_step(logic, [*cited, *map(logic.stating, filter(None, meant))], fact)
                count = max(count, len(step.numbers))
            if needed is not None and 0 <= count - len(needed) <= MOST_SPARE:
                return count - len(needed)
            if (needed is None or len(needed) > count) and not self.first_error:
                kind = error_in_step(logic, [*self._key.statements, *map(logic.stating, self.derived)], cited, fact)
        self.first_error = self.first_error or (at, kind)
        return None

    def _cited(self, step: WrittenStep, label: int) -> list[Any] | None:
        """Returns what the step cites, as statements. Returns None if that includes anything but a known one."""
        statements, stating = self._key.statements, self._key.logic.stating
        own_labels = [one for one in step.numbers if one > len(statements)] + list(step.steps)
        facts = [self._by_label.get(one) for one in own_labels if one != label or one in self._by_label]
        facts += [fact if fact in self._stated or fact in self.derived else None for fact in step.facts]
        if None in facts or 0 in step.numbers:
            return None
        numbered = [statements[one - 1] for one in step.numbers if one <= len(statements)]
        return list(dict.fromkeys([*numbered, *(self._stated.get(fact) or stating(fact) for fact in facts if fact)]))
