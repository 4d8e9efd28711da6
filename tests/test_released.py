"""What the first release wrote must open whole, and its names must stay. Never write `released/` again."""

import json
import re
import shutil
import subprocess
import sys
from contextlib import chdir

import pandas as pd
import pyarrow.parquet as pq
import pytest
import yaml
from support.commands import entailbench as command
from support.in_process import call, tables_in
from support.projects import KINSHIP, PAPER, ROOT
from support.surface import public_names

import entailbench
from entailbench.asking.ledger import Ledger, Totals
from entailbench.asking.providers.openai.batch_records import open_records
from entailbench.core.errors import UserError
from entailbench.kinds.hierarchy.config import Settings
from entailbench.kinds.hierarchy.stages import PULL
from entailbench.kinds.stages.build import Build, spare_workspace
from entailbench.metrics.cells import KEYS
from entailbench.results import schemas, tables
from entailbench.sources.files import SourceReader
from entailbench.steps.aggregate import aggregate
from entailbench.steps.ask import ask
from entailbench.steps.score import score
from entailbench.validation.sections import Download

RELEASED = ROOT / "tests/released/1"
CONFIG = yaml.safe_load((RELEASED / "config.yaml").read_text())
RULES = """aggregate download ask ask_aside plan audit export_suite export pull read_hierarchy propose instantiate judge
build_clusters remind diagnose read_chaosbench retrieve_ontology read_orbench score_recorded read learn reason gather
audit_rules sample certify select list_sentences verbalize list_parts report retrieve build_questions find_conflicts
run_equations check_regimes score"""


@pytest.fixture
def project(tmp_path):
    return shutil.copytree(RELEASED, tmp_path / "project")


def ask_again(project, suite, part):
    """The model's server no longer exists, so only the store can answer."""
    items = project / f"results/suites/{suite}/{part}/items.parquet"
    inputs = {"item_table": items, "prompts": items.with_name("prompts.parquet"), "suite_items": items}
    where = {"suite": suite, "part": part, "model": "m", "shard": 0, "shards": 1, "server_log": "server.log"}
    with chdir(project):
        call(ask, inputs, {"replies": "again.parquet"}, config=CONFIG["models"]["m"], seed=0, budget_usd=1.0, **where)
    return pd.read_parquet(project / "again.parquet")


def test_every_public_name_is_kept():
    assert set((RELEASED / "names.txt").read_text().splitlines()) - public_names() == set()


@pytest.mark.parametrize(("suite", "part"), [("kin", "1hop"), ("tools", "all"), ("shapes", "all")])
def test_every_stored_reply_is_found_again(project, suite, part):
    before = pd.read_parquet(project / f"results/replies/m/{suite}/{part}-0.parquet")
    pd.testing.assert_frame_equal(ask_again(project, suite, part)[before.columns], before)


def test_every_rule_keeps_its_name():
    rules = "".join(path.read_text() for path in ROOT.glob("workflow/rules/*.smk"))
    assert set(RULES.split()) <= set(re.findall(r"^(?:use rule \w+ as|rule) (\w+)", rules, re.M))


def snakemake(project, config, *arguments):
    """None of the project's servers exists any more. Its Snakefile starts as the one that `init` wrote."""
    shutil.copy(KINSHIP, project)
    (project / "now.yaml").write_text(yaml.safe_dump(config))
    (project / "Snakefile").write_text(
        'from entailbench.project import BUNDLED\ninclude: BUNDLED / "workflow" / "Snakefile"\n'
    )
    stored = {path: path.read_bytes() for path in project.glob("store/**/*.jsonl")}
    run = [sys.executable, "-m", "snakemake", "--cores", "2", "--forceall", "results/metrics.parquet", *arguments]
    done = subprocess.run([*run, "--configfile", "now.yaml"], cwd=project, capture_output=True, text=True)
    assert stored == {path: path.read_bytes() for path in project.glob("store/**/*.jsonl")}
    return done


@pytest.mark.slow
def test_a_released_suite_whose_prompts_stand_runs_with_no_new_call_and_gives_the_same_scores(project):
    suites = {"tools": CONFIG["suites"]["tools"] | {"negatives": "random"}}  # The upgrade step of CHANGELOG.md.
    done = snakemake(project, CONFIG | {"suites": suites})
    assert done.returncode == 0, done.stderr[-4000:]
    for name in ("scores", "metrics", "comparisons"):
        now, before = (pd.read_parquet(folder / f"results/{name}.parquet") for folder in (project, RELEASED))
        before = before[before.suite == "tools"].reset_index(drop=True)
        if name == "metrics":  # It may have new rows. The lead over the shortcuts is now measured against more of them.
            before = before[before.metric != "shortcut_margin"].drop(columns="flags").reset_index(drop=True)
            now = now.merge(before[KEYS])
        pd.testing.assert_frame_equal(now[before.columns].astype(before.dtypes), before)


