"""Splits, worked examples, exports that others can run, repeats, and the comparison of two runs."""

import json
import os
import re
import subprocess
import sys
from collections import Counter, defaultdict
from dataclasses import replace
from pathlib import Path

import pandas as pd
import pyarrow.parquet as pq
import pytest
from support.in_process import InProcess
from support.manual import blocks_of
from support.projects import ROOT, Project, baseline, kinship
from support.server import by_prompt, completion

import entailbench
from entailbench.audit.splits import split_overlap
from entailbench.cli.main import main
from entailbench.config.check import check_config
from entailbench.export.licenses import hub_license
from entailbench.kinds.rules.question import Form

SPLITS = {"train": 0.5, "dev": 0.2, "test": 0.3}
LADDER = {
    "kind": "generated",
    "skills": ["chain", "cases", "closure"],
    "levels": [1, 2],
    "sample": 20,
    "splits": SPLITS,
}
SUITES = {
    "generated": LADDER,
    "ontology": kinship(hops=[1, 2], sample=60),
    "mirrored": kinship(mirrors=True),
    "rules": {"kind": "rules", "source": str(ROOT / "resources/chaos"), "sample": 300},
    "hierarchy": {"kind": "hierarchy", "source": str(ROOT / "resources/appliances.csv")},
}


@pytest.mark.parametrize("name", SUITES)
def test_splits_share_no_group_subject_or_abstract_name(name):
    items = entailbench.prepare(SUITES[name] | {"splits": SPLITS}).items()
    sizes, found = Counter(item.split for item in items), defaultdict(set)
    assert set(sizes) == set(SPLITS) and sizes["train"] > sizes["dev"] and sizes["test"] > 0.1 * len(items)
    for item in items:
        names = []
        if item.setting == "abstract" and name != "generated":
            names = re.findall(
                r"\b(?:Class|Individual|Property)\d+|\b[A-Za-z][aeiou][lmnrs][bdgkpvz][aeiou][bkpvxz]\b", item.context
            )
        cases = Form.from_json(item.form).cases if name == "rules" else []
        for key in filter(None, [item.group_id, item.subject, *names, *cases]):
            found[key].add(item.split)
        assert f"split={item.split}" in item.slices
    assert [key for key, splits in found.items() if len(splits) > 1] == []
    (finding,) = split_overlap(items)
    assert finding.status == "passed" and finding.n == len(items) - sizes["train"]


def test_the_audit_finds_a_subject_in_two_splits():
    first, *rest = (item for item in entailbench.prepare(LADDER).items() if item.subject and item.split == "test")
    (finding,) = split_overlap([replace(first, split="train", group_id="another"), *rest])
    assert (finding.status, finding.count) == ("warning", 11)


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"splits": {"train": 0.8, "test": 0.1}}, "add up to 1"),
        ({"splits": {"train": 0.5, "valid": 0.5}}, "cannot be valid"),
        ({"asked_splits": "dev", "splits": {"train": 0.5, "test": 0.5}}, "no such split"),
        ({"version": 1.1}, "put it in quotes"),
    ],
)
def test_bad_keys_are_refused(keys, message):
    with pytest.raises(entailbench.UserError, match=message):
        entailbench.prepare({"kind": "generated", **keys})


@pytest.mark.parametrize("answers", ["binary", "proof"])
def test_examples_come_from_train_with_their_proofs_and_train_is_not_asked(server, tmp_path, answers):
    suite = LADDER | {"answers": answers, "settings": "natural"}
    InProcess(tmp_path, suites={"s": suite}, models={"m": server.entry(shots=2)}).run()
    items = entailbench.prepare(suite, "s").items()
    assert set(entailbench.load_scores(tmp_path).item_id) == {item.item_id for item in items if item.split != "train"}
    for request in server.requests:
        text = request["messages"][0]["content"]
        *examples, asked = sorted(
            (item for item in items if item.prompt in text), key=lambda item: text.index(item.prompt)
        )
        assert (
            [item.split for item in examples] == ["train"] * 2
            and asked.split != "train"
            and text.endswith(asked.prompt)
        )
        assert len({tuple(item.gold) for item in examples}) == len({item.group_id for item in examples}) == 2
        assert all(item.reference_reply in text and item.family == asked.family for item in examples)
        assert all(line in text for item in examples if not item.proof_key for line in item.explanation)


