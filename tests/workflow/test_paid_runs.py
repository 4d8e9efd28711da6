"""Whole runs against stand-in servers that fail, while the workflow itself is killed."""

import json
import os
import random
import re
import signal
import subprocess
import threading
import time

import pandas as pd
import pytest
from support.in_process import InProcess
from support.programs import named_by
from support.projects import ROOT, Project, baseline, jobs_in, kinship
from support.server import ChatServer, by_prompt

import entailbench
from entailbench.asking.plan import plan_run
from entailbench.asking.registry import provider_of

REQUESTS, CONCURRENCY = 5000, 16
BIG = {"modes": ["zero_shot", "cot"], "repeats": 5, "concurrency": CONCURRENCY}
PRICED = {"price": {"input": 1, "output": 100}, "params": {"max_tokens": 20}}


@pytest.fixture(scope="module")
def suites(plugin):
    """Any 500 prompts will do, and those of the manual's example kind need no reasoner."""
    return {"s": {"kind": "sums", "sample": 500}}


def scores(project):
    return project.table("scores").drop(columns="seconds")


@pytest.fixture(scope="module")
def clean_scores(suites, tmp_path_factory):
    with ChatServer() as server:
        server.respond = by_prompt
        project = Project(tmp_path_factory.mktemp("clean"), suites=suites, models={"m": server.entry(**BIG)})
        project.run()
    assert len(server.requests) == len(scores(project)) == REQUESTS
    return scores(project)


def start(project, *targets):
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    return subprocess.Popen(project.command(*targets), cwd=project.folder, start_new_session=True, **quiet)


@pytest.mark.slow
def test_ten_kills_change_no_score_and_repeat_only_what_was_in_flight(suites, clean_scores, server, tmp_path):
    server.respond = lambda body: time.sleep(0.01) or by_prompt(body)
    project, rng = (
        Project(tmp_path, suites=suites, models={"m": server.entry(**BIG)}, shard_size=1000),
        random.Random(0),
    )
    repeated = 0
    for number, point in enumerate(sorted(rng.sample(range(REQUESTS - 300), 10))):
        run, before = start(project), len(server.requests)
        while len(server.requests) <= max(point, before):
            assert run.poll() is None
            time.sleep(0.002)
        (os.kill if number % 2 else os.killpg)(run.pid, signal.SIGKILL)  # Snakemake alone, or with its jobs.
        run.wait()
        time.sleep(1)
        stored = sum(path.read_bytes().count(b'"key"') for path in project.folder.glob("store/replies/*/*.jsonl"))
        assert 0 <= len(server.requests) - stored - repeated <= CONCURRENCY
        repeated = len(server.requests) - stored
    assert "Cleared the lock" in project.run()
    assert len(server.requests) == REQUESTS + repeated
    pd.testing.assert_frame_equal(scores(project), clean_scores)


@pytest.mark.slow
def test_faults_in_three_responses_of_ten_change_no_score(suites, clean_scores, server, tmp_path):
    rng, served = random.Random(0), []
    faults = {
        "429": lambda body: (429, {"error": {"message": "slow down"}}, {"Retry-After": "0"}),
        "500": lambda body: (500, {"error": {"message": "oops"}}),
        "reset": lambda body: None,
        "stall": lambda body: time.sleep(4),
        "html": lambda body: (200, "<html>Gateway</html>", {"Content-Type": "text/html"}),
        "error in a 200": lambda body: {"error": {"code": 502, "message": "upstream"}, "choices": None},
        "cut": lambda body: json.dumps(by_prompt(body))[:-30],
    }

    def respond(body):
        served.append(kind := rng.choice(list(faults)) if rng.random() < 0.3 else "good")
        return faults.get(kind, by_prompt)(body)

    server.respond = respond
    entry = server.entry(**BIG | {"concurrency": 128}, timeout_seconds=3, retries=20)
    project = Project(tmp_path, suites=suites, models={"m": entry}, shard_size=REQUESTS)
    project.run()
    assert set(served) == {"good", *faults} and served.count("good") < 0.72 * len(served)
    pd.testing.assert_frame_equal(scores(project), clean_scores)


