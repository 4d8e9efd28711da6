"""The entailments of one hop count, arranged for drawing questions from."""

from collections import defaultdict
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

import numpy as np
import numpy.typing as npt
import pandas as pd

from entailbench import tables
from entailbench.suites.ontology.owl.ontology import Ontology, Subgraph
from entailbench.suites.ontology.owl.terms import INDIVIDUAL, TYPE, Fact
from entailbench.suites.ontology.wording.names import natural_names

BINS = 3
SMALLEST_ANSWER_SET = 2
Pools = dict[str, dict[str, list[int]]]  # Row numbers by stratum and relation.


@dataclass(frozen=True)
class Scene:
    """One root's subgraph with all that follows from it. `rows` gives each fact's row number."""

    subgraph: Subgraph
    rows: dict[Fact, int]
    links: frozenset[tuple[str, str]]


def relation(fact: Fact) -> str:
    """What a fact says of its individuals: a property, or a class."""
    return fact.object if fact.predicate == TYPE else fact.predicate


def _bins(values: "pd.Series[int]") -> "pd.Series[int]":
    edges: npt.ArrayLike = np.quantile(values, np.arange(1, BINS) / BINS, method="lower") if len(values) else []
    return pd.Series(np.searchsorted(np.unique(edges), values) + 1, index=values.index)


class Catalogue:
    def __init__(self, ontology: Ontology, entailments: Path, hops: int) -> None:
        self._ontology, self._hops = ontology, hops
        names = ["root", "subject", "predicate", "object"]
        columns = [*names, "asserted", "depth", "complexity"]
        self.frame: pd.DataFrame = tables.read_table(entailments, columns, read_dictionary=names).to_pandas()
        self._justifications = tables.read_table(entailments, ["justifications"])["justifications"]
        self._text = {name: self.frame[name].to_numpy(dtype=object) for name in names}
        self._rows = self.frame.groupby("root", observed=True).indices
        sizes = {root: len(ontology.assertions_around(str(root), hops)) for root in self._rows}
        self.frame["size"] = [sizes[root] for root in self._text["root"]]
        memberships = self.frame[self.frame["predicate"] == TYPE].drop_duplicates(["subject", "object"])
        classes: dict[str, set[str]] = defaultdict(set)
        for subject, target in zip(memberships["subject"], memberships["object"], strict=True):
            classes[subject].add(target)
        # What an individual is in any subgraph. It stands in for what a reader can guess from its name.
        self.sorts = {member: " ".join(sorted(classes[member])) for member in ontology.individuals}
        self.names = {e.value: name for e, name in natural_names(ontology).items() if e.kind == INDIVIDUAL}
        self.predicates = sorted(set(self._text["predicate"]) - {TYPE})
        self.scene = lru_cache(maxsize=600)(self._scene)

    def root(self, row: int) -> str:
        return str(self._text["root"][row])

    def fact(self, row: int) -> Fact:
        return Fact(self._text["subject"][row], self._text["predicate"][row], self._text["object"][row])

    def proof(self, row: int) -> list[int]:
        return list(self._justifications[row][0].as_py())

    def hardest(self, column: str, rows: list[int]) -> int:
        return int(self.frame[column].to_numpy()[rows].max())

    def pools(self, is_open: bool, asserted: bool) -> Pools:
        """An open question is represented by its first row, and is as hard as its hardest member."""
        frame = self.frame.assign(row=np.arange(len(self.frame)))
        if is_open:
            frame = frame.groupby(["root", "subject", "predicate"], observed=True).agg(
                row=("row", "min"),
                members=("row", "size"),
                asserted=("asserted", "all"),
                complexity=("complexity", "max"),
                size=("size", "max"),
            )
            frame = frame[frame["members"] >= SMALLEST_ANSWER_SET].sort_values("row")
        frame = frame[frame["asserted"] == asserted]
        pools: Pools = defaultdict(lambda: defaultdict(list))
        for row, complexity, size in zip(frame["row"], _bins(frame["complexity"]), _bins(frame["size"]), strict=True):
            fact = self.fact(row)
            pools[f"c{0 if asserted else complexity}s{size}"][fact.predicate if is_open else relation(fact)].append(row)
        return pools

    def _scene(self, root: str) -> Scene:
        subgraph = self._ontology.subgraph(root, self._hops)
        links = frozenset((fact.subject, fact.object) for fact in self._ontology.stated(subgraph))
        return Scene(subgraph, {self.fact(row): int(row) for row in self._rows[root]}, links)
