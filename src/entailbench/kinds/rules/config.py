"""The config keys of a rules suite."""

from typing import Annotated, Literal, get_args

from entailbench.kinds.config import Suite
from entailbench.validation.sections import Count, Several, Source, with_folders

Setting = Literal["closed_book", "open_book", "abstract"]
Family = Literal["atomic", "multi_hop", "analogy", "counterfactual", "bias", "dialogue", "compositional"]
SUFFIXES = (".yaml", ".yml")
RuleFiles = Annotated[Several[Source], with_folders(*SUFFIXES)]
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

    def parts(self) -> dict[str, int]:
        usual = USUAL_ROUNDS * sum(MOST_TURNS if family == "dialogue" else 2 for family in self.families)
        return {"all": (self.sample or usual) * len(self.settings)}
