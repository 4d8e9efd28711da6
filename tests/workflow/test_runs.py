"""The workflow as a user drives it."""

import json
import os
import shutil
import subprocess
import sys

import pandas as pd
import pytest
from support.commands import entailbench as command
from support.hub import SMOL, smol_folder
from support.ontologies import document
from support.projects import Project, baseline, jobs_in, kinship

import entailbench
from entailbench.results import tables
from entailbench.core.errors import UserError


@pytest.fixture(scope="module")
def finished(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("run"), suites={"kin": kinship()}, models={"oracle": baseline("oracle")})
    project.output = project.run()
    return project


@pytest.fixture
def project(finished, tmp_path):
    shutil.copytree(finished.folder, tmp_path / "copy")
    return Project(tmp_path / "copy", **finished.config | {"models": dict(finished.config["models"])})


def test_a_run_ends_in_a_report_and_a_table(finished):
    assert (finished.metric("oracle").value, finished.metric("oracle").n) == (1, 120)
    assert set(finished.table("scores").model) == {"oracle"}  # None of the default config's models.
    assert "100.0%" in (finished.folder / "results/report.html").read_text()
    assert "100.0%" in finished.output.rsplit("Suite kin", 1)[1]
    csv = pd.read_csv(finished.folder / "results/metrics.csv", keep_default_na=False)
    pd.testing.assert_frame_equal(csv, finished.table("metrics"), check_dtype=False)


def test_a_second_run_does_nothing(finished):
    assert "Nothing to be done" in finished.run()
    assert "Nothing to be done" in finished.run("--config", "source_dirs=.", "budget_usd=5")


def test_adding_a_model_runs_only_its_jobs_and_a_reply_is_paid_for_once(project, server):
    project.config |= {"shard_size": 50}
    project.config["models"]["new"] = server.entry()
    assert jobs_in(project.run()) == {"ask": 3, "score": 1, "aggregate": 1, "report": 1, "default": 1}
    assert project.metric("new", answer_type="boolean").value == 0.5
    paid, scores = len(server.requests), project.table("scores")
    assert paid == project.table("suites/kin/1hop/prompts").prompt.nunique()
    project.config |= {"shard_size": 1000}
    project.run()
    assert len(project.table("scores")) == 240
    assert len(list((project.folder / "results/replies/new/kin").iterdir())) == 1
    shutil.rmtree(project.folder / "results")
    project.run()
    assert len(server.requests) == paid
    pd.testing.assert_frame_equal(project.table("scores"), scores)


def test_cores_and_hash_seed_do_not_change_the_items(finished, tmp_path):
    other = Project(tmp_path, **finished.config)
    other.run("items", cores=1, PYTHONHASHSEED="123")
    for name in ("entailments", "items", "prompts"):
        path = f"results/suites/kin/1hop/{name}.parquet"
        assert (tmp_path / path).read_bytes() == (finished.folder / path).read_bytes()


def test_a_larger_sample_keeps_the_items_and_another_seed_does_not(project):
    def prompts():
        return set(project.table("suites/kin/1hop/prompts").itertuples(index=False))

    small = prompts()
    project.config["suites"] = {"kin": kinship(sample=60)}
    assert set(jobs_in(project.run("items"))) == {"sample", "certify", "select", "verbalize", "items"}
    assert small < prompts()
    project.run("items", "--config", "seed=1")
    assert len(small & prompts()) < len(small) / 2


@pytest.mark.filterwarnings("ignore:.*written after the scores")
def test_the_api_has_only_the_suites_of_the_last_config_and_names_one_that_is_not_built(project):
    (project.folder / "t.csv").write_text("child,parent\noak,tree\nelm,tree\ntree,plant\nfern,plant\n")
    good = {"kind": "hierarchy", "source": "t.csv"}
    project.config["suites"] = {"trees": good, "bad": good | {"top": "stone"}}
    project.run("items", "--keep-going", fails=True)
    assert set(entailbench.load_items(project.folder, suite="trees").suite) == {"trees"}
    with pytest.raises(UserError, match=r"suites/bad/all/items\.parquet has not been built"):
        entailbench.load_items(project.folder)
    del project.config["suites"]["bad"]
    project.run("items")
    assert set(entailbench.load_items(project.folder).suite) == {"trees"}
    assert len(project.table("suites/kin/1hop/items")) == 120


