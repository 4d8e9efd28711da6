"""The workflow as a user drives it."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest
from support.commands import entailbench as command
from support.hub import SMOL, smol_folder
from support.in_process import InProcess
from support.ontologies import document
from support.projects import Project, assert_same_items, baseline, jobs_in, kinship

import entailbench
from entailbench.asking.provider import Session, Shard
from entailbench.asking.registry import provider_of
from entailbench.core.errors import UserError
from entailbench.results import schemas, tables


def sums(sample):
    return {"s": {"kind": "sums", "sample": sample}}


@pytest.fixture(scope="module")
def finished(tmp_path_factory, plugin):
    """The suite is of the manual's example kind, which is the quickest to build. It has 120 items."""
    project = Project(tmp_path_factory.mktemp("run"), suites=sums(120), models={"oracle": baseline("oracle")})
    project.output = project.run("default", "export")
    return project


@pytest.fixture
def project(finished, tmp_path):
    shutil.copytree(finished.folder, tmp_path / "copy")
    return Project(tmp_path / "copy", **finished.config | {"models": dict(finished.config["models"])})


def in_process(project):
    return InProcess(project.folder, **project.config)


def test_a_run_ends_in_a_report_and_a_table(finished):
    assert (finished.metric("oracle").value, finished.metric("oracle").n) == (1, 120)
    assert set(finished.table("scores").model) == {"oracle"}  # None of the default config's models.
    assert assert_same_items(finished, "s") and (finished.folder / "results/export/s/inspect_task.py").exists()
    assert "100.0%" in (finished.folder / "results/report.html").read_text()
    assert "100.0%" in finished.output.rsplit("Suite s", 1)[1]
    csv = pd.read_csv(finished.folder / "results/metrics.csv", keep_default_na=False)
    pd.testing.assert_frame_equal(csv, finished.table("metrics"), check_dtype=False)


def test_a_second_run_does_nothing_even_with_other_folders_or_another_budget(finished):
    assert "Nothing to be done" in finished.run("--config", "source_dirs=.", "budget_usd=5")


def test_adding_a_model_runs_only_its_jobs_and_a_reply_is_paid_for_once(project, server):
    project.config |= {"shard_size": 50}
    project.config["models"]["new"] = server.entry()
    assert jobs_in(project.run()) == {"ask": 3, "score": 1, "aggregate": 1, "report": 1, "default": 1}
    assert project.metric("new").value == project.table("suites/s/all/items").gold.str[0].eq("true").mean()
    paid, scores = len(server.requests), project.table("scores")
    assert paid == project.table("suites/s/all/prompts").prompt.nunique()
    project.config |= {"shard_size": 1000}
    project.run("results/scores/new/s.parquet")
    assert len(project.table("scores/new/s")) == 120
    assert len(list((project.folder / "results/replies/new/s").iterdir())) == 1
    shutil.rmtree(project.folder / "results")
    in_process(project).run()
    assert len(server.requests) == paid
    pd.testing.assert_frame_equal(project.table("scores"), scores)


@pytest.mark.filterwarnings("ignore:.*written after the scores")
def test_the_api_has_only_the_suites_of_the_last_config_and_names_one_that_is_not_built(project):
    (project.folder / "t.csv").write_text("child,parent\noak,tree\nelm,tree\ntree,plant\nfern,plant\n")
    good = {"kind": "hierarchy", "source": "t.csv"}
    project.config["suites"] = {"trees": good, "bad": good | {"top": "stone"}}
    assert "stone" in project.run("items", "--keep-going", fails=True)
    assert set(entailbench.load_items(project.folder, suite="trees").suite) == {"trees"}
    with pytest.raises(UserError, match=r"suites/bad/all/items\.parquet has not been built"):
        entailbench.load_items(project.folder)
    del project.config["suites"]["bad"]
    in_process(project).run("items")
    assert set(entailbench.load_items(project.folder).suite) == {"trees"}
    assert len(project.table("suites/s/all/items")) == 120