@pytest.mark.slow
def test_a_released_project_whose_prompts_changed_stops_before_it_pays(project):
    for suite, part in [("kin", "1hop"), ("shapes", "all")]:
        ask_again(project, suite, part)  # This notes what was asked, as every run does.
    suites = {"kin": CONFIG["suites"]["kin"] | PAPER, "shapes": CONFIG["suites"]["shapes"]}
    done = snakemake(project, CONFIG | {"suites": suites}, "--keep-going")
    assert done.returncode and "Traceback" not in done.stderr
    for suite in ("kin", "shapes"):
        assert re.search(rf"prompts of {suite}, and \d+ of them would be asked again, because the prompts", done.stderr)


def test_released_items_can_be_scored_and_released_scores_aggregated(project, monkeypatch):
    """That is what a new model needs if the jobs that wrote them do not run again."""
    monkeypatch.chdir(project)
    inputs = {"item_tables": "results/suites/kin/1hop/items.parquet", "replies": "results/replies/m/kin/1hop-0.parquet"}
    call(score, inputs, {"scores": "new.parquet"})
    before = pd.read_parquet(RELEASED / "results/scores.parquet").query("model == 'm' and suite == 'kin'")
    assert pd.read_parquet("new.parquet").score.tolist() == before.score.tolist() != []
    inputs = {"parts": RELEASED / "results/scores.parquet", "shortcuts": "results/shortcuts.parquet"}
    call(aggregate, inputs, tables_in("again", "scores", "metrics", "comparisons", "checksums"), baselines=["oracle"])
    assert pd.read_parquet("again/scores.parquet").proof_valid.isna().all()


def test_spending_batches_snapshots_and_downloads_open(project):
    store, facts = project / "store", json.loads((project / "facts.json").read_text())
    assert Ledger(store, None).totals() == Totals(facts["spent"], facts["claimed"])
    (batches,) = store.glob("replies/*/batches")
    (record,) = open_records(batches.parent, set(facts["batched"]))
    assert record.known["batch"] == "batch_0"
    offline = SourceReader(store=store, may_download=False)
    with spare_workspace() as workspace:
        build = Build([PULL], "tools", Settings(**CONFIG["suites"]["tools"]), 0, offline, workspace)
        assert len(tables.read_table(build.file(PULL.outputs["table"]))) == facts["statements"]
    assert offline.read([Download(**CONFIG["suites"]["shapes"]["source"])])[0].content


def test_every_table_opens_whole_and_its_columns_are_still_written(project):
    for path in project.glob("results/**/*.parquet"):
        assert tables.read_table(path).equals(pq.read_table(path, partitioning=None))
    loaders = {
        "scores": schemas.SCORES,
        "metrics": schemas.METRICS,
        "comparisons": schemas.COMPARISONS,
        "audit": schemas.AUDIT,
    }
    for name, layout in loaders.items():
        before = pd.read_parquet(project / f"results/{name}.parquet")
        pd.testing.assert_frame_equal(getattr(entailbench, f"load_{name}")(project)[before.columns], before)
        assert len(before) and all(
            field in list(layout) for field in pq.read_schema(project / f"results/{name}.parquet")
        )
    items, replies = entailbench.load_items(project, prompts=True), entailbench.load_replies(project, model="m")
    assert (
        sorted(replies.item_id) == sorted(items.item_id) and replies.text.notna().all() and items.prompt.notna().all()
    )
    assert set(entailbench.load_items(project / "results", suite="kin").suite) == {"kin"}
    with pytest.raises(UserError, match="no suite kim; did you mean kin"):
        entailbench.load_scores(project, suite="kim")


def test_show_prints_an_item_with_its_proof_and_replies(project):
    items = entailbench.load_items(project, prompts=True)
    for item in (
        items.query("suite == 'kin' and evidence == 'entailed'").iloc[0],
        items.dropna(subset="dialogue_id").iloc[1],
    ):
        output = " ".join(command("show", item.item_id, cwd=project).split())
        texts = [item.prompt, *item.proof, *entailbench.load_replies(project).query("item_id == @item.item_id").text]
        assert (
            len(texts) > 3 and all(" ".join(text.split()) in output for text in texts) and "oracle: score 1" in output
        )
    assert "Prompt, turn 2" in output
    assert f"Did you mean {item.item_id}" in command("show", item.question_id, cwd=project, fails=True)
    assert "has no items" in command("show", "x", "--results", "none", cwd=project, fails=True)


def test_a_newer_format_is_refused_everywhere(project):
    def refused():
        return pytest.raises(UserError, match=r"newer entailbench, in format 2; .* Upgrade")

    for path in [*project.glob("store/**/*.jsonl"), *project.glob("store/**/*.open")]:
        path.write_text(path.read_text().replace('"format": 1', '"format": 2'))
    (batches,) = project.glob("store/replies/*/batches")
    with refused():
        ask_again(project, "kin", "1hop")
    with refused():
        Ledger(project / "store", None).totals()
    with refused():
        open_records(batches.parent, set())
    table = pq.read_table(path := project / "results/metrics.parquet")
    pq.write_table(table.replace_schema_metadata({"entailbench.format": "2"}), path)
    with refused():
        entailbench.load_metrics(project)
