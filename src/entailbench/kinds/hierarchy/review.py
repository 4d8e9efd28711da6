"""The review queue: the facts on which models disagree with the graph, with the likely causes first."""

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

DISPUTED = 0.5  # A fact is disputed if this share of the votes is against the graph.
RESAMPLES = 1000
QUEUE = tables.schema(
    **dict.fromkeys(["suite", *Fact._fields, "subject_label", "object_label", "verdict"], TEXT),
    **{"top": INT, "holds": FLAG, "deduced": FLAG, "disagreements": INT, "rate": FLOAT, "dissenters": TEXTS},
)


@dataclass
class Entry:
    fact: Fact
    item: dict[Any, Any]
    votes: dict[str, tuple[int, int]] = field(default_factory=dict)  # Yeses and noes, by model and mode.
    blame: list[tuple[str, str]] = field(default_factory=list)  # The proof's disputed edges, or else all its edges.
    explained: bool = False  # Whether the fact is deduced through a disputed edge.

    @property
    def votes_against(self) -> dict[str, int]:
        return {voter: no if self.item["holds"] else yes for voter, (yes, no) in self.votes.items()}

    @property
    def disagreements(self) -> int:
        return sum(self.votes_against.values())

    @property
    def rate(self) -> float:
        return self.disagreements / max(sum(map(sum, self.votes.values())), 1)

    @property
    def dissenters(self) -> list[str]:
        return [voter for voter, count in self.votes_against.items() if count > sum(self.votes[voter]) / 2]

    @property
    def verdict(self) -> str:
        if not self.dissenters:
            return "scattered errors"
        if len(self.dissenters) < len(self.votes):
            return "some models disagree"
        models = {voter.split(" (")[0] for voter in self.votes}
        return "every model disputes the graph" if len(models) > 1 else "the only model that answered disagrees"


def review_queue(votes: pd.DataFrame) -> list[Entry]:
    """Returns the facts with any vote against the graph. Disputed edges precede the facts deduced through them."""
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
    disputes_caused: Counter[tuple[str, str]] = Counter()
    for fact, entry in entries.items():
        steps = list(pairwise(entry.item["path"]))
        entry.blame = [step for step in steps if step in disputed] or steps
        entry.explained = len(steps) > 1 and not disputed.isdisjoint(steps)
        if entry.explained and (fact.subject, fact.object) in disputed:
            disputes_caused.update(entry.blame)

    def rank(entry: Entry) -> tuple[object, ...]:
        is_cause = entry.rate >= DISPUTED and not entry.explained
        return (not is_cause, -entry.rate, -disputes_caused[entry.fact.subject, entry.fact.object], entry.fact)

    return sorted((entry for entry in entries.values() if entry.disagreements), key=rank)


def top_share(queue: Sequence[Entry], top: int) -> dict[str, float]:
    """Returns the share of all disagreements that fall on the `top` facts, with a bootstrap interval over facts."""

    def share_of_top(counts: np.ndarray) -> float:
        return float(np.sort(counts)[-top:].sum() / counts.sum())

    counts, rng = np.array([entry.disagreements for entry in queue]), np.random.default_rng(0)
    resampled = [share_of_top(rng.choice(counts, len(counts))) for _ in range(RESAMPLES)]
    low, high = np.quantile(resampled, [0.025, 0.975])
    value = share_of_top(counts)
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
            row += [
                end.replace(ENTITY, "https://www.wikidata.org/wiki/") if end.startswith("http") else "" for end in ends
            ]
            rows.append(row + [count for voter in voters for count in entry.votes.get(voter, ("", ""))])
    return rows


def queue_rows(suite: str, queue: Sequence[Entry], top: int) -> Iterator[Row]:
    """Yields the suite's rows of `queue.parquet`, from which the report shows the queue."""
    for entry in queue:
        row = {"suite": suite, "top": top, **entry.fact._asdict(), "deduced": len(entry.item["links"]) > 1}
        row |= {name: entry.item[name] for name in ("subject_label", "object_label", "holds")}
        yield row | {name: getattr(entry, name) for name in ("disagreements", "rate", "verdict", "dissenters")}
