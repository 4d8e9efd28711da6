"""Another package adds a task, a kind and a provider by entry points. tests/workflow/ runs the kind in Snakemake."""

import re
import sys
from dataclasses import make_dataclass, replace

import pytest
import yaml
from support.commands import entailbench as command
from support.in_process import InProcess, call
from support.plugin import EXAMPLE, TASK_EXAMPLE
from support.projects import KINSHIP, ROOT, assert_same_items, baseline, rows_of
from support.server import completion
from support.shards import Part as MadeUpPart

import entailbench
from entailbench import UserError
from entailbench.asking.config import Price
from entailbench.asking.stored import StoredProvider
from entailbench.core.item import Item
from entailbench.core.part import Part
from entailbench.core.plugins import with_plugins
from entailbench.core.reply import Reply
from entailbench.core.seeds import generator
from entailbench.kinds.registry import kinds
from entailbench.logic.owl.reader import read_axioms
from entailbench.logic.owl.terms import Fact
from entailbench.results import tables
from entailbench.steps.plugins import build_part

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


NEEDED = {
    "ladder": {"kind": "generated", "levels": [2], "sample": 4},
    "kin": {"kind": "ontology", "source": str(KINSHIP), "hops": 1, "sample": 8, "roots": 4, "shards": 1},
    "chaos": {"kind": "rules", "source": str(ROOT / "resources/chaos"), "sample": 24},
}


def test_the_manuals_task_is_asked_of_three_kinds_scored_reported_and_exported(tmp_path, server):
    suites = {name: suite | {"answers": "needed"} for name, suite in NEEDED.items()}
    server.respond = lambda body: completion("ANSWER: 1")
    models = {name: baseline(name) for name in ("oracle", "random")} | {"m": server.entry(structured_output=True)}
    project = InProcess(tmp_path, suites=suites, models=models).run("all")
    for suite in suites:
        right = {name: project.metric(name, suite=suite, answer_type="needed").value for name in models}
        assert right == {"oracle": 1, "random": 0, "m": 0}
    assert "needed questions" in (tmp_path / "results/report.html").read_text()
    assert (project.export("kin") / "data/test.jsonl").read_text().count('"answer_type": "needed"') > 3
    assert len(TASK_EXAMPLE["python"].splitlines()) < 80


def test_hermit_agrees_with_what_the_manuals_task_works_out_from_a_theory(hermit):
    items = entailbench.prepare(NEEDED["kin"] | {"answers": "needed", "settings": "formal", "open_share": 0}).items()
    assert {(item.evidence == "entailed", bool(item.gold)) for item in items} >= {(True, True), (False, False)}
    for item in items:
        lines = item.prompt.partition(f"\n\n{item.question}")[0].splitlines()
        fact = Fact(item.subject, item.predicate, item.object)
        for number in item.gold:
            rest = [re.sub(r"^\d+\. ", "", line) for line in lines if not line.startswith(f"{number}. ")]
            assert not hermit.entails(sorted(read_axioms([("a.ttl", "\n".join(rest).encode())]).axioms), fact)


@pytest.mark.parametrize(
    ("suite", "reason"),
    [
        ({"kind": "hierarchy", "source": "resources/appliances.csv"}, "needed, as a hierarchy is asked from the model"),
        ({"kind": "rules", "source": "resources/leave.yaml"}, "needed, as it needs numbered statements, and a policy"),
        (NEEDED["chaos"] | {"settings": "closed_book"}, "needed, as it needs the setting open_book"),
        ({"kind": "generated", "answers": "neded"}, "neded; did you mean needed?"),
        ({"kind": "generated", "answers": "set"}, "set"),
    ],
)
def test_check_refuses_a_task_that_the_suite_cannot_support(tmp_path, suite, reason):
    (tmp_path / "c.yaml").write_text(yaml.safe_dump({"suites": {"s": {"answers": "needed"} | suite}}))
    assert f"answers cannot be {reason}" in command("check", "--configfile", tmp_path / "c.yaml", cwd=ROOT, fails=True)


