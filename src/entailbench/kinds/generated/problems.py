"""Turns a puzzle's mirrors into problems, each in each setting."""

import json
import random
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache, partial

from entailbench.core.item import MIRRORED, Item
from entailbench.core.part import Name
from entailbench.kinds.generated.config import Settings
from entailbench.kinds.generated.puzzle import Puzzle
from entailbench.kinds.stages.problems import Worded
from entailbench.logic.bounded.problems import FormalProblem
from entailbench.logic.owl.terms import Fact, Term, functional, individual
from entailbench.logic.theories.owl import atom_for
from entailbench.logic.theory import Claim
from entailbench.problems.problem import Problem
from entailbench.wording.english import English
from entailbench.wording.names import NUMBERED
from entailbench.wording.owl import EnglishWording, OwlWording, TurtleWording, in_reading_order
from entailbench.wording.owl_listings import owl_listing
from entailbench.wording.setting import Frame, Setting
from entailbench.wording.templates import Templates


@dataclass(frozen=True, kw_only=True)
class GeneratedItem(Item):
    """`work` is measured. A triple that the rules leave open has that of the mirror in which it follows."""

    work: int
    shape: str


def _numbered_names(entities: Sequence[Term], rng: random.Random) -> dict[Term, str]:
    by_kind: dict[str, list[Term]] = defaultdict(list)
    for entity in rng.sample(entities, len(entities)):
        by_kind[entity.kind].append(entity)
    return {e: f"{NUMBERED[kind]}{number}" for kind, own in by_kind.items() for number, e in enumerate(own, 1)}


def _spelled(wording: OwlWording, fact: Fact) -> tuple[str, str]:
    return wording.value_and_spelling(individual(fact.subject))


class MirrorGroup:
    """One puzzle's problems. Its mirrors are solved and worded only when they are asked for."""

    def __init__(
        self,
        puzzle: Puzzle,
        group_id: str,
        skill: str,
        level: int,
        suite: Settings,
        templates: Templates,
        rng: random.Random,
    ) -> None:
        self.puzzle, self._id, self._skill, self._level = puzzle, group_id, skill, level
        self._suite, self._templates, switches = suite, templates, puzzle.mirrors.switches
        self._mirrors = rng.sample(switches, len(switches))  # So that an id says nothing of the answer.
        self._numbered = _numbered_names(puzzle.entities, rng)
        self.wording, self._solved, self._functional = cache(self._wording), cache(puzzle.solved), cache(functional)

    def _wording(self, setting: str) -> OwlWording:
        if setting == "formal":
            return TurtleWording(self.puzzle.entities, self._templates)
        names = self._numbered if setting == "abstract" else {e: self.puzzle.names[e] for e in self.puzzle.entities}
        return EnglishWording(English(names, setting == "abstract"), self._templates)

    def names(self, settings: Sequence[str]) -> Iterator[Name]:
        """Yields what the settings call the entities. Abstract names hold for this group alone, and are left out."""
        for setting in (setting for setting in settings if setting != "abstract"):
            for entity in self.puzzle.entities:
                yield Name(setting, entity.value, entity.kind, self.wording(setting).value_and_spelling(entity)[1])

    def worded(self, settings: Sequence[str], split: str | None = None) -> Iterator[Worded]:
        puzzle = self.puzzle
        for number, mirror in enumerate(self._mirrors):
            theory, answer = self._solved(mirror)
            work, reasons = theory.work(puzzle.claims), None
            if answer.proof and not puzzle.goal.is_open and self._suite.answers not in ("binary", "ternary"):
                answer = answer._replace(proof=theory.only(answer.proof).justify(puzzle.claims[0]))  # It may be cited.
            elif answer.proof and puzzle.needs_search:
                reasons = [f"Two solvers find no way to deny the answer. The first met {work:,} conflicts."]
            columns = puzzle.question._asdict() | {
                "split": split,
                "proof": list(map(self._functional, answer.proof)),
                "size": len(theory.statements),
                "slices": [MIRRORED, f"shape={self._skill}: {puzzle.shape}", f"level={self._level}"],
                "level": self._level,
                "chance": 0.0 if puzzle.goal.is_open else 1 / puzzle.mirrors.outcomes,
                "work": work or self._solved((0, 0))[0].work(puzzle.claims),
                "shape": puzzle.shape,
            }
            question_id = f"{self._id}-{number}"
            problem = Problem(
                theory, puzzle.goal, answer, question_id, self._id, self._skill, (), columns, GeneratedItem
            )
            axioms = json.dumps(theory.statements, separators=(",", ":"))
            yield from ((problem, self._setting(problem, name, axioms, reasons)) for name in settings)

    def _setting(self, problem: Problem, name: str, axioms: str, reasons: list[str] | None) -> Setting:
        """`axioms` are the problem's, as JSON. Any `reasons` explain the answer in place of its proof."""
        puzzle, wording = self.puzzle, self.wording(name)
        spell = partial(_spelled, wording)
        if puzzle.goal.is_open:  # Each option has the atom that would prove it right.
            claims: list[object] = [atom_for(Claim(fact)) for fact in sorted(puzzle.goal.facts, key=spell)]
        else:
            claims = [*puzzle.atoms, None]
        columns = {
            "explanation": reasons or in_reading_order(map(wording.statement, problem.answer.proof)),
            "formal_problem": FormalProblem.as_json(axioms, claims, puzzle.needs_search),
        }
        instructions = self._templates.fill("instructions.formal" if name == "formal" else "instructions.english")
        frame = Frame(self._templates, is_label_only=self._suite.label_only, values={"instructions": instructions})
        context, question = wording.context(problem.theory.statements), wording.question(puzzle.question)
        return Setting(name, frame, context, question, partial(owl_listing, problem, wording), spell, columns)
