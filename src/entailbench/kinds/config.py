"""The config keys that all kinds share. Each kind has a subclass with its own."""

from collections.abc import Mapping
from typing import Annotated, Any, ClassVar, Literal, Self

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from entailbench.core.item import ALL, STEPWISE, TERNARY
from entailbench.validation.sections import Download, Section, Several, Share

SplitName = Literal["train", "dev", "test"]


def _check_shares(shares: dict[SplitName, float]) -> dict[SplitName, float]:
    if abs(sum(shares.values()) - 1) > 1e-6 or "test" not in shares:
        raise ValueError("needs a share for test, and shares that add up to 1, as in {train: 0.8, test: 0.2}")
    return shares


def _as_version(value: object) -> object:
    if isinstance(value, float):
        raise ValueError("is a number, in which 1.10 and 1.1 are the same; put it in quotes")
    return str(value) if isinstance(value, int) else value


def _check_encoding(name: str) -> str:
    try:
        "a".encode(name)
    except (LookupError, ValueError):
        raise ValueError("is not a known encoding; write one such as utf-8, cp1251 or shift_jis") from None
    return name


class Suite(Section):
    kind: Any
    enabled: bool = True
    """False leaves the suite out of runs."""
    encoding: Annotated[str, AfterValidator(_check_encoding)] | None = None
    """The encoding of the source's text files, such as `cp1251` or `shift_jis`."""
    license: str | None = None
    """The source's licence, for exports. Hugging Face's ids, such as `cc-by-4.0`, are best."""
    credit: str | None = None
    """Who made the source, for exports and the report."""
    splits: Annotated[dict[SplitName, Annotated[Share, Field(gt=0)]], AfterValidator(_check_shares)] | None = None
    """The share of the subjects in each split, such as `{train: 0.8, dev: 0.1, test: 0.1}`."""
    asked_splits: Several[SplitName] | None = None
    """The splits that models are asked. By default they are asked all."""
    version: Annotated[str | None, BeforeValidator(_as_version)] = None
    """The version that an export states."""
    publish_seed: bool = False
    """True puts the seed on the export's card. Anyone can then build the items again, held-out ones too."""
    source_keys: ClassVar[tuple[str, ...]] = ("source",)  # Provenance records these keys by their checksums.

    @model_validator(mode="after")
    def _check_asked_splits(self) -> Self:
        if missing := set(self.asked_splits or ()).difference(self.split_names()):
            raise ValueError(f"has {min(missing)} in `asked_splits`, but no such split; add it to `splits`")
        return self

    def split_names(self) -> list[str]:
        return list(self.splits or ())

    @property
    def has_levels(self) -> bool:
        """Whether the items have a `level` and a `chance`, from which each model's breaking level is found."""
        return False

    @property
    def adaptive_width(self) -> float | None:
        """If models are asked in rounds: the width, in levels, at which a breaking level's interval will do."""
        return None

    @property
    def is_recorded(self) -> bool:
        """Whether the suite brings recorded replies, in place of prompts. Only baselines are then asked."""
        return False

    @property
    def has_foreign_gold(self) -> bool:
        """Whether the gold was published elsewhere, so that the audit can hold it against the items' `evidence`."""
        return False

    @property
    def needs_java(self) -> bool:
        return False

    def parts(self) -> dict[str, int]:
        """Returns each part's name, with the most items that it can have. A part of unknown size has 1."""
        return {ALL: 1}

    def for_job(self, wildcards: Mapping[str, str]) -> Self:
        """Returns the config without what does not bear on one job, so that a change to that does not run it again."""
        return self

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


class ProblemSuite(Suite):
    """A suite whose kind yields problems, which any task may then ask."""

    answers: Annotated[
        str, Field(json_schema_extra={"anyOf": [{"enum": ["binary", "ternary", "choice", "proof", *STEPWISE]}, {}]})
    ] = "binary"
    """The task: `binary`, `ternary`, which adds UNKNOWN, `choice`, `proof`, `derivation`, `missing` or `repair`.

    Another package may add more.
    """

    @property
    def is_ternary(self) -> bool:
        return self.answers == TERNARY

    @property
    def is_stepwise(self) -> bool:
        """Whether the task needs a fact about named individuals that follows by single steps."""
        return self.answers in STEPWISE

    def lacks(self) -> dict[str, str]:
        """Returns what some task may need, and this suite cannot give, each with the reason and the fix.

        `statements` are shown, and settle each answer. `refutations` tell a false fact from one that is left open.
        `candidates` are names, of which a fact follows for just one.
        """
        return {"candidates": "only a generated suite has candidates to choose among; use binary"}
