import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from support.server import completion
from support.shards import Part

from entailbench.asking.ledger import Ledger, Totals
from entailbench.core.errors import UserError

pytestmark = pytest.mark.usefixtures("short_waits")
# A reply has 7 tokens and may have 10, so it costs 7 cents and is claimed at 10.
PAID = {"price": {"input": 0, "output": 10_000}, "params": {"max_tokens": 10}}


@pytest.fixture(autouse=True)
def counting(server):
    server.respond = lambda body: time.sleep(0.01) or completion(prompt_tokens=3)


def test_a_budget_stops_the_run_holds_on_a_rerun_and_resumes_when_raised(server, tmp_path):
    part = Part(tmp_path, 40)
    for _ in range(2):
        with pytest.raises(UserError, match=r"0\.9100 is spent.*Raise `budget_usd`"):
            part.ask(server.entry(**PAID, concurrency=16), budget=1)
        assert len(server.requests) == 13
    assert part.ask(server.entry(**PAID), budget=3).cost_usd.sum() == pytest.approx(2.8)
    assert len(server.requests) == 40


def test_parallel_jobs_share_one_budget(server, tmp_path):
    part = Part(tmp_path, 200)
    with ThreadPoolExecutor(4) as pool:
        runs = [pool.submit(part.ask, server.entry(**PAID), 5, shard, 4) for shard in range(4)]
    assert all("budget_usd" in str(run.exception()) for run in runs)
    assert 4.5 < len(server.requests) * 0.07 <= 5


def test_a_lost_reply_counts_as_billed_and_a_rejected_request_does_not(server, tmp_path):
    faults = [None, (504, ""), (500, ""), (429, "")]
    server.respond = lambda body: faults.pop() if faults else completion(prompt_tokens=3)
    Part(tmp_path, 1).ask(server.entry(**PAID))
    assert Ledger(tmp_path / "store", None).totals() == Totals(spent=270_000_000)


def test_a_killed_jobs_claim_stays_even_if_its_last_line_is_torn(tmp_path):
    assert Ledger(tmp_path, 1).claim(600_000_000)
    (path,) = (tmp_path / "spending").iterdir()
    path.write_bytes(path.read_bytes() + b'\n{"format": 1, "sp')
    assert not Ledger(tmp_path, 1).claim(600_000_000)
    assert Ledger(tmp_path, 1).claim(400_000_000)


@pytest.mark.parametrize(
    ("settings", "message"),
    [({"api_key_env": "PATH"}, "has no `price`"), ({"price": PAID["price"]}, "max_completion_tokens")],
)
def test_a_budget_that_cannot_be_kept_stops_before_any_call(server, tmp_path, settings, message):
    with pytest.raises(UserError, match=message):
        Part(tmp_path, 1).ask(server.entry(**settings), budget=1)
    assert server.requests == []


def test_a_server_that_is_down_costs_nothing(server, tmp_path):
    server.__exit__()
    with pytest.raises(UserError, match="keeps failing"):
        Part(tmp_path, 1).ask(server.entry(**PAID))
    assert Ledger(tmp_path / "store", None).totals() == Totals()
