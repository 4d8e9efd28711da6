"""Draws a generated suite's groups. Each depends only on the seed, its skill, its level and its number."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial

from entailbench.core import seeds
from entailbench.core.errors import UserError, suggestion
from entailbench.core.funnel import Funnel
from entailbench.core.item import PROOF
from entailbench.core.part import Name, Part
from entailbench.core.splits import Splits
from entailbench.kinds.generated.cases import cases_puzzle
from entailbench.kinds.generated.config import SKILLS, Settings
from entailbench.kinds.generated.items import GeneratedItem, Group
from entailbench.kinds.generated.puzzle import Unsupported
from entailbench.kinds.generated.walks import walk_puzzle
from entailbench.sources.files import SourceFile
from entailbench.wording.templates import Templates


class Ladder:
    def __init__(self, name: str, suite: Settings, seed: int, files: Sequence[SourceFile], wording: Templates) -> None:
        self._name, self._suite, self._seed, self._templates, self._worlds = name, suite, seed, wording, None
        self._splits = Splits(suite.splits, seed)
        if files:
            from entailbench.kinds.generated.worlds import Worlds  # Only a source needs Java.

            self._worlds = Worlds(files, suite)

    def _group(self, skill: str, level: int, *key: object) -> Group:
        """Builds the group that the `key` names. Raises Unsupported if the source's TBox cannot give it."""
        outcomes = 3 if self._suite.group_size(skill) == 9 else 2
        rng = seeds.generator(identity := seeds.digest("generated", self._seed, skill, level, outcomes, key))
        if self._worlds:
            puzzle = self._worlds.puzzle(skill, level, rng)
        else:
            puzzle = (cases_puzzle if skill == "cases" else partial(walk_puzzle, skill))(level, outcomes, rng)
        group_id = f"{self._name}/level{level}/{skill}-{identity[:16]}"
        return Group(puzzle, group_id, skill, level, self._templates, rng, self._suite.label_only)

    def part(self, level: int) -> Part:
        counts, names = Funnel(), dict[Name, None]()
        items = self._splits.counted(self._items(level, counts, names), counts)
        return Part(f"level{level}", items, names.keys(), counts, GeneratedItem)

    def _items(self, level: int, counts: Funnel, names: dict[Name, None]) -> Iterator[GeneratedItem]:
        """Yields the level's items, and meanwhile fills in `counts` and `names`."""
        suite, unsupported = self._suite, []
        if self._worlds:
            self._worlds.count_left_out(counts)
        for skill in suite.wanted_skills:
            made = 0
            try:
                for number in range(suite.group_count(skill)):
                    group = self._group(skill, level, number)
                    items, question = group.items(suite.settings, suite.answers == PROOF), group.puzzle.question
                    split = self._splits.of(question.subject or f"{skill} {level} {number}")
                    yield from (replace(item, split=split) for item in items) if split else items
                    names.update(dict.fromkeys(group.names(suite.settings)))
                    made += suite.group_size(skill)
            except Unsupported as reason:
                unsupported.append(f"{skill}, of which {made} were made: {reason}" if made else f"{skill}: {reason}")
            counts.count(f"{skill} questions, all checked", made)
        counts.warn(f"skills that the source cannot support at level {level}", unsupported)

    def draw(self, seed: int, skill: str | None, level: int | None, setting: str | None) -> GeneratedItem:
        """Returns an item that is in no part of the suite. What is not given is drawn from the suite's own values."""
        suite, rng = self._suite, seeds.generator("draw", self._seed, seed)
        usable = self._worlds.usable_skills(suite.wanted_skills) if self._worlds else suite.wanted_skills
        drawn = rng.choice(usable), rng.choice(suite.levels)
        skill, level = drawn[0] if skill is None else skill, drawn[1] if level is None else level
        setting = suite.settings[0] if setting is None else setting
        for what, value, known in [("skill", skill, SKILLS), ("setting", setting, ("natural", "formal", "abstract"))]:
            if value not in known:
                raise UserError(f"draw: {value} is not a {what}{suggestion(str(value), known)}")
        if level < 1:
            raise UserError(f"draw: the level must be a whole number from 1 up, and not {level!r}.")
        if reason := suite.why_refused(skill, level):
            raise UserError(f"draw: {reason}.")
        try:
            group = self._group(skill, level, "draw", seed)
        except Unsupported as reason:
            raise UserError(f"draw: the source cannot support {skill} at level {level}: {reason}.") from None
        return next(group.items([setting], suite.answers == PROOF, 1))
