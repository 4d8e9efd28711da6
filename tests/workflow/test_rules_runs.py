"""Rule bases and ChaosBench-Logic's releases, through every step from the source to the report."""

import json
import os
import re
import subprocess
import sys
from contextlib import chdir
from functools import cache

import pytest
from support.in_process import InProcess, call, tables_in
from support.projects import ROOT, baseline
from support.rule_bases import manual_example
from support.server import completion

from entailbench.kinds.rules import section
from entailbench.metrics.suite_metrics import SuiteMetrics
from entailbench.results import tables
from entailbench.steps.report import report
from entailbench.validation.yaml_files import load_yaml

CHAOS = {"kind": "rules", "source": str(ROOT / "resources/chaos")}


def summary_of(project):
    """Runs the report step after a run with only baselines, and returns the terminal summary."""
    models, results = project.config["models"], project.folder / "results"
    suites = {
        name: {"config": config, "sources": [], "items": [f"results/suites/{name}/all/items.parquet"]}
        for name, config in project.config["suites"].items()
    }
    inputs = tables_in(results, "metrics", "scores", "comparisons", "audit", "shortcuts") | {
        "funnels": sorted(results.glob("suites/*/all/funnel.parquet")),
        "replies": sorted(results.glob("replies/*/*/*.parquet")),
    }
    outputs = {name: results / name for name in ("page", "summary", "findings", "record", "tables", "figures")}
    with chdir(project.folder):
        call(report, inputs, outputs, suites=suites, models=models, baselines=list(models), seed=0)
    return outputs["summary"].read_text()


def planted_in(items):
    """Returns the ids of every third turn that goes back to an earlier one."""
    return set(items[items["shape"].isin(["dialogue_again", "dialogue_denial"])].item_id[::3])


@cache
def scripted_replies(part):
    """Maps each conversation's prompts to a reply. All are right, but for the planted turns in zero-shot mode."""
    items, prompts = (tables.read_frame(part / f"{name}.parquet") for name in ("items", "prompts"))
    planted, script = planted_in(items), {}
    for column, preamble in (("prompt", ""), ("cot_prompt", "Hmm, no. FINAL_ANSWER: ")):
        asked = ()
        for item, text in zip(items.itertuples(), prompts[column], strict=True):
            asked = (*asked, text) if item.turn else (text,)
            says_yes = (item.gold[0] == "true") != (column == "prompt" and item.item_id in planted)
            script[asked] = preamble + ("YES" if says_yes else "NO")
    return script


def test_planted_contradictions_are_caught_and_the_oracle_has_none(tmp_path, server):
    def respond(body):
        with server.lock:
            script = scripted_replies(tmp_path / "results/suites/chaos/all")
        return completion(script[tuple(turn["content"] for turn in body["messages"][::2])])

    server.respond = respond
    models = {"oracle": baseline("oracle"), "m": server.entry(modes=["zero_shot", "cot"])}
    project = InProcess(tmp_path, suites={"chaos": CHAOS | {"settings": "closed_book"}}, models=models).run()
    items = project.table("suites/chaos/all/items")
    planted = planted_in(items)

    for model, mode in (("oracle", "zero_shot"), ("m", "cot")):
        for name in ("accuracy", "dialogue_accuracy", "mcc", "implication_consistency"):
            assert project.metric(model, name, mode=mode).value == 1
        for name in ("contradiction_rate", "axiom_violation_rate", "flip_rate"):
            assert project.metric(model, name, mode=mode).value == 0

    def measured(name, mode="zero_shot", **where):
        return project.metric("m", name, mode=mode, **where).value

    conflicts = project.table("kinds/rules/conflicts").query("kind == 'contradiction'")
    assert len(planted) > 10 and sorted(ids[-1] for ids in conflicts.item_ids) == sorted(planted)
    assert {len(ids) for ids in conflicts.item_ids} == {2}
    share, wrong = len(planted) / items.dialogue_id.nunique(), len(planted) / len(items)
    assert measured("contradiction_rate") == pytest.approx(share) == 1 - measured("dialogue_accuracy")
    assert measured("dialogue_accuracy_change", "cot") == pytest.approx(share)
    assert measured("accuracy_change", "cot") == pytest.approx(wrong) == measured("flip_rate")
    assert measured("accuracy_after_repair") > measured("accuracy_before_repair") == pytest.approx(1 - wrong)
    assert measured("accuracy", slice="bias=pde_chaos") == 1 > measured("accuracy", slice="family=dialogue")
    diagnosis = {"dialogues": tables.read(tmp_path / "results/kinds/rules/dialogues.parquet")}
    suite = SuiteMetrics("chaos", project.table("metrics"), ["oracle"], items, project.table("scores"), diagnosis)
    assert [shown.title for shown in section.present(suite).transcripts] == ["Where m is inconsistent"]


