"""What the first release wrote must open whole, and its names must stay. Never write `released/` again."""

import json
import shutil

import pandas as pd
import pyarrow.parquet as pq
import pytest
import yaml
from support.commands import entailbench as command
from support.projects import ROOT
from support.surface import public_names

import entailbench
from entailbench.results import tables
from entailbench.core.errors import UserError
from entailbench.steps import ask as jobs
from entailbench.asking.providers.openai.batch import open_records
from entailbench.asking.ledger import Ledger, Totals
from entailbench.sources.files import on_disk
from entailbench.kinds.hierarchy import sparql
from entailbench.kinds.hierarchy.build import pull

RELEASED = ROOT / "tests/released/1"
CONFIG = yaml.safe_load((RELEASED / "config.yaml").read_text())


@pytest.fixture
def project(tmp_path):
    return shutil.copytree(RELEASED, tmp_path / "project")


def ask_again(project, suite, part):
    """The model's server no longer exists, so only the store can answer."""
    items, out = project / f"results/suites/{suite}/{part}/items.parquet", project / "again.parquet"
    given = (suite, part, "m", CONFIG["models"]["m"], 0, 0, 1, 1.0, project / "store", project / "server.log", out)
    jobs.ask(items, items.with_name("prompts.parquet"), [items], [], *given)
    return pd.read_parquet(out)


def test_every_public_name_is_kept():
    assert set((RELEASED / "names.txt").read_text().splitlines()) - public_names() == set()


@pytest.mark.parametrize(("suite", "part"), [("kin", "1hop"), ("tools", "all"), ("shapes", "all")])
def test_every_stored_reply_is_found_again(project, suite, part):
    before = pd.read_parquet(project / f"results/replies/m/{suite}/{part}-0.parquet")
    pd.testing.assert_frame_equal(ask_again(project, suite, part)[before.columns], before)


def test_spending_batches_snapshots_and_downloads_open(project, monkeypatch):
    store, facts = project / "store", json.loads((project / "facts.json").read_text())
    assert Ledger(store, None).totals() == Totals(facts["spent"], facts["claimed"])
    (batches,) = store.glob("replies/*/batches")
    (record,) = open_records(batches.parent, set(facts["batched"]))
    assert record.known["batch"] == "batch_0"
    monkeypatch.delattr(sparql, "pull")
    pull(CONFIG["suites"]["tools"], store / "snapshots", project / "pulled.parquet")
    assert len(tables.read(project / "pulled.parquet")) == facts["statements"]
    assert on_disk(**CONFIG["suites"]["shapes"]["source"], source_dirs=[], downloads=store / "downloads")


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