@pytest.mark.parametrize("name", ["1hop-1.parquet", "elsewhere.txt"])
def test_the_api_refuses_replies_that_are_not_those_that_were_scored(project, name):
    assert len(entailbench.load_replies(project.folder)) == 120
    shard = project.folder / "results/replies/oracle/kin/1hop-0.parquet"
    (shutil.copy if name.endswith("parquet") else shutil.move)(shard, shard.with_name(name))
    with pytest.raises(UserError, match="not those that were scored"):
        entailbench.load_replies(project.folder)


def test_a_reply_that_changed_since_scoring_is_not_given_the_old_score(project):
    shard = project.folder / "results/replies/oracle/kin/1hop-0.parquet"
    rows = tables.read(shard)
    tables.write(shard, schemas.REPLIES, [row | {"text": "Something else"} for row in rows])
    with pytest.raises(UserError, match="not those that were scored"):
        entailbench.load_replies(project.folder)
    shown = command("show", rows[0]["item_id"], cwd=project.folder)
    assert "1hop-0.parquet was written after the scores" in shown and "oracle: score" not in shown


@pytest.mark.filterwarnings("error:.*written after the scores")
def test_items_built_again_are_not_paired_with_the_old_scores(project):
    before = set(entailbench.load_items(project.folder).item_id)
    project.config["suites"] = {"kin": kinship(sample=60)}
    project.run("items")
    with pytest.warns(UserWarning, match=r"items\.parquet was written after the scores"):
        kept = min(before & set(entailbench.load_items(project.folder).item_id))
    shown = command("show", kept, cwd=project.folder)
    assert "Gold" in shown and "No replies are shown" in shown and "oracle: score" not in shown
    project.run()
    assert len(entailbench.load_items(project.folder)) == len(entailbench.load_replies(project.folder)) > len(before)
    assert "oracle: score 1" in command("show", kept, cwd=project.folder)


@pytest.mark.slow
def test_the_embedded_model_answers_in_the_format(project):
    smol_folder()
    project.config["models"]["smol"] = {
        "provider": "embedded",
        "model": SMOL["model"],
        "limit": 3,
        "modes": ["zero_shot", "cot"],
    }
    project.run()
    for mode in ("zero_shot", "cot"):
        assert project.metric("smol", "coverage", mode=mode).value == 1
    assert len(project.table("scores").query("model == 'smol'")) == 6


def test_a_model_that_cannot_be_downloaded_gives_the_command_that_runs_without_it(project, tmp_path):
    project.config["models"]["smol"] = {"provider": "embedded", "model": SMOL["model"], "limit": 3}
    output = project.run(fails=True, HF_HUB_OFFLINE="1", HF_HOME=str(tmp_path), HF_HUB_CACHE=str(tmp_path))
    assert "could not be downloaded" in output and "./run --config skip_models=smol" in output
    project.run("--config", "skip_models=smol")
    assert set(project.table("scores").model) == {"oracle"}


def test_the_default_model_is_left_out_while_the_hub_is_down(project, tmp_path, server):
    server.route = lambda *_: (503, "")
    project.config["models"]["smol"] = SMOL
    for _ in range(2):
        output = project.run(HF_ENDPOINT=server.url, HF_HOME=str(tmp_path), HF_HUB_CACHE=str(tmp_path))
        assert jobs_in(output)["download"] == 1 and set(project.table("scores").model) == {"oracle"}
        for text in (output.rpartition("Suite kin")[2], (project.folder / "results/report.html").read_text()):
            assert "Left out of this run: smol, because" in text and "To add it, run the same command" in text


def test_a_bad_config_stops_before_any_job(tmp_path):
    output = Project(tmp_path, suites={"kin": kinship(hop=1)}).run(fails=True)
    assert "run.yaml: suites.kin.hop is not a setting; did you mean hops?" in output
    assert not (tmp_path / "results").exists()


@pytest.mark.parametrize(
    ("axioms", "message"),
    [
        ("SymmetricObjectProperty(:p)", "has nothing to ask about"),
        (
            "ClassAssertion(:A :a) ClassAssertion(:B :a) DisjointClasses(:A :B)",
            "Every subgraph is inconsistent",
        ),
        ("ClassAssertion(:A :a) ClassAssertion(:B :b)", "No 1-hop question"),
    ],
)
def test_an_ontology_with_nothing_to_ask_says_why(tmp_path, axioms, message):
    source = tmp_path / "it's my $file.ofn"
    source.write_text(document(axioms))
    assert message in Project(tmp_path, suites={"s": kinship(source=source.name)}).run(fails=True)


