"""One prompt never blocks a run, and a fault in the settings is never scored."""

import time
from collections import Counter

import pytest
import yaml
from support.batch_server import BatchApi
from support.in_process import InProcess
from support.server import completion
from support.shards import Part

from entailbench.core.errors import UserError

pytestmark = pytest.mark.usefixtures("short_waits")
FAULTS = {
    "422": lambda: (422, {"error": "cannot process this"}),
    "403": lambda: (403, "<html>Blocked by a firewall</html>"),
    "500": lambda: (500, {"error": "oops"}),
    "stall": lambda: time.sleep(1),
    "tool call": lambda: completion(None, "tool_calls", tool_calls=[{"id": "1"}]),
}
LENGTH_ERRORS = [
    "This model's maximum context length is 8192 tokens. You requested 8000 output tokens and your prompt contains at "
    "least 193 input tokens.",
    "The maximum context length is 8192 tokens. You requested 8300 (300 of text input, 8000 in the output).",
    "Request exceeds the context window.",
]


def last(body):
    return body["messages"][-1]["content"]


@pytest.mark.parametrize("fault", FAULTS)
def test_a_prompt_that_fails_alone_is_failed_and_is_tried_again(server, tmp_path, fault):
    part, entry = Part(tmp_path, 100), server.entry(retries=1, timeout_seconds=0.5)
    server.respond = lambda body: FAULTS[fault]() if last(body) == "prompt 11" else completion()
    for _ in range(2):
        replies = part.ask(entry)
        assert list(replies.query("status != 'ok'").item_id) == ["s/all/11"]
        assert replies.status[11] == "failed" and replies.error[11]
    server.respond = lambda body: completion()
    assert set(part.ask(entry).status) == {"ok"}
    assert [prompt for prompt, calls in Counter(map(last, server.requests)).items() if calls > 1] == ["prompt 11"]


@pytest.mark.parametrize("fault", ["422", "500", "tool call"])
def test_the_very_first_prompt_may_fail(server, tmp_path, fault):
    server.respond = lambda body: FAULTS[fault]() if last(body) == "prompt 0" else completion()
    assert list(Part(tmp_path, 9).ask(server.entry(retries=0)).status) == ["failed", *["ok"] * 8]


def test_a_failed_turn_holds_back_only_its_own_dialogue(server, tmp_path):
    server.respond = lambda body: FAULTS["500"]() if last(body) == "prompt 3" else completion()
    replies = Part(tmp_path, 9, turns=3).ask(server.entry(retries=0))
    assert list(replies.status) == [*["ok"] * 3, *["failed"] * 3, *["ok"] * 3] and len(server.requests) == 7


@pytest.mark.parametrize(("answered", "most_calls"), [(0, 5), (30, 50)])
def test_many_failures_stop_the_model_with_the_cause(server, tmp_path, answered, most_calls):
    """Four prompts are tried, and the first of them also without streaming."""
    server.respond = lambda body: FAULTS["422"]() if len(server.requests) > answered else completion()
    with pytest.raises(UserError, match="cannot process this"):
        Part(tmp_path, 100).ask(server.entry())
    assert len(server.requests) <= most_calls


def test_a_server_that_is_down_fails_no_prompt(server, tmp_path):
    Part(tmp_path, 5).ask(server.entry())
    server.shutdown()
    server.server_close()
    with pytest.raises(UserError, match="keeps failing"):
        Part(tmp_path, 6).ask(server.entry(retries=1))


@pytest.mark.parametrize("message", LENGTH_ERRORS)
def test_an_output_limit_that_no_prompt_fits_beside_stops_every_run(server, tmp_path, message):
    server.respond = lambda body: (400, {"error": {"message": message}})
    for _ in range(3):
        with pytest.raises(UserError, match="lower that limit in `params`"):
            Part(tmp_path, 6).ask(server.entry(params={"max_tokens": 8000}))
    assert len(server.requests) <= 12


@pytest.mark.parametrize("message", LENGTH_ERRORS)
def test_the_same_errors_for_one_prompt_make_it_too_long(server, tmp_path, message):
    server.respond = lambda body: (400, {"error": message}) if len(last(body)) > 99 else completion()
    replies = Part(tmp_path, ["word " * 300, "a", "b"]).ask(server.entry(params={"max_tokens": 8000}))
    assert list(replies.status) == ["too_long", "ok", "ok"]


