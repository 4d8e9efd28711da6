"""A reply is streamed where the server can do so, and reads the same either way."""

import select
import socket
import socketserver
import threading
import time
from contextlib import contextmanager

import pytest
from support.server import DONE, GOOD, ChatServer, chunks_of, completion, events
from support.shards import Part

from entailbench.asking.ledger import Ledger, Totals
from entailbench.core.errors import UserError

pytestmark = pytest.mark.usefixtures("short_waits")
WHOLE = events(chunks_of(completion(prompt_tokens=3)))
PAID = {"price": {"input": 0, "output": 10_000}, "params": {"max_tokens": 10}}
USAGE = {"prompt_tokens": 90, "completion_tokens": 40, "completion_tokens_details": {"reasoning_tokens": 30}}
MISTRAL = [{"type": "thinking", "thinking": [{"type": "text", "text": text}]} for text in ("Hm", "m.")]
MISTRAL += [{"type": "text", "text": text} for text in (GOOD[:5], GOOD[5:])]


@pytest.fixture
def ask(server, tmp_path):
    return lambda prompts=1, **settings: Part(tmp_path, prompts).ask(server.entry(**settings))


@pytest.mark.parametrize("streams", [True, False])
@pytest.mark.parametrize(
    ("response", "expected"),
    [
        (
            completion("Zoë \U0001f600" * 9, reasoning_content="Hm." * 9),
            {"text": "Zoë \U0001f600" * 9, "thinking": "Hm." * 9},
        ),
        (completion(MISTRAL), {"text": GOOD, "thinking": "Hmm."}),
        (
            completion() | {"usage": USAGE | {"prompt_cache_hit_tokens": 64}},
            {"cached_tokens": 64, "reasoning_tokens": 30},
        ),
        (
            completion() | {"usage": USAGE | {"cost": 0.25}, "provider": "Acme", "system_fingerprint": "fp_1"},
            {"served_model": "stand-in", "served_by": "Acme", "fingerprint": "fp_1", "reported_cost_usd": 0.25},
        ),
    ],
)
def test_what_served_a_reply_is_recorded_and_stored(ask, server, streams, response, expected):
    server.streams, server.respond = streams, lambda body: response
    for _ in ("asked", "stored"):
        assert ask().iloc[0][list(expected)].to_dict() == expected
    assert len(server.requests) == 1


def test_a_reported_cost_above_the_price_counts_against_the_budget(ask, server, tmp_path):
    server.respond = lambda body: completion() | {"usage": {"prompt_tokens": 3, "completion_tokens": 7, "cost": 0.09}}
    assert list(ask(**PAID).cost_usd) == [0.09]
    assert Ledger(tmp_path / "store", None).totals() == Totals(spent=90_000_000)


@contextmanager
def impatient_proxy(port, idle_seconds):
    """Passes bytes both ways, and hangs up on a connection that is silent for so long."""

    class Handler(socketserver.BaseRequestHandler):
        def handle(self):
            with socket.create_connection(("127.0.0.1", port)) as upstream:
                other = {self.request: upstream, upstream: self.request}
                while (ready := select.select(list(other), [], [], idle_seconds)[0]) and (data := ready[0].recv(65536)):
                    other[ready[0]].sendall(data)

    with socketserver.ThreadingTCPServer(("127.0.0.1", 0), Handler) as proxy:
        threading.Thread(target=proxy.serve_forever, args=(0.02,), daemon=True).start()
        yield f"http://127.0.0.1:{proxy.server_address[1]}/v1"
        proxy.shutdown()


def test_a_think_that_outlasts_a_proxys_patience_is_paid_for_once(ask, server):
    def think(body):
        if not body.get("stream"):
            return time.sleep(2.5) or completion()
        thoughts = events(chunks_of(completion(reasoning_content="." * 25), size=1))
        return (time.sleep(0.1 * ("reasoning_content" in piece)) or piece for piece in thoughts)

    server.respond = think
    with impatient_proxy(server.server_port, 1.5) as url:
        assert list(ask(base_url=url).text) == [GOOD] and len(server.requests) == 1
        with pytest.raises(UserError, match="connection failed"):
            ask(base_url=url, revision="2", stream=False, retries=0)


