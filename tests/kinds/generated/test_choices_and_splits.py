"""Choice questions as they are read and scored, and splits that hold out whole structures."""

import re
from collections import defaultdict

import pytest
from support.generated import ladder
from support.in_process import InProcess
from support.projects import ROOT

import entailbench
from entailbench.kinds.generated.config import SKILLS
from entailbench.tasks.registry import task_of

CHOICE = {"kind": "generated", "answers": "choice"}
HELD_OUT = CHOICE | {"splits": {"train": 0.8, "test": 0.2}, "split_by": "structure", "settings": "natural"}


@pytest.mark.parametrize("label_only", [False, True])
@pytest.mark.parametrize(
    ("reply", "score", "status"),
    [
        ("ANSWER: {right}", 1, "ok"),
        ("{right}", 1, "ok"),
        ("It is not {wrong}.\n**Answer:** {right}.", 1, "ok"),
        ("ANSWER: {wrong}\nWait.\nANSWER: {right}", 1, "ok"),
        ("The answer is {right}.", 1, "ok"),
        ('{{"answer": "{right}"}}', 1, "ok"),
        ("ANSWER: {wrong}", 0, "ok"),
        ("ANSWER: Nemo", 0, "ok"),
        ("ANSWER: {right}, {wrong}", 0, "unreadable"),
        ("ANSWER: {right} or {wrong}", 0, "unreadable"),
        ("ANSWER: <one name>", 0, None),
        ("", 0, "unreadable"),
    ],
)
def test_a_choice_is_one_name(reply, score, status, label_only):
    for item in ladder(answers="choice", skills="chain", levels=1, sample=5, label_only=label_only)[:3]:
        right = item.spellings[item.options.index(item.gold[0])]
        wrong = next(name for name in item.spellings if name != right)
        found = entailbench.score(item, reply.format(right=right, wrong=wrong))
        assert (found.score, found.status) == (score, status or found.status)
        assert (found.calibration is None) == label_only == ("CONFIDENCE" not in item.prompt)


@pytest.mark.parametrize("label_only", [False, True])
def test_a_choice_lists_its_candidates_and_its_grammar_fits_its_reply(label_only):
    items = ladder(answers="choice", levels=2, sample=5, label_only=label_only)
    assert {item.answer_type for item in items if item.family == "closure"} == {"set"}
    for item in (item for item in items if item.family != "closure"):
        assert (item.answer_type, len(item.options), item.chance) == ("choice", 5, 0.2)
        assert all(name in item.question and name in item.context for name in item.spellings)
        reply = item.reference_reply.replace("1.00", "1.0")
        assert re.fullmatch(task_of("choice").grammar(item, "zero_shot"), reply)
        assert task_of("choice").schema(item, "zero_shot")["answer"]["enum"] == item.spellings


@pytest.mark.parametrize(
    "suite",
    [
        {"kind": "ontology", "source": ROOT / "resources/kinship.ttl"},
        {"kind": "rules", "source": ROOT / "resources/chaos"},
        {"kind": "hierarchy", "source": ROOT / "resources/appliances.csv"},
    ],
)
def test_a_kind_without_candidates_refuses_a_choice(suite):
    with pytest.raises(entailbench.UserError, match=r"only a generated suite.* has candidates"):
        entailbench.prepare(suite | {"answers": "choice"})


def test_guessers_get_one_choice_in_five(tmp_path):
    strategies = ["always_true", "always_false", "lookup", "prior", "words"]
    models = {name.replace("_", "-"): {"provider": "baseline", "strategy": name} for name in [*strategies, "oracle"]}
    suite = CHOICE | {"skills": "chain", "levels": [1, 2], "sample": 50, "settings": "natural"}
    InProcess(tmp_path, suites={"ladder": suite}, models=models).run()
    scores = entailbench.load_scores(tmp_path)
    assert set(scores.status) == {"ok"}
    assert scores.groupby("model").score.mean().round(6).to_dict() == dict.fromkeys(models, 0.2) | {"oracle": 1}
    audit = entailbench.load_audit(tmp_path).set_index("check").status
    assert list(audit[["shortcut_baselines", "trained_guessers", "careless_reasoners"]]) == ["passed"] * 3
    assert not entailbench.load_metrics(tmp_path).slice.str.startswith("depth=").any()


@pytest.mark.parametrize("seed", range(3))
def test_no_structure_is_in_two_splits_and_no_skill_lacks_a_split(seed):
    items = entailbench.prepare(HELD_OUT | {"levels": [1, 3], "sample": 10}, seed=seed).items()
    other = entailbench.prepare(HELD_OUT | {"levels": [2, 3], "skills": ["cases", "chain"]}, "other", seed)
    drawn = [other.draw(number, split=split) for number in range(10) for split in ("train", "test")]
    assert [item.split for item in drawn] == ["train", "test"] * 10
    splits = defaultdict(set)
    for item in [*items, *drawn]:
        splits[item.structure].add(item.split)
    assert max(map(len, splits.values())) == 1
    assert {(item.family, item.split) for item in items} == {(one, own) for one in SKILLS for own in ("train", "test")}


def test_splits_by_structure_keep_their_shares_and_pass_the_audit(tmp_path):
    InProcess(tmp_path, suites={"ladder": HELD_OUT | {"skills": "chain", "levels": 3, "sample": 100}}).run()
    assert entailbench.load_items(tmp_path).split.value_counts().to_dict() == {"train": 80, "test": 20}
    (finding,) = entailbench.load_audit(tmp_path).query("check == 'split_overlap'").itertuples()
    assert finding.status == "passed" and "structure 0%" in finding.finding


def test_a_split_that_is_not_there_is_refused():
    with pytest.raises(entailbench.UserError, match="no `splits`"):
        entailbench.prepare(CHOICE | {"split_by": "structure"})
    with pytest.raises(entailbench.UserError, match="no split dev"):
        entailbench.prepare(HELD_OUT).draw(0, split="dev")


def test_a_draw_keeps_to_a_split_by_subject():
    bench = entailbench.prepare({"kind": "generated", "levels": 1, "splits": {"train": 0.8, "test": 0.2}})
    assert {bench.draw(seed, split="test").split for seed in range(10)} == {"test"}
    assert {bench.draw(seed).split for seed in range(40)} == {"train", "test"}