def test_init_writes_a_project_that_plans_the_default_run(tmp_path):
    def call(*words, cwd=tmp_path):
        return subprocess.run([sys.executable, "-m", *words], cwd=cwd, capture_output=True, text=True)

    assert call("entailbench", "init", "new").returncode == 0
    assert jobs_in(call("snakemake", "--dry-run", cwd=tmp_path / "new").stdout)["report"] == 1
    assert "already has Snakefile" in call("entailbench", "init", "new").stderr


def test_plan_warns_of_a_limit_that_takes_few_groups(project, server):
    project.config["models"]["few"] = server.entry(limit=15)
    assert "of kin, too few for a useful interval" in project.run("plan") and not server.requests


def test_a_job_that_fails_says_so_in_its_status(tmp_path):
    (tmp_path / "replies.parquet").write_text("not a table")
    options = ["--items", "--replies", "replies.parquet", "--out", "scores.parquet"]
    job = [sys.executable, "-m", "entailbench", "job", "scoring.score", *options]
    assert subprocess.run(job, cwd=tmp_path, capture_output=True).returncode == 1


def test_a_ternary_suite_with_nothing_to_refute_says_so(tmp_path):
    (tmp_path / "s.ofn").write_text(
        document("SubClassOf(:A :B)" + "".join(f" ClassAssertion(:A :n{i})" for i in range(9)))
    )
    output = Project(tmp_path, suites={"s": kinship(source="s.ofn", answers="ternary", sample=9)}).run("items")
    assert "ternary questions short of their share, as too few facts suit them: 7" in output


def test_a_file_that_is_replaced_by_an_older_one_is_read_again(project):
    source = project.folder / "replies.jsonl"
    project.config["models"]["mine"] = {"provider": "imported", "source": source.name}
    for text, coverage in (("Hmm.", 0), ("ANSWER: TRUE", 1)):
        items = project.table("suites/kin/1hop/items").item_id
        source.write_text("".join(json.dumps({"item_id": item, "text": text}) + "\n" for item in items))
        os.utime(source, (0, 0))
        project.run()
        assert project.metric("mine", "coverage", answer_type="boolean").value == coverage


@pytest.mark.slow
def test_an_ontology_with_no_individuals_runs_with_the_default_keys(tmp_path, server):
    (tmp_path / "s.ofn").write_text(document(" ".join(f"SubClassOf(:C{n} :C{n // 2})" for n in range(2, 30))))
    models = {"prior": baseline("prior"), "m": server.entry(limit=30)}
    project = Project(tmp_path, suites={"s": {"kind": "ontology", "source": "s.ofn"}}, models=models)
    assert "classes are asked about in the part with fewest hops" in project.run()
    assert project.table("suites/s/2hop/items").empty and 0 < project.metric("m").n <= 30
    assert project.metric("prior", slice="family=subsumption").n == len(project.table("suites/s/1hop/items")) > 100


def test_awkward_names_and_paths_work_and_a_failure_ends_with_its_cause(tmp_path, server):
    folder, name = tmp_path / "my $project; (1)", "org/m:7b `touch pwned` $(touch pwned) '{x}\" ../.."
    folder.mkdir()
    (folder / "a b'.csv").write_text("child,parent\nNo,007\nNA,No\nbox,007\noak,tree\n")
    project = Project(folder, suites={"s": {"kind": "hierarchy", "source": "a b'.csv", "top": "@"}})
    project.config["models"] = {"m": server.entry(model=name)}
    command = project.command()
    (folder / "run.yaml").write_text((folder / "run.yaml").read_text().replace("'@'", "007"))
    assert subprocess.run(command, cwd=folder, capture_output=True).returncode == 0
    assert set(project.table("suites/s/all/items").subject) == {"No", "007", "NA", "box"}
    assert {body["model"] for body in server.requests} == {name}
    assert list(tmp_path.iterdir()) == [folder] and not list(folder.rglob("pwned"))
    assert "In suite s: `top` names @" in project.run(fails=True).partition("What went wrong")[2]
