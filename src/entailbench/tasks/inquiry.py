"""The task `inquiry`: the model looks up a case's facts, and is right only if those force its answer.

`grade` gets a transcript: a line `LOOK UP: name` for each call, and then the last reply.
"""

from __future__ import annotations

import json
import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache
from typing import TYPE_CHECKING, Any, NamedTuple

from entailbench.answers.cleaning import without_thinking
from entailbench.answers.steps import answer_line
from entailbench.core.errors import suggestion
from entailbench.core.item import AMOUNT, BOOLEAN, CHOICE, INQUIRY, PROMPT_COLUMNS, SET, Item
from entailbench.core.reply import OK, UNGRADED, UNREADABLE, Score
from entailbench.tasks.choice import ChoiceTask
from entailbench.tasks.label import BinaryTask, label_fields
from entailbench.tasks.name_set import SetTask, named_fields
from entailbench.tasks.number import NumberTask
from entailbench.tasks.plain import REASONING
from entailbench.tasks.task import Task

if TYPE_CHECKING:
    from entailbench.logic.policy.inquiries import Judge, Question
    from entailbench.problems.problem import Problem, Withheld
    from entailbench.wording.setting import Setting

TOOL, ARGUMENT, UNKNOWN = "look_up", "fact", "unknown"
MOST_TURNS, MOST_CALLS = 30, 500
_PLAIN = {task.name: task for task in (BinaryTask(), NumberTask(), ChoiceTask(), SetTask())}
_LOOK_UP = re.compile(r"(?im)^[\W\d]{0,9}LOOK[ _-]?UP[*_ ]{0,4}:(.*)$")
_CANNOT = re.compile(r"(?i)\W*(?:unknown|undecid\w+|(?:it )?can ?(?:not|'t) (?:be )?(?:decide|determine)d?)\b")


class InquiryKey(NamedTuple):
    """The column `proof_key`. `facts` has each input's name and words in the setting, and `plain` the answer's form."""

    withheld: Withheld
    facts: Mapping[str, Sequence[str]]
    plain: Mapping[str, Any]

    def input_named(self, text: object) -> str | None:
        """Finds the name as it is spelled, or else in another case or with marks around it."""
        names = {own[0]: name for name, own in self.facts.items()}
        loose = [name for spelling, name in names.items() if _loose(spelling) == _loose(str(text))]
        return names.get(str(text)) or (loose[0] if len(loose) == 1 else None)


def _loose(name: str) -> str:
    return re.sub(r"[\s_]+", " ", name).strip(" .*`\"'[]<>").casefold()


@lru_cache(maxsize=256)
def _key(text: str | None) -> InquiryKey:
    from entailbench.problems.problem import Withheld

    withheld, facts, plain = json.loads(str(text))
    return InquiryKey(Withheld(*withheld), facts, plain)


@lru_cache(maxsize=4)
def _judge(rules: str) -> Judge:
    from entailbench.logic.policy.decisions import unpacked
    from entailbench.logic.policy.inquiries import Judge

    return Judge(unpacked(rules))


def _argument(name: str, arguments: str) -> str | None:
    with suppress(ValueError, RecursionError):
        given = json.loads(arguments)
        if name == TOOL and isinstance(given, dict) and isinstance(given.get(ARGUMENT), str):
            return " ".join(given[ARGUMENT].split())
    return None