@pytest.mark.parametrize("fault", ["422", "500"])
def test_a_prompt_that_fails_in_a_batch_is_failed(server, tmp_path, fault):
    api = BatchApi(server)
    api.outcome = lambda body: FAULTS[fault]() if last(body) == "prompt 1" else (200, completion())
    for _ in range(2):
        assert list(Part(tmp_path, 3).ask(server.entry(batch=True)).status) == ["ok", "failed", "ok"]
    assert len(api.submitted) == 4


@pytest.mark.parametrize(("keys", "message"), [({"batch_tokens": 20}, ""), ({}, ""), ({}, "Limit: 20 enqueued tokens")])
def test_batches_fit_under_the_limit_on_enqueued_tokens(server, tmp_path, keys, message):
    def route(method, path, content):
        found = api.route(method, path, content)
        if method == "GET" and "/batches/" in path and len(api.files[found["input_file_id"]]) > 10:
            refused.append(found["id"])
            return {
                "id": found["id"],
                "status": "failed",
                "errors": [{"code": "token_limit_exceeded", "message": message}],
            }
        return found

    api, refused, server.route = BatchApi(server), [], route
    assert set(Part(tmp_path, 40).ask(server.entry(batch=True, **keys)).status) == {"ok"}
    assert sum(len(api.files[batch["input_file_id"]]) for batch in api.batches if batch["id"] not in refused) == 40
    assert len(refused) == 0 if keys else len(refused) == 1 if message else refused


def test_one_really_long_prompt_does_not_hide_a_bad_limit_in_a_batch(server, tmp_path):
    BatchApi(server).outcome = lambda body: (400, {"error": LENGTH_ERRORS[0]})
    with pytest.raises(UserError, match="lower that limit"):
        Part(tmp_path, ["a", "b", "word " * 9000]).ask(server.entry(batch=True, params={"max_tokens": 8192}))


def test_an_outage_in_the_middle_of_the_dialogues_stops_the_model(server, tmp_path):
    server.respond = lambda body: completion() if len(body["messages"]) == 1 else (503, "")
    with pytest.raises(UserError, match="87 of 90 requests"):
        Part(tmp_path, 90, turns=30).ask(server.entry(retries=0))


@pytest.mark.parametrize(("bad", "status"), [(FAULTS["422"](), "failed"), (completion(prompt_tokens=1023), "ok")])
def test_the_repeats_of_one_prompt_count_as_one(server, tmp_path, bad, status):
    server.respond = lambda body: bad if len(last(body)) > 9 else completion()
    replies = Part(tmp_path, ["Ann has Bo as a son. " * 200, "a", "b"]).ask(server.entry(repeats=3))
    assert list(replies.status) == [*[status] * 3, *["ok"] * 6]


def test_a_prompt_that_a_completed_batch_leaves_out_is_failed(server, tmp_path):
    BatchApi(server).outcome = lambda body: None if last(body) == "prompt 1" else (200, completion())
    assert list(Part(tmp_path, 3).ask(server.entry(batch=True)).status) == ["ok", "failed", "ok"]


def test_an_open_batch_may_hold_requests_that_are_no_longer_asked(server, tmp_path):
    api = BatchApi(server)
    server.route = lambda method, *rest: (500, "") if method == "GET" else api.route(method, *rest)
    with pytest.raises(UserError):
        Part(tmp_path, 20).ask(server.entry(batch=True, retries=0))
    server.route = api.route
    assert len(Part(tmp_path, 10).ask(server.entry(batch=True))) == 10 and len(api.batches) == 1


def test_many_failures_stop_a_policy_whose_questions_all_read_alike(server, tmp_path):
    policy = {
        "predicates": {name: f"is {name}" for name in ("boxed", "paid", "new", "small", "local", "returnable")},
        "outcomes": ["returnable"],
        "rules": [{"if": given, "then": "returnable"} for given in (["boxed", "paid"], ["new", "small", "local"])],
    }
    (tmp_path / "p.yaml").write_text(yaml.safe_dump(policy))
    server.respond = lambda body: FAULTS["422"]() if len(server.requests) > 1 else completion()
    suites = {"s": {"kind": "rules", "source": "p.yaml"}}
    with pytest.raises(UserError, match="too many to go on"):
        InProcess(tmp_path, suites=suites, models={"m": server.entry(concurrency=1)}).run()
    assert len(server.requests) < 10


def test_a_store_that_cannot_be_written_is_named_before_any_call(server, tmp_path):
    (tmp_path / "store").mkdir()
    (tmp_path / "store/replies").touch()  # Permissions would not stop root.
    with pytest.raises(UserError, match="could not be written"):
        Part(tmp_path, 3).ask(server.entry())
    assert not server.requests