@pytest.mark.parametrize(
    "pieces",
    [
        [*WHOLE[:2], None],
        WHOLE[:2],
        [*WHOLE[:-2], DONE],
        [WHOLE[0], WHOLE[1][:30]],
        [WHOLE[0], "data: {oops\n\n", *WHOLE[2:]],
        [WHOLE[0], "data: [1]\n\n", *WHOLE[2:]],
        [*WHOLE[:2], *events([{"error": {"message": "overloaded"}}])],
        [*WHOLE[:2], *events([{"choices": [{"delta": {}, "finish_reason": "error"}]}])],
        [],
    ],
)
def test_a_stream_that_breaks_off_is_never_a_reply_and_counts_as_billed(ask, server, tmp_path, pieces):
    server.respond = lambda body: iter(pieces if len(server.requests) < 3 else WHOLE)
    assert list(ask(**PAID).text) == [GOOD] and [body["stream"] for body in server.requests] == [True] * 3
    assert Ledger(tmp_path / "store", None).totals() == Totals(spent=270_000_000)


@pytest.mark.parametrize("ending", [None, *events([{"error": {"message": "overloaded"}}])])
def test_a_stream_that_breaks_after_its_finish_is_not_paid_for_again(ask, server, ending):
    server.respond = lambda body: iter([*WHOLE[:-1], ending])
    assert list(ask().text) == [GOOD] and len(server.requests) == 1


@pytest.mark.parametrize(
    ("field", "refusal"),
    [
        ("stream", (400, {"error": {"message": "You must be verified to stream this model.", "param": "stream"}})),
        ("stream", (500, {"error": "Streaming is not implemented"})),
        ("stream", (501, "")),
        ("stream", {"error": {"message": "Streaming is not supported", "code": 400}}),
        ("stream", (400, {"error": "Bad request"})),
        ("stream_options", (422, {"detail": [{"type": "extra_forbidden", "loc": ["body", "stream_options"]}]})),
    ],
)
def test_a_server_that_refuses_a_field_is_asked_without_it_from_then_on(ask, server, field, refusal):
    server.respond = lambda body: refusal if field in body else completion()
    assert list(ask(5, concurrency=1).text) == [GOOD] * 5 and len(server.requests) == 6 + (field == "stream")
    assert ("stream" in server.requests[1]) == (field != "stream")


@pytest.mark.parametrize(
    "fault", [(500, "upstream connect error"), (422, {"error": "no"}), (400, "stream: true, and...")]
)
def test_a_fault_of_another_sort_does_not_end_streaming(ask, server, fault):
    """This model only streams."""

    def respond(body):
        if not body.get("stream"):
            return 400, {"error": "This model only supports stream mode"}
        return fault if body["messages"][0]["content"] == "prompt 0" else completion()

    server.respond = respond
    assert list(ask(5, retries=0).status) == ["failed", *["ok"] * 4]


@pytest.mark.parametrize(
    ("unstreamed", "sent", "counted"),
    [
        (completion(), [True, None, None, None], 3),
        (completion() | {"usage": None}, [True, None, True, True], 0),
        ((400, {"error": "This model only supports stream mode"}), [True, None, True, True, True], 0),
        ((524, ""), [True, None, True, True, True], 0),
    ],
)
def test_streams_that_lack_token_counts_are_given_up_only_if_that_helps(ask, server, unstreamed, sent, counted):
    server.respond = lambda body: iter([*WHOLE[:-1], DONE]) if body.get("stream") else unstreamed
    replies = ask(4, concurrency=1)
    assert (list(replies.text), replies.completion_tokens.count()) == ([GOOD] * 4, counted)
    assert [body.get("stream") for body in server.requests] == sent


@pytest.mark.parametrize("fault", [(500, "stream error: INTERNAL_ERROR"), (400, {"error": "Provider returned error"})])
def test_one_error_that_looks_like_a_refusal_does_not_end_streaming(ask, server, fault):
    server.respond = lambda body: completion() if server.requests[1:] else fault
    ask(4, concurrency=1)
    assert [body.get("stream") for body in server.requests] == [True, None, True, True, True]


@pytest.mark.parametrize("broken", [lambda: iter([*WHOLE[:-2], DONE]), lambda: "".join(WHOLE)])
def test_a_server_whose_streams_never_finish_is_asked_without_them(ask, server, broken):
    server.respond = lambda body: broken() if body.get("stream") else completion()
    assert list(ask(6).text) == [GOOD] * 6 and len(server.requests) == 9


def test_a_303_is_followed_and_the_key_stays_with_its_own_host(ask, server, monkeypatch):
    monkeypatch.setenv("MINE", "sk-0123456789")
    with ChatServer() as other:
        server.respond = lambda body: (303, "", {"Location": f"{other.url}/results/1"})
        assert list(ask(api_key_env="MINE").text) == [GOOD]
        assert (len(server.requests), other.requests) == (1, ["/v1/results/1"])
        assert other.headers[0]["Authorization"] is None


def test_a_connection_is_used_again(ask, server):
    threads = set()
    server.respond = lambda body: threads.add(threading.current_thread()) or completion()
    ask(10, concurrency=1)
    assert len(threads) == 1
