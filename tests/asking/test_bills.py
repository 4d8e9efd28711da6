"""Nothing is paid for again unannounced, and money is not spent in silence on replies that cannot be read."""

import json
import shutil
from pathlib import Path

import pytest
import yaml
from support.in_process import InProcess
from support.projects import ROOT
from support.server import completion
from support.shards import Part

import entailbench
from entailbench.asking.store import Store
from entailbench.core.errors import UserError
from entailbench.core.reply import Reply
from entailbench.tasks.proof_keys import read_key
from entailbench.tasks.registry import task_of

PRICED = {"price": {"input": 1, "output": 100}, "params": {"max_tokens": 20}}
HOT = {"params": {"max_tokens": 20, "temperature": 1}}
CHAOS = {"kind": "rules", "source": str(ROOT / "resources/chaos")}


@pytest.fixture
def run(server, tmp_path, plugin):
    def run(model=PRICED, sample=40, **more):
        before, suites = len(server.requests), {"s": {"kind": "sums", "sample": sample}}
        InProcess(tmp_path, suites=suites, models={"m": server.entry(**model)}, **more).run()
        return len(server.requests) - before

    return run


@pytest.mark.parametrize(("first", "second"), [(0, 0.0), (0.0, 0), ({"a": [1.0]}, {"a": [1]})])
def test_equal_settings_find_the_stored_replies(server, tmp_path, first, second):
    for prompts, value in ((3, first), (5, second), (5, first)):
        Part(tmp_path, prompts).ask(server.entry(params={"temperature": value}))
    assert len(server.requests) == 5


def test_replies_that_were_stored_under_both_spellings_are_all_found(server, tmp_path):
    Part(tmp_path / "a", ["one"]).ask(server.entry(params={"temperature": 0}))
    Part(tmp_path / "b", ["two"]).ask(server.entry(params={"temperature": 0.0}))
    shutil.copytree(tmp_path / "b/store", tmp_path / "a/store", dirs_exist_ok=True)
    Part(tmp_path / "a", ["one", "two"]).ask(server.entry(params={"temperature": 0.0}))
    assert len(server.requests) == 2


@pytest.mark.parametrize(
    ("change", "cause"),
    [({"model": PRICED | HOT}, "`params.temperature` changed from unset to 1"), ({"seed": 5}, "the prompts changed")],
)
def test_asking_much_again_needs_consent(run, server, change, cause):
    paid = run()
    for _ in range(2):
        with pytest.raises(UserError, match=rf"{cause}.*cost.*\$0\.0\d+.*ask_again=true"):
            run(**change)
    assert len(server.requests) == paid
    assert run(**change, ask_again=True) > paid / 2
    assert run() == 0


def test_more_questions_need_no_consent(run):
    assert [run(), run(sample=200)] == [40, 160]


def test_fewer_repeats_of_more_questions_need_no_consent(run):
    assert [run(PRICED | {"repeats": 3}, sample=20), run(sample=60)] == [60, 40]


def test_a_model_with_no_price_needs_consent_too(run, server):
    assert run({}) == 40
    with pytest.raises(UserError, match="ask_again=true"):
        run(HOT)
    assert len(server.requests) == 40 and run(HOT, ask_again=True) == 40


@pytest.mark.parametrize("suffixes", [["jsonl"], ["jsonl", "index"]])
def test_a_zeroed_reply_file_is_reported_and_not_bought_again(run, tmp_path, caplog, suffixes):
    run()
    for path in (path for suffix in suffixes for path in tmp_path.glob(f"store/replies/*/*.{suffix}")):
        path.write_bytes(bytes(path.stat().st_size))
    with pytest.raises(UserError, match="lost their replies"):
        run()
    assert ".jsonl is damaged" in caplog.text


@pytest.mark.parametrize("stray", ["5", "[]", '{"a": 1}', '{"format": "x"}', "note " * 200])
def test_a_stray_line_loses_nothing(server, tmp_path, stray, caplog):
    Part(tmp_path, 3).ask(server.entry(**PRICED), budget=0.007)
    for path in tmp_path.glob("store/**/*.jsonl"):
        path.write_text(f"{path.read_text()}\n{stray}\n")
    with pytest.raises(UserError, match=r"\$0.0064 is spent"):
        Part(tmp_path, 4).ask(server.entry(**PRICED), budget=0.007)
    assert len(server.requests) == 3 and "is damaged" in caplog.text


