"""Inquiries: the judge agrees with brute force, each habit of an agent shows, and every way of asking works."""

import html
import json
import os
import random
import re
import signal
import subprocess
import sys
import time
from collections import Counter, defaultdict
from itertools import combinations

import pytest
import yaml
from support import agents
from support.agents import SHOP
from support.batch_server import BatchApi
from support.commands import entailbench as command
from support.policies import decide, every_case, random_policy, suite
from support.projects import ROOT, Project, baseline
from support.shards import Part

import entailbench
from entailbench.asking.plan import plan_run
from entailbench.asking.registry import provider_of
from entailbench.core.errors import UserError
from entailbench.logic.policy.decisions import unpacked
from entailbench.logic.policy.inquiries import Judge, Question
from entailbench.tasks.registry import score_episode
from entailbench.training import Inquiry

pytestmark = pytest.mark.usefixtures("short_waits")


def inquiries(policy, **keys):
    keys = {"kind": "rules", "source": suite(policy).source, "settings": "open_book", "families": "inquiry"} | keys
    return entailbench.prepare(keys, "s").items()


@pytest.fixture(scope="module")
def items():
    return inquiries(SHOP)


def turns_of_careful(items):
    """Each case has turns of its own, although all start with one prompt."""
    count = 0
    for item in {(item.case, item.hidden): item for item in items}.values():
        inquiry = Inquiry(item)
        messages, is_done = inquiry.reset(), False
        while not is_done:
            (messages, _, is_done, _), count = inquiry.step(agents.message_of("careful", messages)), count + 1
    return count


def with_a_fee(policy, rng):
    rows = [{"if": rng.choice("CDE"), "is": "2 * m"}, {"if": rng.choice("PQ"), "is": "min(m, n)"}, {"is": 4}]
    return policy | {"results": {"fee": {"first": rows}}}


def answer_to(policy, case, asked):
    values, (first, second, _) = decide(policy, case), policy["results"]["fee"]["first"]
    fee = 2 * case["m"] if values[first["if"]] else min(case["m"], case["n"]) if values[second["if"]] else 4
    return str((values | {"fee": fee})[asked]).lower()


def right_answers(policy, item):
    """Returns each case with its right answer, which is `unknown` where the hidden fact changes it."""
    cases, answers = every_case(policy), defaultdict(set)
    others = [tuple(value for name, value in case.items() if name != item.hidden) for case in cases]
    for case, rest in zip(cases, others, strict=True):
        answers[rest].add(answer_to(policy, case, item.predicate))
    unknown = f"unknown: {item.hidden}"
    return [(c, unknown if len(answers[r]) > 1 else min(answers[r])) for c, r in zip(cases, others, strict=True)]


@pytest.mark.slow
def test_look_ups_force_the_answer_just_where_brute_force_says_so():
    rng, seen = random.Random(0), Counter()
    while seen["policies"] < 200:
        policy = with_a_fee(random_policy(rng), rng)
        item = rng.choice(inquiries(policy, sample=4))
        answers, case = right_answers(policy, item), json.loads(item.case)
        names, last_line = list(answers[0][0]), item.reference_reply.splitlines()[-1]
        judge = Judge(unpacked(json.loads(item.proof_key)[0][0]))
        question = Question(judge, {name: case.get(name, 0) for name in names}, item.predicate, item.hidden)
        for asked in (own for size in range(len(names) + 1) for own in combinations(names, size)):
            known = [name for name in asked if name != item.hidden]
            possible = {answer for other, answer in answers if all(other[name] == case[name] for name in known)}
            is_unknown = item.gold[0].startswith("unknown")
            is_forced = possible == set(item.gold) and (item.hidden in asked or not is_unknown)
            assert question.is_forced(asked) == is_forced, (policy, item.case, asked)
            if rng.random() < 0.03:
                score = entailbench.score(item, "".join(f"LOOK UP: {name}\n" for name in asked) + last_line)
                assert (score.score, score.lucky_guess) == (is_forced, not is_forced)
            seen[item.predicate == "fee", bool(item.hidden), is_unknown, is_forced] += 1
        seen["policies"] += 1
    assert len(seen) == 13, seen


