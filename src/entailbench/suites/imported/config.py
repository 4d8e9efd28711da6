"""The config keys of an imported suite."""

from typing import Annotated, Literal

from pydantic import Field

from entailbench.config.base import Count, LocalFile, Several, Source, Suite, with_folders


class Settings(Suite):
    kind: Literal["imported"]
    format: Literal["chaosbench"]
    source: Annotated[Several[Source], with_folders(".jsonl", ".json")]
    """Files of the release, or a folder of them."""
    sample: Count | None = None
    """The most items. Whole dialogues are taken."""
    rules: Annotated[list[LocalFile], Field(min_length=1), with_folders(".yaml", ".yml")] = Field(
        ["resources/chaos"], validate_default=True
    )
    """The rule base against which a release's truth tables are checked."""

    def parts(self) -> dict[str, int]:
        return {"all": self.sample or 1}  # With no `sample`, the size is unknown, and the part is one shard.
