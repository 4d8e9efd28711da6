"""Words a puzzle's mirrors as items."""

import json
import random
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache

from entailbench.core.item import BOOLEAN, ENTAILED, MIRRORED, REFUTED, SET, TERNARY, VERDICT, Item
from entailbench.core.part import Name
from entailbench.kinds.generated.puzzle import Puzzle
from entailbench.kinds.generated.solve import Solution, claims_of, solve
from entailbench.kinds.proof_items import with_owl_proof
from entailbench.logic.bounded.problems import FormalProblem
from entailbench.logic.entailment import minimal_proof
from entailbench.logic.owl.terms import INDIVIDUAL, THING, Fact, Term, functional, individual
from entailbench.results.tables import Row
from entailbench.wording.english import English
from entailbench.wording.names import NUMBERED
from entailbench.wording.settings import EnglishSetting, FormalSetting, Setting, in_reading_order, prompts_for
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


class Group:
    """One puzzle's items. Its mirrors are solved and worded only when they are asked for."""

    def __init__(
        self,
        puzzle: Puzzle,
        group_id: str,
        skill: str,
        level: int,
        templates: Templates,
        rng: random.Random,
        label_only: bool = False,
    ) -> None:
        self._label_only = label_only and puzzle.question.subject is not None
        self.puzzle, self._id, self._skill, self._level, self._templates = puzzle, group_id, skill, level, templates
        self._mirrors = rng.sample(puzzle.mirrors, len(puzzle.mirrors))  # So that an id says nothing of the answer.
        self._entities = puzzle.entities
        self._numbered = _numbered_names(self._entities, rng)
        self.setting, self._solve = cache(self._setting), cache(lambda mirror: solve(puzzle, mirror))
        self._functional = cache(functional)

    def _setting(self, name: str) -> Setting:
        if name == "formal":
            return FormalSetting(self._entities, self._templates)
        names = self._numbered if name == "abstract" else {e: self.puzzle.names[e] for e in self._entities}
        return EnglishSetting(English(names, name == "abstract"), self._templates)

    def names(self, settings: Sequence[str]) -> Iterator[Name]:
        """Yields what the settings call the entities. Abstract names hold for this group alone, and are left out."""
        for name in (name for name in settings if name != "abstract"):
            yield from (
                Name(name, e.value, e.kind, self.setting(name).value_and_spelling(e)[1]) for e in self._entities
            )

    def items(
        self, settings: Sequence[str], asks_proof: bool = False, count: int | None = None
    ) -> Iterator[GeneratedItem]:
        """Yields the items of all the mirrors, or of the first `count`."""
        for number in range(count or len(self._mirrors)):
            items = self.mirror(number, settings)
            yield from (
                self._with_proofs(self._mirrors[number], items)
                if asks_proof and self.puzzle.question.subject
                else items
            )

    def _with_proofs(self, mirror: tuple[int, int], items: Iterable[GeneratedItem]) -> Iterator[GeneratedItem]:
        puzzle, solution, example = self.puzzle, self._solve(mirror), None
        axioms, (subject, predicate, target) = puzzle.axioms(mirror), puzzle.question
        proof = (
            minimal_proof(solution.proof, Fact(str(subject), predicate, target), puzzle.needs_search)
            if solution.proof
            else []
        )
        classes = next(one.args[1].args for one in axioms if one.args[0] == THING) if puzzle.needs_search else ()
        if classes and (model := solution.countermodel):
            example = {individual(one): own for own in classes for one in sorted(model.members[own.value])}
        for item in items:
            setting = self.setting(item.setting)
            if proof:
                item = replace(
                    item,
                    proof=list(map(functional, proof)),
                    explanation=in_reading_order(map(setting.statement, proof)),
                )
            yield with_owl_proof(item, setting, axioms, proof, classes, example)

    def mirror(self, number: int, settings: Sequence[str]) -> Iterator[GeneratedItem]:
        """Yields one mirror's item in each setting."""
        puzzle, solution = self.puzzle, self._solve(self._mirrors[number])
        axioms, question = puzzle.axioms(self._mirrors[number]), puzzle.question
        work, written = solution.work or self._solve((0, 0)).work or 0, json.dumps(axioms, separators=(",", ":"))
        for name in settings:
            setting = self.setting(name)
            context, text = setting.context(axioms), setting.question(question)
            answer, claims = self._answer_fields(solution, setting)
            keys = {"task": f"task.{answer['answer_type']}", "answer": f"answer.{answer['answer_type']}"}
            yield GeneratedItem(
                item_id=f"{self._id}-{number}/{name}",
                question_id=f"{self._id}-{number}",
                group_id=self._id,
                family=self._skill,
                setting=name,
                context=context,
                question=text,
                evidence=solution.evidence,
                proof=list(map(self._functional, solution.proof)),
                explanation=self._explanation(solution, setting),
                size=len(axioms),
                slices=[MIRRORED, f"shape={self._skill}: {puzzle.shape}", f"level={self._level}"],
                level=self._level,
                chance=1 / len(puzzle.facts) if question.subject else 0.0,
                work=work,
                shape=puzzle.shape,
                formal_problem=FormalProblem.as_json(written, claims, puzzle.needs_search),
                **question._asdict(),
                **answer,
                reply_form=VERDICT if self._label_only else None,
                **prompts_for(self._templates, name, context, text, "label_only." if self._label_only else "", **keys),
            )

    def _explanation(self, solution: Solution, setting: Setting) -> list[str]:
        if self.puzzle.needs_search and solution.proof:
            return [f"Two solvers find no way to deny the answer. The first met {solution.work:,} conflicts."]
        return in_reading_order(map(setting.statement, solution.proof))

    def _answer_fields(self, solution: Solution, setting: Setting) -> tuple[Row, list[object]]:
        """Returns the fields of the answer, and for each option the atom that would prove it right."""
        if (question := self.puzzle.question).subject is None:
            spelled = sorted((*setting.value_and_spelling(e), e.value) for e in self._entities if e.kind == INDIVIDUAL)
            values, spellings, iris = map(list, zip(*spelled, strict=True))
            gold = [value for value, iri in zip(values, iris, strict=True) if iri in solution.members]
            fields = {"answer_type": SET, "gold": gold, "options": values, "spellings": spellings, "stated": []}
            return fields, [question.atom(iri) for iri in iris]
        labels = ["true", "false", "unknown"][: len(self.puzzle.facts)]
        return {
            "answer_type": TERNARY if len(labels) == 3 else BOOLEAN,
            "gold": [{ENTAILED: "true", REFUTED: "false"}.get(solution.evidence, labels[-1])],
            "options": labels,
            "spellings": [label.upper() for label in labels],
            "stated": labels[-1:],
        }, [*claims_of(self.puzzle), None]
