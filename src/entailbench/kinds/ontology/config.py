"""The config keys of an ontology suite."""

import re
from collections.abc import Mapping
from typing import Annotated, Literal, Self, get_args

from pydantic import AfterValidator, BeforeValidator, Discriminator, Field, StrictBool, Tag, model_validator

from entailbench.core.item import DERIVATION
from entailbench.kinds.config import ProblemSuite
from entailbench.logic.owl.tags import ORDER as TAG_LETTERS
from entailbench.validation.sections import Amount, Count, Several, Share, Source, Whole, as_list, retired
from entailbench.wording.style import Style

_BY_HOPS = Discriminator(lambda value: "<each>" if isinstance(value, dict) else "<one>")
Sample = Annotated[Annotated[Count, Tag("<one>")] | Annotated[dict[Count, Count], Tag("<each>")], _BY_HOPS]
RootCount = Annotated[
    Annotated[Literal["all", "auto"], Tag("<word>")] | Annotated[Count, Tag("<number>")],
    Discriminator(lambda value: "<word>" if isinstance(value, str) else "<number>"),
]
Roots = Annotated[Annotated[RootCount, Tag("<one>")] | Annotated[dict[Count, RootCount], Tag("<each>")], _BY_HOPS]
Imports = Annotated[
    Annotated[StrictBool, Tag("<all>")] | Annotated[Several[str], Tag("<some>")],
    Discriminator(lambda value: "<all>" if isinstance(value, bool) else "<some>"),
]
Quota = Annotated[
    Annotated[Count, Tag("<one>")] | Annotated[dict[Annotated[Whole, Field(ge=0)], Count], Tag("<each>")], _BY_HOPS
]
Family = Literal["class_membership", "object_property", "subsumption", "existential", "disjointness", "threshold"]
PAPER_FAMILIES: list[Family] = list(get_args(Family)[:3])
MIRROR_DEPTH = 2
Language = Annotated[str, Field(pattern=r"^[A-Za-z]{2,8}(-\w+)*$")]


def _valid_regex(text: str) -> str:
    try:
        re.compile(text)
    except re.error as error:
        raise ValueError(f"has {text}, which is not a regular expression ({error}); write \\( for a bracket") from None
    return text


def _valid_tag(letter: str) -> str:
    if letter not in list(TAG_LETTERS):
        raise ValueError(f"has {letter}, which is not a tag; choose from {', '.join(TAG_LETTERS)}")
    return letter


def _valid_wording(text: str) -> str:
    text = " ".join(text.split())
    if not re.search(r"\w", text):
        raise ValueError("is empty; give a name, or remove it")
    if not re.search("[{}]", text):
        return text
    if sorted(re.findall(r"\{[^{}]*\}|[{}]", text)) != ["{object}", "{subject}"]:
        raise ValueError("must have {subject} and {object} once each, as in '{subject} was owned by {object}'")
    return text.rstrip(".")


