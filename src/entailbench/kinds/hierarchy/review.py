"""The review queue: the facts on which models disagree with the graph, with the likely causes first."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd

from entailbench.core.reply import model_label
from entailbench.kinds.hierarchy.curation import Curation
from entailbench.logic.theories.hierarchy import SUBCONCEPT, Link

DISPUTED = 0.5  # A fact is disputed if this share of the votes is against the graph.
RESAMPLES = 1000


@dataclass(eq=False)
class Entry:
    fact: Link
    item: dict[Any, Any]
    votes: dict[str, tuple[int, int]] = field(default_factory=dict)  # Yeses and noes, by model and mode.
    cause: "Entry | None" = None  # The disputed fact that this one follows from.
    follows: "list[Entry]" = field(default_factory=list)
    place: str = ""
    better_parent: str = ""
    decision: str = ""
    note: str = ""

    @property
    def blame(self) -> list[tuple[str, str]]:
        return list(pairwise(self.item["path"]))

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


def _cause(entry: Entry, disputed: Mapping[str, Sequence[Entry]], curation: Curation) -> Entry | None:
    """Returns the disputed fact of the source that explains this one. `disputed` has them by subject.

    That is the shortest one along a true fact's proof. A false fact that the models affirm is explained by a disputed
    edge that it reverses, or by one that may have put its subject in the wrong place.
    """
    fact, path = entry.fact, list(entry.item["path"])
    if entry.item["holds"]:
        at = {node: n for n, node in enumerate(path)}
        along = (one for node in path for one in disputed.get(node, ()) if one is not entry)
        spans = {one: at[one.fact.object] - at[one.fact.subject] for one in along if one.fact.object in at}
        return min((one for one in spans if spans[one] > 0), key=spans.__getitem__, default=None)
    if fact.predicate != SUBCONCEPT or entry.rate < DISPUTED:
        return None
    turned = [one for one in disputed.get(fact.object, ()) if one.fact.object == fact.subject]
    above = (one for node in curation.ancestors(fact.subject) for one in disputed.get(node, ()))
    return next(iter(turned), None) or next((one for one in above if len(one.item["links"]) == 1), None)


def _better_parent(entry: Entry, facts: Sequence[Entry], curation: Curation) -> str:
    """Names where the models would put the subject: a concept that they affirm, or else the next ancestor they do."""
    affirmed = [one for one in (*entry.follows, *facts) if not one.item["holds"] and one.rate > DISPUTED]
    if affirmed := [
        one for one in affirmed if one.fact.predicate == SUBCONCEPT and one.fact.object != entry.fact.subject
    ]:
        best = max(affirmed, key=lambda one: (one.fact.subject == entry.fact.subject, one.rate))
        return str(best.item["object_label"])
    granted = {one.fact.object: one for one in facts if one.item["holds"] and one.votes and one.rate < DISPUTED}
    nearest = next((node for node in curation.ancestors(entry.fact.object) if node in granted), None)
    return str(granted[nearest].item["object_label"]) if nearest else ""


def review_queue(votes: pd.DataFrame, curation: Curation) -> list[Entry]:
    """Returns the facts with any vote against the graph, the likely causes first. Each fact has its `cause`, if any."""
    entries: dict[Link, Entry] = {}
    # A fact recurs as a premise of many clusters. Each wording of it counts once.
    for row in votes.drop_duplicates(["model", "mode", "repeat", *Link._fields, "question"]).to_dict("records"):
        fact = Link(row["subject"], row["predicate"], row["object"])
        entry = entries.setdefault(fact, Entry(fact, row))
        if row["yes"] or row["no"]:
            voter = model_label(row["model"], row["mode"])
            yes, no = entry.votes.get(voter, (0, 0))
            entry.votes[voter] = (yes + row["yes"], no + row["no"])
    by_subject: dict[str, list[Entry]] = defaultdict(list)
    for fact in sorted(entries):
        by_subject[fact.subject].append(entries[fact])
    disputed = {
        subject: [one for one in own if one.item["holds"] and one.rate >= DISPUTED]
        for subject, own in by_subject.items()
    }
    queue = sorted((entry for entry in entries.values() if entry.disagreements), key=lambda e: (-e.rate, e.fact))
    causes = {entry: _cause(entry, disputed, curation) for entry in queue}
    for entry in queue:
        seen = [entry]
        while (cause := causes[seen[-1]]) and cause not in seen:
            seen.append(cause)
        if seen[1:] and not cause:
            entry.cause = seen[-1]
            seen[-1].follows.append(entry)
    for entry in queue:
        entry.place = curation.place(entry.item["path"])
        if decision := curation.decision(entry.fact.subject, entry.fact.object):
            entry.decision, entry.note = decision.verdict, decision.note
        if entry.fact.predicate == SUBCONCEPT and entry in disputed[entry.fact.subject] and not entry.cause:
            entry.better_parent = _better_parent(entry, by_subject[entry.fact.subject], curation)

    def rank(entry: Entry) -> tuple[object, ...]:
        return bool(entry.cause), -entry.rate, -sum(one.rate >= DISPUTED for one in entry.follows), entry.fact

    return sorted(queue, key=rank)


def top_share(queue: Sequence[Entry], top: int) -> dict[str, float]:
    """Returns the share of all disagreements that fall on the `top` facts, with a bootstrap interval over facts."""

    def share_of_top(counts: np.ndarray) -> float:
        return float(np.sort(counts)[-top:].sum() / counts.sum())

    counts, rng = np.array([entry.disagreements for entry in queue]), np.random.default_rng(0)
    resampled = [share_of_top(rng.choice(counts, len(counts))) for _ in range(RESAMPLES)]
    low, high = np.quantile(resampled, [0.025, 0.975])
    value = share_of_top(counts)
    return {"value": value, "low": min(low, value), "high": max(high, value), "n": len(queue), "groups": len(queue)}
