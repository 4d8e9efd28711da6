"""Finds where each model contradicts itself or the rules, and the fewest changed answers that would mend that."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cache

import pandas as pd
import pyarrow as pa

from entailbench.core.item import MIRRORED
from entailbench.kinds.rules.commitments import CONTRADICTION, VIOLATION, Answer, Commitments
from entailbench.kinds.rules.question import Form
from entailbench.kinds.rules.repair import fewest_flips
from entailbench.logic.sat.formulas import shown
from entailbench.logic.sat.rulebase import RuleBase
from entailbench.metrics.cells import estimate_by_cell
from entailbench.results import tables
from entailbench.results.tables import FLOAT, INT, TEXT, TEXTS, Row

_RUN = {"suite": TEXT, "model": TEXT, "mode": TEXT, "setting": TEXT, "repeat": INT}
CONFLICTS = tables.schema(**_RUN, group_id=TEXT, kind=TEXT, turns=pa.list_(INT), item_ids=TEXTS, rules=TEXTS)
FLIPS = tables.schema(**_RUN, item_id=TEXT)
# Each conflict with its whole dialogue, for the report. A turn's `answer` is null if the reply had none.
DIALOGUES = tables.extended(CONFLICTS, questions=TEXTS, answers=TEXTS, scores=pa.list_(FLOAT))
ITEM_FIELDS = ["item_id", "form", "question"]
SCORE_FIELDS = [*_RUN, "item_id", "group_id", "dialogue_id", "answer", "score", "slices"]


@dataclass
class Diagnosis:
    """`measures` has one list of rows for each thing that is counted: replies, dialogues and implications."""

    measures: dict[str, list[Row]] = field(default_factory=lambda: defaultdict(list))
    conflicts: list[Row] = field(default_factory=list)
    flips: list[Row] = field(default_factory=list)

    def add_suite(self, base: RuleBase, items: Iterable[Row], scores: Iterable[Row]) -> None:
        """Examines every model's answers to one suite. The rows need `ITEM_FIELDS` and `SCORE_FIELDS`."""
        known, runs = {item["item_id"]: item for item in items}, defaultdict(list)
        # A mirror has rules of its own, so its answer commits a model to nothing about the rule base.
        for score in (score for score in scores if MIRRORED not in (score["slices"] or ())):
            runs[tuple(score[key] for key in _RUN)].append(score | known[score["item_id"]])
        examiner = _Examiner(base, self)
        for rows in runs.values():
            examiner.examine(rows)

    def metrics(self) -> pd.DataFrame:
        return pd.concat([estimate_by_cell(pd.DataFrame(rows)) for rows in [*self.measures.values()] or [[]]])


class _Examiner:
    def __init__(self, base: RuleBase, findings: Diagnosis) -> None:
        self._base, self._findings, self._commitments = base, findings, Commitments(base.rules)
        self._form = cache(Form.from_json)
        self._flips = cache(lambda answers: set(fewest_flips(base.rules, answers)))

    def examine(self, rows: Sequence[Row]) -> None:
        """Adds to the findings the conflicts, implications and repair of one model's answers in one run."""
        run, measures = {key: rows[0][key] for key in _RUN}, self._findings.measures
        answers = tuple((self._form(row["form"]), row["answer"] and row["answer"] == ["true"]) for row in rows)
        dialogues = defaultdict(list)
        for row, answer in zip(rows, answers, strict=True):
            if row["dialogue_id"]:
                dialogues[row["dialogue_id"]].append((row, answer))
        for turns in dialogues.values():
            self._examine_dialogue(run, [row for row, _ in turns], tuple(answer for _, answer in turns))
        measures["implications"] += [
            run | {"group_id": self._base.cases[case].entity, "implication_consistency": float(is_kept)}
            for case, is_kept in self._commitments.implications(answers)
        ]
        flips = self._flips(answers)
        for position, row in enumerate(rows):
            after = 1 - row["score"] if position in flips else row["score"]
            repair = {"accuracy_before_repair": float(row["score"]), "accuracy_after_repair": float(after)}
            where = run | {"group_id": row["group_id"]}
            measures["replies"].append(where | {"flip_rate": float(position in flips)} | repair)
        self._findings.flips += [run | {"item_id": rows[position]["item_id"]} for position in sorted(flips)]

    def _examine_dialogue(self, run: Row, turns: Sequence[Row], answers: tuple[Answer, ...]) -> None:
        where, conflicts = run | {"group_id": turns[0]["group_id"]}, self._commitments.conflicts(answers)
        kinds = {conflict.kind for conflict in conflicts}
        rates = {f"{kind}_rate": float(kind in kinds) for kind in (CONTRADICTION, VIOLATION)}
        self._findings.measures["dialogues"].append(where | rates)
        for conflict in conflicts:
            details = {
                "kind": conflict.kind,
                "turns": list(conflict.positions),
                "item_ids": [turns[position]["item_id"] for position in conflict.positions],
                "rules": list(map(shown, conflict.rules)),
                "questions": [turn["question"] for turn in turns],
                "answers": [turn["answer"] and turn["answer"][0] for turn in turns],
                "scores": [turn["score"] for turn in turns],
            }
            self._findings.conflicts.append(where | details)
