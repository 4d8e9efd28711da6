"""The task `proof`: a reply cites the statements that prove its answer, or gives a counterexample."""

from __future__ import annotations

from collections.abc import Sequence
from functools import lru_cache
from typing import TYPE_CHECKING

from entailbench.answers.citations import cited_ranges, counterexample_words, with_fields_apart
from entailbench.answers.labels import TWO_LABELS
from entailbench.answers.parse import Parsed, parse_reply
from entailbench.answers.steps import answer_line
from entailbench.core.errors import LeftOut
from entailbench.core.item import PROMPT_COLUMNS, PROOF, Item
from entailbench.core.reply import OK, UNGRADED, UNREADABLE, Score
from entailbench.tasks.label import label_fields, label_schema
from entailbench.tasks.name_set import named_fields
from entailbench.tasks.plain import REASONING, any_spelling, reasoning_field
from entailbench.tasks.proof_keys import RULES, ProofKey, read_key
from entailbench.tasks.task import Task

if TYPE_CHECKING:
    from entailbench.problems.problem import Problem
    from entailbench.wording.setting import Listing, Setting

MOST_LISTED = 20
_LABELS = TWO_LABELS.labels


class ProofTask(Task):
    """A problem is a yes/no question only where a no has a short counterexample. Any other must be a choice."""

    name, needs, picks_one, needs_evidence = PROOF, ("statements",), True, True
    leaves_out = "a fact of an ontology that does not follow, as a counterexample would be too long to write"

    def pose(self, problem: Problem, setting: Setting) -> Item | None:
        if (problem.goal.is_open and not problem.goal.is_choice) or not setting.listing:
            return None
        listing = setting.listing()
        if problem.goal.is_choice and setting.spell:
            fact, fields = problem.answer.proved[0], named_fields(problem, setting.spell)
        elif listing.choices:
            fact, fields = problem.fact, label_fields(problem, _LABELS) | {"spellings": ["TRUE", "FALSE"]}
        elif problem.answer.proved:
            raise LeftOut("no other name could be a candidate")
        else:
            raise LeftOut("their fact does not follow, and a counterexample would be too long to write")
        key = ProofKey.of(listing, fact)
        return self.item(
            problem,
            setting,
            **fields,
            chance=0.0,
            statements=list(listing.lines),
            proof_key=key.to_json(),
            **_prompts(listing, setting, key.logic),
        )

    def read(self, item: Item, reply: str) -> Parsed:
        if item.options == list(_LABELS):
            return parse_reply(with_fields_apart(reply), TWO_LABELS)
        parsed = super().read(item, f"ANSWER: {answer_line(with_fields_apart(reply)) or ''}")
        return parsed if parsed.answer and len(parsed.answer) == 1 else parsed._replace(answer=None)

    def grade(self, item: Item, reply: str) -> Score:
        """A right answer earns what its evidence does. A stored item of format 1 may have a no that needs none."""
        from entailbench.logic.hermit.reasoner import Undecided

        answer, key = self.read(item, reply).answer, str(item.proof_key)
        if answer != item.gold:
            return self.unanswered(item, OK if answer else UNREADABLE)._replace(answer=answer)
        if not _is_evidence_due(item):
            return Score(1.0, OK, answer)
        try:
            score = _grade_counterexample(key, reply) if _is_no(item) else _grade_proof(key, reply)
        except Undecided:
            return Score(0.0, UNGRADED, answer, proof_note="HermiT could not decide whether the statements prove it.")
        return score._replace(answer=answer)

    def unanswered(self, item: Item, status: str) -> Score:
        return Score(0.0, status, proof_valid=0.0 if _is_evidence_due(item) else None)

    def write(self, item: Item, answer: Sequence[str], confidence: float, steps: int, has_proof: bool) -> str:
        key, label = read_key(str(item.proof_key)), super().write(item, answer, confidence, steps, has_proof)
        if not has_proof or answer != item.gold:
            return label
        if not _is_no(item):
            return f"{label}\nPROOF: {', '.join(map(str, key.reference)) or 'none'}"
        return label if key.counterexample is None else f"{label}\nCOUNTEREXAMPLE: {key.counterexample}"

    def credit(self, item: Item, answer: Sequence[str]) -> float:
        """A label alone earns something only for a no that needs no counterexample."""
        return float(answer == item.gold and _is_no(item) and bool(item.chance))

    def grammar(self, item: Item, mode: str) -> str:
        proof = r"\nPROOF: [0-9]{1,4}(, [0-9]{1,4}){0,60}"
        if item.options != list(_LABELS):
            return f"{REASONING[mode]}ANSWER: {any_spelling(item)}{proof}"
        return rf"{REASONING[mode]}ANSWER: (TRUE{proof}|FALSE(\nCOUNTEREXAMPLE: [^\n]{{1,240}})?)"

    def schema(self, item: Item, mode: str) -> dict[str, object]:
        fields = {"answer": label_schema(item), "proof": {"type": "array", "items": {"type": "integer"}}}
        if item.options == list(_LABELS):
            fields["counterexample"] = {"type": "array", "items": {"type": "string"}}
        return {**reasoning_field(mode), **fields}