def test_a_plugins_keys_are_checked_like_any_others():
    with pytest.raises(UserError, match="sampel is not a setting; did you mean sample"):
        entailbench.prepare({"kind": "sums", "sampel": 3})


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"item_id": "sums/all/0"}, "id that is not unique"),
        ({"item_id": "7"}, "does not start with sums/all/"),
        ({"answer_type": "essay"}, "answer type that is not one of"),
        ({"gold": ["TRUE"]}, "gold that is not among its options"),
        ({"gold": ["yes"], "options": ["yes", "no"]}, "options other than true, false"),
        ({"gold": []}, "not exactly one of them"),
        ({"gold": ["true", "false"]}, "not exactly one of them"),
        ({"evidence": "proved"}, "evidence that is not one of"),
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
    kinds()
    with pytest.raises(UserError, match=r"sums = sums:SumsKind.* has a name that is taken"):
        with_plugins({"sums": object}, "entailbench.kinds", "kind")
    monkeypatch.setattr("sums.SumsKind", sys.modules["sums"].Sums)
    with pytest.raises(UserError, match=r'`config_class` has `kind: Literal\["sums"\]`'):
        with_plugins({}, "entailbench.kinds", "kind")
    monkeypatch.delattr("sums.SumsKind")
    with pytest.raises(UserError, match=r"sums:SumsKind.* cannot be loaded"):
        with_plugins({}, "entailbench.kinds", "kind")


def build_in_step(folder, part="all"):
    values = {"suite": "sums", "part": part, "config": {"kind": "sums", "sample": 5}, "seed": 0}
    call(build_part, {}, {"item_table": folder / "items.parquet"}, **values)
    return tables.read(folder / "items.parquet")


def test_parts_that_share_a_random_generator_are_the_same_in_the_workflow(monkeypatch, tmp_path):
    import sums

    def build(self, name, suite, seed, sources):
        rng = generator(seed)
        for part in ("easy", "hard"):
            yield Part(part, (sums.sum_item(f"{name}/{part}/{n}", rng.random()) for n in range(5)))

    monkeypatch.setattr(sums.SumsKind, "build", build)
    stored = build_in_step(tmp_path, "hard")
    assert stored == rows_of(entailbench.prepare({"kind": "sums"}).items()[5:], stored[0])


def test_a_file_or_a_column_that_the_workflow_would_lose_is_refused(monkeypatch, tmp_path):
    import sums

    odd = make_dataclass("Odd", [("digits", list[int] | None, None)], bases=(Item,), frozen=True, kw_only=True)
    item = odd(**vars(sums.sum_item("sums/all/0", 0)))
    for message, parts in {
        "words.txt would go unnoticed": lambda sources: sources.read(["words.txt"]),
        "another class than its part's `item_class`": lambda _: [Part("all", [item])],
        "Odd.digits cannot be stored": lambda _: [Part("all", [item], item_class=odd)],
    }.items():
        monkeypatch.setattr(sums.SumsKind, "build", lambda *given, parts=parts: parts(given[-1]))
        with pytest.raises(UserError, match=message):
            build_in_step(tmp_path)


FUNCTION = {"provider": "function", "model": "sums:always_true"}


@pytest.mark.parametrize("reply", ["ANSWER: TRUE", Reply("OK", "ANSWER: TRUE"), Reply("ok", None)])
def test_a_malformed_reply_is_refused_and_not_stored(monkeypatch, tmp_path, reply):
    with monkeypatch.context() as patch, pytest.raises(UserError, match="must give a Reply"):
        patch.setattr("sums.FunctionProvider.complete", lambda *_: reply)
        MadeUpPart(tmp_path, 1).ask(FUNCTION)
    assert list(MadeUpPart(tmp_path, 1).ask(FUNCTION).status) == ["ok"]


@pytest.mark.parametrize(("change", "count"), [(lambda all: all[:-1], 0), (lambda all: all * 2, 2)])
def test_each_item_mode_and_repeat_needs_exactly_one_reply(monkeypatch, tmp_path, change, count):
    monkeypatch.setattr("sums.FunctionProvider.answer", lambda *given: change(StoredProvider.answer(*given)))
    with pytest.raises(UserError, match=f"gave {count} replies to s/all/.* and not 1"):
        MadeUpPart(tmp_path, 2).ask(FUNCTION | {"modes": ["zero_shot", "cot"], "repeats": 2})


def test_a_provider_that_may_charge_keeps_the_budget_and_stores_no_secret(monkeypatch, tmp_path):
    import sums

    class Paid(sums.Function):
        price: Price | None = None
        api_key: str | None = None

    monkeypatch.setattr(sums.FunctionProvider, "config_class", Paid)
    monkeypatch.setattr(sums.FunctionProvider, "output_cap", 1000)
    monkeypatch.delattr(sums.FunctionProvider, "may_charge")
    for keys, message in [
        ({}, "has no `price`"),
        ({"price": {"input": 0, "output": 1e6}}, "Raise `budget_usd`"),
        ({"api_key": "sk-1"}, "would write `api_key` into store"),
    ]:
        with pytest.raises(UserError, match=message):
            MadeUpPart(tmp_path, 1).ask(FUNCTION | keys, budget=1)
