"""The config keys of an imported suite."""

import re
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import Field, model_validator

from entailbench.core.item import ALL
from entailbench.kinds.config import Suite
from entailbench.results.manifests import CARRIED_KEYS, MANIFEST, Manifest, read_manifest
from entailbench.validation.sections import Amount, Count, Download, LocalFile, Several, Source, files_in, with_folders

EXPORT = "entailbench"  # The format of what `snakemake export` writes.
_SUFFIXES = {"chaosbench": (".jsonl", ".json"), "orbench": (".csv",), EXPORT: (".parquet", ".json")}


def part_of(name: str) -> str:
    """Returns a result file's part, such as "2hop", from its name or its folder's. Its rows always claim 1 hop."""
    found = re.findall(r"(?<!\d)([1-9])[-_ ]?hop", "/".join(name.split("/")[-2:]), re.I)
    return f"{found[-1]}hop" if found else ALL


class Settings(Suite):
    kind: Literal["imported"]
    format: Literal["chaosbench", "orbench", "entailbench"]
    source: Several[Source]
    """Files of the release, or a folder of them."""
    sample: Count | None = None
    """The most items in a part. Whole dialogues, or roots, are taken."""
    rules: Annotated[list[LocalFile], Field(min_length=1), with_folders(".yaml", ".yml")] = Field(
        ["resources/chaos"], validate_default=True
    )
    """For `chaosbench`: the rule base against which a release's truth tables are checked."""
    ontology: Several[Source] | None = None
    """For `orbench`: the ontology against which the published answers are certified."""

    adaptive: bool = False
    """For an export with levels: each model is asked in rounds. By default it is as in the suite that was exported."""
    interval_width: Amount = 1.0
    """With `adaptive`: a skill's rounds end when the 95% interval of its breaking level spans this many levels."""

    source_keys = ("source", "ontology")

    @model_validator(mode="before")
    @classmethod
    def _expand_folders(cls, raw: dict[str, Any]) -> dict[str, Any]:
        suffixes = _SUFFIXES.get(str(raw.get("format")), sum(_SUFFIXES.values(), ()))
        return raw | {"source": files_in(raw["source"], suffixes)} if "source" in raw else raw

    @model_validator(mode="after")
    def _reject_unused_key(self) -> Self:
        for key, user in [("rules", "chaosbench"), ("ontology", "orbench")]:
            if key in self.model_fields_set and self.format != user:
                raise ValueError(f"has `{key}`, which the format {self.format} does not use; remove it")
        if self.splits:
            raise ValueError("has `splits`, but an imported suite keeps those that it came with; remove it")
        if self.format == EXPORT:
            manifest = self.manifest()
            for key, value in ({"version": manifest.version} | manifest.keys).items():
                if key in CARRIED_KEYS and key not in self.model_fields_set:
                    object.__setattr__(self, key, value)
        if self.adaptive and not self.has_levels:
            raise ValueError("has `adaptive`, which needs the export of a generated suite; remove it")
        return self

    def manifest(self) -> Manifest:
        """Reads an export's own account of itself. Its parts must be known before any job runs."""
        found = [Path(one) for one in self.source if isinstance(one, str) and Path(one).name == MANIFEST]
        if len(found) != 1:
            raise ValueError(f"needs as its `source` the folder of one export, which has a file {MANIFEST}")
        return read_manifest(str(found[0]), found[0].read_bytes())

    def split_names(self) -> list[str]:
        return list(self.manifest().splits) if self.format == EXPORT else []

    @property
    def has_levels(self) -> bool:
        return self.format == EXPORT and self.manifest().has_levels

    @property
    def adaptive_width(self) -> float | None:
        return self.interval_width if self.adaptive else None

    @property
    def has_foreign_gold(self) -> bool:
        return self.format != EXPORT

    @property
    def is_recorded(self) -> bool:
        return self.format == "orbench"

    @property
    def needs_java(self) -> bool:
        return bool(self.ontology)

    def parts(self) -> dict[str, int]:
        if self.format == EXPORT:
            return {part: min(size, self.sample or size) for part, size in self.manifest().parts.items()}
        names = [entry.url if isinstance(entry, Download) else entry for entry in self.source]
        parts = sorted({part_of(name) for name in names}) if self.is_recorded else [ALL]
        return dict.fromkeys(parts, self.sample or 1)  # With no `sample`, the size is unknown, and a part is one shard.

    def source_tables(self) -> list[str]:
        return ["sources", "ontology"] if self.ontology else ["sources"]

    def unplanned(self) -> str | None:
        return "brings recorded replies and has no prompts, so no model is asked" if self.is_recorded else None