@pytest.mark.parametrize("name", ["all-1.parquet", "elsewhere.txt"])
def test_the_api_refuses_replies_that_are_not_those_that_were_scored(project, name):
    assert len(entailbench.load_replies(project.folder)) == 120
    shard = project.folder / "results/replies/oracle/s/all-0.parquet"
    (shutil.copy if name.endswith("parquet") else shutil.move)(shard, shard.with_name(name))
    with pytest.raises(UserError, match="not those that were scored"):
        entailbench.load_replies(project.folder)


def test_a_reply_that_changed_since_scoring_is_not_given_the_old_score(project):
    shard = project.folder / "results/replies/oracle/s/all-0.parquet"
    rows = tables.read(shard)
    tables.write(shard, schemas.REPLIES, [row | {"text": "Something else"} for row in rows])
    with pytest.raises(UserError, match="not those that were scored"):
        entailbench.load_replies(project.folder)
    shown = command("show", rows[0]["item_id"], cwd=project.folder)
    assert "all-0.parquet was written after the scores" in shown and "oracle: score" not in shown


@pytest.mark.filterwarnings("error:.*written after the scores")
def test_items_built_again_are_not_paired_with_the_old_scores(project):
    before = set(entailbench.load_items(project.folder).item_id)
    project.config["suites"] = sums(180)
    in_process(project).run("items")
    with pytest.warns(UserWarning, match=r"items\.parquet was written after the scores"):
        kept = min(before & set(entailbench.load_items(project.folder).item_id))
    shown = command("show", kept, cwd=project.folder)
    assert "Gold" in shown and "No replies are shown" in shown and "oracle: score" not in shown
    in_process(project).run()
    assert len(entailbench.load_items(project.folder)) == len(entailbench.load_replies(project.folder)) > len(before)
    assert "oracle: score 1" in command("show", kept, cwd=project.folder)


@pytest.mark.slow
def test_the_embedded_model_answers_each_type_of_question_in_the_format_in_both_modes(tmp_path):
    (tmp_path / "s.ofn").write_text(
        document("SubClassOf(:Cat :Pet) ClassAssertion(:Cat :tom) ClassAssertion(:Dog :rex) SubClassOf(:Dog :Pet)")
    )
    items = entailbench.prepare(
        kinship(source=tmp_path / "s.ofn", settings="natural", open_share=0.5, sample=4)
    ).items()
    asked = {item.answer_type: item for item in items}
    smol = provider_of("smol", {"provider": "embedded", "model": SMOL["model"], "modes": ["zero_shot", "cot"]})
    session = Session(tmp_path / "store", tmp_path / "log", model_folder=Path(smol_folder()))
    exchanges = smol.answer(Shard("s", "1hop", list(asked.values()), lambda: items), session)
    assert set(asked) == {"boolean", "set"} and len(exchanges) == 4
    assert {(reply.status, entailbench.score(prompt.item, reply.text).status) for prompt, reply, *_ in exchanges} == {
        ("ok", "ok")
    }


def test_a_model_that_cannot_be_downloaded_gives_the_command_that_runs_without_it(project, tmp_path):
    project.config["models"]["smol"] = {"provider": "embedded", "model": SMOL["model"], "limit": 3}
    output = project.run(fails=True, HF_HUB_OFFLINE="1", HF_HOME=str(tmp_path), HF_HUB_CACHE=str(tmp_path))
    assert "could not be downloaded" in output and "./run --config skip_models=smol" in output
    assert set(jobs_in(project.run("--config", "skip_models=smol"))) <= {"report", "default"}
    assert set(project.table("scores").model) == {"oracle"}


def test_the_default_model_is_left_out_while_the_hub_is_down(project, tmp_path, server):
    server.route = lambda *_: (503, "")
    project.config["models"] |= {"smol": SMOL, "added": {"provider": "function", "model": "sums:always_true"}}
    output = project.run(HF_ENDPOINT=server.url, HF_HOME=str(tmp_path), HF_HUB_CACHE=str(tmp_path))
    assert set(project.table("scores").model) == {"oracle", "added"} and project.metric("added", "coverage").value == 1
    for text in (output.rpartition("Suite s")[2], (project.folder / "results/report.html").read_text()):
        assert "Left out of this run: smol, because" in text and "To add it, run the same command" in text
    assert {"download", "ask", "report"} <= set(jobs_in(project.run("--dry-run")))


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
    with pytest.raises(UserError, match=message):
        entailbench.prepare(kinship(source=source))


