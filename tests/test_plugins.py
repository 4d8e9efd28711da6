"""Another package adds a kind and a provider through entry points. tests/workflow/ runs the kind in Snakemake."""

from dataclasses import replace

import pytest
import yaml
from support.commands import entailbench as command
from support.in_process import InProcess
from support.plugin import EXAMPLE
from support.projects import assert_same_items, baseline

import entailbench
from entailbench import UserError
from entailbench.core.plugins import with_plugins

pytestmark = pytest.mark.usefixtures("plugin")


def test_the_manuals_kind_and_provider_are_asked_stored_audited_and_scored(tmp_path):
    project = InProcess(tmp_path, **yaml.safe_load(EXAMPLE["yaml"]))
    project.config["models"]["oracle"] = baseline("oracle")
    project.run()
    items = assert_same_items(project, "addition")
    true_share = sum(item.gold == ["true"] for item in items) / 40
    assert 0 < project.metric("mine").value == true_share < project.metric("oracle").value == 1
    assert sum(path.read_text().count('"key"') for path in tmp_path.glob("store/replies/*/*.jsonl")) == 40
    (tmp_path / "run.yaml").write_text(EXAMPLE["yaml"])
    assert "warning" not in set(project.table("audit").query("check == 'wrong_gold'").status)
    assert "ok    models.mine" in command("check", "--configfile", "run.yaml", cwd=tmp_path)


def test_a_plugins_keys_are_checked_like_any_others():
    with pytest.raises(UserError, match="sampel is not a setting; did you mean sample"):
        entailbench.prepare({"kind": "sums", "sampel": 3})


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"item_id": "sums/all/0"}, "id that is not unique"),
        ({"item_id": "7"}, "does not start with sums/all/"),
        ({"answer_type": "number"}, "answer type that is not one of"),
        ({"gold": ["TRUE"]}, "gold that is not among its options"),
        ({"prompt": None}, "no prompt"),
    ],
)
def test_an_item_that_would_be_scored_wrongly_is_refused(monkeypatch, change, message):
    import sums

    build = sums.sum_item
    monkeypatch.setattr(sums, "sum_item", lambda *given: replace(build(*given), **change))
    with pytest.raises(UserError, match=message):
        entailbench.prepare({"kind": "sums"})


def test_a_plugin_cannot_take_a_name_and_a_broken_one_is_named(monkeypatch):
    with pytest.raises(UserError, match=r"sums = sums:SumsKind.* has a name that is taken"):
        with_plugins({"sums": object}, "entailbench.kinds")
    monkeypatch.delattr("sums.SumsKind")
    with pytest.raises(UserError, match=r"sums:SumsKind.* cannot be loaded"):
        with_plugins({}, "entailbench.kinds")
