"""The config keys of a generated suite."""

from collections.abc import Sequence
from typing import Annotated, Literal, Self, get_args

from pydantic import Field, model_validator

from entailbench.core.item import BOOLEAN, CHOICE, DERIVATION, MISSING_FACT, PROOF, REPAIR, SET, TERNARY
from entailbench.kinds.config import ProblemSuite
from entailbench.kinds.generated.limits import why_too_large
from entailbench.validation.sections import Amount, Count, Several, Source

Skill = Literal["chain", "closure", "cases", "counting", "unnamed"]
SKILLS: tuple[str, ...] = get_args(Skill)
GROUP_SIZES = {BOOLEAN: 4, TERNARY: 9, CHOICE: 5, SET: 4, REPAIR: 5}
_FORMS = {TERNARY: TERNARY, REPAIR: REPAIR} | dict.fromkeys([CHOICE, PROOF, DERIVATION, MISSING_FACT], CHOICE)
_NOT_STEPWISE = {"closure": "its answer is a set", "cases": "its proof is a case split"}


class Settings(ProblemSuite):
    kind: Literal["generated"]
    source: Several[Source] | None = None
    """An ontology whose TBox gives the rules. Without one, every problem has rules of its own."""
    ignore_imports: bool = False
    """True lets the source's imports be missing."""
    skills: Several[Skill] | None = None
    """By default, all that the source allows."""
    levels: Several[Count] = list(range(1, 11))
    """Level L takes about 2^L units of work. Each level is a part of the suite."""
    sample: Count = 40
    """Questions for each skill and level. It is rounded down to whole groups of mirrors, but at least one."""
    settings: Several[Literal["natural", "formal", "abstract"]] = ["natural", "formal", "abstract"]
    split_by: Literal["subject", "structure"] = "subject"
    """With `splits`: `structure` keeps each structure of proof, and each family of search, in one split."""
    label_only: bool = False
    """A yes/no or choice question asks for its answer alone, with no confidence or count of steps."""
    adaptive: bool = False
    """Each model is asked in rounds, and only what is needed to find its breaking level."""
    interval_width: Amount = 1.0
    """With `adaptive`: a skill's rounds end when the 95% interval of its breaking level spans this many levels."""
    mirrors: Literal[True] = True
    """Generated questions always come in groups of mirrors."""
    max_context_tokens: Annotated[Count, Field(ge=300)] = 100_000
    """A level whose contexts would be longer is refused."""
    reasoner_seconds: Amount = 30.0
    """A level whose groups would each take longer to build is refused. With a source, it also limits HermiT."""

    @model_validator(mode="after")
    def _check_levels(self) -> Self:
        if self.label_only and self.answers not in ("binary", CHOICE):
            raise ValueError(f"cannot have `label_only` with `answers: {self.answers}`; remove one")
        if self.split_by == "structure" and not self.splits:
            raise ValueError("has `split_by: structure`, but no `splits`; add them, as in {train: 0.8, test: 0.2}")
        if not self.wanted_skills:
            skill, why = next(iter(self.skills_left_out.items()))
            raise ValueError(f"cannot ask {skill} with `answers: {self.answers}`, as {why}; add chain to `skills`")
        for skill in self.wanted_skills:
            if reason := self.why_refused(skill, max(self.levels), self.settings):
                raise ValueError(f"has a level that is too high: {reason}")
        return self

    def why_refused(self, skill: str, level: int, settings: Sequence[str]) -> str | None:
        if reason := self.why_not_asked(skill):
            return f"{skill} cannot be asked with `answers: {self.answers}`, as {reason}"
        limits = self.max_context_tokens, self.reasoner_seconds
        return why_too_large("source" if self.source else skill, level, settings, *limits)

    @property
    def wanted_skills(self) -> list[str]:
        return [skill for skill in self.skills or SKILLS if skill not in self.skills_left_out]

    @property
    def skills_left_out(self) -> dict[str, str]:
        """Those of the `skills` that the task cannot ask, each with the reason."""
        return {skill: reason for skill in self.skills or SKILLS if (reason := self.why_not_asked(skill))}

    def why_not_asked(self, skill: str) -> str | None:
        if (self.answers, skill) == (DERIVATION, "unnamed"):
            return "its steps are about individuals that have no name"
        return _NOT_STEPWISE.get(skill) if self.is_stepwise else None

    def lacks(self) -> dict[str, str]:
        return {"refutations": "the worlds of a `source` give no refuted questions; remove one"} if self.source else {}

    @property
    def needs_java(self) -> bool:
        return bool(self.source)

    @property
    def has_levels(self) -> bool:
        return True

    @property
    def adaptive_width(self) -> float | None:
        return self.interval_width if self.adaptive else None

    def unplanned(self) -> str | None:
        note = "is adaptive: this counts every item that an unfinished search could still ask, and most will not be"
        return note if self.adaptive else None

    def form(self, skill: str) -> str:
        """Returns the `answer_type` of the skill's problems, before a task such as `proof` poses them."""
        if (self.answers, skill) == (PROOF, "cases"):  # A no has a short counterexample.
            return BOOLEAN
        return SET if skill == "closure" else _FORMS.get(self.answers, BOOLEAN)

    def group_size(self, skill: str) -> int:
        return GROUP_SIZES[self.form(skill)]

    def group_count(self, skill: str) -> int:
        return max(1, self.sample // self.group_size(skill))

    def parts(self) -> dict[str, int]:
        questions = sum(self.group_count(skill) * self.group_size(skill) for skill in self.wanted_skills)
        return {f"level{level}": questions * len(self.settings) for level in self.levels}
