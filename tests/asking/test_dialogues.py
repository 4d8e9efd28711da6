import re

import pytest
from support.batch_server import BatchApi
from support.server import completion
from support.shards import Part

from entailbench.asking.plan import plan_run
from entailbench.asking.registry import provider_of

pytestmark = pytest.mark.usefixtures("short_waits")


def texts(body):
    return [message["content"] for message in body["messages"]]


def echo(body):
    return completion(f"<think>hm</think>to {texts(body)[-1]}", prompt_tokens=10)


def conversations(count, suffix=""):
    found = []
    for number in range(count):
        before = [*found[-1], f"to {found[-1][-1]}"] if number % 3 else []
        found.append([*before, f"prompt {number}{suffix}"])
    return sorted(found)


@pytest.mark.parametrize("shards", [1, 2, 5])
def test_each_turn_carries_the_models_own_replies_in_its_own_mode(server, tmp_path, shards):
    server.respond, part = echo, Part(tmp_path, 9, turns=3)
    entry = server.entry(modes=["zero_shot", "cot"])
    assert sum(len(part.ask(entry, shard=shard, shards=shards)) for shard in range(shards)) == 18
    assert sorted(map(texts, server.requests)) == sorted(conversations(9) + conversations(9, " think"))
    longest = max(server.requests, key=lambda body: len(body["messages"]))
    assert [message["role"] for message in longest["messages"]] == ["user", "assistant"] * 2 + ["user"]


def test_a_dialogue_resumes_from_the_store_at_the_turn_that_failed(server, tmp_path):
    def planned():
        table = plan_run([provider_of("m", entry)], lambda _: [("s", part.items)], tmp_path / "store", None)
        return re.search(r"^m +(\d+) +(\d+) +0 +0 +(\d+)", table, re.M).groups()

    part, entry = Part(tmp_path, 3, turns=3), server.entry(retries=0)
    assert planned() == ("3", "0", "3")
    server.respond = lambda body: (500, {"error": "down"}) if len(texts(body)) > 1 else echo(body)
    assert list(part.ask(entry).status) == ["ok", "failed", "failed"] and len(server.requests) == 2
    assert planned() == ("3", "1", "2")
    server.respond, server.requests[:] = echo, []
    first = part.ask(entry)
    assert list(map(texts, server.requests)) == conversations(3)[1:]
    assert part.ask(entry).equals(first) and len(server.requests) == 2


def test_each_repeat_is_a_conversation_of_its_own(server, tmp_path):
    server.respond = lambda body: completion(f"reply {len(server.requests)}")
    replies = Part(tmp_path, 2, turns=2).ask(server.entry(repeats=3, concurrency=1))
    assert [texts(body)[1] for body in server.requests[3:]] == list(replies.text[:3]) and replies.text.is_unique


def test_an_empty_reply_does_not_end_a_dialogue_and_a_full_window_does(server, tmp_path):
    server.respond = lambda body: completion("<think>hm</think>")
    replies = Part(tmp_path, ["a", "b", "word " * 500, "c"], turns=4).ask(server.entry(context_window=200))
    assert list(replies.status) == ["ok", "ok", "too_long", "too_long"]
    assert list(map(texts, server.requests)) == [["a"], ["a", "(no reply)", "b"]]


def test_a_batch_is_submitted_for_each_turn(server, tmp_path):
    api = BatchApi(server)
    api.outcome = lambda body: (200, echo(body))
    Part(tmp_path, 6, turns=3).ask(server.entry(batch=True))
    assert len(api.batches) == 3 and sorted(texts(line["body"]) for line in api.submitted) == conversations(6)
