"""The config keys of a rules suite."""

from typing import Annotated, Literal, Self, get_args

from pydantic import BeforeValidator, model_validator

from entailbench.core.item import DECISION, INQUIRY
from entailbench.kinds.config import ProblemSuite
from entailbench.validation.sections import Count, Download, Several, Source, as_list, retired, with_folders

Setting = Literal["closed_book", "open_book", "abstract"]
Family = Literal[
    "atomic", "multi_hop", "analogy", "counterfactual", "bias", "dialogue", "compositional", "decision", "inquiry"
]
PAPER_FAMILIES: list[Family] = list(get_args(Family)[:-2])
SUFFIXES, SHEET_SUFFIXES = (".yaml", ".yml"), (".csv", ".tsv", ".xlsx", ".xlsm", ".xls")
RuleFiles = Annotated[Several[Source], with_folders(*SUFFIXES, ".dmn", ".csv", ".xlsx")]
CLOSED, ABSTRACT = "closed_book", "abstract"
USUAL_ROUNDS = 60  # Each round gives a dialogue, and two questions of every other family.
MOST_TURNS = 6
MIRRORED_PAIR = 6  # A pair gives four mirrors, and two questions for the closed book.
USUAL_DECISIONS = 600


class Settings(ProblemSuite):
    kind: Literal["rules"]
    source: RuleFiles
    """A rule base or a policy: YAML files, decision tables (.csv, .xlsx, .dmn), or a folder of them."""
    sample: Count | None = None
    """The most questions. A dialogue's turns each count."""
    settings: Several[Setting] | None = None
    """By default all three, but a policy has no closed book."""
    families: Several[Family] = PAPER_FAMILIES
    """A policy has `decision` and, if it is listed, `inquiry`.

    A derivation, a missing fact or a repair has by default the families that ask about one fact.
    """
    text: Source | None = None
    """A file with the policy in its owner's words, which the open-book setting then shows."""
    result_columns: Annotated[list[str], BeforeValidator(as_list)] = []
    """The columns of a spreadsheet that are results. By default, the last of each table."""
    hit_policy: Literal["unique", "first", "collect", "sum", "min", "max", "count"] | None = None
    """What a spreadsheet gives where several rows apply. By default, rows that disagree are refused."""
    decimal_mark: Literal["point", "comma"] | None = None
    """Needed only if a spreadsheet's figures do not show it."""
    tables_as: Literal["table", "sentences"] = "table"
    """How the prompt shows a decision table."""
    mirrors: bool = True
    """Where the rules are shown, questions come in groups of four that share their words and differ in answer.

    The default is false if another key needs unmirrored questions.
    """
    explain_labels: Annotated[Literal[True], retired(False, "prompts that say what YES and NO mean")] = True
    stable: Annotated[Literal[True], retired(False, "draws that a small edit changes little")] = True

    source_keys = ("source", "text")

    @model_validator(mode="after")
    def _check_mirrors(self) -> Self:
        if "mirrors" not in self.model_fields_set:
            settings = self.settings_for(is_policy=False)
            lacks_dialogues = (
                "families" in self.model_fields_set and "dialogue" in self.families and CLOSED not in settings
            )
            is_too_few = (self.sample or MIRRORED_PAIR) < (MIRRORED_PAIR if CLOSED in settings else MIRRORED_PAIR - 2)
            needs_pairs = settings == [CLOSED] or self.families == ["dialogue"] or lacks_dialogues or is_too_few
            object.__setattr__(self, "mirrors", not needs_pairs)
        if self.mirrors and self.settings == [CLOSED]:
            raise ValueError("has `mirrors`, which change the rules that are shown; add open_book to `settings`")
        if self.text and self.settings and "open_book" not in self.settings:
            raise ValueError("has `text`, which only the open book shows; add open_book to `settings`")
        if self.mirrors and self.families == ["dialogue"]:
            raise ValueError("has `mirrors`, and dialogues cannot be mirrored; remove it, or add another family")
        return self

    def lacks(self) -> dict[str, str]:
        """Only reading the source shows whether it has candidates."""
        if self.settings == [CLOSED] or self.families == ["dialogue"]:
            return {"statements": "it needs the setting open_book or abstract, and a family besides dialogue"}
        return {}

    def settings_for(self, is_policy: bool) -> list[str]:
        """A model cannot know a private policy, or cite rules that it is not shown. Those have no closed book."""
        has_closed_book = not (is_policy or self.is_stepwise)
        return list(self.settings or [one for one in get_args(Setting) if one != CLOSED or has_closed_book])

    def source_files(self) -> list[str | Download]:
        return [*self.source, *([self.text] if self.text else [])]

    def parts(self) -> dict[str, int]:
        usual = USUAL_ROUNDS * sum(MOST_TURNS if family == "dialogue" else 2 for family in self.families)
        of_policy = sum(family in (DECISION, INQUIRY) for family in self.families)
        usual = USUAL_DECISIONS if of_policy else usual * (2 if self.mirrors else 1)
        return {"all": (self.sample or usual) * max(1, of_policy) * len(self.settings_for(False))}
