import time

import pytest
from support.server import GOOD, completion

from entailbench.errors import UserError
from entailbench.models import endpoint
from entailbench.models.config import OpenAI
from entailbench.models.reply import Request

KEY = "sk-test-0123456789"


@pytest.fixture(autouse=True)
def short_waits(monkeypatch):
    monkeypatch.setattr(endpoint, "FIRST_WAIT", 0.001)


def ask(server, count=1, kept=None, **settings):
    kept = [] if kept is None else kept
    requests = [Request(str(n), f"prompt {n}") for n in range(count)]
    endpoint.ask_endpoint("m", OpenAI(**server.entry(**settings)), requests, lambda _, reply: kept.append(reply))
    return kept


def test_only_the_users_parameters_and_key_are_sent(server, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    monkeypatch.setenv("MINE", "mine")
    ask(server, params={"top_k": 3})
    ask(server, api_key_env="MINE")
    assert server.requests[0] == {
        "model": "stand-in",
        "messages": [{"role": "user", "content": "prompt 0"}],
        "top_k": 3,
    }
    assert [headers["Authorization"] for headers in server.headers] == [None, "Bearer mine"]


def test_requests_overlap_up_to_the_concurrency(server):
    server.respond = lambda body: time.sleep(0.1) or completion()
    assert len(ask(server, 25, concurrency=4)) == 25
    assert server.most_in_flight == 4


@pytest.mark.parametrize(
    ("response", "status"),
    [
        (completion("", "length"), "truncated"),
        (completion(None, refusal="No."), "refused"),
        (completion(None, "content_filter"), "filtered"),
        ((400, {"error": {"code": "content_filter"}}), "filtered"),
        ((400, {"error": {"code": "context_length_exceeded"}}), "too_long"),
    ],
)
def test_a_reply_that_is_no_answer_has_its_own_status(server, response, status):
    server.respond = lambda body: response
    assert [reply.status for reply in ask(server)] == [status]


@pytest.mark.parametrize(
    "fault",
    [
        (429, {"error": "slow down"}),
        (503, "<html>"),
        None,
        "<html>",
        '{"choices": [{"mess',
        {"error": {"code": 502}, "choices": None},
        completion("ANSWER: TR", "error"),
        "stall",
    ],
)
def test_a_passing_fault_is_retried_and_never_kept(server, fault):
    server.respond = lambda body: (
        completion() if len(server.requests) > 2 else time.sleep(2) if fault == "stall" else fault
    )
    assert [reply.text for reply in ask(server, timeout_seconds=1)] == [GOOD]
    assert len(server.requests) == 3


@pytest.mark.parametrize(
    ("response", "fix"),
    [
        ((401, {"error": f"Wrong key {KEY}"}), "api_key_env"),
        ((404, {"error": "no such model"}), "Check `model`"),
        ((400, {"error": "Unsupported parameter: max_tokens"}), "max_tokens.*`params`"),
        ((429, {"error": {"code": "insufficient_quota"}}), "no credit"),
    ],
)
def test_a_lasting_fault_costs_one_call_and_hides_the_key(server, monkeypatch, response, fix):
    monkeypatch.setenv("MINE", KEY)
    server.respond = lambda body: response
    with pytest.raises(UserError, match=fix) as error:
        ask(server, 50, api_key_env="MINE")
    assert len(server.requests) == 1
    assert KEY not in str(error.value)


def test_one_request_that_keeps_failing_does_not_lose_the_others(server):
    server.respond = lambda body: (500, "") if body["messages"][0]["content"] == "prompt 3" else completion()
    kept = []
    with pytest.raises(UserError, match="1 of 20 requests have no reply"):
        ask(server, 20, kept, retries=1)
    assert len(kept) == 19


def test_a_missing_key_stops_before_any_call(server):
    with pytest.raises(UserError, match="holds no usable key"):
        ask(server, api_key_env="NOT_SET_ANYWHERE")
    assert server.requests == []