@pytest.mark.slow
def test_a_live_runs_lock_is_left_alone(suites, server, tmp_path):
    release = threading.Event()
    server.respond = lambda body: release.wait(120) and by_prompt(body)
    project = Project(tmp_path, suites=suites, models={"m": server.entry()})
    first = start(project, "results/replies/m/s/all-0.parquet")
    try:
        while not server.requests:
            assert first.poll() is None
            time.sleep(0.05)
        assert "cannot be locked" in project.run(fails=True)
    finally:
        release.set()
    assert first.wait() == 0
    assert len(server.requests) == 500


@pytest.mark.slow
def test_a_wrong_key_stops_its_model_after_one_call_and_the_others_finish(suites, server, tmp_path):
    key = "sk-secret-0123456789"
    server.respond = lambda body: (
        (401, {"error": f"Bad key {key}"}) if body["model"] == "bad" else time.sleep(0.01) or by_prompt(body)
    )
    models = {name: server.entry(model=name, api_key_env="THE_KEY", concurrency=3) for name in ("bad", "good", "fine")}
    project = Project(tmp_path, suites=suites, models=models, shard_size=200)
    output = project.run(fails=True, cores=4, THE_KEY=key)
    assert [body["model"] for body in server.requests].count("bad") == 1
    assert server.most_in_flight == 3
    assert len(project.table("scores/good/s")) == 500
    assert "Check the key" in output and key not in output
    assert not any(key.encode() in path.read_bytes() for path in project.folder.rglob("*") if path.is_file())
    assert set(project.table("metrics").model) == {"good", "fine"}


def test_failed_prompts_and_stopped_models_are_in_the_report_and_are_asked_again(suites, server, tmp_path):
    def respond(body):
        asked.append(prompt := (body["model"], body["messages"][0]["content"]))
        if body["model"] == "poor" and len({one for one in asked if one[0] == "poor"}) > 10:
            return 402, {"error": "no credit"}
        return (422, {"error": "<b>odd</b>"}) if prompt == ("fussy", cursed.prompt) else by_prompt(body)

    asked, server.respond, suite = [], respond, suites["s"] | {"sample": 40}
    cursed = entailbench.prepare(suite, "s").items()[7]
    models = {name: server.entry(model=name, concurrency=1, **PRICED) for name in ("fussy", "poor")}
    project = Project(tmp_path, suites={"s": suite}, models=models)
    output = project.run(fails=True)
    for text in (output, page := (tmp_path / "results/report.html").read_text()):
        assert "poor is incomplete in s, with 10 of 40 replies" in text and f"in s: {cursed.item_id}." in text
    assert "<b>odd" not in page and set(project.table("metrics").model) == {"fussy"}
    counted = (project.table("scores").group_id != cursed.group_id).sum()
    assert (project.metric("fussy").n, project.metric("fussy", "failed").value) == (counted, 1 / 40)
    assert f"{40 - counted} of fussy's 40 replies are left out" in output.replace("\n", " ") + page.replace(
        "&#39;", "'"
    )
    server.respond, server.requests[:] = by_prompt, []
    assert "incomplete" not in project.run()
    assert len(server.requests) == 1 + 30 and project.metric("fussy", "failed").value == 0
    assert not jobs_in(project.run())


@pytest.mark.slow
def test_a_changed_setting_stops_every_shard_until_it_is_allowed(suites, server, tmp_path):
    project = Project(tmp_path, suites=suites, models={"m": server.entry(**PRICED, limit=60)}, shard_size=60)
    project.run(target := "results/scores/m/s.parquet")
    project.config |= {"shard_size": 20, "models": {"m": server.entry(**PRICED, limit=60, revision=2)}}
    paid = len(server.requests)
    assert "`revision` changed from unset to 2" in project.run(fails=True) and len(server.requests) == paid
    project.config |= {"seed": 1, "models": {"m": server.entry(**PRICED, limit=60)}}
    assert "the prompts changed" in project.run(target, fails=True) and len(server.requests) == paid
    project.config |= {"seed": 0, "models": {"m": server.entry(**PRICED, limit=60, revision=2)}}
    project.run(target, "--config", "ask_again=true")
    assert len(server.requests) == 2 * paid


