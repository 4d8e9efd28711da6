"""A server's fault is not held against the model. A time-out and a tool call are."""

import time

import pytest
from support.in_process import InProcess
from support.projects import baseline
from support.server import completion

import entailbench

pytestmark = pytest.mark.usefixtures("short_waits")
SUITE = {"kind": "generated", "skills": "chain", "levels": 1, "sample": 80, "settings": "natural"}


@pytest.fixture
def run(server, tmp_path):
    """Runs a model that is always right, but meets the fault on one prompt."""
    items = entailbench.prepare(SUITE, "s").items()
    gold = {item.prompt: item.gold[0] for item in items}

    def run(fault):
        def respond(body):
            prompt = body["messages"][0]["content"]
            return fault() if prompt == items[40].prompt else completion(f"ANSWER: {gold[prompt]}")

        server.respond = respond
        models = {"m": server.entry(retries=0, timeout_seconds=1), "oracle": baseline("oracle")}
        return InProcess(tmp_path, suites={"s": SUITE}, models=models).run()

    return run


@pytest.mark.parametrize("code", [500, 503, 422])
def test_a_servers_fault_is_left_out_with_its_group_and_bounded(run, code):
    project = run(lambda: (code, {"error": "oops"}))
    accuracy, left_out = project.metric("m"), project.metric("m", "left_out")
    assert (accuracy.value, accuracy.n, left_out.value, left_out.n) == (1, 76, pytest.approx(4 / 80), 80)
    assert [project.metric("m", f"accuracy_at_{end}").value for end in ("least", "most")] == [pytest.approx(79 / 80), 1]
    assert project.table("scores").query("score.isna()").group_id.nunique() == 1
    assert project.table("comparisons").query("first == 'm' or second == 'm'").n.max() == 76


@pytest.mark.parametrize(
    "fault",
    [
        lambda: time.sleep(2),
        lambda: (504, {"error": "gateway"}),
        lambda: completion(None, "tool_calls", tool_calls=[{"id": "1"}]),
    ],
)
def test_a_time_out_or_a_tool_call_counts_against_the_model(run, fault):
    accuracy = run(fault).metric("m")
    assert (accuracy.value, accuracy.n) == (pytest.approx(79 / 80), 80)