def _prompts(listing: Listing, setting: Setting, logic: str) -> dict[str, str]:
    from entailbench.wording.templates import templates_named

    fill, choices = templates_named("proofs").fill, listing.choices
    reading = RULES if logic == RULES else "formal" if setting.name == "formal" else "english"
    possible_facts = fill("possible_facts", facts=choices.shown) if choices and logic == RULES else ""
    key, values = "proved_choice", {"reading": fill(f"reading.{reading}"), "question": setting.question}
    values["context"] = "\n\n".join(filter(None, [listing.preamble, listing.numbered, possible_facts]))
    if choices:
        key, values["last_line"] = "prompt", "\n" + fill(f"last_line.{logic}")
        values["counterexample"] = fill(f"counterexample.{logic}", classes=choices.shown)
    return {
        column: fill(key, manner=fill(f"manner.{mode}"), **values).replace(" \n", "\n")
        for mode, column in PROMPT_COLUMNS.items()
    }


def _is_no(item: Item) -> bool:
    return item.options == list(_LABELS) and item.gold == ["false"]


def _is_evidence_due(item: Item) -> bool:
    return not _is_no(item) or read_key(str(item.proof_key)).counterexample is not None


def _invalid(note: str) -> Score:
    return Score(0.0, OK, proof_valid=0.0, proof_note=note)


def _listed(numbers: Sequence[int]) -> str:
    more = f" and {len(numbers) - MOST_LISTED} more" if numbers[MOST_LISTED:] else ""
    return ", ".join(map(str, numbers[:MOST_LISTED])) + more


def _grade_counterexample(key_text: str, reply: str) -> Score:
    key = read_key(key_text)
    words = counterexample_words(reply, key.names)
    if words is None:
        return _invalid("No counterexample is given.")
    theory, claim, meanings = key.problem()
    fault = theory.fault_in_counterexample([meanings[word] for word in words], claim)
    return _invalid(fault) if fault else Score(1.0, OK, proof_valid=1.0)


def _grade_proof(key_text: str, reply: str) -> Score:
    ranges, count = cited_ranges(reply), len(read_key(key_text).statements)
    if ranges is None:
        return _invalid("No proof is given.")
    if not all(1 <= low <= high <= count for low, high in ranges):
        return _invalid(f"It cites a statement that is not among the {count}.")
    return _grade_citations(key_text, frozenset(n for low, high in set(ranges) for n in range(low, high + 1)))


@lru_cache(maxsize=256)
def _grade_citations(key_text: str, cited: frozenset[int]) -> Score:
    key = read_key(key_text)
    needed, count = key.reference, len(key.statements)
    if not cited.issuperset(needed):
        whole, claim, _ = key.problem()
        theory = whole.only([whole.statements[number - 1] for number in sorted(cited)])
        if not theory.entails(claim):
            lacking = _listed(sorted(set(needed) - cited))
            return _invalid(f"The cited statements do not prove it. One proof also needs {lacking}.")
        kept = set(theory.justify(claim))
        needed = [number for number in cited if whole.statements[number - 1] in kept]
    spare = sorted(cited.difference(needed))
    if not spare:
        return Score(1.0, OK, proof_valid=1.0)
    # The second share makes citing everything worthless even where the proof is most of the context.
    score = min(len(needed) / len(cited), (count - len(cited)) / (count - len(needed)))
    return Score(score, OK, proof_valid=1.0, proof_note=f"The proof holds without {_listed(spare)}.")
