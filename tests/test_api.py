"""The Python API. tests/report/test_outputs.py compares its items with the workflow's."""

import dataclasses
import shutil
import subprocess
import sys

import pytest
from support.hierarchies import APPLIANCES
from support.manual import blocks_of
from support.projects import ROOT, kinship

import entailbench
from entailbench import UserError

TAXONOMY = {"kind": "hierarchy", "source": APPLIANCES, "sample": 40}
RULES = {"kind": "rules", "source": ROOT / "resources/chaos", "sample": 60}
QUESTION = '{"id": 1, "question": "Is it?", "ground_truth": "NO"}'


def printed_by(code, folder):
    done = subprocess.run([sys.executable, "-c", code], cwd=folder, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout.splitlines()


def test_the_manuals_example_builds_asks_and_scores_and_writes_nothing(tmp_path, monkeypatch, capsys):
    example, _ = blocks_of(ROOT / "docs/python.md")
    shutil.copytree(ROOT / "resources", tmp_path / "resources")
    monkeypatch.chdir(tmp_path)
    before, names = set(tmp_path.rglob("*")), {}
    exec(example.text, names)
    right = sum(item.gold == ["true"] for item in names["bench"].items())
    assert 0 < right < 60 and capsys.readouterr().out.endswith(f"Accuracy: {right / 60:.1%} of 60 items\n")
    assert len(example.text.splitlines()) <= 10 and set(tmp_path.rglob("*")) == before


@pytest.mark.parametrize(
    "suite",
    [
        kinship(sample=30, answers="ternary"),
        TAXONOMY,
        RULES,
        {"kind": "imported", "format": "chaosbench", "source": "q.jsonl"},
    ],
    ids=lambda suite: suite["kind"],
)
def test_the_reference_reply_scores_one_and_a_wrong_one_does_not(suite, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "q.jsonl").write_text(QUESTION)
    items = entailbench.prepare(suite).items()
    assert items
    for item in items:
        score = entailbench.score(item, item.reference_reply)
        assert (score.score, score.status, sorted(score.answer)) == (1, "ok", sorted(item.gold))
        assert entailbench.score(item, "")[:3] == (0, "unreadable", None)
        assert entailbench.score(item, None)[:3] == (0, "missing", None)
        if item.answer_type != "set":
            wrong = "FALSE" if item.gold == ["true"] else "TRUE"
            assert entailbench.score(item, f"ANSWER: {wrong}")[:3] == (0, "ok", [wrong.lower()])
    assert [path.name for path in tmp_path.iterdir()] == ["q.jsonl"]


def test_items_are_frozen_and_share_nothing():
    bench = entailbench.prepare(TAXONOMY, "tax")
    first, second, *_ = bench.items()
    with pytest.raises(dataclasses.FrozenInstanceError):
        first.gold = ["maybe"]
    first.options.clear()
    assert second.options == bench.items()[0].options == ["true", "false"]
    assert (first.suite, first.part, len({*bench.items()})) == ("tax", "all", len(bench.items()))
    assert entailbench.prepare(TAXONOMY, "tax", seed=1).items() != bench.items()


@pytest.mark.parametrize(
    ("suite", "message"),
    [
        (kinship(hop=1), "hop is not a setting; did you mean hops"),
        (kinship(source="none.owl"), "none.owl"),
        ({"kind": "ontolgy"}, "did you mean ontology"),
        (TAXONOMY | {"top": "stone"}, "`top` names stone"),
        (kinship(verbalizer="gpt"), "workflow"),
        (TAXONOMY | {"proposers": ["gpt"]}, "workflow"),
        ("family.owl", "prepare takes a suite's config"),
    ],
)
def test_a_fault_raises_a_clear_error(suite, message):
    with pytest.raises(UserError, match=message):
        entailbench.prepare(suite)


def test_score_says_when_its_arguments_are_swapped():
    with pytest.raises(UserError, match="score takes an item"):
        entailbench.score("ANSWER: TRUE", entailbench.prepare(TAXONOMY).items()[0])


def test_the_import_loads_no_library_and_only_an_ontology_starts_a_process(tmp_path):
    suites = [suite | {"source": str(suite["source"])} for suite in (TAXONOMY, RULES, kinship(sample=2, roots=2))]
    code = f"""
import sys, entailbench
print(sorted({{"numpy", "pandas", "pyarrow", "pydantic", "snakemake"}} & set(sys.modules)))
started = []
sys.addaudithook(lambda event, _: event in ("subprocess.Popen", "os.posix_spawn", "os.fork") and started.append(event))
for suite in {suites}:
    entailbench.prepare(suite)
    print(bool(started) or "jpype" in sys.modules, "snakemake" in sys.modules)
"""
    assert printed_by(code, tmp_path) == ["[]", "False False", "False False", "True False"]