class InquiryTask(Task):
    """The `gold` is the one answer as a text, or `unknown` with the name of the fact that cannot be had."""

    name, picks_one, needs_evidence = INQUIRY, True, True

    def pose(self, problem: Problem, setting: Setting) -> Item | None:
        goal, withheld = problem.goal, problem.withheld
        if not (withheld and setting.spell):
            return None
        form = AMOUNT if goal.is_amount else CHOICE if goal.is_choice else SET if goal.is_open else BOOLEAN
        if goal.is_open:
            plain = named_fields(problem, setting.spell)
        else:
            plain = label_fields(problem, ("true", "false")) | {"spellings": ["YES", "NO"]}
        gold = ", ".join(plain["gold"]) if withheld.is_decidable else f"{UNKNOWN}: {withheld.hidden}"
        key = InquiryKey(withheld, setting.look_ups, plain | {"answer_type": form})
        options, fill = list(dict.fromkeys([*plain["options"], gold, UNKNOWN])), setting.frame.templates.fill
        values = {"context": setting.context, "question": setting.question, "answer": fill(f"inquiry.answer.{form}")}
        values["turns"] = str(_turns(key))
        prompts = {
            column: fill("inquiry.prompt", manner=fill(f"inquiry.manner.{mode}"), **values)
            for mode, column in PROMPT_COLUMNS.items()
        }
        return self.item(
            problem, setting, gold=[gold], options=options, proof_key=json.dumps(key), chance=0.0, **prompts
        )

    def tools(self, item: Item) -> list[dict[str, Any]]:
        names = [spelling for spelling, _ in _key(item.proof_key).facts.values()]
        fields = {ARGUMENT: {"type": "string", "enum": names}}
        parameters = {"type": "object", "properties": fields, "required": [ARGUMENT], "additionalProperties": False}
        function = {"name": TOOL, "description": "Gives one fact of the case.", "parameters": parameters}
        return [{"type": "function", "function": function}]

    def unseen(self, item: Item) -> list[object]:
        withheld = _key(item.proof_key).withheld
        return [withheld.codes, withheld.hidden]

    def turns_for(self, item: Item) -> int:
        return _turns(_key(item.proof_key))

    def use_tool(self, item: Item, name: str, arguments: str) -> str:
        key, given = _key(item.proof_key), _argument(name, arguments)
        if given is None:
            return f'Error: the only tool is {TOOL}, and it takes {{"{ARGUMENT}": "<name>"}}.'
        if (fact := key.input_named(given)) is None:
            return f"Error: there is no such fact{suggestion(given[:200], [own[0] for own in key.facts.values()])}"
        return f"The fact {key.facts[fact][0]} is unavailable." if fact == key.withheld.hidden else key.facts[fact][1]

    def how_to_write_calls(self) -> str:
        from entailbench.wording.templates import templates_named

        return templates_named("rules").fill("inquiry.written")

    def written_calls(self, reply: str) -> list[tuple[str, str]]:
        names = _LOOK_UP.findall(without_thinking(reply))[:MOST_CALLS]
        return [(TOOL, json.dumps({ARGUMENT: name.strip()})) for name in names]

    def with_calls(self, reply: str, calls: Sequence[tuple[str, str]]) -> str:
        """A look-up that the last reply only writes out was never made, so it is dropped."""
        lines = [f"LOOK UP: {_argument(*call) or ''}" for call in calls]
        return "\n".join([*lines, _LOOK_UP.sub("", without_thinking(reply))])

    def grade(self, item: Item, reply: str) -> Score:
        from entailbench.logic.policy.inquiries import Question
        from entailbench.logic.policy.solver import Undecided

        key = _key(item.proof_key)
        judge = _judge(key.withheld.rules)
        calls = [key.input_named(name.strip()) for name in _LOOK_UP.findall(without_thinking(reply))]
        looked_up, answer = list(dict.fromkeys(filter(None, calls))), _answer(item, key, _LOOK_UP.sub("", reply))
        case = {name: own.value(key.withheld.codes[name]) for name, own in judge.policy.inputs.items()}
        note = f"It looked up {', '.join(key.facts[name][0] for name in looked_up) or 'nothing'}."
        try:
            with judge.lock:
                question = Question(judge, case, key.withheld.asked, key.withheld.hidden)
                is_lucky = answer == item.gold and not question.is_forced(looked_up)
                note += f" {_doubt(question, looked_up, key.withheld.asked)}" if is_lucky else ""
                spare = question.spare_count(calls[:MOST_CALLS])
        except Undecided:
            return Score(0.0, UNGRADED, answer, proof_note="The solver could not decide whether the facts force it.")
        return Score(
            float(answer == item.gold and not is_lucky),
            OK if answer else UNREADABLE,
            answer,
            proof_note=note,
            looked_up=looked_up,
            lucky_guess=float(is_lucky),
            spare_look_ups=spare,
            faulty_calls=calls.count(None),
        )

    def unanswered(self, item: Item, status: str) -> Score:
        return Score(0.0, status, lucky_guess=0.0)

    def write(self, item: Item, answer: Sequence[str], confidence: float, steps: int, has_proof: bool) -> str:
        """One who `has_proof` looks up just enough."""
        key = _key(item.proof_key)
        spelled = dict(zip(key.plain["options"], key.plain["spellings"], strict=True))
        if hidden := key.withheld.hidden:
            spelled[f"{UNKNOWN}: {hidden}"] = f"UNKNOWN, {key.facts[hidden][0]}"
        if key.plain["answer_type"] == SET:
            spelled[", ".join(key.plain["gold"])] = ", ".join(spelled[one] for one in key.plain["gold"])
        lines = [f"LOOK UP: {key.facts[name][0]}" for name in key.withheld.enough if has_proof]
        return "\n".join([*lines, f"ANSWER: {', '.join(spelled.get(one, one.upper()) for one in answer)}"])

    def credit(self, item: Item, answer: Sequence[str]) -> float:
        return 0.0

    def grammar(self, item: Item, mode: str) -> str:
        return rf"{REASONING[mode]}(LOOK UP|ANSWER): [^\n]{{1,80}}"


