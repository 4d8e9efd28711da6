import time
from itertools import pairwise

import pytest
from support.server import GOOD, ChatServer, completion
from support.shards import Part

from entailbench.core.errors import UserError

pytestmark = pytest.mark.usefixtures("short_waits")
KEY = "sk-test/0123456789"
LONG = "Ann has Bo as a son. " * 200


@pytest.fixture
def ask(server, tmp_path):
    return lambda prompts=1, **settings: Part(tmp_path, prompts).ask(server.entry(**settings))


def test_only_the_users_parameters_and_key_are_sent(ask, server, monkeypatch):
    for name in ("API_KEY", "ADMIN_KEY", "ORG_ID", "PROJECT_ID"):
        monkeypatch.setenv(f"OPENAI_{name}", KEY)
    monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", f"X-Mine: {KEY}\nAuthorization: {KEY}")
    monkeypatch.setenv("MINE", "mine")
    ask(params={"top_k": 3})
    ask(api_key_env="MINE")
    assert server.requests[0] == {
        "model": "stand-in",
        "messages": [{"role": "user", "content": "prompt 0"}],
        "top_k": 3,
        "stream": True,
        "stream_options": {"include_usage": True},
    }
    assert not any(KEY in str(headers) for headers in server.headers)
    assert [headers["Authorization"] for headers in server.headers] == [None, "Bearer mine"]


@pytest.mark.parametrize("scheme", ["http://", ""])
def test_the_environments_proxy_is_used_unless_no_proxy_lists_the_host(ask, server, monkeypatch, scheme):
    for name in ("no_proxy", "NO_PROXY"):
        monkeypatch.delenv(name, raising=False)
    with ChatServer() as proxy:
        monkeypatch.setenv("http_proxy", f"{scheme}127.0.0.1:{proxy.server_port}")
        ask(1)
        assert (len(proxy.requests), len(server.requests)) == (1, 0)
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        ask(2)
        assert (len(proxy.requests), len(server.requests)) == (1, 1)


