"""The config keys of a rules suite."""

from typing import Annotated, Literal, Self, get_args

from pydantic import model_validator

from entailbench.kinds.config import Suite
from entailbench.validation.sections import Count, Download, Several, Source, with_folders

Setting = Literal["closed_book", "open_book", "abstract"]
Family = Literal["atomic", "multi_hop", "analogy", "counterfactual", "bias", "dialogue", "compositional", "decision"]
PAPER_FAMILIES: list[Family] = list(get_args(Family)[:-1])
SUFFIXES = (".yaml", ".yml")
RuleFiles = Annotated[Several[Source], with_folders(*SUFFIXES)]
CLOSED, ABSTRACT, DECISION = "closed_book", "abstract", "decision"
USUAL_ROUNDS = 60  # Each round gives a dialogue, and two questions of every other family.
MOST_TURNS = 6
USUAL_DECISIONS = 600


class Settings(Suite):
    kind: Literal["rules"]
    source: RuleFiles
    """A rule base: a YAML file, several, or a folder of them."""
    sample: Count | None = None
    """The most questions. A dialogue's turns each count."""
    settings: Several[Setting] = list(get_args(Setting))
    families: Several[Family] = PAPER_FAMILIES
    """A policy, which is a rule base with `outcomes`, has only `decision`."""
    answers: Literal["binary", "ternary", "proof"] = "binary"
    """`proof` asks for a proof or a counterexample. `ternary` lets some of a policy's cases lack a fact."""
    text: Source | None = None
    """A file with the policy in its owner's words, which the open-book setting then shows."""
    mirrors: bool = False
    """Where the rules are shown, questions come in groups of four that share their words and differ in answer."""
    explain_labels: bool | None = None
    """Each prompt says what YES and NO mean. By default it does if `mirrors` is set."""
    stable: bool = False
    """Questions and made-up names are drawn so that a small edit of the rule base changes few prompts."""

    source_keys = ("source", "text")

    @model_validator(mode="after")
    def _check_mirrors(self) -> Self:
        if self.mirrors and self.settings == [CLOSED]:
            raise ValueError("has `mirrors`, which change the rules that are shown; add open_book to `settings`")
        if self.answers == "proof" and (self.settings == [CLOSED] or self.families == ["dialogue"]):
            raise ValueError("has `answers: proof`, which needs open_book or abstract, and a family besides dialogue")
        if self.text and "open_book" not in self.settings:
            raise ValueError("has `text`, which only the open book shows; add open_book to `settings`")
        if self.mirrors and self.families == ["dialogue"]:
            raise ValueError("has `mirrors`, and dialogues cannot be mirrored; remove it, or add another family")
        return self

    def source_files(self) -> list[str | Download]:
        return [*self.source, *([self.text] if self.text else [])]

    def parts(self) -> dict[str, int]:
        usual = USUAL_ROUNDS * sum(MOST_TURNS if family == "dialogue" else 2 for family in self.families)
        usual = USUAL_DECISIONS if self.families == [DECISION] else usual
        return {"all": (self.sample or usual * (2 if self.mirrors else 1)) * len(self.settings)}