def _turns(key: InquiryKey) -> int:
    """There is room to look up each fact in a turn of its own, and to slip once."""
    return min(len(key.facts) + 2, MOST_TURNS)


def _answer(item: Item, key: InquiryKey, reply: str) -> list[str] | None:
    line = answer_line(reply) or ""
    is_a_value = _loose(line) in map(_loose, key.plain["spellings"])
    if (cannot := _CANNOT.match(line)) and not is_a_value:
        rest = _loose(line[cannot.end() :])
        named = [
            name for name, own in key.facts.items() if re.search(rf"(?<!\w){re.escape(_loose(own[0]))}(?!\w)", rest)
        ]
        longest = max(named, key=lambda name: len(key.facts[name][0]), default=None)
        is_one = longest and all(_loose(key.facts[name][0]) in _loose(key.facts[longest][0]) for name in named)
        return [f"{UNKNOWN}: {longest}" if is_one else UNKNOWN]
    answer = _PLAIN[key.plain["answer_type"]].read(replace(item, **key.plain), reply).answer
    return [", ".join(sorted(answer))] if answer else None


def _doubt(question: Question, looked_up: Sequence[str], asked: str) -> str:
    """Shows two cases that fit the look-ups, and have different answers."""
    from entailbench.logic.policy.cases import shown_case
    from entailbench.logic.policy.inputs import value_text

    def said(answer: Any) -> str:
        members = answer if isinstance(answer, tuple) else [answer]
        if answer is None or isinstance(answer, bool):
            return {None: "given by no row", True: "true", False: "false"}[answer]
        return ", ".join(map(value_text, members))

    rival = question.rival(looked_up)
    if not rival:
        return f"It never asked for {question.hidden}, so it could not know that this is unavailable."
    differing = [name for name, value in rival[0].items() if value != question.case[name]]
    real, other = (shown_case({name: case[name] for name in differing}) for case in (question.case, rival[0]))
    first = f"{asked} is {said(question.answer)}" if question.is_decidable else f"{asked} cannot be decided"
    return f"Two cases fit that, and are otherwise alike. In {real}, {first}. In {other}, it is {said(rival[1])}."