def test_a_hidden_fact_matters_in_some_cases_and_the_prompt_never_shows_a_case(items):
    assert len({item.prompt for item in items}) == 1 and "Gift" in items[0].prompt
    assert {item.gold[0].partition(":")[0] for item in items if item.hidden} == {"true", "false", "unknown"}
    assert all(entailbench.score(item, item.reference_reply).score == 1 for item in items)


@pytest.mark.parametrize("source", ["resources/travel", "resources/leave.yaml"])
@pytest.mark.parametrize("setting", ["open_book", "abstract"])
def test_any_policy_has_inquiries_that_its_own_tool_can_settle(source, setting):
    keys = {"kind": "rules", "source": ROOT / source, "settings": setting, "families": "inquiry", "sample": 30}
    for item in entailbench.prepare(keys).items():
        inquiry, (*look_ups, last) = Inquiry(item, tool_calling=False), item.reference_reply.splitlines()
        step = inquiry.step("\n".join(look_ups))
        assert not step.is_done and "Error" not in step.messages[-1]["content"]
        assert inquiry.step(last).reward == 1


def test_a_lucky_guess_is_shown_two_cases_and_spare_look_ups_are_counted(items):
    item = next(i for i in items if not i.hidden and json.loads(i.case)["Faulty"] and json.loads(i.case)["Sale"])
    lucky = entailbench.score(item, "LOOK UP: Sale\nANSWER: YES")
    assert (lucky.score, lucky.lucky_guess) == (0, 1)
    assert re.search(r"with Faulty, Refund is true\. In .*not Faulty, it is false", lucky.proof_note)
    slow = entailbench.score(item, "LOOK UP: days\nLOOK UP: faulty\nLOOK UP: Gift\nLOOK UP: Faulty\nANSWER: YES")
    assert (slow.score, slow.spare_look_ups, slow.faulty_calls) == (1, 2, 0)
    assert score_episode(item, item.reference_reply, "ok", None).lucky_guess == 1  # It only claims the look-ups.


@pytest.mark.parametrize(
    ("line", "score"),
    [("UNKNOWN, {}", 1), ("**Unknown** (`{}` is unavailable)", 1), ("cannot be decided without {}", 1)]
    + [(line, 0) for line in ("UNKNOWN", "UNKNOWN: Gift", "UNKNOWN: {} or Gift", "YES", "NO")],
)
def test_an_undecidable_case_needs_the_fact_named(items, line, score):
    item = next(item for item in items if item.gold[0].startswith("unknown"))
    reply = item.reference_reply.rpartition("ANSWER")[0] + f"ANSWER: {line.format(item.hidden)}"
    assert entailbench.score(item, reply).score == score


@pytest.mark.parametrize("tool_calling", [True, False])
def test_an_inquiry_can_be_stepped_and_reset(items, tool_calling):
    def play(inquiry, agent):
        messages, is_done = inquiry.reset(), False
        while not is_done:
            messages, earned, is_done, _ = inquiry.step(agents.message_of(agent, messages, bool(inquiry.tools)))
        return earned

    for inquiry in (Inquiry(item, tool_calling=tool_calling) for item in items[:12]):
        assert [play(inquiry, agent) for agent in ("guesser", "careful", "looper")] == [0, 1, 0]
    with pytest.raises(UserError, match="reset"):
        inquiry.step("ANSWER: YES")


