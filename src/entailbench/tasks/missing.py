"""The task `missing`: a deep fact is taken out, and a reply names one that makes the goal follow."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import product
from typing import TYPE_CHECKING

from entailbench.answers.steps import answer_line
from entailbench.core.error_kinds import CLASHES, DID, NOT_ALLOWED, NOT_ENOUGH, UNREAD
from entailbench.core.errors import LeftOut
from entailbench.core.item import MISSING_FACT, Item
from entailbench.core.reply import OK, UNREADABLE, Score
from entailbench.english.facts import Fact
from entailbench.tasks.plain import REASONING, any_spelling, reasoning_field
from entailbench.tasks.stepwise import ABOUT_NAMES, Key, Posed, StepwiseTask, require_readable

if TYPE_CHECKING:
    from entailbench.logic.stepwise.gaps import Gap
    from entailbench.problems.problem import Problem
    from entailbench.wording.setting import Derivable, Setting


class MissingTask(StepwiseTask):
    """The `options` are the facts that are allowed. The `gold` is the one that was taken out, and others may do."""

    name, title, picks_one, needs_evidence = MISSING_FACT, "missing-fact", True, False
    leaves_out = f"{ABOUT_NAMES}, and a proof that has no deep fact"

    def pose_from(self, problem: Problem, setting: Setting, context: Derivable) -> Posed:
        from entailbench.core import seeds
        from entailbench.logic.stepwise.gaps import gap_in

        rng, write = seeds.generator("missing", problem.question_id), context.phrases.write
        gap = self.once_for_all_settings(
            problem, context, lambda: gap_in(context.logic, context.statements, context.goal, context.lookalikes, rng)
        )
        if not gap:
            raise LeftOut("no stated fact is both needed and two steps from their goal")
        require_readable(context.phrases, gap.allowed)
        options, whole = sorted(map(write, gap.allowed)), [*gap.statements, context.logic.stating(gap.fact)]
        proof = context.logic.used_for(context.goal, context.logic.chase(whole), whole)
        worded = context.lines(proof)
        fields = {
            "gold": [write(gap.fact)],
            "options": options,
            "chance": gap.chance,
            "formal_problem": None,
            "explanation": [worded[one] for one in proof],
        }
        own = {"sort": [gap.predicates, gap.subjects, gap.objects]}
        return Posed(context.lines(gap.statements), _question(gap, context), f"ANSWER: {write(gap.fact)}", own, fields)

    def judge(self, item: Item, key: Key, reply: str) -> Score:
        line = answer_line(reply)
        fact = key.phrases.read(reply if line is None else line)
        if fact is None:
            return Score(0.0, UNREADABLE, error_kind=None if line is None else UNREAD)
        kind, answer = _error_in(fact, key), [key.phrases.write(fact)]
        return Score(float(not kind), OK, answer, proof_note=kind and f"The reply {DID[kind]}.", error_kind=kind)

    def credit(self, item: Item, answer: Sequence[str]) -> float:
        return float(answer == item.gold)

    def grammar(self, item: Item, mode: str) -> str:
        return f"{REASONING[mode]}ANSWER: {any_spelling(item)}"

    def schema(self, item: Item, mode: str) -> dict[str, object]:
        return {**reasoning_field(mode), "answer": {"type": "string", "enum": list(item.spellings)}}


def _error_in(fact: Fact, key: Key) -> str | None:
    if fact not in product(*key.own["sort"]):
        return NOT_ALLOWED
    statements = [*key.statements, key.logic.stating(fact)]
    if not key.logic.is_consistent(statements):
        return CLASHES
    return None if key.logic.entails(statements, key.goal) else NOT_ENOUGH


def _question(gap: Gap, context: Derivable) -> str:
    from entailbench.english.phrases import listed
    from entailbench.wording.owl import in_reading_order
    from entailbench.wording.templates import templates_named

    fill, phrases = templates_named("proofs").fill, context.phrases
    slots, ranges = [], []
    for letter, ends in (("X", gap.subjects), ("Y", gap.objects)):
        names = in_reading_order(phrases.names[end][0] if end else "" for end in ends)
        slots.append(letter if names[1:] else names[0])
        ranges += [fill("missing.range", letter=letter, names=listed(names, "or"))] if names[1:] else []
    forms = in_reading_order(f"- {phrases.fill(predicate, *slots)}" for predicate in gap.predicates)
    return fill("missing.question", forms="\n".join([*forms, *ranges]), goal=phrases.write(context.goal))
