"""The wheel, in a new environment outside the checkout, runs the default job."""

import os
import re
import subprocess
import sys
from importlib.util import find_spec

import networkx as nx
import pytest
import yaml
from support.hub import smol_folder
from support.manual import blocks_of, gallery_of
from support.projects import ROOT

import entailbench

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    """Gives the project, and a way to run commands in it. Every path has a space."""
    top = tmp_path_factory.mktemp("a new home")
    environment = {key: value for key, value in os.environ.items() if not key.startswith("PYTHON")}

    def run(*words, cwd=top):
        done = subprocess.run(words, cwd=cwd, env=environment, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr[-4000:]
        return done.stdout

    run(sys.executable, "-m", "pip", "wheel", "--no-deps", ROOT)
    run(sys.executable, "-m", "venv", "my env")
    uv = [sys.executable, "-m", "uv", "pip", "install", "--python", top / "my env/bin/python"]
    run(*(uv if find_spec("uv") else [top / "my env/bin/pip", "install"]), *top.glob("*.whl"))
    run(top / "my env/bin/entailbench", "init", "my project")
    run(top / "my env/bin/snakemake", "--cores", "2", cwd=top / "my project")
    return top / "my project", lambda name, *words: run(top / "my env/bin" / name, *words, cwd=top / "my project")


def test_the_default_job_runs(installed):
    project, run = installed
    metrics = entailbench.load_metrics(project).query("part == setting == answer_type == slice == 'all'")
    assert metrics.query("model == 'oracle' and metric == 'accuracy'").value.tolist() == [1, 1, 1, 1]
    assert "Leaderboard" in (project / "results/report.html").read_text()
    assert "FAULT" not in run("entailbench", "check")
    run("snakemake", "export")
    assert len(list(project.glob("results/export/*/inspect_task.py"))) == 4
    audit = entailbench.load_audit(project).query("check in ['wrong_gold', 'colliding_names', 'leaked_names']")
    assert "warning" not in set(audit.status)


def test_the_default_model_answers_every_suite(installed):
    smol_folder()
    metrics = entailbench.load_metrics(installed[0]).query("part == setting == answer_type == slice == 'all'")
    assert metrics.query("model == 'smol' and metric == 'coverage'").value.tolist() == [1, 1, 1, 1]


@pytest.mark.parametrize("page", ["ontology", "hierarchy", "rules"])
def test_the_galleries_show_the_default_suites_items(page):
    suites = yaml.safe_load((ROOT / "config/config.yaml").read_text())["suites"]
    ((name, suite),) = ((name, suite) for name, suite in suites.items() if suite["kind"] == page)
    suite.pop("mirrors", None)
    real = {(item.question.split("\n")[-1], ", ".join(item.gold)) for item in entailbench.prepare(suite, name).items()}
    assert len(samples := gallery_of(ROOT / f"docs/{page}.md")) > 5 and set(samples) <= real


def test_the_manual_shows_its_rule_graph(installed):
    drawn = installed[1]("snakemake", "--rulegraph", "mermaid-js")
    names = dict(re.findall(r"(id\d+)\[(\w+)\]", drawn))
    graph = nx.DiGraph((names[a], names[b]) for a, b in re.findall(r"(id\d+) --> (id\d+)", drawn))
    (block,) = (block for block in blocks_of(ROOT / "docs/architecture.md") if block.language == "mermaid")
    shown = {(a, b) for a, rest in re.findall(r"(\w+) --> (.*)", block.text) for b in rest.split(" & ")}
    assert shown == set(nx.transitive_reduction(graph).edges) - {("report", "default")}
