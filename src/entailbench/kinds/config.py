"""The config keys that all kinds share. Each kind has a subclass with its own."""

from typing import Any, ClassVar

from entailbench.core.item import ALL
from entailbench.validation.sections import Download, Section


class Suite(Section):
    kind: Any
    enabled: bool = True
    """False leaves the suite out of runs."""
    license: str | None = None
    """The source's licence, for exports. Hugging Face's ids, such as `cc-by-4.0`, are best."""
    credit: str | None = None
    """Who made the source, for exports and the report."""
    source_keys: ClassVar[tuple[str, ...]] = ("source",)  # Provenance records these keys by their checksums.

    @property
    def is_recorded(self) -> bool:
        """Whether the suite brings recorded replies, in place of prompts. Only baselines are then asked."""
        return False

    @property
    def needs_java(self) -> bool:
        return False

    def parts(self) -> dict[str, int]:
        """Returns each part's name, with the most items that it can have. A part of unknown size has 1."""
        return {ALL: 1}

    def source_files(self) -> list[str | Download]:
        """Returns the files that the key `source` names, if the kind has that key."""
        source = getattr(self, "source", None) or []
        return source if isinstance(source, list) else [source]

    def source_tables(self) -> list[str]:
        """Names the tables under results/suites/SUITE/ that give the name and checksum of each source."""
        return ["sources"]

    def helper_models(self) -> dict[str, str]:
        """Returns the entries of `models` that help to word the suite, each with its role."""
        return {}

    def planned_parts(self) -> list[str]:
        """Returns the parts that `plan` counts. Building them must make no call to a model."""
        return list(self.parts())

    def unplanned(self) -> str | None:
        """Describes the requests that `plan` cannot count, as the end of a sentence that starts with the suite."""
        return None
