"""Times the ask stage beside a bare request loop and lm-eval, and a shard's start beside a large store.

python benchmarks/ask.py --lm-eval /path/to/lm_eval
"""

import argparse
import json
import math
import shutil
import socket
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import requests
from measure import job

from entailbench.asking.providers.openai.config import OpenAI
from entailbench.asking.store import Store
from entailbench.config.check import General
from entailbench.core.item import Item
from entailbench.core.reply import Reply
from entailbench.results import tables
from entailbench.results.parts import PROMPTS, item_layout

HERE = Path(__file__).resolve().parent
CONCURRENCY = 64
CONTEXT = "If X has Y as a parent and Y has Z as a sister, then X has Z as an aunt.\n" * 100  # Family's length.
SHARD_SIZE = General.model_fields["shard_size"].default
TASK = """task: bench
dataset_path: json
dataset_kwargs: {data_files: {test: prompts.jsonl}}
test_split: test
output_type: generate_until
doc_to_text: prompt
doc_to_target: gold
metric_list: [{metric: exact_match}]
"""


def write_prompts(folder: Path, count: int) -> None:
    prompts = [{"item_id": str(n), "prompt": f"{CONTEXT}Question {n}?"} for n in range(count)]
    tables.write(folder / "prompts.parquet", PROMPTS, prompts)
    tables.write(folder / "items.parquet", item_layout(Item), ({"item_id": row["item_id"]} for row in prompts))
    (folder / "prompts.jsonl").write_text("".join(json.dumps(row | {"gold": "TRUE"}) + "\n" for row in prompts))
    (folder / "bench.yaml").write_text(TASK)


def settings(url: str) -> dict:
    paid = {"price": {"input": 1, "output": 4}, "params": {"max_tokens": 64}}
    return {"provider": "openai", "model": "m", "base_url": url, "concurrency": CONCURRENCY, **paid}


def ask_commands(
    url: str, count: int, budget: float | None = None, size: int = SHARD_SIZE, **keys: object
) -> list[list[str]]:
    """The jobs that the workflow would run, one per shard."""
    shards = math.ceil(count / size)
    inputs = {"item_table": ["items.parquet"], "prompts": ["prompts.parquet"]}
    run = {"suite": "s", "part": "all", "model": "m", "config": settings(url) | keys, "seed": 0, "budget_usd": budget}
    run |= {"shards": shards, "server_log": "unused"}
    return [job("ask.ask", inputs, {"replies": "out.parquet"}, shard=number, **run) for number in range(shards)]


def timed(commands: list[list[str]], folder: Path, url: str, expected: int) -> tuple[float, float]:
    """Seconds from start to exit, and seconds from the server's first request to its last response."""
    started = time.perf_counter()
    for command in commands:
        done = subprocess.run(command, cwd=folder, capture_output=True, text=True)
        if done.returncode:
            sys.exit(done.stderr[-3000:])
    whole, seen = time.perf_counter() - started, requests.post(f"{url}/reset", timeout=10).json()
    if seen["requests"] != expected:
        sys.exit(f"{commands[0][:5]} made {seen['requests']} requests, not {expected}")
    return whole, seen["seconds"]


def throughput(folder: Path, url: str, count: int, rounds: int, lm_eval: str | None) -> None:
    times: dict[str, list[tuple[float, float]]] = {}
    for _ in range(rounds):
        contenders = {
            "bare loop": [[sys.executable, str(HERE / "bare_loop.py"), url, str(CONCURRENCY)]],
            "entailbench": ask_commands(url, count),
            "entailbench, unstreamed": ask_commands(url, count, stream=False),
            "entailbench, in one shard": ask_commands(url, count, size=count),
            "entailbench, with a budget": ask_commands(url, count, budget=1000),
        }
        if lm_eval:
            model = f"model=m,base_url={url}/chat/completions,num_concurrent={CONCURRENCY},tokenized_requests=False"
            offline = ["env", "HF_HUB_OFFLINE=1", f"HF_HOME={folder / 'hub'}"]
            task = ["--tasks", "bench", "--include_path", ".", "--apply_chat_template"]
            contenders["lm-eval"] = [
                [*offline, lm_eval, "--model", "local-chat-completions", "--model_args", model, *task]
            ]
        for name, commands in contenders.items():
            shutil.rmtree(folder / "store", ignore_errors=True)
            times.setdefault(name, []).append(timed(commands, folder, url, count))
    rates = {
        name: [count / statistics.median(side) for side in zip(*found, strict=True)] for name, found in times.items()
    }
    print(
        f"{count} requests, concurrency {CONCURRENCY}, median of {rounds}: requests a second (share of the bare loop)"
    )
    print(f"{'':28}{'start to exit':>16}{'first to last':>16}")
    for name, own in rates.items():
        pairs = zip(own, rates["bare loop"], strict=True)
        print(f"{name:28}" + "".join(f"{f'{rate:.0f} ({rate / bare:.0%})':>16}" for rate, bare in pairs))


def start_up(folder: Path, url: str, count: int, stored: int) -> None:
    """The first shard's replies are all stored, so its whole job is start-up, look-up and writing its table."""
    commands = ask_commands(url, count)[:1]
    shutil.rmtree(folder / "store", ignore_errors=True)
    timed(commands, folder, url, count // math.ceil(count / SHARD_SIZE))
    small = min(timed(commands, folder, url, 0)[0] for _ in range(3))
    for first in range(0, stored, SHARD_SIZE):
        with Store(folder / "store", OpenAI(**settings(url)).identity()) as store:
            for number in range(first, first + SHARD_SIZE):
                store.add(store.key(number), Reply("ok", "ANSWER: TRUE\nCONFIDENCE: 0.9\nREASONING_STEPS: 3"))
    large = min(timed(commands, folder, url, 0)[0] for _ in range(3))
    print(f"A stored shard, start to exit: {small:.2f} s; beside {stored:,} more replies of its model: {large:.2f} s")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--requests", type=int, default=10_000)
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--stored", type=int, default=1_000_000)
    parser.add_argument("--lm-eval", help="the lm_eval program, from an environment with lm-eval[api]")
    given = parser.parse_args()
    with socket.create_server(("127.0.0.1", 0), backlog=512) as listener, tempfile.TemporaryDirectory() as name:
        url, folder = f"http://127.0.0.1:{listener.getsockname()[1]}/v1", Path(name)
        command = [sys.executable, str(HERE / "slow_server.py"), str(listener.fileno())]
        with subprocess.Popen(command, pass_fds=[listener.fileno()]) as server:
            try:
                write_prompts(folder, given.requests)
                throughput(folder, url, given.requests, given.rounds, given.lm_eval)
                start_up(folder, url, given.requests, given.stored)
            finally:
                server.terminate()


if __name__ == "__main__":
    main()
