"""`entailbench gate`: its false alarms and its power, and what a CI job sees of it."""

import json
import os
import random
import shutil
import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

import pandas as pd
import pytest
import yaml
from support.in_process import InProcess
from support.manual import blocks_of
from support.projects import ROOT, baseline, kinship
from support.readers import Reader
from support.server import completion

import entailbench
from entailbench.cli.main import main
from entailbench.metrics.bars import FAILS, HOLDS, UNTOLD, against_earlier, against_least

LEAVE = ROOT / "resources/leave.yaml"
POLICY = yaml.safe_load(LEAVE.read_text())


def without(rule_id):
    return Reader(POLICY | {"rules": [rule for rule in POLICY["rules"] if rule.get("id") != rule_id]})


@pytest.mark.slow
def test_the_gate_seldom_cries_wolf_and_finds_an_ignored_rule():
    """Each rule has 30 groups, and the model errs in a group, on both of its cases or on one, with a chance of 5%."""
    suite, groups = {"kind": "rules", "source": LEAVE, "settings": "open_book", "sample": 4000}, {}
    for item in entailbench.prepare(suite).items():
        groups.setdefault(item.rule_ids[0], {}).setdefault(item.group_id, []).append(item)
    assert min(map(len, groups.values())) >= 30
    items = [item for own in groups.values() for group in list(own.values())[:30] for item in group]
    table = pd.DataFrame(
        [{name: getattr(item, name) for name in ("slices", "family", "group_id", "concept_id")} for item in items]
    )
    ignoring = {
        rule: [[without(rule).answer(json.loads(item.case), item.predicate)] == item.gold for item in items]
        for rule in groups
    }
    rng, alarms, found = random.Random(0), 0, 0

    def run(is_right):
        slips = [slip for _ in items[::2] for slip in rng.choices([(0, 0), (1, 0), (0, 1), (1, 1)], [57, 1, 1, 1])[0]]
        return [float(right != slip) for right, slip in zip(is_right, slips, strict=True)]

    def failing(is_right):
        verdicts = against_earlier(table.assign(before=run([True] * len(items)), score=run(is_right)))
        return {verdict.about for verdict in verdicts if verdict.outcome == FAILS}

    for rule in rng.choices(list(groups), k=200):
        alarms, found = alarms + bool(failing([True] * len(items))), found + (f"rule={rule}" in failing(ignoring[rule]))
    print(f"{len(groups)} rules: {alarms} false alarms and {found} found, of 200")
    assert alarms <= 10 and found >= 180


@pytest.mark.parametrize(
    ("accuracy", "least", "outcome"),
    [
        ((0.95, 0.91, 0.98), 0.9, HOLDS),
        ((0.95, 0.85, 0.98), 0.9, UNTOLD),
        ((0.85, 0.80, 0.91), 0.9, UNTOLD),
        ((0.85, 0.80, 0.89), 0.9, FAILS),
        ((1.0, 0.9, 1.0), 1, HOLDS),
        ((0.999, 0.9, 1.0), 1, FAILS),
    ],
)
def test_a_least_accuracy_is_judged_by_the_whole_interval(accuracy, least, outcome):
    assert against_least(*accuracy, least).outcome == outcome


@pytest.fixture
def gate(tmp_path, monkeypatch, capsys):
    def gate(*words, model="m"):
        monkeypatch.chdir(tmp_path)
        code = main(["gate", "--model", model, "--junit", "out/gate.xml", *map(str, words)])
        cases = ElementTree.parse(tmp_path / "out/gate.xml").iter("testcase")
        return code, capsys.readouterr().out, {case.get("name"): case[0] for case in cases}

    return gate


@pytest.mark.slow
def test_a_ci_job_is_told_the_rule_that_fell(tmp_path, server, gate):
    suite = {"kind": "rules", "source": str(LEAVE), "settings": "open_book", "sample": 900}
    items = {item.prompt: item for item in entailbench.prepare(suite, "s").items()}

    def run(reader, revision):
        def respond(body):
            item = items[body["messages"][0]["content"]]
            return completion(f"ANSWER: {reader.answer(json.loads(item.case), item.predicate)}")

        server.respond = respond
        shutil.rmtree(tmp_path / "store", ignore_errors=True)
        InProcess(tmp_path, suites={"s": suite}, models={"m": server.entry(revision=revision)}).run("default")

    run(Reader(POLICY), "1")
    shutil.copytree(tmp_path / "results", tmp_path / "before")
    code, said, cases = gate("--against", "before", "--min-accuracy", 0.95)
    assert code == 0 and "replies from the store" in said and {case.tag for case in cases.values()} == {"system-out"}
    rule = POLICY["rules"][3]["id"]
    run(without(rule), "2")
    code, said, cases = gate("--against", "before")
    assert code == 1 and f"rule {rule}: its accuracy went from 100.0% to" in said
    assert cases[rule].tag == "failure" and "were not there" in cases[rule].text and len(cases) > 10
    assert {name for name, case in gate("--min-accuracy", 1)[2].items() if case.tag == "failure"} == {"overall", rule}
    code, said, _ = gate("--min-accuracy", 0.5)
    assert code == 0 and "were not there" in said


@pytest.mark.slow
def test_any_kind_can_be_gated_and_a_small_or_stale_run_cannot_be_told(tmp_path, gate):
    shutil.copy(ROOT / "resources/kinship.ttl", tmp_path)
    models = {"m": baseline("oracle"), "coin": baseline("always_true")}
    InProcess(tmp_path, suites={"k": kinship(source="kinship.ttl")}, models=models).run("default")
    assert gate("--min-accuracy", 0.7)[0] == 0 and gate("--min-accuracy", 0.8, model="coin")[0] == 1
    code, said, cases = gate("--min-accuracy", 0.99)
    assert code == 2 and "It needs about `sample: " in said and cases["overall"].tag == "error"
    for words in (["--min-accuracy", 90], [], ["--against", "nowhere"], ["--min-accuracy", 0.5, "--suite", "other"]):
        assert gate(*words)[0] == 2
    assert gate("--min-accuracy", 0.5, model="nobody")[0] == 2
    with (tmp_path / "kinship.ttl").open("a") as file:
        file.write("# edited\n")
    code, _, cases = gate("--min-accuracy", 0.7)
    assert code == 2 and "kinship.ttl has changed" in cases["overall"].text


@pytest.mark.slow
def test_the_manual_goes_from_a_spreadsheet_to_a_failing_job_that_names_the_rule(tmp_path):
    table, code, start, models, job, said = blocks_of(ROOT / "docs/assistants.md")[:6]
    path = f"{Path(sys.executable).parent}:{os.environ['PATH']}"

    def shell(script):
        return subprocess.run(
            ["bash", "-ec", script], cwd=tmp_path, env=os.environ | {"PATH": path}, capture_output=True, text=True
        )

    for block in (table, code):
        (tmp_path / block.file_name).write_text(block.text)
    assert shell(start.text).returncode == 0
    config = tmp_path / "config/config.yaml"
    assert str(tmp_path) not in config.read_text()
    config.write_text(yaml.safe_dump(yaml.safe_load(config.read_text()) | yaml.safe_load(models.text)))
    done = shell(job.text)
    assert done.returncode == 1 and said.text.strip() in done.stdout, done.stdout + done.stderr
    failures = ElementTree.parse(tmp_path / "gate.xml").findall(".//testcase[failure]")
    assert "Free bags row 5" in [case.get("name") for case in failures]