@pytest.mark.parametrize(
    "proxy",
    [
        "me:hun#ter2@127.0.0.1:1",
        "me:12/hunter2@127.0.0.1",
        "me:hunter2€@127.0.0.1",
        "me:hunter2@127.0.0.1:99999",
        "socks5://me:hunter2@127.0.0.1",
    ],
)
def test_an_unusable_proxy_is_refused_without_its_password_or_a_charge(ask, server, monkeypatch, tmp_path, proxy):
    for name in ("no_proxy", "NO_PROXY"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("http_proxy", proxy)
    with pytest.raises(UserError, match="the proxy in http_proxy") as refusal:
        ask(price={"input": 1, "output": 1})
    assert "ter2" not in str(refusal.value) and not server.requests and not list(tmp_path.rglob("spending/*"))


def test_a_password_in_netrc_is_not_sent(ask, server, monkeypatch, tmp_path):
    (tmp_path / "netrc").write_text("machine 127.0.0.1 login me password secret\n")
    monkeypatch.setenv("NETRC", str(tmp_path / "netrc"))
    ask()
    assert server.headers[0]["Authorization"] is None


def test_requests_overlap_up_to_the_concurrency(ask, server):
    server.respond = lambda body: time.sleep(0.1) or completion()
    assert len(ask(25, concurrency=4)) == 25
    assert server.most_in_flight == 4


@pytest.mark.parametrize(
    ("response", "status"),
    [
        (completion("", "length"), "truncated"),
        (completion(None, refusal="No."), "refused"),
        (completion(None, "content_filter"), "filtered"),
        ((400, {"error": {"code": "content_filter"}}), "filtered"),
        ((400, {"error": {"code": "context_length_exceeded"}}), "too_long"),
        ((400, {"error": {"code": "bio_policy"}}), "filtered"),
        ((400, {"error": {"code": "cyber_policy"}}), "filtered"),
        (completion("ANSWER: TR", "content_filter: PROHIBITED_CONTENT"), "filtered"),
        ({"choices": [{"finish_reason": "content_filter: PROHIBITED_CONTENT"}]}, "filtered"),
        (completion("ANSWER: TR", "model_length"), "truncated"),
        ((400, {"error": "Could not finish the message because max_tokens or model output limit"}), "truncated"),
        (completion("", reasoning_content="I give up."), "ok"),
    ],
)
def test_a_reply_that_is_no_answer_has_its_own_status(ask, server, response, status):
    server.respond = lambda body: response
    assert [*ask().status, *ask().status, len(server.requests)] == [status, status, 1]


@pytest.mark.parametrize(
    "fault",
    [
        (429, {"error": "slow down"}),
        (413, {"error": {"code": "rate_limit_exceeded"}}),
        completion("", "network_error"),
        completion("", "unheard of"),
        (503, "<html>"),
        (402, {"error": {"metadata": {"reason": "in_flight_budget_exhausted"}}}, {"Retry-After": "0"}),
        None,
        "<html>",
        '{"choices": [{"mess',
        {"error": {"code": 502}, "choices": None},
        completion("ANSWER: TR", "error"),
        "stall",
        (500, {"error": {"message": "Context size has been exceeded."}}),
        (400, {"error": {"code": "invalid_prompt"}}),
        completion(""),
        completion(" \n"),
    ],
)
def test_a_passing_fault_is_retried_and_never_kept(ask, server, fault):
    server.respond = lambda body: (
        completion() if len(server.requests) > 2 else time.sleep(2) if fault == "stall" else fault
    )
    assert list(ask(timeout_seconds=1).text) == [GOOD]
    assert len(server.requests) == 3


@pytest.mark.parametrize(
    ("response", "fix"),
    [
        ((401, {"error": f"Wrong key {KEY}"}), "api_key_env"),
        ((401, '{"error": "Wrong key ' + KEY.replace("/", "\\/") + '"}'), "Wrong key .key."),
        ((403, {"error": "Your account has been flagged"}), "permissions"),
        ((403, "<html>Blocked by a content filter</html>"), "permissions"),
        ((400, {"error": "maximum context length is 8192 (900 in the messages, 8000 in the completion)"}), "`params`"),
        ((404, {"error": "no such model"}), "Check `model`"),
        ((400, {"error": "Unsupported parameter: max_tokens"}), "max_tokens.*`params`"),
        ((429, {"error": {"code": "insufficient_quota"}}), "no credit"),
    ],
)
def test_a_lasting_fault_costs_one_call_and_hides_the_key(ask, server, monkeypatch, response, fix):
    monkeypatch.setenv("MINE", KEY)
    server.respond = lambda body: response
    with pytest.raises(UserError, match=fix) as error:
        ask(50, api_key_env="MINE")
    assert len(server.requests) == 1
    assert KEY not in str(error.value)


@pytest.mark.parametrize("cursed", ["prompt 0", "prompt 3"])
def test_a_request_that_keeps_failing_is_the_only_one_asked_next_time(ask, server, cursed):
    server.respond = lambda body: (500, "") if body["messages"][0]["content"] == cursed else completion()
    assert list(ask(20, retries=1).query("status == 'failed'").item_id) == [f"s/all/{cursed[-1]}"]
    server.respond, server.requests = lambda body: completion(), []
    assert set(ask(20).status) == {"ok"}
    assert [body["messages"][0]["content"] for body in server.requests] == [cursed]


def test_an_outage_stops_the_shard(ask, server):
    server.respond = lambda body: (503, "") if len(server.requests) > 5 else completion()
    with pytest.raises(UserError, match="keeps failing"):
        ask(500, retries=2, concurrency=2)
    assert len(server.requests) < 45


def test_a_missing_key_stops_before_any_call(ask, server):
    with pytest.raises(UserError, match="NOT_SET_ANYWHERE holds no usable key"):
        ask(api_key_env="NOT_SET_ANYWHERE")
    assert server.requests == []


def test_retry_after_is_obeyed(ask, server):
    server.respond = lambda body: completion() if len(server.requests) > 1 else (429, "", {"Retry-After": "1"})
    ask()
    assert server.times[1] - server.times[0] >= 1


def test_a_key_that_a_reply_repeats_reaches_no_file(ask, server, monkeypatch, tmp_path):
    monkeypatch.setenv("MINE", KEY)
    server.respond = lambda body: completion(f"Your key is {KEY}")
    assert list(ask(api_key_env="MINE").text) == ["Your key is [key]"]
    assert not any(KEY.encode() in path.read_bytes() for path in (tmp_path / "store").rglob("*") if path.is_file())


@pytest.mark.parametrize(
    ("change", "calls"),
    [
        ({"concurrency": 3, "api_key_env": "PATH", "price": {"input": 1, "output": 1}, "retries": 0}, 0),
        ({"params": {"b": 2, "a": 1}}, 0),
        ({"params": {"a": 1, "b": 3}}, 4),
        ({"model": "other"}, 4),
        ({"revision": "2"}, 4),
        ({"repeats": 3}, 8),
        ({"modes": ["zero_shot", "cot"]}, 4),
    ],
)
def test_only_a_different_request_is_asked_again(server, tmp_path, change, calls):
    part, entry = Part(tmp_path, 4), server.entry(params={"a": 1, "b": 2})
    part.ask(entry)
    for shard in range(3):
        part.ask(entry | change, name="renamed", shard=shard, shards=3)
    assert len(server.requests) == 4 + calls


@pytest.mark.parametrize(
    "limit", [{"requests_per_minute": 300}, {"tokens_per_minute": 30_000, "params": {"max_tokens": 100}}]
)
def test_a_rate_holds_from_one_shard_to_the_next(server, tmp_path, limit):
    part = Part(tmp_path, 8)
    for shard in range(2):
        part.ask(server.entry(**limit), shard=shard, shards=2)
    assert min(later - earlier for earlier, later in pairwise(server.times[1::2])) > 0.3


def test_a_prompt_over_the_window_is_not_sent_until_the_window_grows(ask, server):
    assert list(ask(["short", LONG], context_window=1000).status) == ["ok", "too_long"]
    assert len(server.requests) == 1
    assert list(ask(["short", LONG], context_window=2000).status) == ["ok", "ok"]
    assert [body["messages"][0]["content"] for body in server.requests] == ["short", LONG]


def test_the_servers_too_long_stands_until_the_window_changes(ask, server):
    server.respond = lambda body: (400, {"error": {"message": "exceeds the available context size"}})
    assert [*ask().status, *ask().status, len(server.requests)] == ["too_long", "too_long", 1]
    server.respond = lambda body: completion()
    assert list(ask(context_window=9000).status) == ["ok"]


@pytest.mark.parametrize("counted", [300, 1024])
def test_a_server_that_cuts_prompts_is_caught_and_its_replies_are_not_kept(ask, server, counted):
    server.respond = lambda body: completion("cut", prompt_tokens=counted)
    with pytest.raises(UserError, match=f"read {counted} tokens.*cuts"):
        ask(prompts := [LONG + "So? " * number for number in range(5)])
    server.respond = lambda body: completion(prompt_tokens=1400)
    assert set(ask(prompts).text) == {GOOD}


@pytest.mark.parametrize(("counted", "status"), [(1023, "ok"), (300, "failed")])
def test_one_low_count_stops_nothing(ask, server, counted, status):
    server.respond = lambda body: completion(prompt_tokens=counted if body["messages"][0]["content"] == LONG else 1400)
    assert list(ask([LONG + "So? " * number for number in range(5)]).status) == [status, *["ok"] * 4]
    assert len(server.requests) == 5


def test_a_thrifty_tokenizer_is_not_taken_for_a_cut(ask, server):
    server.respond = lambda body: completion(prompt_tokens=1061 - int(body["messages"][0]["content"][-3:]) % 40)
    assert set(ask([f"{LONG}{number:03}" for number in range(200)]).status) == {"ok"}


def test_cost_counts_cached_tokens_and_thinking(ask, server):
    usage = {
        "prompt_tokens": 100,
        "completion_tokens": 5,
        "total_tokens": 150,
        "prompt_tokens_details": {"cached_tokens": 60},
    }
    server.respond = lambda body: completion(reasoning_content="Hm.") | {"usage": usage}
    (reply,) = ask(price={"input": 2, "cached_input": 0.5, "output": 10}).itertuples()
    assert (reply.cost_usd, reply.thinking) == (pytest.approx((40 * 2 + 60 * 0.5 + 50 * 10) / 1e6), "Hm.")


@pytest.mark.parametrize(("price", "each"), [({}, 2.5), ({"cache_write_input": 4}, 4)])
def test_cost_counts_cache_writes(ask, server, price, each):
    usage = {"prompt_tokens": 100, "completion_tokens": 0, "prompt_tokens_details": {"cache_write_tokens": 80}}
    server.respond = lambda body: completion() | {"usage": usage}
    for _ in ("asked", "stored"):
        assert ask(price={"input": 2, "output": 10} | price).cost_usd[0] == pytest.approx((20 * 2 + 80 * each) / 1e6)


def test_a_temperature_that_may_be_dropped_is_refused_once(ask, server):
    refusal = (400, {"error": "Unsupported value: temperature"})
    server.respond = lambda body: refusal if "temperature" in body else completion()
    assert set(ask(5, params={"temperature": 0}, may_drop_temperature=True).status) == {"ok"}
    assert len(server.requests) == 6
