"""The config keys of an ontology suite."""

from typing import Annotated, Literal, Self

from pydantic import Discriminator, Field, Tag, model_validator

from entailbench.config.base import Amount, Count, Several, Share, Source, Suite

Sample = Annotated[
    Annotated[Count, Tag("<one>")] | Annotated[dict[Count, Count], Tag("<each>")],
    Discriminator(lambda value: "<each>" if isinstance(value, dict) else "<one>"),
]


class Settings(Suite):
    kind: Literal["ontology"]
    source: Several[Source]
    """A path, `{url, sha256}`, or a list of them. The files are merged."""
    hops: Several[Count] = [1, 2]
    """How far a context reaches from its root individual. Each count is a part of the suite."""
    sample: Sample = 1000
    """Questions per hop count: one number, or one for each count. Each question is asked in every setting."""
    settings: Several[Literal["natural", "formal", "abstract"]] = ["natural", "formal", "abstract"]
    answers: Literal["binary", "ternary"] = "binary"
    """`ternary` adds UNKNOWN, and keeps FALSE for what the context contradicts."""
    open_share: Share = 0.2
    """The share of questions that ask for a set."""
    asserted_share: Annotated[Share, Field(le=0.5)] = 0.1
    """The share of questions that are depth-0 controls: stated facts and their near misses."""
    justifications: Count = 5
    """The most justifications kept for an entailment."""
    reasoner_seconds: Amount = 30.0
    """The time limit of one HermiT test."""

    @model_validator(mode="after")
    def _every_hop_count_has_a_size(self) -> Self:
        if isinstance(self.sample, dict) and (missing := set(self.hops) - set(self.sample)):
            raise ValueError(f"has no `sample` for {min(missing)} hops; add one")
        return self

    def questions(self, hops: int) -> int:
        return self.sample[hops] if isinstance(self.sample, dict) else self.sample

    def parts(self) -> dict[str, int]:
        return {f"{hops}hop": self.questions(hops) * len(self.settings) for hops in self.hops}