def test_init_writes_a_project_that_plans_the_default_run(tmp_path):
    command("init", "new", cwd=tmp_path)
    dry_run = [sys.executable, "-m", "snakemake", "--dry-run"]
    assert jobs_in(subprocess.run(dry_run, cwd=tmp_path / "new", capture_output=True, text=True).stdout)["report"] == 1
    assert "already has Snakefile" in command("init", "new", cwd=tmp_path, fails=True)


def test_a_job_that_fails_says_so_in_its_status(tmp_path):
    (tmp_path / "replies.parquet").write_text("not a table")
    files = {"input": {"item_tables": ["replies.parquet"]}, "output": {}, "threads": 1, "values": {}}
    job = [sys.executable, "-m", "entailbench", "job", "steps.score.score", "job.log"]
    done = subprocess.run(job, cwd=tmp_path, input=json.dumps([files, {}]), capture_output=True, text=True)
    assert done.returncode == 1 and "replies.parquet" in done.stderr


def test_a_ternary_suite_with_nothing_to_refute_says_so(tmp_path, caplog):
    (tmp_path / "s.ofn").write_text(
        document("SubClassOf(:A :B)" + "".join(f" ClassAssertion(:A :n{i})" for i in range(9)))
    )
    entailbench.prepare(kinship(source=tmp_path / "s.ofn", answers="ternary", sample=9))
    assert "ternary questions short of their share, as too few facts suit them: 7" in caplog.text


def test_a_file_that_is_replaced_by_an_older_one_is_read_again(project):
    source = project.folder / "replies.jsonl"
    project.config["models"]["mine"] = {"provider": "imported", "source": source.name}
    for text, status in (("Hmm.", "unreadable"), ("ANSWER: TRUE", "ok")):
        items = project.table("suites/s/all/items").item_id
        source.write_text("".join(json.dumps({"item_id": item, "text": text}) + "\n" for item in items))
        os.utime(source, (0, 0))
        project.run("results/scores/mine/s.parquet")
        assert set(project.table("scores/mine/s").query("answer_type == 'boolean'").status) == {status}


@pytest.mark.slow
def test_an_ontology_with_no_individuals_runs_with_the_default_keys(tmp_path, server):
    (tmp_path / "s.ofn").write_text(document(" ".join(f"SubClassOf(:C{n} :C{n // 2})" for n in range(2, 30))))
    models = {"prior": baseline("prior"), "m": server.entry(limit=30)}
    project = Project(tmp_path, suites={"s": {"kind": "ontology", "source": "s.ofn"}}, models=models)
    assert "classes are asked about in the part with fewest hops" in project.run()
    assert assert_same_items(project, "s")  # Which the workflow built in several shards.
    assert project.table("suites/s/2hop/items").empty and 0 < project.metric("m").n <= 30
    assert project.metric("prior", slice="family=subsumption").n == len(project.table("suites/s/1hop/items")) > 100


@pytest.mark.slow
def test_awkward_names_and_paths_work_and_a_failure_ends_with_its_cause(tmp_path, server):
    folder, name = tmp_path / "my $project; (1)", "org/m:7b `touch pwned` $(touch pwned) '{x}\" ../.."
    folder.mkdir()
    (folder / "a b'.csv").write_text("child,parent\nNo,007\nNA,No\nbox,007\noak,tree\n")
    project = Project(folder, suites={"s": {"kind": "hierarchy", "source": "a b'.csv", "top": "@"}})
    project.config["models"] = {"m": server.entry(model=name)}
    start = project.command()
    (folder / "run.yaml").write_text((folder / "run.yaml").read_text().replace("'@'", "007"))
    assert subprocess.run(start, cwd=folder, capture_output=True).returncode == 0
    assert set(project.table("suites/s/all/items").subject) == {"No", "007", "NA", "box"}
    assert {body["model"] for body in server.requests} == {name}
    assert list(tmp_path.iterdir()) == [folder] and not list(folder.rglob("pwned"))
    assert "In suite s: `top` names @" in project.run(fails=True).partition("What went wrong")[2]
