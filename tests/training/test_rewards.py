"""The reward resists tricks, and the manual's examples run with the real training libraries."""

import os
import subprocess
import sys
from pathlib import Path
from statistics import fmean

import pytest
import yaml
from support import agents
from support.manual import blocks_of
from support.projects import ROOT
from support.tricks import TRICKS

import entailbench
from entailbench.training import reward, task_of, trl, verl

BENCH = entailbench.prepare({"kind": "generated", "levels": [1, 2, 3], "sample": 8, "settings": "natural"})


@pytest.mark.parametrize("trick", TRICKS)
def test_no_trick_earns_more_than_a_guess(trick):
    earned = {"boolean": [], "set": []}
    for item in BENCH.items():
        assert reward(task_of(item), item.reference_reply) == 1
        earned[item.answer_type].append(reward(task_of(item), TRICKS[trick](item)))
    assert fmean(earned["boolean"]) <= 0.5 and max(earned["set"]) == 0


def test_no_trick_picks_the_candidate():
    items = entailbench.prepare({"kind": "generated", "levels": [1, 2], "sample": 5, "answers": "choice"}).items()
    items = [item for item in items if item.answer_type == "choice"]
    assert fmean(reward(task_of(item), f"ANSWER: {item.spellings[0]}") for item in items) == 0.2
    assert {reward(task_of(item), trick(item)) for item in items for trick in TRICKS.values()} == {0}
    assert {reward(task_of(item), line) for item in items[:30] for line in item.context.splitlines()} == {0}
    assert {reward(task_of(item), item.reference_reply) for item in items} == {1}


def test_copying_a_statement_or_never_ending_earns_nothing():
    for item in BENCH.items():
        assert {reward(task_of(item), line) for line in item.context.splitlines()} == {0}
    assert reward(task_of(item), f"{item.reference_reply}\n" * 100_000) == 0


@pytest.mark.parametrize(
    ("reply", "by_default", "if_it_thinks"),
    [
        ("{}", 1, 0),
        ("Let me see.\n{}\nThat follows from the second rule.", 1, 0),
        ("Hm, so\n</think>\n{}\nhope that helps", 1, 1),
        ("<think>Hm.</think>{}", 1, 1),
        ("<think>\n{}", 0, 0),
        ("{}\n<think>Or is it?", 0, 0),
        ("<think>Hm.</think>{}<think>Or.", 0, 0),
        ("<|channel>thought\n{}", 0, 0),
        ("So far it looks like\n{}\nbut let me check whether", 0, 0),
        ("So far it looks like\n{}\n\nWait,", 0, 0),
        ("{}\nBut rule 3", 0, 0),
        ("{}\nHmm, but is that true", 0, 0),
    ],
)
def test_thinking_that_was_cut_off_earns_nothing(reply, by_default, if_it_thinks):
    for item in BENCH.items()[::5]:
        text = reply.format(item.reference_reply)
        assert (reward(task_of(item), text), reward(task_of(item, thinks=True), text)) == (by_default, if_it_thinks)


@pytest.mark.parametrize("reply", ["{}", "So the answer is {}", "answer: {}", "**{}**", "ANSWER:\n{}"])
def test_a_reply_that_ends_with_its_answer_is_not_taken_for_cut_off(reply):
    for item in BENCH.items()[::5]:
        names = ", ".join(item.spellings[item.options.index(one)] for one in item.gold)
        assert reward(task_of(item), reply.format(names)) == 1


def test_a_set_earns_part_of_the_reward_for_part_of_the_answer():
    item = next(item for item in BENCH.items() if item.answer_type == "set")
    assert 0 < reward(task_of(item), f"ANSWER: {item.gold[0]}") < 1 / len(item.gold)


def test_the_adapters_give_the_same_reward():
    items = BENCH.items()[:8]
    replies = [item.reference_reply if number % 2 else "" for number, item in enumerate(items)]
    tasks, chats = (
        [row["task"] for row in trl.rows(items)],
        [[{"role": "assistant", "content": one}] for one in replies],
    )
    assert (
        trl.entailbench_reward([], replies, task=tasks) == trl.entailbench_reward([], chats, task=tasks) == [0, 1] * 4
    )
    assert trl.entailbench_reward([], ["x"], task=[None]) == [None]
    truths = [row["reward_model"]["ground_truth"] for row in verl.rows(items)]
    assert list(map(verl.compute_score, ["entailbench"] * 8, replies, truths)) == [0, 1] * 4


