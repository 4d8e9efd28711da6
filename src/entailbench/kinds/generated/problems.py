"""Turns a puzzle's mirrors into problems, each in each setting."""

import json
import random
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache, cached_property, partial

from entailbench.core.errors import LeftOut
from entailbench.core.item import CHOICE, MIRRORED, STEPWISE, TERNARY, Item
from entailbench.core.part import Name
from entailbench.kinds.generated.config import Settings
from entailbench.kinds.generated.puzzle import Puzzle, Query
from entailbench.kinds.generated.structures import structure_of
from entailbench.kinds.stages.problems import Worded
from entailbench.logic.bounded.problems import FormalProblem
from entailbench.logic.owl.terms import Fact, Term, functional, individual
from entailbench.logic.theories.owl import atom_for
from entailbench.logic.theory import Claim
from entailbench.problems.mirrors import Switches
from entailbench.problems.problem import Problem
from entailbench.wording.english import English
from entailbench.wording.names import NUMBERED
from entailbench.wording.owl import EnglishWording, OwlWording, TurtleWording
from entailbench.wording.owl_listings import owl_derivable, owl_listing
from entailbench.wording.setting import Derivable, Frame, Setting
from entailbench.wording.templates import Templates

_NOT_CITING = ("binary", TERNARY, CHOICE, *STEPWISE)  # Any other task may cite a proof, which must then be minimal.


@dataclass(frozen=True, kw_only=True)
class GeneratedItem(Item):
    """`work` is what it takes to find the world's one candidate, so a no has the work of a yes. It is measured."""

    work: int
    shape: str


def _numbered_names(entities: Sequence[Term], rng: random.Random) -> dict[Term, str]:
    by_kind: dict[str, list[Term]] = defaultdict(list)
    for entity in rng.sample(entities, len(entities)):
        by_kind[entity.kind].append(entity)
    return {e: f"{NUMBERED[kind]}{number}" for kind, own in by_kind.items() for number, e in enumerate(own, 1)}


def _spelled(wording: OwlWording, query: Query, fact: Fact) -> tuple[str, str]:
    return wording.value_and_spelling(individual(fact.object if query.subject else fact.subject))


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
        self._suite, self._templates = suite, templates
        self._seed = rng.random()
        self.wording, self._solved, self._functional = cache(self._wording), cache(puzzle.solved), cache(functional)

    @cached_property
    def structure(self) -> str:
        """The structure of the first mirror's proof. The others' proofs differ only in their individuals."""
        world = self.puzzle.world
        return world.shape if world.needs_search else structure_of(self._solved(self.puzzle.switches[0]).effort.axioms)

    def _wording(self, setting: str) -> OwlWording:
        if setting == "formal":
            return TurtleWording(self.puzzle.entities, self._templates)
        if setting == "abstract":
            numbered = _numbered_names(self.puzzle.entities, random.Random(self._seed))
            return EnglishWording(English(numbered, True), self._templates)
        return EnglishWording(English({e: self.puzzle.names[e] for e in self.puzzle.entities}, False), self._templates)

    def names(self, settings: Sequence[str]) -> Iterator[Name]:
        """Yields what the settings call the entities. Abstract names hold for this group alone, and are left out."""
        for setting in (setting for setting in settings if setting != "abstract"):
            for entity in self.puzzle.entities:
                yield Name(setting, entity.value, entity.kind, self.wording(setting).value_and_spelling(entity)[1])

    def worded(self, settings: Sequence[str], split: str | None = None) -> Iterator[Worded]:
        puzzle = self.puzzle
        for number, mirror in enumerate(puzzle.switches):
            theory, answer, effort = self._solved(mirror)
            reasons = None
            if answer.proved and self._skill != "closure" and self._suite.answers not in _NOT_CITING:
                answer = answer._replace(proof=theory.only(answer.proof).justify(Claim(answer.proved[0])))
            elif answer.proof and puzzle.world.needs_search:
                reasons = [
                    f"One solver found the answer after {effort.work:,} conflicts. Another finds no way to deny it."
                ]
            columns = puzzle.query._asdict() | {
                "split": split,
                "proof": list(map(self._functional, answer.proof)),
                "size": len(theory.statements),
                "slices": [MIRRORED, f"shape={self._skill}: {puzzle.world.shape}", f"level={self._level}"],
                "level": self._level,
                "chance": 0.0 if self._skill == "closure" else 1 / puzzle.outcomes,
                "work": effort.work,
                "depth": effort.depth,
                "structure": self.structure,
                "shape": puzzle.world.shape,
            }
            question_id = f"{self._id}-{number}"
            problem = Problem(
                theory, puzzle.goal, answer, question_id, self._id, self._skill, (), columns, GeneratedItem
            )
            axioms = json.dumps(theory.statements, separators=(",", ":"))
            yield from ((problem, self._setting(problem, mirror, name, axioms, reasons)) for name in settings)

    def _setting(
        self, problem: Problem, mirror: Switches, name: str, axioms: str, reasons: list[str] | None
    ) -> Setting:
        """`axioms` are the problem's, as JSON. Any `reasons` explain the answer in place of its proof."""
        puzzle, wording = self.puzzle, self.wording(name)
        spell = partial(_spelled, wording, puzzle.query)
        if puzzle.goal.is_open:  # Each option has the atom that would prove it right.
            claims: list[object] = [atom_for(Claim(fact)) for fact in sorted(puzzle.goal.facts, key=spell)]
        else:
            claims = [*map(atom_for, puzzle.claims), None]
        columns = {
            "explanation": reasons or list(map(wording.statement, problem.answer.proof)),
            "formal_problem": FormalProblem.as_json(axioms, claims, puzzle.world.needs_search),
        }
        instructions = self._templates.fill("instructions.formal" if name == "formal" else "instructions.english")
        frame = Frame(self._templates, is_label_only=self._suite.label_only, values={"instructions": instructions})
        context = wording.context(problem.theory.statements)
        if puzzle.goal.is_choice:
            question = wording.choice(puzzle.query, list(map(individual, puzzle.world.candidates)))
        else:
            question = wording.question(puzzle.query)

        def derivable() -> Derivable:
            if not problem.answer.proved:
                raise LeftOut("the source's rules do not allow their two routes at once")
            return owl_derivable(problem, wording, puzzle.lookalikes(mirror) if puzzle.goal.is_choice else ())

        listing = partial(owl_listing, problem, wording)
        return Setting(name, frame, context, question, listing, spell, columns, derivable)
