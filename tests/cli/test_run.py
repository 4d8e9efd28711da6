"""`entailbench run`, which is what `./run` starts, and its estimate of the time that is left."""

import os
import re
import signal
import subprocess
import sys
import threading
import time
from functools import partial

import pytest
import yaml
from support.commands import entailbench
from support.projects import baseline
from support.server import completion

from entailbench.cli.timeline import Timeline

LADDER = {"kind": "generated", "skills": "chain", "levels": [1], "sample": 12, "settings": "natural"}


@pytest.fixture
def run(tmp_path):
    entailbench("init", ".", cwd=tmp_path)

    def run(*words, **models):
        suites = {"ladder": LADDER, "other": LADDER | {"label_only": True}}
        (tmp_path / "config/config.yaml").write_text(yaml.safe_dump({"suites": suites, "models": models}))
        command = [sys.executable, "-m", "entailbench", "run", *words]
        done = subprocess.run(command, cwd=tmp_path, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)
        return done.returncode, done.stdout

    return run


def test_a_run_shows_its_findings_and_logs_the_rest(run, server, tmp_path):
    models = {"m": server.entry(suites={"ladder": 8}), "yes": baseline("always_true")}
    code, output = run("plan", **models)
    assert code == 0 and "Next:" not in output
    assert [line.split()[1] for line in output.splitlines() if line.startswith("m  ")] == ["8"]
    code, output = run(**models)
    assert code == 0 and len(output.splitlines()) < 25 and len(server.requests) == 8
    assert "m has an accuracy of 50.0%" in output and "No language model has results" in output
    assert output.index("results/report.html") < output.index("Next:") and "jobid" not in output
    log = tmp_path / output.splitlines()[0].rpartition(" ")[2]
    assert "Finished jobid" in log.read_text() and "8 replies, of which 8 need a request" in log.read_text()
    assert not (tmp_path / "results/replies/m/other").exists()
    assert "Nothing to be done" in run(**models)[1] and len(list(log.parent.glob("run-*"))) == 2


def test_warnings_errors_and_the_exit_code_are_not_hidden(run, server):
    server.respond = lambda body: completion("Hm.") if body["model"] == "m" else (401, {"error": "no"})
    code, output = run(m=server.entry(model="m", suites="ladder"), locked=server.entry(suites="other"))
    assert code == 1 and "Warning: models.m: of its first 10 replies, 10 are unreadable" in output
    assert "What went wrong" in output and "HTTP 401" in output and "Next:" not in output


def test_a_failed_build_is_named_and_so_are_prompts_that_were_not_sent(run, server, tmp_path):
    (tmp_path / "bad.yaml").write_text("predicates: [")
    rules = "suites={bad: {kind: rules, source: bad.yaml}}"
    code, output = run("--config", rules, m=server.entry(context_window=100))
    assert code == 1 and "bad.yaml" in output and "Jobs that failed: bad/all/build" in output
    assert "Warning: models.m, in ladder: 12 prompts are over the context window" in output


def test_ctrl_c_stops_the_run_and_is_no_failure(run, server, tmp_path):
    run("--dry-run", m=server.entry())
    asked = threading.Event()
    server.respond = lambda body: asked.set() or time.sleep(5)
    command = [sys.executable, "-m", "entailbench", "run"]
    heed = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)  # A background job ignores it.
    with subprocess.Popen(
        command, cwd=tmp_path, stderr=subprocess.PIPE, text=True, process_group=0, preexec_fn=heed
    ) as process:
        assert asked.wait(120)
        os.killpg(process.pid, signal.SIGINT)
        output = process.communicate(timeout=60)[1]
    assert process.returncode == 130 and "Stopped. Every reply" in output and "Error" not in output


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGINT])
def test_a_signal_to_the_process_alone_stops_the_spending_and_a_second_run_is_refused(run, server, tmp_path, number):
    run("--dry-run", m=server.entry(concurrency=1))
    asked, go_on = threading.Event(), threading.Event()
    server.respond = lambda body: asked.set() or (go_on.wait(60) and completion())
    command = [sys.executable, "-m", "entailbench", "run"]
    heed = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)
    with subprocess.Popen(command, cwd=tmp_path, stderr=subprocess.PIPE, text=True, preexec_fn=heed) as process:
        assert asked.wait(120)
        second = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
        process.send_signal(number)
        output = process.communicate(timeout=50)[1]
    go_on.set()
    time.sleep(2)  # A job that had outlived the run would now send the rest.
    assert second.returncode == 1 and "Another run is at work in this folder" in second.stderr
    assert process.returncode and "Stopped. Every reply" in output and len(server.requests) == 1


def test_without_hooks_a_failed_model_fails_the_run_and_is_asked_again(run, server):
    server.respond = lambda body: (401, {"error": "no"})
    code, output = run("--no-hooks", m=server.entry())
    assert code == 1 and "HTTP 401" in output
    server.respond, before = lambda body: completion(), len(server.requests)
    assert run("--no-hooks", m=server.entry())[0] == 0 and len(server.requests) == before + 24


def test_a_run_that_starts_no_job_shows_all_and_leaves_nothing(run, tmp_path):
    code, output = run(m=baseline("oracle") | {"suites": ["ladders"]})
    assert code == 1 and "models.m.suites names ladders, which is not in suites; did you mean ladder?" in output
    assert "no model is asked suites.other" in run(m=baseline("oracle") | {"suites": "ladder"})[1]
    code, output = run("--dry-run", m=baseline("oracle"))
    assert code == 0 and "rule generate" in output and not (tmp_path / "results").exists()


def test_the_estimate_keeps_quick_jobs_apart_from_slow_ones():
    slow, quick = ([f"s/all/ask-{name}-{shard}" for shard in range(4)] for name in ("gpt", "prior"))
    timeline = Timeline(f"results/logs/{label}.log" for label in ["s/build", *slow, *quick])
    timeline.start("s/build", 0)
    assert timeline.line(1) == "0 of 9 jobs done. Now s/build"
    timeline.finish("s/build", 2)
    timeline.start(slow[0], 2)
    timeline.start(quick[0], 2)
    timeline.finish(quick[0], 3)
    assert "at least" in timeline.line(20)
    timeline.report(slow[0], "Replies: 25 of 100, about 70 s left", (25, 100), 27)
    # The endpoint takes one shard at a time, and each takes 100 s.
    assert timeline.seconds_left(27) == (75 + 300, False)
    assert timeline.line(27) == f"2 of 9 jobs done, about 6 minutes left. Now {slow[0]}: Replies: 25 of 100"
    timeline.fail(slow[0])
    assert timeline.line(30).startswith("2 of 9 jobs done, 1 failed")


def test_progress_names_the_job_and_its_count_even_if_snakemake_is_quiet(server, tmp_path):
    """The server holds its first reply until the line is shown, so that no machine is too quick or too slow."""
    entailbench("init", ".", cwd=tmp_path)
    config, shown = {"suites": {"ladder": LADDER}, "models": {"m": server.entry()}}, threading.Event()
    (tmp_path / "config/config.yaml").write_text(yaml.safe_dump(config))
    server.respond = lambda body: completion() if shown.wait(90) else (401, "")
    command = [sys.executable, "-m", "entailbench", "run", "--quiet", "all", "--cores", "2"]
    with subprocess.Popen(command, cwd=tmp_path, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True) as run:
        for line in run.stdout:
            if re.search(r"[1-9]\d* of \d+ jobs done.*Now ladder/level1/ask-m-0: 12 replies", line):
                shown.set()
    assert shown.is_set() and run.returncode == 0
