"""Draws a generated suite's groups. Each depends only on the suite's name and seed, its skill, level and number."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import cached_property
from itertools import product

from entailbench.core import seeds
from entailbench.core.errors import LeftOut, NoItems, UserError, suggestion
from entailbench.core.funnel import Funnel
from entailbench.core.item import Item
from entailbench.core.part import Name
from entailbench.core.splits import Splits
from entailbench.kinds.generated.cases import search_world
from entailbench.kinds.generated.config import SKILLS, Settings
from entailbench.kinds.generated.drawn import drawn_world
from entailbench.kinds.generated.problems import GeneratedItem, MirrorGroup
from entailbench.kinds.generated.puzzle import Puzzle, Unsupported
from entailbench.kinds.generated.searches import FAMILIES
from entailbench.kinds.generated.structures import Allotment
from entailbench.kinds.stages.job import Job
from entailbench.kinds.stages.problems import Problems, Worded
from entailbench.sources.files import SourceFile
from entailbench.wording.templates import templates_named

DRAW_ATTEMPTS = 3
SPLIT_ATTEMPTS = 12  # For each whole share of a split: the groups that are drawn to find one that belongs to it.
SAMPLED_LEVELS, SAMPLED_GROUPS = (1, 2, 3), 4  # The groups of each skill whose structures are allotted first.


class Ladder:
    def __init__(self, name: str, suite: Settings, seed: int, files: Sequence[SourceFile]) -> None:
        self._name, self._suite, self._seed, self._worlds = name, suite, seed, None
        self._templates = templates_named("generated")
        self._splits, self._reached = Splits(suite.splits, seed), dict[tuple[str, int], bool]()
        if files:
            from entailbench.kinds.generated.worlds import Worlds  # Only a source needs Java.

            self._worlds = Worlds(files, suite)

    @property
    def source_has_links(self) -> bool:
        return bool(self._worlds and self._worlds.has_links)

    def _group(self, skill: str, level: int, *key: object, name: str | None = None) -> MirrorGroup:
        """Builds the group that the `key` names. Raises Unsupported if the source's TBox cannot give it."""
        identity = seeds.digest("generated", self._name if name is None else name, self._seed, skill, level, key)
        rng = seeds.generator(identity)
        if self._worlds:
            world = self._worlds.world(skill, level, rng)
        else:
            world = search_world(level, rng) if skill == "cases" else drawn_world(skill, 2**level, rng)
        group_id = f"{self._name}/level{level}/{skill}-{identity[:16]}"
        puzzle = Puzzle(world, self._suite.form(skill), rng)
        return MirrorGroup(puzzle, group_id, skill, level, self._suite, self._templates, rng)

    @cached_property
    def _allotment(self) -> Allotment:
        """Each structure's split. It does not depend on the suite's name, skills or levels, so suites can share it."""
        samples = [list(FAMILIES)]
        for skill in (skill for skill in SKILLS if skill != "cases"):
            samples.append([])
            with suppress(Unsupported):
                for level, number in product(SAMPLED_LEVELS, range(SAMPLED_GROUPS)):
                    samples[-1].append(self._group(skill, level, number, name="").structure)
        return Allotment(self._splits, self._seed, samples)

    def _split_of(self, group: MirrorGroup) -> str | None:
        if self._suite.split_by == "structure":
            return self._allotment.of(group.structure)
        return self._splits.of(group.puzzle.query.subject or group.puzzle.world.candidates[0])

    def _group_in(self, split: str | None, skill: str, level: int, *key: object) -> MirrorGroup:
        """Returns a group of the split, if one is named. If the skill has none at this level, it returns another."""
        attempts = round(SPLIT_ATTEMPTS / self._splits.share(split)) if split else 1
        for attempt in range(attempts):
            group = self._group(skill, level, *key, *([split, attempt] if split else []))
            if not split or self._split_of(group) == split:
                break
        return group

    def worded(self, level: int, counts: Funnel, names: dict[Name, None]) -> Iterator[Worded]:
        """Yields the level's problems, and meanwhile fills in `counts` and `names`."""
        suite, unsupported = self._suite, []
        if self._worlds:
            self._worlds.count_left_out(counts)
        if suite.skills_left_out:
            counts.note("skills that the task cannot ask", list(map(": ".join, suite.skills_left_out.items())))
        for skill in suite.wanted_skills:
            made = 0
            try:
                for number in range(suite.group_count(skill)):
                    due = self._splits.in_turn(number) if suite.split_by == "structure" else None
                    group = self._group_in(due, skill, level, number)
                    yield from group.worded(suite.settings, self._split_of(group))
                    names.update(dict.fromkeys(group.names(suite.settings)))
                    made += suite.group_size(skill)
            except Unsupported as reason:
                unsupported.append(f"{skill}, of which {made} were made: {reason}" if made else f"{skill}: {reason}")
            counts.count(f"{skill} questions, all checked", made)
        counts.warn(f"skills that the source cannot support at level {level}", unsupported)

    def describe(self) -> str:
        """Says which levels of which skills the source gives. Raises NoItems if it gives none."""
        assert self._worlds
        skills = self._suite.wanted_skills
        reached = {skill: self.levels_reached(skill) for skill in self._worlds.usable_skills(skills)}
        if not any(reached.values()):
            raise NoItems("The source's rules give no problem at these `levels`. Try lower ones, or another source.")
        lines = [f"{skill}: levels {', '.join(map(str, levels)) or 'none'}" for skill, levels in reached.items()]
        return "\n      ".join([self._worlds.describe(skills), *lines])

    def reaches(self, skill: str, level: int) -> bool:
        """Says whether the source's TBox gives the first group of this skill and level."""
        if (skill, level) not in self._reached:
            try:
                self._reached[skill, level] = not self._worlds or bool(self._group(skill, level, 0, name=""))
            except Unsupported:
                self._reached[skill, level] = False
        return self._reached[skill, level]

    def levels_reached(self, skill: str) -> list[int]:
        """Returns the suite's levels that the source gives. It stops at the second in a row that fails."""
        found, failures = [], 0
        for level in sorted(self._suite.levels):
            failures = 0 if self.reaches(skill, level) else failures + 1
            found += [] if failures else [level]
            if failures == 2:
                break
        return found

    def draw(
        self,
        pose: Callable[[Worded], Item],
        seed: int,
        skill: str | None,
        level: int | None,
        setting: str | None,
        split: str | None = None,
    ) -> Item:
        """Returns an item that is in no part of the suite. What is not given is drawn from the suite's choices."""
        suite, rng = self._suite, seeds.generator("draw", self._name, self._seed, seed)
        setting = suite.settings[0] if setting is None else setting
        for what, value, known in [("skill", skill, SKILLS), ("setting", setting, ("natural", "formal", "abstract"))]:
            if value is not None and value not in known:
                raise UserError(f"draw: {value} is not a {what}{suggestion(str(value), known)}")
        if split is not None and split not in suite.split_names():
            raise UserError(f"draw: the suite has no split {split}. Add it to `splits`.")
        if level is not None and level < 1:
            raise UserError(f"draw: the level must be a whole number from 1 up, and not {level!r}.")
        usable = self._worlds.usable_skills(suite.wanted_skills) if self._worlds else suite.wanted_skills
        choices = list(product(usable if skill is None else [skill], suite.levels if level is None else [level]))
        rng.shuffle(choices)
        fault = "the source cannot support any skill and level that this allows"
        for choice in choices:
            refusal = suite.why_refused(*choice, [setting])
            if refusal:
                fault = refusal
            elif len(choices) == 1 or self.reaches(*choice):
                for attempt in range(DRAW_ATTEMPTS):  # A level that the source only just reaches fails for some seeds.
                    try:
                        group = self._group_in(split, *choice, "draw", seed, attempt)
                    except Unsupported as reason:
                        fault = f"the source cannot support {choice[0]} at level {choice[1]}: {reason}"
                        continue
                    if split in (None, self._split_of(group)):
                        try:
                            return pose(next(group.worded([setting], self._split_of(group))))
                        except LeftOut as reason:
                            fault = f"the source's problems do not suit `answers: {suite.answers}`, as {reason}"
                            continue
                    fault = (
                        f"{choice[0]} has no structure of the split {split} at level {choice[1]}; try a higher level"
                    )
                    break
        raise UserError(f"draw: {fault}.")


def generate(job: Job) -> Problems:
    """The stage that makes one level's problems."""
    ladder = Ladder(job["suite"], job.suite(Settings), job["seed"], job.sources())
    counts, names = Funnel(), dict[Name, None]()
    worded = ladder.worded(int(job["level"]), counts, names)
    return Problems(f"level{job['level']}", worded, names.keys(), counts, GeneratedItem)