@pytest.mark.parametrize("kept", [0, 200])
def test_an_emptied_spending_file_does_not_renew_the_budget(server, tmp_path, kept):
    Part(tmp_path, 3).ask(server.entry(**PRICED), budget=1)
    (path,) = tmp_path.glob("store/spending/*")
    path.write_bytes(path.read_bytes()[:kept] + bytes(kept))
    with pytest.raises(UserError, match=f"{path.name} is empty or damaged"):
        Part(tmp_path, 4).ask(server.entry(**PRICED), budget=1)
    assert len(server.requests) == 3


def test_a_full_disk_names_the_file(tmp_path):
    store = Store(tmp_path, {"model": "m"})
    with Path("/dev/full").open("wb", 0) as full, pytest.raises(UserError, match="/dev/full could not be written"):
        store._files = full, full
        store.add("0" * 64, Reply("ok"))


@pytest.mark.parametrize(
    ("reply", "advice"), [(completion("Hm."), "structured_output"), (completion("", "length"), "Raise its limit")]
)
def test_unusable_replies_are_warned_of_early(run, server, caplog, reply, advice):
    warned = []
    server.respond = lambda body: warned.append(advice in caplog.text) or reply
    run({"concurrency": 1})
    assert warned.index(True) == 10


def test_structured_output_is_asked_for_and_read(server, tmp_path):
    server.respond = lambda body: completion('{"reasoning": "FINAL_ANSWER: NO", "final_answer": "YES"}')
    models = {"m": server.entry(structured_output=True, modes=["cot"])}
    project = InProcess(tmp_path, suites={"s": CHAOS | {"sample": 12}}, models=models).run()
    schema = server.requests[0]["response_format"]["json_schema"]["schema"]
    assert schema["required"] == ["reasoning", "final_answer"]
    assert set(schema["properties"]["final_answer"]["enum"]) == {"YES", "NO"}
    assert {tuple(answer) for answer in project.table("scores").answer} == {("true",)}


def test_a_server_that_ignores_or_refuses_the_schema_is_named(run, server, caplog):
    assert run({"structured_output": True}) == 40 and caplog.text.count("ignores `structured_output`") == 1
    server.respond = lambda body: (400, {"error": {"message": "This response_format type is unavailable now"}})
    with pytest.raises(UserError, match="remove `structured_output`"):
        run({"structured_output": True, "model": "other"}, ask_again=True)
    assert len(server.requests) == 41


@pytest.mark.parametrize("keys", [{}, {"answers": "proof"}])
def test_a_right_reply_in_the_schema_scores_in_full(keys):
    items = entailbench.prepare({"kind": "generated", "levels": [2], "sample": 40} | keys).items()
    for item in items:
        schema = task_of(item.answer_type).schema(item, "cot")
        names = [item.spellings[item.options.index(option)] for option in item.gold]
        given = {"reasoning": "ANSWER: none", "answer": names if "items" in schema["answer"] else names[0]}
        given |= {"confidence": 0.5, "reasoning_steps": 2}
        if key := item.proof_key and read_key(item.proof_key):
            given |= {"proof": list(key.reference), "counterexample": (key.counterexample or "").split(", ")}
        assert entailbench.score(item, json.dumps({name: given[name] for name in schema})).score == 1
    assert items


def test_a_new_entity_changes_few_prompts_of_a_rule_base(tmp_path):
    def prompts():
        return {item.prompt for item in entailbench.prepare(suite).items()}

    suite = {"kind": "rules", "source": str(tmp_path), "mirrors": False, "sample": 150}
    shutil.copytree(CHAOS["source"], tmp_path, dirs_exist_ok=True)
    before = prompts()
    twin = next(iter(yaml.safe_load((tmp_path / "flows.yaml").read_text())["entities"].values()))
    (tmp_path / "a.yaml").write_text(yaml.safe_dump({"entities": {"newcomer": twin | {"name": "the newcomer"}}}))
    assert len(prompts() - before) < len(before) / 3
