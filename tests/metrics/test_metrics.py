import random

import numpy as np
import pandas as pd
import pytest

from entailbench.core.item import partial_item
from entailbench.metrics.standard import compute_metrics
from entailbench.results import schemas
from entailbench.tasks.registry import score_reply

WHERE = {"suite": "s", "part": "1hop", "model": "m", "mode": "zero_shot", "item_id": "i"}


def scored(text, gold, status="ok", group="g", depth=1):
    is_set = gold not in (["true"], ["false"])
    item = {
        "answer_type": "set" if is_set else "boolean",
        "gold": gold,
        "options": list("abcde"),
        "spellings": list("abcde"),
    }
    item |= {"group_id": group, "family": "f", "setting": "natural", "evidence": "entailed", "depth": depth}
    item |= {"reply_form": None, "dialogue_id": None, "slices": None, "clean_id": None, "question_id": "q"}
    return WHERE | item | score_reply(partial_item(item), text, status)._asdict()


def overall(rows, **where):
    metrics = compute_metrics(pd.DataFrame(rows, columns=schemas.SCORES.names))
    for column, value in (dict.fromkeys(["part", "setting", "answer_type", "slice"], "all") | where).items():
        metrics = metrics[metrics[column] == value]
    assert metrics.metric.is_unique
    return metrics.set_index("metric")


def test_a_set_is_scored_by_the_papers_formulas():
    row = scored("ANSWER: a, b, d, zed\nCONFIDENCE: 0.9", ["a", "b", "c"])
    assert (row["score"], row["calibration"], row["hallucination"]) == pytest.approx((2 / 5, 0.5, 2 / 4))


def test_replies_without_an_answer_stay_in_the_denominator():
    rows = [
        scored("ANSWER: TRUE\nCONFIDENCE: 0.8", ["true"], depth=0),
        scored("Hmm.", ["false"]),
        scored("ANSWER: TRUE", ["true"], status="truncated"),
        scored("ANSWER: a, b", ["a"]),
    ]
    metrics = overall(rows)
    expected = {
        "accuracy": 1.5 / 4,
        "calibration": 0.2,
        "coverage": 0.5,
        "unreadable": 0.25,
        "truncated": 0.25,
    }
    assert metrics.value[list(expected)].to_dict() == pytest.approx(expected)
    assert set(metrics.n[[*expected, "no_confidence", "missing"]]) == {4}
    assert (metrics.n["mcc"], metrics.n["balanced_accuracy"], metrics.n["brier"]) == (3, 3, 1)
    assert (metrics.value["balanced_accuracy"], metrics.value["brier"]) == pytest.approx((0.25, 0.04))
    assert tuple(metrics.loc["hallucination", ["value", "n"]]) == (0.5, 1)
    assert tuple(overall(rows, slice="inferred", answer_type="boolean").loc["accuracy", ["value", "n"]]) == (
        0,
        2,
    )


def test_a_suite_with_one_part_and_no_depths_has_each_row_once():
    rows = [scored("ANSWER: TRUE", ["true"], depth=None) | {"part": "all"}]
    assert overall(rows).n["accuracy"] == 1
    assert overall(rows, slice="inferred").empty and overall(rows, slice="asserted").empty


def test_mcc_is_the_correlation_of_answers_and_gold():
    rng = random.Random(0)
    pairs = [(due == (rng.random() < 0.75), due) for due in (rng.random() < 0.3 for _ in range(60))]
    rows = [scored(f"ANSWER: {said}", [str(due).lower()]) for said, due in pairs]
    assert overall(rows).value["mcc"] == pytest.approx(np.corrcoef(np.array(pairs).T)[0, 1])


def test_ternary_mcc_and_balanced_accuracy_are_those_worked_out_on_paper():
    pairs = ["true true", "true true", "true false", "false false", "unknown unknown", "unknown true"]
    rows = [
        scored("ANSWER: TRUE", ["true"])
        | {"answer_type": "ternary", "gold": [due], "answer": [said], "score": 1.0 * (due == said)}
        for due, said in map(str.split, pairs)
    ]
    assert overall(rows).value[["mcc", "balanced_accuracy"]].tolist() == pytest.approx(
        [(4 * 6 - 13) / 22, (2 / 3 + 1 + 1 / 2) / 3]
    )


def test_ece_and_brier_score_are_those_worked_out_on_paper():
    replies = [("TRUE", 0.9), ("FALSE", 1.0), ("TRUE", 0.3), ("TRUE", 0.35)]
    metrics = overall([scored(f"ANSWER: {said}\nCONFIDENCE: {sure}", ["true"]) for said, sure in replies])
    assert metrics.value["ece"] == pytest.approx((abs(1.9 - 1) + abs(0.65 - 2)) / 4)
    assert metrics.value["brier"] == pytest.approx((0.1**2 + 1 + 0.7**2 + 0.65**2) / 4)
    assert "mcc" not in metrics.index and "balanced_accuracy" not in metrics.index


def test_reported_steps_are_set_against_the_depth_of_entailed_facts():
    pairs = [(2, 1), (2, 2), (7, 3), (5, 4)]
    rows = [scored(f"ANSWER: TRUE\nREASONING_STEPS: {steps}", ["true"], depth=depth) for steps, depth in pairs]
    metrics = overall([*rows, rows[0] | {"evidence": "undetermined", "steps": 90}])
    assert metrics.value[["reported_steps", "steps_less_depth"]].tolist() == [4, 1.5]
    assert metrics.value["steps_depth_correlation"] == pytest.approx(np.corrcoef(np.array(pairs).T)[0, 1])
    assert ((metrics.low <= metrics.value) & (metrics.value <= metrics.high)).all()


def test_a_dialogue_is_accurate_only_if_every_turn_is():
    replies = {"a": ["ANSWER: TRUE"] * 3, "b": ["ANSWER: TRUE", "Hmm."], None: ["ANSWER: TRUE"]}
    rows = [
        scored(text, ["true"], group=str(name)) | {"dialogue_id": name} for name in replies for text in replies[name]
    ]
    assert tuple(overall(rows).loc["dialogue_accuracy", ["value", "n"]]) == (0.5, 2)
