"""The review queue: the facts on which models disagree with the graph, with root causes first."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd

from entailbench.core.reply import model_label
from entailbench.kinds.hierarchy.clusters import Fact
from entailbench.kinds.hierarchy.statements import ENTITY
from entailbench.results import tables
from entailbench.results.tables import FLAG, FLOAT, INT, TEXT, TEXTS, Row

DISPUTED = 0.5
RESAMPLES = 1000
ALL_MODELS, SOME_MODELS, ONE_MODEL, NOISE = (
    "every model disputes the graph",
    "some models disagree",
    "the only model that answered disagrees",
    "scattered errors",
)
QUEUE = tables.schema(
    **dict.fromkeys(["suite", *Fact._fields, "subject_label", "object_label", "verdict"], TEXT),
    **{"top": INT, "holds": FLAG, "deduced": FLAG, "disagreements": INT, "rate": FLOAT, "dissenters": TEXTS},
)


@dataclass
class Entry:
    fact: Fact
    item: dict[Any, Any]
    votes: dict[str, tuple[int, int]] = field(default_factory=dict)  # Each voter's yeses and noes.
    blame: list[tuple[str, str]] = field(default_factory=list)
    explained: bool = False

    @property
    def against(self) -> dict[str, int]:
        return {voter: no if self.item["holds"] else yes for voter, (yes, no) in self.votes.items()}

    @property
    def disagreements(self) -> int:
        return sum(self.against.values())

    @property
    def rate(self) -> float:
        return self.disagreements / max(sum(map(sum, self.votes.values())), 1)

    @property
    def dissenters(self) -> list[str]:
        return [voter for voter, count in self.against.items() if count > sum(self.votes[voter]) / 2]

    @property
    def verdict(self) -> str:
        if not self.dissenters:
            return NOISE
        if len(self.dissenters) < len(self.votes):
            return SOME_MODELS
        return ALL_MODELS if len({voter.split(" (")[0] for voter in self.votes}) > 1 else ONE_MODEL


def review_queue(votes: pd.DataFrame) -> list[Entry]:
    """A wrong edge spoils all that is deduced through it, so such facts go after the disputed edge itself."""
    entries: dict[Fact, Entry] = {}
    # A fact recurs as a premise of many clusters. Each wording of it counts once.
    for row in votes.drop_duplicates(["model", "mode", "repeat", *Fact._fields, "question"]).to_dict("records"):
        fact = Fact(row["subject"], row["predicate"], row["object"])
        entry = entries.setdefault(fact, Entry(fact, row))
        if row["yes"] or row["no"]:
            voter = model_label(row["model"], row["mode"])
            yes, no = entry.votes.get(voter, (0, 0))
            entry.votes[voter] = (yes + row["yes"], no + row["no"])
    disputed = {(fact.subject, fact.object) for fact, e in entries.items() if e.item["holds"] and e.rate >= DISPUTED}
    harm: Counter[tuple[str, str]] = Counter()
    for fact, entry in entries.items():
        steps = list(pairwise(entry.item["path"]))
        entry.blame = [step for step in steps if step in disputed] or steps
        entry.explained = len(steps) > 1 and not disputed.isdisjoint(steps)
        if entry.explained and (fact.subject, fact.object) in disputed:
            harm.update(entry.blame)

    def rank(entry: Entry) -> tuple[object, ...]:
        is_cause = entry.rate >= DISPUTED and not entry.explained
        return (not is_cause, -entry.rate, -harm[entry.fact.subject, entry.fact.object], entry.fact)

    return sorted((entry for entry in entries.values() if entry.disagreements), key=rank)


def top_share(queue: Sequence[Entry], top: int) -> dict[str, float]:
    """The share of all disagreements that the `top` facts hold, with a bootstrap interval over the facts."""

    def held(counts: np.ndarray) -> float:
        return float(np.sort(counts)[-top:].sum() / counts.sum())

    counts, rng = np.array([entry.disagreements for entry in queue]), np.random.default_rng(0)
    low, high = np.quantile([held(rng.choice(counts, len(counts))) for _ in range(RESAMPLES)], [0.025, 0.975])
    value = held(counts)
    return {"value": value, "low": min(low, value), "high": max(high, value), "n": len(queue), "groups": len(queue)}


def review_sheet(queues: dict[str, list[Entry]]) -> list[Sequence[object]]:
    """Returns the header and rows of `review.csv`."""
    voters = sorted({voter for queue in queues.values() for entry in queue for voter in entry.votes})
    header = ["suite", "rank", *Fact._fields, "subject_label", "object_label", "graph_says", "links", "verdict"]
    header += ["dissenters", "disagreement_rate", "disagreement_share", "blame", "subject_url", "object_url"]
    rows: list[Sequence[object]] = [header + [f"{voter}: {vote}" for voter in voters for vote in ("yes", "no")]]
    for suite, queue in queues.items():
        total = sum(entry.disagreements for entry in queue)
        for rank, entry in enumerate(queue, 1):
            item, ends = entry.item, (entry.fact.subject, entry.fact.object)
            row = [suite, rank, *entry.fact, item["subject_label"], item["object_label"]]
            row += ["yes" if item["holds"] else "no", " ".join(item["links"]), entry.verdict]
            row += [", ".join(entry.dissenters), round(entry.rate, 4), round(entry.disagreements / total, 6)]
            row += ["; ".join(f"{a} > {b}" for a, b in entry.blame)]
            row += [end.replace(ENTITY, "https://www.wikidata.org/wiki/") * end.startswith("http") for end in ends]
            rows.append(row + [count for voter in voters for count in entry.votes.get(voter, ("", ""))])
    return rows


def queue_rows(suite: str, queue: Sequence[Entry], top: int) -> Iterator[Row]:
    """Yields the suite's rows of `queue.parquet`, from which the report shows the queue."""
    for entry in queue:
        about = {name: entry.item[name] for name in ("subject_label", "object_label", "holds")}
        votes = {name: getattr(entry, name) for name in ("disagreements", "rate", "verdict", "dissenters")}
        yield {
            "suite": suite,
            "top": top,
            **entry.fact._asdict(),
            **about,
            "deduced": len(entry.item["links"]) > 1,
            **votes,
        }
