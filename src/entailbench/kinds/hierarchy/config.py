"""The config keys of a hierarchy suite."""

import re
from builtins import property as computed
from pathlib import Path
from typing import Annotated, Literal, Self, get_args

from pydantic import BeforeValidator, Discriminator, Field, Tag, model_validator

from entailbench.kinds.config import ProblemSuite
from entailbench.validation.sections import Amount, Count, Download, Section, Several, Share, Source, Url, as_list

TABLE_FILE = re.compile(r"\.(csv|tsv|tab|txt|xlsx?|md|markdown)$", re.I)
TREE_FILE = re.compile(r"\.(json|ya?ml)$", re.I)
Family = Literal["edge", "inverse", "negative", "transitivity", "inheritance"]
# YAML reads a name such as 1001 or 2020-01-01 as a number or a date, so this turns it back into text.
Text = Annotated[str, BeforeValidator(lambda value: value if isinstance(value, bool | list | dict) else str(value))]
Names = Annotated[list[str], BeforeValidator(as_list)]


class Endpoint(Section):
    sparql: Url
    contact: Annotated[str, Field(pattern=r"^[ -~]+$")]
    """An e-mail address or URL. Wikidata refuses clients that give none."""
    timeout_seconds: Amount = 70.0


class Columns(Section):
    child: Text | None = None
    parent: Several[Text] | None = None
    label: Text | None = None
    path: Text | None = None
    code: Text | None = None
    tiers: Annotated[list[Text], Field(min_length=2)] | None = None
    children: Text | None = None
    """In JSON or YAML, the key under which a record holds its children."""
    ignore: Several[Text] | None = None
    """Columns that hold no concept and no link, whatever they look like."""


def _one_or_many(value: object) -> object:
    return value[0] if isinstance(value, list) and len(value) == 1 else value


def _source_tag(value: object) -> str:
    is_endpoint = isinstance(value, Endpoint) or (isinstance(value, dict) and bool({"sparql", "contact"} & set(value)))
    return "<endpoint>" if is_endpoint else "<files>"


class Settings(ProblemSuite):
    kind: Literal["hierarchy"]
    source: Annotated[
        Annotated[Endpoint, Tag("<endpoint>")] | Annotated[Several[Source], Tag("<files>")], Discriminator(_source_tag)
    ]
    top: Annotated[
        Annotated[Text | None, Tag("<one>")] | Annotated[Several[Text], Tag("<list>")],
        Discriminator(lambda value: "<list>" if isinstance(value, list) else "<one>"),
        BeforeValidator(_one_or_many),
    ] = None
    property: Text | None = None
    property_label: Text | None = None
    own_values: Literal["add", "replace"] | None = None
    leaves: Annotated[
        Annotated[Literal["all"], Tag("<all>")]
        | Annotated[Count, Tag("<count>")]
        | Annotated[Several[Text], Tag("<list>")],
        Discriminator(lambda v: "<all>" if v == "all" else "<count>" if str(v).lstrip("-").isdecimal() else "<list>"),
    ] = "all"
    links: Several[Literal["subclass", "instance"]] = ["subclass", "instance"]
    language: Annotated[str, Field(pattern=r"^[a-z]{2,3}(-[a-z0-9]+)*$")] = "en"
    layout: Literal["parents", "paths", "tiers", "codes", "outline"] | None = None
    columns: Columns = Columns()
    separator: str | None = None
    code_lengths: Several[Count] | None = None
    """For codes that are padded with zeros: how many digits count at each level, such as `[2, 3, 4]`."""
    relation: Literal["kind_of", "filed_under", "part_of"] | None = None
    """What a link means. By default it is what the source says, and `filed_under` if the source does not say."""
    negatives: Literal["random", "near"] = "near"
    families: Several[Family] = list(get_args(Family))
    decisions: Names = []
    refresh: Text | None = None
    sample: Count | None = None
    max_chain: Count = 100
    """A taxonomy with more levels is refused."""
    reasoner_seconds: Amount = 20.0
    """About how long HermiT may take to confirm one no of an OWL source."""
    paraphrases: Annotated[Count, Field(ge=4, le=6)] = 4
    proposers: Names = []
    judges: Names = []
    agreement: Annotated[Share, Field(gt=0)] = 1.0
    review_top: Count = 100
    with_facts: bool = False
    label_only: bool = False
    """A question asks for YES or NO alone, with no confidence or count of steps. Replies are shorter."""

    @model_validator(mode="after")
    def _check_combinations(self) -> Self:
        if isinstance(self.source, Endpoint):
            for name in [*(self.tops or [""]), *(self.leaves if isinstance(self.leaves, list) else [])]:
                if not re.fullmatch(r"Q\d+", name):
                    raise ValueError("reads an endpoint, so `top` and any listed `leaves` must be ids such as Q188451")
            if self.property and not re.fullmatch(r"P\d+", self.property):
                raise ValueError("reads an endpoint, so `property` must be an id such as P3095")
        if self.judges and not self.proposers:
            raise ValueError("has `judges` and no `proposers`; add them")
        if inside := [
            name for name in self.decisions if Path(name).resolve().is_relative_to(Path("results").resolve())
        ]:
            raise ValueError(f"has {inside[0]} in `decisions`, but runs write over results/; move the file out of it")
        return self

    @computed
    def tops(self) -> list[str]:
        return self.top if isinstance(self.top, list) else [self.top] if self.top else []

    @computed
    def chosen_layout(self) -> str | None:
        """The layout that `layout` names, or that a key of `columns` implies."""
        named = {"paths": self.columns.path, "tiers": self.columns.tiers, "codes": self.columns.code}
        named["parents"] = self.columns.parent or self.columns.child
        return self.layout or next((layout for layout, column in named.items() if column), None)

    def lacks(self) -> dict[str, str]:
        return super().lacks() | {
            "statements": "a hierarchy is asked from the model's own knowledge, and shows no statements",
            "refutations": "a hierarchy only lacks a link, and never denies one",
        }

    def parts(self) -> dict[str, int]:
        return {"all": self.sample or 1}  # With no `sample`, the size is unknown, and the part is one shard.

    def source_files(self) -> list[str | Download]:
        return [] if isinstance(self.source, Endpoint) else self.source

    def source_tables(self) -> list[str]:
        return ["work/snapshot" if isinstance(self.source, Endpoint) else "sources"]

    def helper_models(self) -> dict[str, str]:
        return dict.fromkeys([*self.proposers, *self.judges], "a proposer or judge")

    def planned_parts(self) -> list[str]:
        return ["draft" if self.proposers else "all"]

    def unplanned(self) -> str | None:
        notes = []
        if self.proposers:
            notes.append("is counted in the built-in wording, without up to 24 requests per template and judge")
        if self.with_facts:
            notes.append("will ask about half as many again for `with_facts`")
        return ", and ".join(notes) or None
