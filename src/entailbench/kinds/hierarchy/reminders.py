"""`with_facts`: asks half of the clusters again, with the facts that the model got wrong in the other half."""

from collections import defaultdict
from collections.abc import Iterator

import pandas as pd

from entailbench.core import seeds
from entailbench.kinds.hierarchy.build import load_hierarchy
from entailbench.kinds.hierarchy.votes import VOTED_ON, votes_of
from entailbench.kinds.hierarchy.wording import Wording
from entailbench.kinds.stages.job import Job
from entailbench.logic.theories.hierarchy import Link
from entailbench.metrics.scores import read_counted
from entailbench.results import tables
from entailbench.results.parts import AUXILIARY
from entailbench.results.tables import Row
from entailbench.tasks.registry import BINARY
from entailbench.wording.templates import templates_named

MOST_MISSED_FACTS = 30


def reminder_prompts(wording: Wording, votes: pd.DataFrame, seed: int) -> Iterator[Row]:
    """Yields the held-out clusters' prompts, each with missed facts about its concepts. `votes` are one run's.

    Two clusters can share a fact, and a prompt never states one that its own cluster asks.
    """

    def sentences(rows: pd.DataFrame) -> list[str]:
        facts = map(Link, rows["subject"], rows["predicate"], rows["object"])
        return list(map(wording.statement, facts, rows["holds"]))

    is_held_out = votes["group_id"].map(lambda group: seeds.digest("held out", seed, group) < "8").astype(bool)
    missed: dict[str, set[str]] = defaultdict(set)
    wrong = votes[~is_held_out & (votes["score"] < 1)]
    for sentence, *ends in zip(sentences(wrong), wrong["subject"], wrong["object"], strict=True):
        for concept in ends:
            missed[concept].add(sentence)
    for _, cluster in votes[is_held_out].groupby("group_id"):
        concepts = {*cluster["subject"], *cluster["object"]}
        # A concept near the top is in most facts, so the other concepts' facts come first.
        near = [fact for c in sorted(concepts, key=lambda c: (len(missed[c]), c)) for fact in sorted(missed[c])]
        asked = set(sentences(cluster))
        facts = sorted([fact for fact in dict.fromkeys(near) if fact not in asked][:MOST_MISSED_FACTS])
        for item_id, question in zip(cluster["item_id"], cluster["question"], strict=True):
            yield {"item_id": item_id, **BINARY.asking_fields(wording.frame(facts), "", question)}


def remind(job: Job) -> None:
    votes = votes_of(tables.read_frame(job.input("item_table"), VOTED_ON), read_counted(job.input("scores")))
    votes = votes[(votes["mode"] == job["mode"]) & (votes["repeat"] == 0)]
    wording = Wording(load_hierarchy(job), templates_named("hierarchy"), (), job["keys"]["label_only"])
    tables.write(job.output("table"), AUXILIARY, reminder_prompts(wording, votes, job["seed"]))