class Settings(ProblemSuite):
    kind: Literal["ontology"]
    source: Several[Source]
    """A path, `{url, sha256}`, or a list of them. The files are merged."""
    ignore_imports: Imports = False
    """IRIs of imports that may be missing, or true for any."""
    ignore_axioms: Annotated[list[Annotated[str, AfterValidator(_valid_regex)]], BeforeValidator(as_list)] = []
    """Regular expressions. An axiom is left out if one is found in its functional syntax, with full IRIs."""
    keep: Annotated[list[Literal["swrl", "different_individuals"]], BeforeValidator(as_list)] = [
        "swrl",
        "different_individuals",
    ]
    """Sorts of axiom that contexts show. One that is not listed is left out."""
    max_chain: Count = 400
    """An ontology with a longer chain of subclasses is refused."""
    language: Language = "en"
    """The language of the labels that give names."""
    english: Annotated[Literal["fluent"], retired("plain", "the fluent wording")] = "fluent"
    names: dict[str, Annotated[str, AfterValidator(_valid_wording)]] = {}
    """Your own words for an entity, by IRI. A property may have a clause with `{subject}` and `{object}`."""
    about: Several[Literal["individuals", "classes"]] | None = None
    """What questions are about. By default individuals, and also classes if there are few individuals."""
    hops: Several[Count] = [1, 2]
    """How far a context reaches from its root individual. Each count is a part of the suite."""
    roots: Roots = "auto"
    """A seeded number of roots, `all`, or `auto`, which is all unless that is very many. Or one for each hop count."""
    sample: Sample = 1000
    """Questions per hop count: one number, or one for each count. Each question is asked in every setting."""
    settings: Several[Literal["natural", "formal", "abstract"]] = ["natural", "formal", "abstract"]
    open_share: Share = 0.2
    """The share of questions that ask for a set."""
    asserted_share: Annotated[Share, Field(le=0.5)] = 0.1
    """The share of questions that are depth-0 controls: stated facts and their near misses."""
    min_depth: Annotated[Whole, Field(ge=0)] = 0
    """No question is shallower. Assertions that give a shorter proof are taken out of its context."""
    max_depth: Annotated[Whole, Field(ge=0)] | None = None
    """No question is deeper."""
    per_depth: Quota | None = None
    """The most questions of each depth: one number, or one for each depth that is to be asked."""
    families: Several[Family] = list(get_args(Family))
    """The types of question."""
    tags: Several[Annotated[str, AfterValidator(_valid_tag)]] | None = None
    """Only facts whose proof has at least one of these tag letters are asked."""
    mirrors: bool = True
    """Questions come in groups of four, which share their words and differ in their answers.

    The default is false if another key needs unmirrored questions.
    """
    skip_true_in_source: bool = False
    """Leaves out a question that its context does not entail, if the whole source does."""
    noise: Annotated[Share, Field(le=1)] = 0.0
    """Gives each question a twin, with this many statements added for each one that the context has."""
    noise_kinds: Several[Literal["irrelevant", "misleading"]] = ["irrelevant", "misleading"]
    max_context_tokens: Annotated[Count, Field(ge=300)] = 32_000
    """A larger context is reduced to the proofs' axioms and seeded distractors."""
    class_context_tokens: Annotated[Count, Field(ge=300)] | None = 2000
    """The size to which the context of a question about classes is reduced, if its proofs fit."""
    verbalizer: str | None = None
    """An entry of `models` that rewords the natural setting."""
    reasoner: Literal["rules", "pellet"] = "rules"
    """What proposes the entailments. HermiT certifies either way."""
    justifications: Count = 5
    """The most justifications kept for an entailment."""
    reasoner_seconds: Amount = 30.0
    """About how long one test by HermiT may take, which sets a limit of steps. Also the limit for a call of Pellet."""
    shards: Annotated[Count, Field(le=1000)] = 2
    """The number of jobs that reason, and that certify, for each hop count."""

    @model_validator(mode="after")
    def _check_keys_agree(self) -> Self:
        if isinstance(self.sample, dict) and (missing := set(self.hops) - set(self.sample)):
            raise ValueError(f"has no `sample` for {min(missing)} hops; add one")
        if self.verbalizer and "natural" not in self.settings:
            raise ValueError("has a `verbalizer`, which words only the natural setting; add that to `settings`")
        if self.max_depth is not None and self.max_depth < self.min_depth:
            raise ValueError("has a `max_depth` below `min_depth`; raise it")
        if self.verbalizer and self.answers == DERIVATION:
            raise ValueError("has a `verbalizer`, in whose words a derivation's steps could not be read; remove it")
        for share in {"open_share", "asserted_share"} - self.model_fields_set if self.is_stepwise else ():
            object.__setattr__(self, share, 0.0)  # The task would leave those questions out.
        obstacle = self._obstacle_to_mirrors()
        if "mirrors" not in self.model_fields_set:
            object.__setattr__(self, "mirrors", not obstacle and not self._prefers_pairs())
        elif self.mirrors and obstacle:
            raise ValueError(obstacle)
        return self

    def _obstacle_to_mirrors(self) -> str | None:
        if self.max_depth is not None and self.max_depth < MIRROR_DEPTH:
            return f"has a `max_depth` below {MIRROR_DEPTH}, the least depth of a mirror; raise it"
        sizes = [self.question_count(hops) for hops in self.hops]
        sizes += self.per_depth.values() if isinstance(self.per_depth, dict) else [self.per_depth or 4]
        if min(sizes) < 4:
            return "has `mirrors`, which come in fours; raise `sample` and `per_depth` to 4 or more"
        if self.skip_true_in_source:
            return (
                "has `mirrors`, which ask facts of the source in contexts that lack them, so `skip_true_in_source` "
                "would leave nothing; remove one"
            )
        return None

    def _prefers_pairs(self) -> bool:
        """Says whether a key asks for questions that mirrors never are: controls, shallow ones, or sets of classes."""
        wants_controls = "asserted_share" in self.model_fields_set and self.asserted_share > 0
        wants_shallow = isinstance(self.per_depth, dict) and min(self.per_depth) < MIRROR_DEPTH
        is_about_classes = self.about == ["classes"] or self.families == ["subsumption"]
        return wants_controls or wants_shallow or (is_about_classes and self.open_share == 1)

    @property
    def min_depth_in_source(self) -> int:
        """The least depth of a fact before a mirror's mask adds 1."""
        return max(0, self.min_depth - 1) if self.mirrors else self.min_depth

    def quota(self, depth: int) -> int | None:
        """Returns the most questions of this depth, or None if there is no limit."""
        if self.max_depth is not None and depth > self.max_depth:
            return 0
        return self.per_depth.get(depth, 0) if isinstance(self.per_depth, dict) else self.per_depth

    @property
    def style(self) -> Style:
        return Style(self.language, self.names)

    @property
    def needs_java(self) -> bool:
        return True

    def question_count(self, hops: int) -> int:
        return self.sample[hops] if isinstance(self.sample, dict) else self.sample

    def root_count(self, hops: int) -> int | str:
        return self.roots.get(hops, "auto") if isinstance(self.roots, dict) else self.roots

    def parts(self) -> dict[str, int]:
        each = len(self.settings) * (2 if self.noise else 1)
        return {f"{hops}hop": self.question_count(hops) * each for hops in self.hops}

    def for_job(self, wildcards: Mapping[str, str]) -> Self:
        """Keeps only the job's hop count in `sample` and `roots`."""
        if "hops" not in wildcards:
            return self
        hops = int(wildcards["hops"])
        return self.model_copy(update={"sample": self.question_count(hops), "roots": self.root_count(hops)})

    def helper_models(self) -> dict[str, str]:
        return {self.verbalizer: "its verbalizer"} if self.verbalizer else {}

    def planned_parts(self) -> list[str]:
        return [f"{part}draft" if self.verbalizer else part for part in self.parts()]

    def unplanned(self) -> str | None:
        note = "is counted in the built-in wording, without the verbalizer's one request for each different sentence"
        return note if self.verbalizer else None
