"""The manual's commands and configs are run, with every address turned to the test's own server."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest
import yaml
from support.commands import entailbench
from support.in_process import InProcess
from support.manual import PAGES, blocks_of
from support.projects import ROOT, kinship
from support.shards import Part

from entailbench.config.check import check_config


def local(text, server):
    return re.sub(r"https?://[^\s\",}]+", server.url, text)


def test_every_link_and_named_test_exists_here_and_in_a_new_project(tmp_path):
    entailbench("init", ".", cwd=tmp_path)

    def anchors(page):
        titles = re.findall(r"^#+ (.*)", page.read_text(), re.M)
        return {re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles}

    for page in [*PAGES, *tmp_path.glob("config/**/*.md")]:
        for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
            linked = page.parent / target if target else page
            assert linked.exists() and (not anchor or anchor in anchors(linked)), (page.name, target, anchor)
        assert all((ROOT / block.tested_by).exists() for block in blocks_of(page) if block.tested_by)


def test_each_providers_recipe_gets_its_replies(server, tmp_path, monkeypatch):
    recipes = {}
    for block in blocks_of(ROOT / "docs/providers.md"):
        check_config({"suites": {"a": kinship()}} | yaml.safe_load(block.text), "providers.md")
        recipes |= yaml.safe_load(local(block.text, server))["models"]
    for name, recipe in recipes.items():
        monkeypatch.setenv(recipe.get("api_key_env", "UNUSED"), "a-test-key")
        if recipe.pop("serve", None):
            recipe["base_url"] = server.url
        assert list(Part(tmp_path / name, 1).ask(recipe).status) == ["ok"]
        assert server.requests[-1].items() >= ({"model": recipe["model"]} | recipe.get("params", {})).items()
    assert len(server.requests) == len(recipes) > 5


def _is_run(block):
    return block.language in ("sh", "yaml", "python", "csv") and not block.tested_by


@pytest.mark.slow
@pytest.mark.parametrize(
    "page",
    [page for page in PAGES if page.name != "providers.md" and any(map(_is_run, blocks_of(page)))],
    ids=lambda p: p.name,
)
def test_a_pages_examples_run_in_order(page, server, tmp_path):
    """They start in a new project with one small suite. A config's lines are put into the project's config."""
    entailbench("init", ".", cwd=tmp_path)
    suites = {"small": {"kind": "hierarchy", "source": "resources/appliances.csv", "sample": 40}}
    models = {"prior": {"provider": "baseline", "strategy": "prior"}}
    (tmp_path / "config/config.yaml").write_text(yaml.safe_dump({"suites": suites, "models": models}))
    folder, environment = tmp_path, os.environ | {"PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}"}

    def shell(script):
        done = subprocess.run(
            ["bash", "-ec", f"{script}\npwd"], cwd=folder, env=environment, capture_output=True, text=True
        )
        assert done.returncode == 0 and "Traceback" not in done.stderr, (
            script + done.stdout[-2000:] + done.stderr[-4000:]
        )
        return Path(done.stdout.splitlines()[-1])

    for block in sorted(filter(_is_run, blocks_of(page)), key=lambda block: not block.file_name):
        if block.file_name:
            (folder / block.file_name).write_text(block.text)
        elif block.language == "sh":
            folder = shell(block.text)
        elif block.language == "python":
            (folder / "example.py").write_text(block.text)
            shell("snakemake && python example.py")
        elif block.language == "csv":
            (folder / "example.csv").write_text(block.text)
            entailbench("init", "example", "--source", "example.csv", cwd=folder)
        else:
            path, example = folder / "config/config.yaml", yaml.safe_load(local(block.text, server))
            config = yaml.safe_load(path.read_text())
            path.write_text(yaml.safe_dump(config | example))
            entailbench("check", cwd=folder)  # Pulls have tests of their own, with a real SPARQL server.
            suites = {name: one for name, one in example.get("suites", {}).items() if "sparql" not in str(one)}
            models = config["models"] | example.get("models", {})
            path.write_text(yaml.safe_dump({"suites": suites or config["suites"], "models": models}))
            if re.search("verbalizer|proposers", path.read_text()):  # Only the workflow asks a model for wording.
                shell("snakemake items")
            else:
                InProcess(folder, **yaml.safe_load(path.read_text())).run("items")
    assert bool(server.requests) == (page.name == "README.md")
