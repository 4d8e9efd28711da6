"""A fault that passes is never stored as the model's reply."""

import threading
import time

import pytest
from support.batch_server import BatchApi
from support.in_process import InProcess
from support.projects import ROOT
from support.server import GOOD, completion
from support.shards import Part

import entailbench
from entailbench.asking.providers.openai.config import OpenAI
from entailbench.asking.store import Store
from entailbench.core import seeds
from entailbench.core.errors import UserError
from entailbench.core.reply import Reply

pytestmark = pytest.mark.usefixtures("short_waits")
CROWDED = 500, {"error": {"code": 500, "message": "Context size has been exceeded."}}
WAVES = {
    "crowded": CROWDED,
    "invalid_prompt": (400, {"error": {"code": "invalid_prompt"}}),
    "empty": (200, completion("")),
    "filter": (400, {"error": {"code": "content_filter"}}),
    "filtered reply": (200, completion(None, "content_filter")),
}
LADDER = {"kind": "generated", "skills": "chain", "levels": [1], "sample": 40, "settings": "natural"}
RIGHT = {item.prompt: item.reference_reply for item in entailbench.prepare(LADDER, "s").items()}


def perfect(body):
    return completion(RIGHT[body["messages"][0]["content"]])


@pytest.mark.parametrize("first", [0, 15])
@pytest.mark.parametrize("wave", WAVES)
def test_after_a_wave_one_rerun_gives_a_perfect_model_full_marks(server, tmp_path, wave, first):
    project = InProcess(tmp_path, suites={"s": LADDER}, models={"m": server.entry(retries=2, concurrency=1)})
    server.respond = lambda body: WAVES[wave] if len(server.requests) > first else perfect(body)
    with pytest.raises(UserError):
        project.run()
    server.respond, server.requests = perfect, []
    metric = project.run().metric("m")
    assert (metric.value, metric.n, len(server.requests)) == (1, 40, 40 - first)


@pytest.mark.parametrize("wave", ["crowded", "invalid_prompt", "empty"])
def test_a_batch_does_not_store_them_either(server, tmp_path, wave):
    api = BatchApi(server)
    api.outcome = lambda body: WAVES[wave] if body["messages"][0]["content"] == "prompt 1" else (200, completion())
    assert list(Part(tmp_path, 3).ask(server.entry(batch=True)).status) == ["ok", "failed", "ok"]
    api.outcome = lambda body: (200, completion())
    assert list(Part(tmp_path, 3).ask(server.entry(batch=True)).text) == [GOOD] * 3 and len(api.submitted) == 4


def test_a_server_whose_cache_holds_two_prompts_answers_all_in_one_run(server, tmp_path):
    room = threading.Semaphore(2)

    def respond(body):
        if not room.acquire(blocking=False):
            return CROWDED
        time.sleep(0.01)
        room.release()
        return completion()

    server.respond = respond
    assert set(Part(tmp_path, 60).ask(server.entry(concurrency=16, retries=0)).status) == {"ok"}


def test_a_filter_that_turns_away_a_few_prompts_is_believed(server, tmp_path):
    server.respond = lambda body: WAVES["filter"] if body["messages"][0]["content"][-1] in "34" else completion()
    for _ in range(2):
        assert (Part(tmp_path, 80).ask(server.entry(concurrency=1)).status == "filtered").sum() == 16
    assert len(server.requests) == 80


@pytest.mark.parametrize("refused", [range(10, 25), range(25, 40)])
def test_a_row_of_refusals_is_believed_if_they_recur_while_another_prompt_passes(server, tmp_path, refused):
    server.respond = lambda body: (
        WAVES["filter"] if int(body["messages"][0]["content"][7:]) in refused else completion()
    )
    for _ in range(2):
        assert list(Part(tmp_path, 40).ask(server.entry(concurrency=1)).query("status != 'ok'").index) == list(refused)
        assert len(server.requests) == 40 + 15 + (39 in refused)


def test_a_short_wave_of_refusals_is_mended_in_the_same_run(server, tmp_path):
    server.respond = lambda body: WAVES["filter"] if 5 < len(server.requests) < 11 else completion()
    assert set(Part(tmp_path, 20).ask(server.entry(concurrency=1)).status) == {"ok"}


def test_a_blank_reply_that_took_many_tokens_is_the_models_own(server, tmp_path):
    server.respond = lambda body: completion("") | {"usage": {"prompt_tokens": 3, "completion_tokens": 4000}}
    assert [list(Part(tmp_path, 1).ask(server.entry()).status) for _ in range(2)] == [["ok"]] * 2
    assert len(server.requests) == 1


def test_of_what_the_first_release_stored_only_the_doubtful_is_asked_again_and_only_once(server, tmp_path, caplog):
    unbilled = {"prompt_tokens": 0, "completion_tokens": 0}
    stored = [Reply("ok", ""), Reply("filtered", **unbilled), Reply("too_long", **unbilled)]
    stored += [Reply("ok", "kept"), Reply("ok", "", "Hm."), Reply("filtered", prompt_tokens=9), Reply("truncated")]
    with Store(tmp_path / "store", OpenAI(**server.entry()).identity()) as store:
        for number, reply in enumerate(stored):
            key = store.key(f"prompt {number}", None, 0)
            store.add(seeds.digest(key, "too_long", None) if reply.status == "too_long" else key, reply)
    now = {"0": completion(), "1": WAVES["filter"], "2": (400, {"error": {"code": "context_length_exceeded"}})}
    server.respond = lambda body: now[body["messages"][0]["content"][-1]]
    for _ in range(2):
        replies = Part(tmp_path, 7).ask(server.entry())
        assert list(replies.status) == [reply.status for reply in stored] and replies.text[0] == GOOD
    assert len(server.requests) == 3 and "damaged" not in caplog.text


def test_asking_stored_blank_replies_again_needs_no_consent_nor_do_the_turns_after_them(server, tmp_path, monkeypatch):
    suite = {
        "kind": "rules",
        "source": str(ROOT / "resources/chaos"),
        "families": "dialogue",
        "settings": "closed_book",
    }
    project = InProcess(tmp_path, suites={"s": suite | {"sample": 40}}, models={"m": server.entry()})
    server.respond = lambda body: completion("YES" if body["messages"][1:] else "")
    with monkeypatch.context() as as_released:
        as_released.setattr(Reply, "is_blank", False)
        project.run()
    paid, server.respond = len(server.requests), lambda body: completion("NO")
    assert {tuple(answer) for answer in project.run().table("scores").answer} == {("false",)}
    assert len(server.requests) == 2 * paid > 40


def test_the_report_says_when_one_column_mixes_served_models(server, tmp_path):
    server.respond = lambda body: perfect(body) | {"model": "<b>new" if len(server.requests) > 70 else "old"}
    models = {name: server.entry(model=name, concurrency=1) for name in ("a", "b")}
    InProcess(tmp_path, suites={"s": LADDER}, models=models).run("all")
    page = (tmp_path / "results/report.html").read_text()
    assert page.count("figures mix replies") == 1 and "30 by old, 10 by &lt;b&gt;new" in page