def test_shots_need_a_train_split_with_enough_groups(server, tmp_path):
    with pytest.raises(entailbench.UserError, match="come from a train split"):
        InProcess(tmp_path, suites={"s": {"kind": "generated"}}, models={"m": server.entry(shots=1)}).run()
    with pytest.raises(entailbench.UserError, match="Lower `shots`"):
        InProcess(tmp_path, suites={"s": LADDER}, models={"m": server.entry(shots=99)}).run()
    assert not server.requests


MODELS = {name: baseline(name) for name in ("oracle", "prior", "lookup")}


def check_export(published, folder, name, runner=InProcess):
    """Runs the export as a suite, and compares the scores."""
    suite = {"kind": "imported", "format": "entailbench", "source": str(folder)}
    again = runner(published.folder / "again", suites={name: suite}, models=published.config["models"])
    again.run()
    ours, theirs = (one.table("scores").drop(columns=["seconds", "suite"]) for one in (published, again))
    for table in (ours, theirs):
        for column in ("item_id", "question_id", "group_id", "dialogue_id"):
            table[column] = table[column].str.replace(r"^\w+/", "", regex=True)
    pd.testing.assert_frame_equal(ours, theirs)
    return again


@pytest.mark.parametrize("name", ["generated", "rules"])
def test_an_export_runs_as_a_suite_with_the_same_scores(server, tmp_path, name):
    server.respond = lambda body: by_prompt(body) | {"usage": None}
    suite = SUITES[name] | {"splits": SPLITS, "version": "1.10", "answers": "proof"}
    suite |= {"sample": 16 if name == "generated" else 200, "credit": "Ann {Lee} & co"}
    published = InProcess(tmp_path, suites={"s": suite}, models=MODELS | {"m": server.entry()}).run()
    folder = published.export("s")
    manifest, card = json.loads((folder / "entailbench.json").read_text()), (folder / "README.md").read_text()
    assert manifest["version"] == "1.10" and set(manifest["splits"]) == set(SPLITS)
    assert all(text in card for text in (manifest["content_hash"], manifest["canary"], "@misc{", r"Ann Lee \& co"))
    for split in SPLITS:
        rows = pd.read_json(folder / f"data/{split}.jsonl", lines=True)
        assert set(rows.split) == {split} and set(rows.canary) == {manifest["canary"]}
    again = check_export(published, folder, "other").export("other")
    assert json.loads((again / "entailbench.json").read_text())["content_hash"] == manifest["content_hash"]

    path = folder / "data/test.parquet"
    pq.write_table(pq.read_table(path).slice(1), path)
    with pytest.raises(entailbench.UserError, match="do not have its content hash"):
        entailbench.prepare({"kind": "imported", "format": "entailbench", "source": folder})


def candidate_in(prompt):
    """Returns the last candidate that the question names, in English or SPARQL."""
    found = re.search(r" or ([^\n]+)\?\n|(\S+) \} \S+ \S+ .* \}\n", prompt.rpartition("Question:")[2])
    return found[1] or found[2] if found else "none"


@pytest.mark.slow
def test_the_workflow_runs_an_ontologys_export_without_its_source(server, tmp_path):
    server.respond = lambda body: completion(f"ANSWER: {candidate_in(body['messages'][0]['content'])}\nPROOF: 1")
    suite = kinship(sample=24, splits=SPLITS, answers="proof", ignore_axioms="hasCousin")
    published = InProcess(tmp_path, suites={"s": suite}, models=MODELS | {"m": server.entry()}).run()
    folder = published.export("s")
    assert "hasCousin" in str(json.loads((folder / "entailbench.json").read_text())["left_out"])
    assert "## Left out of the source" in (folder / "README.md").read_text()
    again = check_export(published, folder, "s", Project)
    assert again.metric("oracle", "proof_valid").value == 1 > again.metric("m", "proof_valid").value
    assert again.metric("m", "unproved_label").value > 0


def test_an_import_asks_what_its_suite_asked_and_keeps_its_version(server, tmp_path):
    suite = LADDER | {"asked_splits": "test", "version": "2.1", "adaptive": True, "interval_width": 0.5}
    folder = InProcess(tmp_path, suites={"s": suite}, models=MODELS).run().export("s")
    imported = {"kind": "imported", "format": "entailbench", "source": str(folder)}
    settings = check_config({"suites": {"s": imported}}, "c.yaml", has_models=False).suites["s"]
    assert (settings.version, settings.adaptive_width) == ("2.1", 0.5)
    models = {"m": server.entry()}
    InProcess(tmp_path / "again", suites={"s": imported | {"adaptive": False}}, models=models).run()
    assert {body["messages"][0]["content"] for body in server.requests} == set(
        pd.read_parquet(folder / "data/test.parquet").prompt
    )