@pytest.mark.parametrize("way", [{"batch": True}, {"tool_calling": False}, {"provider": "python"}])
def test_each_way_of_asking_completes_and_pays_for_no_turn_twice(items, server, tmp_path, way, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("sys.path", sys.path[:])
    (tmp_path / "system.md").write_text("You work in a shop.")
    (tmp_path / "shop_agent.py").write_text("from support.agents import answer")
    part, server.respond = Part(tmp_path, 0), agents.respond
    part.items = items
    if "batch" in way:
        BatchApi(server).outcome = lambda body: server.requests.append(body) or (200, agents.respond(body))
    entry = (way | {"model": "shop_agent:answer"} if "provider" in way else server.entry(**way)) | {
        "system": "system.md"
    }
    for _ in range(2):
        replies = zip(items, part.ask(entry).itertuples(), strict=True)
        scores = [score_episode(item, one.text, one.status, one.tool_calls) for item, one in replies]
        assert {score.score for score in scores} == {1}
    assert len(server.requests) == (0 if "provider" in way else turns_of_careful(items))
    assert all(body["messages"][0]["content"] == "You work in a shop." for body in server.requests)


def test_plan_bounds_the_cost_and_the_budget_holds(items, server, tmp_path):
    part, server.respond = Part(tmp_path, 0), agents.respond
    part.items = items
    entry = server.entry(model="looper", price={"input": 100, "output": 100}, params={"max_tokens": 50})
    plan = plan_run([provider_of("m", entry)], lambda _: [("s", items)], tmp_path / "store", None)
    with pytest.raises(UserError, match="budget"):
        part.ask(entry, budget=0.5)
    assert 0 < len(server.requests) * 507e-4 <= 0.5
    part.ask(entry)
    assert len(server.requests) * 507e-4 <= max(map(float, re.findall(r"\$([\d.]+)", plan)))


@pytest.mark.slow
def test_the_report_tells_agents_apart_after_a_run_that_was_killed(server, tmp_path):
    (tmp_path / "shop.yaml").write_text(yaml.safe_dump(SHOP))
    models = {name: server.entry(model=name) for name in (*agents.AGENTS, "clumsy")}
    models |= {name: baseline(name) for name in ("oracle", "look_up_all")}
    shop = {"kind": "rules", "source": "shop.yaml", "settings": "open_book", "families": "inquiry"}
    project, held = Project(tmp_path, suites={"shop": shop}, models=models), []

    def stall(body):
        if body["model"] == "careful" and len(body["messages"]) > 4:
            held.append(body)
            return time.sleep(5)
        return agents.respond(body)

    server.respond = stall
    target = "results/replies/careful/shop/all-0.parquet"
    with subprocess.Popen(project.command(target), cwd=tmp_path, start_new_session=True) as run:
        while not held and run.poll() is None:
            time.sleep(0.05)
        time.sleep(1)
        os.killpg(run.pid, signal.SIGKILL)
    server.respond = agents.respond
    project.run("--nolock", "--rerun-incomplete")
    paid = sum(body["model"] == "careful" for body in server.requests) - len(held)
    assert held and paid == turns_of_careful(
        entailbench.prepare(shop | {"source": tmp_path / "shop.yaml"}, "shop").items()
    )

    names = ["accuracy", "lucky_guess", "spare_look_ups", "faulty_calls", "truncated"]
    scores = project.table("scores")
    assert scores.query("model == 'looper'").status.eq("truncated").all()
    got = {run: {name: project.metric(run, name).value for name in names} for run in models if run != "looper"}
    clean = dict.fromkeys(names, 0) | {"accuracy": 1}
    assert got["oracle"] == clean and got["careful"]["accuracy"] == 1 > got["skipper"]["accuracy"] > 0.3
    assert got["clumsy"] == got["careful"] | {"faulty_calls": 3}
    assert got["guesser"]["accuracy"] == 0 and got["guesser"]["lucky_guess"] > 0.3
    assert all(got[run]["accuracy"] == 1 < got[run]["spare_look_ups"] for run in ("thorough", "look_up_all"))
    page = html.unescape((tmp_path / "results/report.html").read_text())
    for finding in (
        r"skipper decides on Refund without checking Sale in 100% of the \d+ cases where it matters",
        "guesser is right only by luck in",
        r"thorough makes [\d.]+.* look-ups in each inquiry after",
        r"clumsy makes 3.* faulty calls",
        "looper runs out of turns",
    ):
        assert re.search(finding, page), finding
    assert not re.search(r"careful (decides on|makes|is right only|runs out)|skipper[^.]* checking (days|Faulty)", page)
    said = command("gate", "--model", "careful", "--min-accuracy", 1, cwd=tmp_path)
    assert "HOLDS" in said and "warning" not in set(entailbench.load_audit(tmp_path).status)