def run_with_libraries(script, folder):
    if not (environment := os.environ.get("ENTAILBENCH_TRAINERS")):
        pytest.skip("ENTAILBENCH_TRAINERS is not set")
    (folder / "example.py").write_text(script)
    done = subprocess.run([f"{environment}/bin/python", "example.py"], cwd=folder, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr[-3000:]


def example(word):
    return next(block.text for block in blocks_of(ROOT / "docs/training.md") if word in block.text)


@pytest.mark.slow
def test_real_grpo_steps_learn_from_the_reward(tmp_path):
    tiny = (ROOT / "tests/training/tiny_model.py").read_text()
    script = example("GRPOTrainer").replace('"HuggingFaceTB/SmolLM2-135M-Instruct"', '"tiny"').replace("=512", "=2")
    checks = """
steps = [row for row in trainer.state.log_history if "reward" in row]
assert len(steps) == 3 and any(0 < row["reward"] < 1 and row["grad_norm"] > 0 for row in steps), steps
"""
    run_with_libraries(tiny + script + checks, tmp_path)


@pytest.mark.slow
def test_real_grpo_steps_move_the_curriculum(tmp_path):
    tiny = (ROOT / "tests/training/tiny_model.py").read_text()
    script = example("with_curriculum").replace('"HuggingFaceTB/SmolLM2-135M-Instruct"', '"tiny"').replace("=512", "=2")
    script = script.replace("trainer.train()", 'curriculum.levels["chain"] = 3.0\ntrainer.train()')
    run_with_libraries(tiny + script + 'assert curriculum.levels["chain"] < 2.5, curriculum.levels', tmp_path)


@pytest.mark.slow
@pytest.mark.parametrize("library", ["verl", "reasoning_gym", "verifiers"])
def test_the_real_library_calls_the_reward(tmp_path, library):
    checks = (ROOT / f"tests/training/with_{library}.py").read_text()
    run_with_libraries(example(f"training.{library}") + checks, tmp_path)


@pytest.mark.slow
def test_asking_works_with_the_older_openai_package_that_verifiers_needs(tmp_path, server):
    script = f"""import sys; sys.path.insert(0, {str(ROOT / "tests")!r})
from support.shards import Part
assert set(Part(".", 3).ask({server.entry()}).completion_tokens) == {{7}}"""
    run_with_libraries(script, tmp_path)
    assert [body["stream"] for body in server.requests] == [True] * 3


@pytest.mark.slow
def test_verifiers_rolls_out_an_inquiry(tmp_path, server, monkeypatch):
    (tmp_path / "shop.yaml").write_text(yaml.safe_dump(agents.SHOP))
    monkeypatch.setenv("PATH", f"{Path(sys.executable).parent}:{os.environ['PATH']}")  # Its harness needs uv.
    usage = {"prompt_tokens": 5, "completion_tokens": 7, "total_tokens": 12}
    server.respond = lambda body: (
        agents.respond(body) | {"id": "1", "created": 1, "object": "chat.completion.chunk", "usage": usage}
    )
    rollouts = f"""
import asyncio, os
import verifiers.v1 as vf
from verifiers.v1.clients import ModelContext
from verifiers.v1.configs.client import EvalClientConfig

async def reward_of(model):
    client = EvalClientConfig(base_url={server.url!r}, api_key_var="STAND_IN_KEY")
    async with env.serving():
        episode = await env.run_episode(next(iter(env.taskset)), ModelContext(model, client))
    assert not episode.errors and not episode.traces[0].errors, [one.message for one in episode.traces[0].errors]
    return episode.traces[0].reward

os.environ["STAND_IN_KEY"] = "none"
earned = [asyncio.run(reward_of(model)) for model in ("careful", "guesser")]
assert earned == [1, 0], earned
"""
    run_with_libraries(example("entailbench-inquiry").replace("policy.yaml", "shop.yaml") + rollouts, tmp_path)
    assert len(server.requests) > 2
