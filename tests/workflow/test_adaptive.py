"""A model with a planted level is found through Snakemake, in rounds that survive a kill and keep to the budget."""

import os
import re
import signal
import subprocess
import time
import zlib

import pandas as pd
import pytest
from support.batch_server import BatchApi
from support.in_process import InProcess, call, tables_in
from support.projects import Project, baseline
from support.server import completion

import entailbench
from entailbench.asking.rounds import NARROW
from entailbench.cli.main import main
from entailbench.results.folder import item_tables
from entailbench.steps.rounds import ask_in_rounds

PLANTED = 3.5
SUITE = {"kind": "generated", "skills": "chain", "levels": [1, 2, 3, 4, 5, 6, 7], "sample": 100, "settings": "natural"}
SUITE |= {"adaptive": True, "interval_width": 0.9}


@pytest.fixture(scope="module")
def planted():
    """Solves a problem of level L with the probability 1 / (1 + 20^(L - PLANTED)), and otherwise guesses."""
    items = {item.prompt: item for item in entailbench.prepare(SUITE, "ladder").items()}

    def respond(body):
        item = items[prompt := body["messages"][0]["content"]]
        number = zlib.crc32(prompt.encode())
        solves = number // 2 % 1000 / 1000 < 1 / (1 + 20 ** (item.level - PLANTED))
        label = item.gold[0].upper() if solves else ("TRUE", "FALSE")[number % 2]
        return completion(f"ANSWER: {label}\nCONFIDENCE: 0.5", prompt_tokens=len(prompt) // 3)

    return respond


def level_of(project):
    return project.metric("m", "breaking_level", slice="family=chain")


def to_ask(plan):
    return int(re.search(r"^m +(?:[\d,]+ +){4}([\d,]+)", plan, re.M)[1].replace(",", ""))


@pytest.mark.slow
def test_the_planted_level_is_found_and_again_after_a_kill(planted, server, tmp_path, capsys):
    server.respond = lambda body: time.sleep(0.02) or planted(body)
    models = {"m": server.entry(concurrency=2, params={"max_tokens": 99}), "oracle": baseline("oracle")}
    clean = Project(tmp_path / "clean", suites={"ladder": SUITE}, models=models)
    assert to_ask(clean.run("plan")) == 700 and not server.requests
    summary, calls = clean.run(), len(server.requests)
    found = level_of(clean)
    assert abs(found.value - PLANTED) <= 0.5 and found.high - found.low <= 0.9 and found.n == calls <= 0.4 * 700
    assert to_ask(clean.run("plan")) == 0
    assert re.search(rf"\nm +{found.value:.1f} \(.*\) +{calls} +99 +0.0%\noracle +above", summary)
    page = (clean.folder / "results/report.html").read_text()
    assert "Accuracy against level: chain" in page and "m solves chain problems up to level" in page
    assert "highest accuracy" not in page and "lead over the best shortcut</th>" not in page
    assert "adaptive" in clean.metric("m").flags and "m" not in set(
        clean.table("comparisons")[["first", "second"]].stack()
    )
    numbers = pd.read_csv(clean.folder / "results/tables/ladder/breaking-levels.csv").set_index("model")
    assert numbers.loc["m", ["level", "tokens per reply"]].tolist() == pytest.approx([found.value, 7])
    assert pd.isna(numbers.high["oracle"]) and "Breaking level against tokens: chain" in page
    assert main(["compare", str(clean.folder), str(clean.folder)]) == 0
    assert re.findall(r"\nladder +([a-z]+) +\1 ", capsys.readouterr().out) == ["oracle"]

    killed = Project(tmp_path / "killed", **clean.config)
    run = subprocess.Popen(killed.command(), cwd=killed.folder, stderr=subprocess.DEVNULL, start_new_session=True)
    while len(server.requests) < 1.5 * calls:
        assert run.poll() is None
        time.sleep(0.002)
    os.killpg(run.pid, signal.SIGKILL)
    run.wait()
    time.sleep(1)
    killed.run()
    assert 0 <= len(server.requests) - 2 * calls <= 2 and level_of(killed) == found
    pd.testing.assert_frame_equal(*(one.table("scores").drop(columns="seconds") for one in (clean, killed)))


@pytest.mark.slow
def test_rounds_end_with_the_budget_and_go_on_when_it_is_raised(planted, server, tmp_path):
    server.respond = planted
    model = server.entry(price={"input": 100, "output": 0}, concurrency=1)
    project = Project(tmp_path, suites={"ladder": SUITE}, models={"m": model}, budget_usd=2.5)
    project.run()
    first = level_of(project)
    assert "The budget ran out before m" in (tmp_path / "results/report.html").read_text().replace("&#39;", "'")
    project.config["budget_usd"] = 100
    project.run()
    assert 0 < first.n < level_of(project).n == len(server.requests)


def test_rounds_go_through_the_batch_api(planted, server, tmp_path, monkeypatch, short_waits):
    project = InProcess(tmp_path, suites={"ladder": SUITE}).run("items")
    monkeypatch.chdir(tmp_path)
    api = BatchApi(server)
    api.outcome = lambda body: (200, planted(body))
    inputs, outputs = {"suite_items": item_tables(tmp_path)}, tables_in("results", "replies", "stops")
    run = {"suite": "ladder", "model": "m", "seed": 0, "budget_usd": None, "server_log": "log", "asked_splits": None}
    call(ask_in_rounds, inputs, outputs, config=server.entry(batch=True), width=0.9, **run)
    replies = project.table("replies")
    assert project.table("stops").stop.tolist() == [NARROW] and 2 < len(api.batches) < 20
    assert replies.part.value_counts().index[0] in ("level3", "level4") and set(replies.status) == {"ok"}


def test_a_level_that_cut_off_replies_lower_is_reported_with_its_caveat(server, tmp_path):
    suite = SUITE | {"adaptive": False, "sample": 16}
    items = {item.prompt: item for item in entailbench.prepare(suite, "ladder").items()}

    def respond(body):
        item = items[body["messages"][0]["content"]]
        return completion("", "length") if item.level > 4 else completion(f"ANSWER: {item.gold[0]}")

    server.respond = respond
    Project(tmp_path, suites={"ladder": suite}, models={"m": server.entry()}).run()
    assert "but 43% of those replies were cut off, so its level could be" in (
        tmp_path / "results/findings.txt"
    ).read_text().replace("\n", " ")


@pytest.mark.slow
def test_two_models_that_were_asked_in_rounds_are_told_apart_and_placed_by_cost(server, tmp_path):
    suite = SUITE | {"levels": [1, 2, 3, 4], "sample": 40}
    items = {item.prompt: item for item in entailbench.prepare(suite, "ladder").items()}

    def respond(body):
        item = items[body["messages"][0]["content"]]
        return completion(f"ANSWER: {item.gold[0] if item.level <= int(body['model']) else 'true'}", prompt_tokens=9)

    server.respond = respond
    models = {f"m{top}": server.entry(model=str(top), price={"input": top, "output": 1}) for top in (1, 3)}
    InProcess(tmp_path, suites={"ladder": suite}, models=models).run("default")
    (test,) = pd.read_csv(tmp_path / "results/tables/ladder/differences-between-breaking-levels.csv").itertuples()
    assert (test.first, test.second) == ("m3", "m1") and 0 < test.low < 2 < test.high and test.p < 0.05
    assert "m3" in (tmp_path / "results/figures/ladder/breaking-level-against-cost-chain.svg").read_text()
