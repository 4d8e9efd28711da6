"""The entailments of one hop count, arranged for drawing questions from."""

from collections import defaultdict
from dataclasses import dataclass
from functools import lru_cache
from itertools import count, takewhile

import numpy as np
import numpy.typing as npt
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from entailbench.logic.owl.ontology import Ontology, Subgraph, stated
from entailbench.logic.owl.terms import CLASS, INDIVIDUAL, SUBCLASS, TYPE, Fact
from entailbench.wording.names import natural_names

BINS = 3
SMALLEST_ANSWER_SET = 2
ROOTS_KEPT, FACTS_KEPT = 600, 1_000_000  # As many RootFacts are cached as the larger of these allows.
Pools = dict[str, dict[str, npt.NDArray[np.int64]]]  # Row numbers by stratum and relation.
_NAMES = ["root", "subject", "predicate", "object"]
_CLASSES = ""  # All subsumptions share the RootFacts with this key, as their context is the TBox.


@dataclass(frozen=True)
class RootFacts:
    """One root's subgraph with all that follows from it."""

    subgraph: Subgraph
    facts: frozenset[tuple[str, ...]]
    links: frozenset[tuple[str, str]]
    predicates: frozenset[str]


def _bins(values: "pd.Series[int]") -> npt.NDArray[np.int64]:
    """Returns each value's quantile bin, numbered from 1 to at most BINS."""
    edges: npt.ArrayLike = np.quantile(values, np.arange(1, BINS) / BINS, method="lower") if len(values) else []
    return np.searchsorted(np.unique(edges), values) + 1


class Catalogue:
    def __init__(self, ontology: Ontology, entailments: pa.Table, hops: int, min_depth: int = 0) -> None:
        self._ontology, self._hops, self._min_depth = ontology, hops, min_depth
        columns = [*_NAMES, "asserted", "universal", "depth", "complexity"]
        self.frame: pd.DataFrame = entailments.select(columns).to_pandas(categories=_NAMES)
        self._justifications = entailments["justifications"]
        self._text = {name: self._column(name) for name in _NAMES}
        self._numbers = {name: self.frame[name].to_numpy() for name in ("depth", "complexity")}
        self._is_class = (self.frame["predicate"] == SUBCLASS).to_numpy()
        self._rows = self.frame.groupby(np.where(self._is_class, _CLASSES, self._text["root"])).indices
        sizes = np.zeros(len(self.frame), dtype=int)
        for root, rows in self._rows.items():
            sizes[rows] = len(ontology.assertions_around(str(root), hops))
        self.frame["size"] = sizes
        # The classes that each subject has in any subgraph. They stand in for what a reader can guess from its name.
        self.classes: dict[str, set[str]] = defaultdict(set)
        memberships = self.frame[self.frame["predicate"].isin([TYPE, SUBCLASS])].drop_duplicates(["subject", "object"])
        for row in memberships.index:
            self.classes[self._text["subject"][row]].add(self._text["object"][row])
        self.class_lists = defaultdict(str, {member: " ".join(sorted(own)) for member, own in self.classes.items()})
        self.names = {e.value: name for e, name in natural_names(ontology).items() if e.kind in (INDIVIDUAL, CLASS)}
        self.predicates = sorted(set(self.frame["predicate"].unique()) - {TYPE, SUBCLASS})
        self.subclasses = sorted(set(self._text["subject"][self._is_class]))
        roots_kept = max(ROOTS_KEPT, FACTS_KEPT * len(self._rows) // (len(self.frame) + 1))
        self._cached_root_facts = lru_cache(roots_kept)(self._root_facts)

    def _column(self, name: str) -> npt.NDArray[np.object_]:
        """Returns a column as an array in which equal texts are one object, to save memory."""
        column = self.frame[name].astype("category").cat
        return np.asarray(column.categories.to_numpy(dtype=object)[column.codes.to_numpy()])

    def root(self, row: int) -> str:
        return str(self._text["root"][row])

    def root_facts(self, row: int) -> RootFacts:
        return self._cached_root_facts(_CLASSES if self._is_class[row] else self.root(row))

    def fact(self, row: int) -> Fact:
        return Fact(self._text["subject"][row], self._text["predicate"][row], self._text["object"][row])

    def rows_of_open_question(self, row: int) -> list[int]:
        """Returns the rows with the same root, subject and predicate as this one. The table keeps them adjacent."""

        def is_alike(other: int) -> bool:
            return 0 <= other < len(self.frame) and all(self._text[n][other] == self._text[n][row] for n in _NAMES[:3])

        return sorted([*takewhile(is_alike, count(row - 1, -1)), *takewhile(is_alike, count(row))])

    def proofs(self, row: int) -> list[list[int]]:
        return list(self._justifications[row].as_py())

    def highest(self, column: str, rows: list[int]) -> int:
        return int(self._numbers[column][rows].max())

    def pools(self, is_open: bool, asserted: bool) -> Pools:
        """Groups the rows that can be asked by stratum (bins of complexity and size), and then by relation.

        An open question is represented by its first row, and is as hard as its hardest member. A fact that holds of
        everything is not asked, and does not count towards an answer's size.
        """
        object_is_class = self.frame["predicate"].isin([TYPE, SUBCLASS])
        relations = np.where(object_is_class, self._text["object"], self._text["predicate"])
        frame = self.frame.assign(row=np.arange(len(self.frame)), fit=self._is_deep_enough())
        frame = frame.assign(asserted=frame["asserted"] & (not self._min_depth))[~frame["universal"]]
        if is_open:
            frame = frame.groupby(["root", "subject", "predicate"], observed=True).agg(
                row=("row", "min"),
                members=("row", "size"),
                asserted=("asserted", "all"),
                fit=("fit", "any"),
                complexity=("complexity", "max"),
                size=("size", "max"),
            )
            frame = frame[frame["members"] >= SMALLEST_ANSWER_SET].sort_values("row")
        frame = frame[(frame["asserted"] == asserted) & frame["fit"]]
        rows = frame["row"].to_numpy()
        complexities = np.zeros(len(rows), dtype=np.int64) if asserted else _bins(frame["complexity"])
        keys = {"complexity": complexities, "size": _bins(frame["size"])}
        table = pd.DataFrame(keys | {"relation": (self._text["predicate"] if is_open else relations)[rows]})
        pools: Pools = defaultdict(dict)
        for (complexity, size, relation), part in table.groupby(list(table)):
            pools[f"c{complexity}s{size}"][str(relation)] = rows[part.index]
        return pools

    def _is_deep_enough(self) -> npt.NDArray[np.bool_] | bool:
        """Says for each row whether its longest justification reaches `min_depth`. True stands for all rows."""
        if not self._min_depth or not len(self.frame):
            return True
        lengths = pc.list_value_length(pc.list_flatten(self._justifications)).to_numpy()
        longest = lengths[np.cumsum(pc.list_value_length(self._justifications).to_numpy()) - 1]
        return np.asarray(np.maximum(longest - 1, self.frame["depth"]) >= self._min_depth)

    def _root_facts(self, root: str) -> RootFacts:
        subgraph, rows = self._ontology.subgraph(root, self._hops), self._rows[root]
        links = frozenset(fact[::2] for fact in stated(self._ontology.terms(subgraph.assertions)))
        subjects, predicates, objects = (self._text[name][rows].tolist() for name in _NAMES[1:])
        facts = frozenset(zip(subjects, predicates, objects, strict=True))
        return RootFacts(subgraph, facts, links, frozenset(predicates))