@pytest.mark.parametrize("is_chosen", [False, True])
def test_an_export_holds_its_seed_only_by_choice(tmp_path, is_chosen):
    seed, suite = 918273645546372819, LADDER | ({"publish_seed": True} if is_chosen else {})
    folder = InProcess(tmp_path, suites={"s": suite}, models=MODELS, seed=seed).run().export("s")
    assert any(str(seed).encode() in path.read_bytes() for path in folder.rglob("*.*")) == is_chosen


@pytest.mark.slow
def test_an_export_follows_its_suite(tmp_path):
    suite = {"kind": "generated", "skills": "chain", "levels": 1, "settings": "natural"}
    Project(tmp_path, suites={"s": suite | {"sample": 8}}, models={"o": baseline("oracle")}).run("export")
    Project(tmp_path, suites={"s": suite | {"sample": 12}}, models={"o": baseline("oracle")}).run()
    assert len(pd.read_parquet(tmp_path / "results/export/s/data/test.parquet")) == 12


def test_repeats_give_pass_at_k_majority_and_agreement(server, tmp_path):
    suite, seen = {"kind": "generated", "skills": "chain", "levels": 1, "sample": 8, "settings": "natural"}, Counter()

    def respond(body):  # TRUE, TRUE, FALSE, and then no answer.
        seen[prompt := body["messages"][0]["content"]] += 1
        return completion(["ANSWER: TRUE", "ANSWER: TRUE", "ANSWER: FALSE", "Hmm."][seen[prompt] - 1])

    server.respond = respond
    models = {"m": server.entry(repeats=4, concurrency=1), "oracle": baseline("oracle")}
    project = InProcess(tmp_path, suites={"s": suite}, models=models).run()
    figures = [project.metric("m", name) for name in ("accuracy", "pass_at_k", "majority_accuracy", "agreement")]
    assert [one.value for one in figures] == pytest.approx([3 / 8, 1, 0.5, 1 / 6]) and figures[1].n == 8
    assert "pass_at_k" not in set(entailbench.load_metrics(tmp_path, model="oracle").metric)


def test_compare_counts_changes_and_tests_only_the_same_items(tmp_path, capsys):
    suite = {"kind": "generated", "skills": "chain", "levels": 1, "sample": 80, "settings": "natural"}
    InProcess(tmp_path / "a", suites={"s": suite}, models={"m": baseline("always_true")}).run()
    second = InProcess(
        tmp_path / "b", suites={"s": suite | {"sample": 88}, "t": suite}, models={"m": baseline("oracle")}
    )
    second.run()
    assert main(["compare", str(tmp_path / "a"), str(tmp_path / "b/results")]) == 0
    out = capsys.readouterr().out
    assert re.search(r"\ns +80 +0 +0 +0 +8\nt +0 +0 +0 +0 +80\n", out)
    assert re.search(r"\ns +m +m +80 +50.0% +100.0% +\+50.0 \(.*\) +0.000 +better\n", out)

    (prompts := tmp_path / "b/resources/prompts").mkdir(parents=True)
    (prompts / "generated.yaml").write_text(
        (ROOT / "resources/prompts/generated.yaml").read_text().replace("Use", "Take")
    )
    second.run("items")
    assert main(["compare", str(tmp_path / "a"), str(tmp_path / "b")]) == 1  # Its scores belong to the old prompts.
    second.run()
    main(["compare", str(tmp_path / "a"), str(tmp_path / "b")])
    assert re.search(r"\ns +0 +80 +0 +0 +8\n(?s:.*)none is tested", capsys.readouterr().out)


@pytest.mark.slow
def test_the_manuals_commands_publish_and_compare(tmp_path):
    config, commands = (block.text for block in blocks_of(ROOT / "docs/publishing.md"))
    assert main(["init", str(tmp_path)]) == 0
    (tmp_path / "config/config.yaml").write_text(config + "models: {prior: {provider: baseline, strategy: prior}}\n")
    environment = os.environ | {"PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}"}
    done = subprocess.run(["bash", "-ec", commands], cwd=tmp_path, env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr[-3000:]
    assert re.search(r"\nkin +120 +0 +0 +0 +0\n(?s:.*)\nkin +prior +prior +120 +(\S+) +\1 +\+0.0 ", done.stdout)


def test_the_card_states_only_licences_that_the_hub_knows():
    assert [hub_license(name) for name in ("CC BY 4.0", None, "Acme's own terms")] == [
        {"license": "cc-by-4.0"},
        {"license": "unknown"},
        {"license": "other", "license_name": "acme-s-own-terms"},
    ]