@pytest.mark.slow
def test_a_models_own_resources_leave_the_others_the_profiles(suites, server, tmp_path):
    models = {"big": server.entry(resources={"slurm_partition": "gpu"}), "small": server.entry(model="small")}
    models["served"] = {"provider": "openai", "model": "x", "serve": "true {port}"}
    output = Project(tmp_path, suites=suites, models=models).run("-n", "--default-resources", "slurm_partition=cpu")
    found = dict(
        re.findall(r"wildcards: model=(\w+), .*shard=0\n(?: +(?:priority|threads).*\n)* +resources: (.*)", output)
    )
    assert "slurm_partition=gpu" in found["big"] and "slurm_partition=cpu" in found["small"]
    assert re.search(r"api_\d=1", found["served"])


def test_plan_calls_nobody_and_counts_less_what_a_budget_let_through(suites, server, tmp_path):
    def cells(table):
        return [float(cell.strip("$").replace(",", "")) for cell in re.search(r"^m +(.*)", table, re.M)[1].split()]

    server.respond = by_prompt
    project = Project(tmp_path, suites=suites, models={"m": server.entry(**PRICED)}, budget_usd=0.3)
    suites_of = [("s", entailbench.prepare(project.config["suites"]["s"], "s").items())]
    first = plan_run(
        [provider_of("m", project.config["models"]["m"])], lambda _: suites_of, project.folder / "store", 0.3
    )
    total, stored, _, _, to_ask, *_, highest = cells(first)
    assert (total, stored, to_ask, server.requests) == (500, 0, 500, [])
    assert "Raise `budget_usd`" in project.run("results/scores/m/s.parquet", fails=True)
    asked = len(server.requests)
    project.config["models"]["few"] = server.entry(limit=5)
    planned = project.run("plan")
    assert cells(planned)[:5] == [500, asked, 0, 0, 500 - asked] and len(server.requests) == asked
    assert "of s, too few for a useful interval" in planned
    del project.config["models"]["few"]
    InProcess(project.folder, **project.config | {"budget_usd": 2}).run()
    assert len(server.requests) == 500
    billed = [by_prompt(body)["usage"]["prompt_tokens"] / 1e6 + 7 * 100 / 1e6 for body in server.requests]
    assert 0.29 < sum(billed[:asked]) <= 0.3
    assert project.metric("m", "cost_usd").value == pytest.approx(sum(billed)) and sum(billed) < highest
    assert project.metric("m", "completion_tokens").value == 7 * 500
    assert 0 < project.metric("m", "latency_seconds").value < 10


@pytest.mark.slow
def test_forceall_costs_no_call(suites, server, tmp_path):
    project = Project(tmp_path, suites=suites, models={"m": server.entry(limit=50)})
    project.run()
    paid = len(server.requests)
    assert jobs_in(project.run("--forceall"))["ask"] == 1
    assert 0 < paid == len(server.requests)


@pytest.mark.slow
def test_slurm_gives_the_same_tables_as_a_local_run(server, tmp_path):
    named_by("ENTAILBENCH_SLURM")
    server.respond = lambda body: time.sleep(0.05) or by_prompt(body)
    config = {"suites": {"kin": kinship()}, "shard_size": 60, "budget_usd": 5}
    config["models"] = {"m": server.entry(**PRICED, concurrency=3), "oracle": baseline("oracle")}
    local, cluster = Project(tmp_path / "local", **config), Project(tmp_path / "cluster", **config)
    local.run()
    quick = ["--slurm-init-seconds-before-status-checks", "2", "--seconds-between-status-checks", "2"]
    no_accounting = ["--slurm-status-command", "squeue", "--slurm-no-account"]
    output = cluster.run("--workflow-profile", ROOT / "profiles/slurm", *quick, *no_accounting, cores=None)
    assert output.count("submitted with SLURM jobid") == jobs_in(output).total() - 3
    assert "localrule retrieve" in output
    assert server.most_in_flight == 3
    for name in ("suites/kin/1hop/entailments", "suites/kin/1hop/items", "suites/kin/1hop/prompts"):
        pd.testing.assert_frame_equal(cluster.table(name), local.table(name))
    pd.testing.assert_frame_equal(scores(cluster), scores(local))
    timeless = [project.table("metrics").query("metric != 'latency_seconds'") for project in (cluster, local)]
    pd.testing.assert_frame_equal(*timeless)
