"""The wheel, in a new environment outside the checkout, runs the default job."""

import os
import re
import subprocess
import sys
from importlib.util import find_spec

import networkx as nx
import pytest
import yaml
from support.browser import opened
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
        assert done.returncode == 0, (done.stdout + done.stderr)[-4000:]
        return done.stdout

    run(sys.executable, "-m", "pip", "wheel", "--no-deps", ROOT)
    run(sys.executable, "-m", "venv", "my env")
    uv = [sys.executable, "-m", "uv", "pip", "install", "--python", top / "my env/bin/python"]
    run(*(uv if find_spec("uv") else [top / "my env/bin/pip", "install"]), *top.glob("*.whl"))
    run(top / "my env/bin/entailbench", "init", "my project")
    output = run("sh", "-c", '"$0" run --cores 2 2>&1', top / "my env/bin/entailbench", cwd=top / "my project")
    (top / "output.txt").write_text(output)
    return top / "my project", lambda name, *words: run(top / "my env/bin" / name, *words, cwd=top / "my project")


def test_the_default_job_runs(installed):
    project, run = installed
    metrics = entailbench.load_metrics(project).query("part == setting == answer_type == slice == 'all'")
    assert metrics.query("model == 'oracle' and metric == 'accuracy'").value.tolist() == [1] * 5
    assert "Leaderboard" in (project / "results/report.html").read_text()
    assert "FAULT" not in run("entailbench", "check")
    run("snakemake", "export")
    assert len(list(project.glob("results/export/*/inspect_task.py"))) == 5
    suites = {"again": {"kind": "imported", "format": "entailbench", "source": str(project / "results/export/travel")}}
    config = {"suites": suites, "models": {"oracle": {"provider": "baseline", "strategy": "oracle"}}}
    run("entailbench", "init", "../imported")
    (project / "../imported/config/config.yaml").write_text(yaml.safe_dump(config))
    run("snakemake", "--snakefile", "../imported/Snakefile", "--directory", "../imported", "--cores", "2")
    assert set(entailbench.load_scores(project / "../imported").score) == {1}


def test_the_default_run_is_quiet_and_raises_no_audit_warning(installed):
    project = installed[0]
    assert len((project.parent / "output.txt").read_text().splitlines()) <= 60
    assert "warning" not in set(entailbench.load_audit(project).status)


def test_the_default_model_answers_a_hundred_items_and_has_a_curve_beside_the_simulated_ones(installed):
    smol_folder()
    scores = entailbench.load_scores(installed[0]).query("model == 'smol'")
    assert len(scores) >= 100 and set(scores.status) == {"ok"}
    with opened(installed[0] / "results/report.html") as page:
        curves = page.locator("#findings svg").first
        assert {"smol", "simulated", "simulated-weak", "guessing"} <= set(curves.locator("text").all_text_contents())
        assert all(part.bounding_box()["y"] < 700 for part in (curves, page.locator("#example .why")))


def test_the_default_report_shows_each_main_use_and_says_what_is_simulated(installed):
    with opened(installed[0] / "results/report.html") as page:
        cards = {text.split()[0]: text for text in page.locator("#findings .cards .card").all_inner_texts()}
    shown = {"ladder": "up to level", "derivations": "commonest error", "travel": "misreads", "appliances": "dispute"}
    assert all(words in cards[name] for name, words in shown.items()), cards
    assert len(cards) == 5 and all("simulated is a simulated model" in text for text in cards.values())
    assert entailbench.load_scores(installed[0]).query("suite == 'derivations'").wrong_step.notna().any()


@pytest.mark.parametrize("page", ["ontology", "hierarchy", "rules"])
def test_the_galleries_show_the_default_suites_items(page):
    suites = yaml.safe_load((ROOT / "config/config.yaml").read_text())["suites"]
    suite = suites[name := {"ontology": "kinship", "hierarchy": "appliances", "rules": "chaos"}[page]]
    for key in ("enabled", "sample", "settings", "families") if page == "rules" else ():
        del suite[key]
    suite |= {} if page == "hierarchy" else {"mirrors": False}
    real = {(item.question.split("\n")[-1], ", ".join(item.gold)) for item in entailbench.prepare(suite, name).items()}
    assert len(samples := gallery_of(ROOT / f"docs/{page}.md")) > 5 and set(samples) <= real


EXPORTING = [("audit", "export_suite"), ("export_suite", "default")]  # Only once a project has an export.


def test_the_manual_shows_its_rule_graph(installed):
    drawn = installed[1]("snakemake", "--rulegraph", "mermaid-js")
    names = dict(re.findall(r"(id\d+)\[(\w+)\]", drawn))
    graph = nx.DiGraph((names[a], names[b]) for a, b in re.findall(r"(id\d+) --> (id\d+)", drawn))
    (block,) = (block for block in blocks_of(ROOT / "docs/architecture.md") if block.language == "mermaid")
    shown = {(a, b) for a, rest in re.findall(r"(\w+) --> (.*)", block.text) for b in rest.split(" & ")}
    assert shown == set(nx.transitive_reduction(graph).edges) - {("report", "default"), *EXPORTING}