@pytest.mark.slow
def test_the_manuals_rule_base_runs_with_any_hash_seed(tmp_path):
    (tmp_path / "shapes.yaml").write_text(manual_example())
    suites = {"shapes": {"kind": "rules", "source": str(tmp_path / "shapes.yaml")}}
    config = {"suites": suites, "models": {"oracle": baseline("oracle")}}
    for hash_seed, target in (("7", "all"), ("8", "items")):
        code = f"from support.in_process import InProcess; InProcess({hash_seed!r}, **{config!r}).run({target!r})"
        environment = os.environ | {"PYTHONHASHSEED": hash_seed, "PYTHONPATH": str(ROOT / "tests")}
        subprocess.run([sys.executable, "-c", code], cwd=tmp_path, env=environment, check=True)
    project = InProcess(tmp_path / "7")
    assert project.table("suites/shapes/all/items").family.nunique() == 7
    assert (project.metric("oracle").value, project.metric("oracle", "axiom_violation_rate").value) == (1, 0)
    InProcess(tmp_path / "here", **config).run("items")
    paths = [tmp_path / run / "results/suites/shapes/all/items.parquet" for run in ("7", "8", "here")]
    assert len({path.read_bytes() for path in paths}) == 1


def test_the_releases_run_from_a_folder_a_file_and_their_pinned_urls(data, tmp_path, server):
    papers = load_yaml(ROOT / "config/papers.yaml")["suites"]
    suites = {name: papers[name] for name in ("chaosbench", "chaosbench-v2")}
    for entry in (entry for suite in suites.values() for entry in suite["source"]):
        entry["url"] = re.sub(r"^https://[^/]+", server.url, entry["url"])
    release, batch = data / "chaosbench/v1", data / "chaosbench/v1/batch1_atomic_implication.jsonl"
    suites |= {
        name: {"kind": "imported", "format": "chaosbench", "source": str(path)}
        for name, path in (("folder", release), ("file", batch))
    }
    project = InProcess(tmp_path, suites=suites, source_dirs=str(data / "chaosbench"))
    project.config["models"] = {"yes": baseline("always_true")}
    output = summary_of(project.run())
    assert not server.requests
    for suite in ("chaosbench", "folder"):
        accuracy = project.metric("yes", suite=suite)
        assert (accuracy.n, accuracy.value) == (620, pytest.approx(318 / 620))
        assert project.metric("yes", "dialogue_accuracy", suite=suite).n == 49
        summary = output.split(f"Suite {suite}\n")[1].split("Suite ")[0]
        assert re.search("unscorable.*q0091", summary)
        assert re.findall("table of (.*), against", summary) == ["standard_map is Chaotic and QuasiPeriodic"]
    assert project.metric("yes", suite="file").n == len(batch.read_text().splitlines())
    second = list(map(json.loads, (data / "chaosbench/v2-balanced-1k.jsonl").read_text().splitlines()))
    accuracy = project.metric("yes", suite="chaosbench-v2")
    assert (accuracy.n, accuracy.value) == (
        1000,
        pytest.approx(sum(q["ground_truth"] == "TRUE" for q in second) / 1000),
    )
