"""What is said of models that were asked different items, or that often gave no answer."""

import json

import numpy as np
import pandas as pd
import pytest
from support.simulations import scores_of

from entailbench.asking.registry import provider_of
from entailbench.metrics.aggregate import aggregate_scores
from entailbench.metrics.suite_metrics import SuiteMetrics
from entailbench.report.differences import overall_tests
from entailbench.report.findings import findings
from entailbench.report.leaderboard import leaderboards
from entailbench.results import schemas, tables

ALL, FIRST, LAST = slice(None), slice(100), slice(100, None)


def model(name, right, asked=ALL, **more):
    """Of every ten groups, the first few are right."""
    chances = (np.arange(100) % 10 < right) * 1.0
    return scores_of(np.random.default_rng(0), np.full(100, 2), chances, model=name, **more)[asked]


def reported(*frames):
    scores, items = pd.concat(frames), model("", 5)
    shortcuts = items.assign(**dict.fromkeys(schemas.SHORTCUT_SCORES.names[2:], items.score))
    guessed = shortcuts[schemas.SHORTCUT_SCORES.names]
    metrics, tests = aggregate_scores([tables.from_frame(schemas.SCORES, scores)], guessed, [], [])
    suite = SuiteMetrics("s", metrics, [], items, scores)
    boards = {
        table.title: [line.entries[0] for line in table.lines if not line.is_baseline]
        for table in leaderboards(suite, shortcuts, {})
    }
    return " ".join(findings(suite, overall_tests(tests, "s"))), boards, suite


@pytest.mark.parametrize("repeats", [1, 2])
def test_models_with_one_limit_are_ranked_whatever_their_repeats(repeats):
    weak = (model("weak", 6, FIRST, repeat=repeat) for repeat in range(repeats))
    text, boards, _ = reported(model("good", 9, FIRST), *weak)
    assert text.startswith("good has the highest accuracy, 90.0%") and "It leads weak by 30.0 points" in text
    assert boards == {"Leaderboard": ["good", "weak"]}


def test_a_limited_model_neither_shrinks_the_leaderboard_nor_goes_unmentioned():
    text, boards, _ = reported(model("good", 10, FIRST), model("mid", 8), model("weak", 6))
    assert "That leaves out good" in text and "good leads mid by 20.0 points" in text
    assert boards == {"Leaderboard": ["mid", "weak"], "Leaderboard, on shared items": ["good", "mid", "weak"]}


def test_a_limited_model_that_is_level_is_said_to_be():
    text, _, _ = reported(model("few", 8, FIRST), model("mid", 8))
    assert "On those that both were asked, few is not shown to be better than mid: the gap is 0.0 points" in text


def test_models_with_no_item_in_common_are_not_ranked():
    text, boards, _ = reported(model("a", 6, FIRST), model("b", 9, LAST))
    assert "highest" not in text and list(boards) == ["Leaderboard, unranked"]


def test_a_change_and_a_gap_carry_the_low_coverage_of_either_side():
    cut = model("m", 3)
    cut.loc[cut.score == 0, "status"] = "truncated"
    stepless = model("m", 9, mode="cot", evidence="entailed", depth=np.arange(200) % 3, calibration=0.0)
    stepless["steps"] = stepless.depth.where(stepless.index < 60)
    text, _, suite = reported(cut, stepless)
    assert "than zero-shot, by 60.0 points" in text and "p<0.001, low coverage)" in text
    names = ["accuracy", "accuracy_change", "steps_less_depth", "steps_depth_correlation"]
    assert ["low_coverage" in suite.cell("m (cot)", metric=name).flags for name in names] == [False, True, True, True]


def test_no_key_reaches_the_provenance():
    params = {"max_tokens": 5, "api_key": "sk-1", "extra": [{"auth_token": "sk-2"}], "extra_headers": {"X": "sk-3"}}
    entry = {"provider": "openai", "model": "m", "serve": "run {port} -H 'Bearer sk-4'", "params": params}
    shown = provider_of("m", entry).describe()
    assert "sk-" not in json.dumps(shown) and shown["params"]["max_tokens"] == 5


def test_a_model_that_states_no_confidence_has_no_calibration():
    suite = reported(model("mute", 8).assign(confidence=None, calibration=0.0))[2]
    assert suite.cell("mute").value == pytest.approx(0.8) and suite.cell("mute", metric="calibration") is None


def test_a_fall_with_depth_is_told_only_if_the_intervals_show_it():
    steady, falling = model("steady", 8), model("falling", 8)
    depth = np.arange(len(steady)) // 100 + 1
    text = reported(steady.assign(depth=depth), falling.assign(depth=depth, score=falling.score * (depth == 1)))[0]
    assert "falling falls off at proofs of depth 2, where it scores 0.0%" in text and "steady falls" not in text


def test_the_findings_say_how_far_lost_and_cut_off_replies_could_move_a_figure():
    lost, cut = model("lost", 9), model("cut", 7)
    lost.loc[lost.index < 20, ["score", "status"]] = [None, "failed"]
    cut.loc[(cut.score == 0) & (cut.index < 100), "status"] = "truncated"
    text = reported(lost, cut)[0]
    assert "20 of lost's 200 replies are left out" in text and "between 81.0% and 91.0%" in text
    assert "15.0% of cut's replies were cut off" in text and "its accuracy would be 85.0%" in text
    assert "cut off" not in reported(model("whole", 7))[0]
