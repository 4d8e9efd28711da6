"""The declaration of one stage. A Snakemake rule and a `Build` both run a stage from this alone."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from entailbench.kinds.config import Suite

Wildcards = Mapping[str, str]
Paths = str | Sequence[str] | Callable[[Any, Wildcards], Sequence[str]]  # A function takes the suite's config.
SUITE = "results/suites/{suite}"
SOURCES = f"{SUITE}/sources.parquet"


@dataclass(frozen=True)
class Stage:
    """`function` is the dotted name, within `kinds`, of a function that takes a Job. Its rule has the same name.

    Paths have wildcards, as in Snakemake. `keys` are the suite's config keys that it reads, and may include `seed`.
    `wording` names its files in resources/prompts/, and `values` gives it any further parameters. A stage that has
    `part_outputs` returns its part, and does not write those four tables itself.
    """

    function: str
    inputs: Mapping[str, Paths]
    outputs: Mapping[str, str]
    keys: Sequence[str] = ()
    wording: Sequence[str] = ()
    values: Callable[[Any, Wildcards], Mapping[str, Any]] = field(default=lambda suite, wildcards: {})

    def input_files(self, suite: Suite, wildcards: Wildcards) -> dict[str, list[str]]:
        files = {}
        for name, paths in self.inputs.items():
            patterns = paths(suite, wildcards) if callable(paths) else [paths] if isinstance(paths, str) else paths
            files[name] = [pattern.format_map(wildcards) for pattern in patterns]
        return files

    def parameters(self, suite: Suite, seed: int, wildcards: Wildcards) -> dict[str, Any]:
        """Returns all that decides the stage's result, beside its files and its code."""
        keys = suite.for_job(wildcards).model_dump(include=set(self.keys))
        return {"keys": keys, **({"seed": seed} if "seed" in self.keys else {}), **self.values(suite, wildcards)}


def part_outputs(part: str) -> dict[str, str]:
    tables = {"item_table": "items", "prompts": "prompts", "names": "names", "funnel": "funnel"}
    return {name: f"{SUITE}/{part}/{table}.parquet" for name, table in tables.items()}


def auxiliary_replies(purpose: str, models: Sequence[str]) -> list[str]:
    """Returns the tables of replies to prompts that help to build or diagnose a suite. Only the workflow asks them."""
    return [f"{SUITE}/steps/{purpose}/{model}-0.replies.parquet" for model in models]


def retrieving(output: str, files: Callable[[Any], Sequence[Any]]) -> Stage:
    """Returns the stage that copies some of a suite's source `files` into the table `output`."""

    def values(suite: Suite, wildcards: Wildcards) -> dict[str, Any]:
        return {"entries": [entry if isinstance(entry, str) else entry.model_dump() for entry in files(suite)]}

    return Stage("stages.retrieve.retrieve", {}, {"sources": output}, ["encoding"], values=values)


RETRIEVE = retrieving(SOURCES, lambda suite: suite.source_files())
