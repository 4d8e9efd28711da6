import threading
from contextlib import nullcontext

import pytest
from support.batch_server import BatchApi
from support.server import completion
from support.shards import Part

from entailbench.asking.ledger import Ledger, Totals
from entailbench.asking.providers.openai import batch
from entailbench.core.errors import UserError

pytestmark = pytest.mark.usefixtures("short_waits")
PAID = {"price": {"input": 0, "output": 10_000}, "params": {"max_tokens": 10}}


@pytest.fixture
def api(server):
    return BatchApi(server)


def prompt_of(body):
    return body["messages"][0]["content"]


def test_unordered_results_reach_their_items_across_several_batches(server, api, tmp_path, monkeypatch):
    monkeypatch.setattr(batch, "MOST_REQUESTS", 4)
    api.outcome = lambda body: (200, completion(prompt_of(body) + "\u2028"))
    replies = Part(tmp_path, 10).ask(server.entry(batch=True))
    assert list(replies.text) == [f"prompt {n}\u2028" for n in range(10)]
    assert len(api.batches) == 3


@pytest.mark.parametrize("still_batch", [True, False])
def test_a_restart_collects_the_open_batch(server, api, tmp_path, still_batch):
    part = Part(tmp_path, 5)
    server.route = lambda method, *rest: (500, "") if method == "GET" else api.route(method, *rest)
    with pytest.raises(UserError, match="5 of 5 requests have no reply"):
        part.ask(server.entry(batch=True, **PAID))
    assert Ledger(tmp_path / "store", None).totals() == Totals(claimed=500_000_000)
    server.route = api.route
    assert len(part.ask(server.entry(batch=still_batch, **PAID))) == 5
    assert len(api.batches) == 1
    assert Ledger(tmp_path / "store", None).totals() == Totals(spent=350_000_000)


@pytest.mark.parametrize("retries", [0, 3])
def test_a_batch_whose_id_never_arrived_is_found_and_not_submitted_again(server, api, tmp_path, retries):
    def lossy(method, path, content):
        response = api.route(method, path, content)
        return None if (method, path) == ("POST", "/v1/batches") else response

    Part(tmp_path, ["older"]).ask(server.entry(batch=True))
    part, server.route = Part(tmp_path, 5), lossy
    if not retries:
        with pytest.raises(UserError):
            part.ask(server.entry(batch=True, retries=0))
    assert len(part.ask(server.entry(batch=True, retries=retries))) == 5
    assert len(api.batches) == 2


def test_after_expiry_only_what_is_missing_is_submitted(server, api, tmp_path):
    gaps = {"prompt 1": None, "prompt 2": (500, {}), "prompt 3": (400, {"error": {"code": "context_length_exceeded"}})}
    part, api.state, api.outcome = (
        Part(tmp_path, 6),
        "expired",
        lambda body: gaps.get(prompt_of(body), (200, completion())),
    )
    with pytest.raises(UserError, match="2 of 6 requests have no reply"):
        part.ask(server.entry(batch=True))
    gaps.clear()
    assert list(part.ask(server.entry(batch=True)).status) == ["ok", "ok", "ok", "too_long", "ok", "ok"]
    assert [prompt_of(line["body"]) for line in api.submitted[6:]] == ["prompt 1", "prompt 2"]


def test_a_download_that_is_cut_short_is_fetched_again(server, api, tmp_path):
    cuts = [lambda text: text[:-20], lambda text: text.split("\n", 1)[1]]

    def cutting(method, path, content):
        response = api.route(method, path, content)
        return cuts.pop()(response) if cuts and path.endswith("/content") else response

    server.route = cutting
    assert len(Part(tmp_path, 5).ask(server.entry(batch=True))) == 5
    assert (cuts, len(api.batches)) == ([], 1)


def test_a_failed_batch_gives_its_reason_and_costs_nothing(server, api, tmp_path):
    api.state = "failed"
    with pytest.raises(UserError, match="no such model"):
        Part(tmp_path, 5).ask(server.entry(batch=True, **PAID))
    assert Ledger(tmp_path / "store", None).totals() == Totals()


def test_batches_keep_the_budget(server, api, tmp_path):
    with pytest.raises(UserError, match="Raise `budget_usd`"):
        Part(tmp_path, 40).ask(server.entry(batch=True, **PAID), budget=1)
    assert len(api.submitted) == 13


def test_a_batch_that_shows_late_is_not_submitted_again(server, api, tmp_path):
    hidden = [{"data": []}] * 3

    def slow(method, path, content):
        response = api.route(method, path, content)
        if (method, path) == ("POST", "/v1/batches"):
            return (504, "")
        return hidden.pop() if hidden and "/batches?" in path else response

    server.route = slow
    assert len(Part(tmp_path, 5).ask(server.entry(batch=True))) == 5
    assert len(api.batches) == 1


def test_a_broken_reply_in_a_batch_counts_as_billed(server, api, tmp_path):
    api.outcome = lambda body: (200, completion("", "error"))
    with pytest.raises(UserError, match="2 of 2 requests have no reply"):
        Part(tmp_path, 2).ask(server.entry(batch=True, **PAID))
    assert Ledger(tmp_path / "store", None).totals() == Totals(spent=200_000_000)


def test_a_batch_waits_for_the_budget_that_another_holds(server, api, tmp_path):
    other = Ledger(tmp_path / "store", 1)
    assert other.claim(999_000_000)
    threading.Timer(1, other.close_at, [0]).start()
    assert len(Part(tmp_path, 5).ask(server.entry(batch=True, **PAID), budget=1)) == 5


@pytest.mark.parametrize("last", ["processed", "error"])
def test_a_file_is_not_used_while_it_is_pending(server, api, tmp_path, last):
    states = [last, "running", "pending"]

    def azure(method, path, content):
        if path in ("/v1/files", "/v1/files/file-0"):
            found = api.route(method, path, content) if method == "POST" else {"id": "file-0"}
            return found | {"status": states.pop(), "status_details": "line 1 is faulty"}
        return (400, {"error": "The file is not processed"}) if states else api.route(method, path, content)

    server.route = azure
    with pytest.raises(UserError, match="line 1 is faulty") if last == "error" else nullcontext():
        assert len(Part(tmp_path, 3).ask(server.entry(batch=True))) == 3
    assert len(api.batches) == (last == "processed")
