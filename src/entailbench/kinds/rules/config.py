"""The config keys of a rules suite."""

from typing import Annotated, Literal, Self, get_args

from pydantic import model_validator

from entailbench.kinds.config import Suite
from entailbench.validation.sections import Count, Several, Source, with_folders

Setting = Literal["closed_book", "open_book", "abstract"]
Family = Literal["atomic", "multi_hop", "analogy", "counterfactual", "bias", "dialogue", "compositional"]
SUFFIXES = (".yaml", ".yml")
RuleFiles = Annotated[Several[Source], with_folders(*SUFFIXES)]
CLOSED, ABSTRACT = "closed_book", "abstract"
USUAL_ROUNDS = 60  # Each round gives a dialogue, and two questions of every other family.
MOST_TURNS = 6


class Settings(Suite):
    kind: Literal["rules"]
    source: RuleFiles
    """A rule base: a YAML file, several, or a folder of them."""
    sample: Count | None = None
    """The most questions. A dialogue's turns each count."""
    settings: Several[Setting] = list(get_args(Setting))
    families: Several[Family] = list(get_args(Family))
    answers: Literal["binary", "proof"] = "binary"
    """`proof` asks for a proof or a counterexample, in single questions that show the rules."""
    mirrors: bool = False
    """Where the rules are shown, questions come in groups of four that share their words and differ in answer."""
    explain_labels: bool | None = None
    """Each prompt says what YES and NO mean. By default it does if `mirrors` is set."""

    @model_validator(mode="after")
    def _check_mirrors(self) -> Self:
        if self.mirrors and self.settings == [CLOSED]:
            raise ValueError("has `mirrors`, which change the rules that are shown; add open_book to `settings`")
        if self.answers == "proof" and (self.settings == [CLOSED] or self.families == ["dialogue"]):
            raise ValueError("has `answers: proof`, which needs open_book or abstract, and a family besides dialogue")
        if self.mirrors and self.families == ["dialogue"]:
            raise ValueError("has `mirrors`, and dialogues cannot be mirrored; remove it, or add another family")
        return self

    def parts(self) -> dict[str, int]:
        usual = USUAL_ROUNDS * sum(MOST_TURNS if family == "dialogue" else 2 for family in self.families)
        return {"all": (self.sample or usual * (2 if self.mirrors else 1)) * len(self.settings)}
