"""Scores and aggregates a million replies, beside a bare pandas script. Then opens a report of 100,000 in Chromium.

python benchmarks/scoring.py [--items 100000] [--models 10]
"""

import argparse
import random
import shutil
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from measure import job, measured

from entailbench.core.item import Item
from entailbench.results import schemas, tables
from entailbench.results.parts import FUNNEL, NAMES, PROMPTS, item_layout

SETTINGS = ("natural", "formal", "abstract")
ITEMS = ["suites/s/all/items.parquet"]
PEER = """import glob, pandas
items = pandas.read_parquet("suites/s/all/items.parquet", columns=["item_id", "setting", "depth", "gold"])
items["gold"] = items.gold.map(frozenset)
for path in glob.glob("replies/*/s/0.parquet"):
    rows = pandas.read_parquet(path).merge(items)
    said = rows.text.str.extract("ANSWER: (.*)")[0].fillna("").str.lower().str.split(", ").map(frozenset)
    rows["score"] = [len(a & b) / len(a | b) for a, b in zip(said, rows.gold)]
    rows.groupby(["setting", "depth"]).score.agg(["mean", "sem"])"""


def make_items(count: int, rng: random.Random) -> list[tables.Row]:
    """Like an ontology suite's: a fifth are open, with 40 options, and a root has five questions."""
    items = []
    for number in range(count):
        question, setting = divmod(number, 3)
        own = random.Random(question)
        item = {"item_id": f"s/all/{question}/{SETTINGS[setting]}", "question_id": str(question), "turn": 0}
        item |= {"group_id": str(question // 5), "setting": SETTINGS[setting], "depth": own.randrange(8)}
        item |= {"family": own.choice("ab"), "evidence": "entailed", "proof": ["axiom"], "explanation": ["An axiom."]}
        item["slices"] = [f"size={own.randrange(6)}", *(f"tag={tag}" for tag in own.sample("DHTSNEIRQ", 3))]
        item |= {"subject": f"s{question}", "predicate": "p", "question": f"Is person {rng.random():.6f} an aunt?"}
        options = [f"person {n} smith" for n in own.sample(range(3000), 40)] if question % 5 == 0 else ["true", "false"]
        item |= {"answer_type": "set" if options[2:] else "boolean", "options": options, "spellings": options}
        items.append(
            item | {"gold": own.sample(options, 4 if options[2:] else 1), "stated": options[:1], "context": ""}
        )
    return items


def reply(item: tables.Row, rng: random.Random) -> tables.Row:
    """Hardly two are alike, and a third have some reasoning first."""
    answer = item["gold"] if rng.random() < 0.7 else rng.sample(item["options"], len(item["gold"]))
    steps = (f"Person {rng.randrange(3000)} has person {rng.randrange(3000)} as a parent." for _ in range(8))
    text = " ".join(steps) + "\n\n" if rng.random() < 1 / 3 else ""
    text += f"ANSWER: {', '.join(answer).title()}\nCONFIDENCE: {rng.random():.3f}\nREASONING_STEPS: {rng.randrange(9)}"
    known = {"suite": "s", "part": "all", "mode": "zero_shot", "repeat": 0, "status": "ok", "prompt_tokens": 900}
    return known | {"item_id": item["item_id"], "text": text, "completion_tokens": 40, "seconds": rng.random()}


def prompt(item: tables.Row) -> tables.Row:
    """About 9 kB: rules that all share, and 40 facts of the root's own."""
    own = random.Random(item["group_id"] + item["setting"])
    lines = [f"If X has Y as a relative of sort {n}, then Y has X as a relative of sort {n + 1}." for n in range(90)]
    lines += [f"Person {own.randrange(3000)} has person {own.randrange(3000)} as a parent." for _ in range(40)]
    return {"item_id": item["item_id"], "prompt": "\n".join([*lines, item["question"]])}


def score_and_aggregate(folder: Path, models: list[str]) -> tuple[float, float]:
    """As the workflow does on two cores: the audit and a job for each model, two at a time, and then one job."""
    checks = {"table": "audit.parquet", "csv": "audit.csv", "shortcuts": "shortcuts"}
    jobs = [job("audit.audit", {}, checks, suites={"s": ITEMS}, with_foreign_gold=[])]
    for model in models:
        inputs = {"item_tables": ITEMS, "replies": [f"replies/{model}/s/0.parquet"]}
        jobs.append(job("score.score", inputs, {"scores": f"{model}.scores"}))
    inputs = {"parts": [f"{model}.scores" for model in models], "shortcuts": ["shortcuts"]}
    outputs = {name: name for name in ("scores", "metrics", "comparisons", "checksums")}
    last = job("aggregate.aggregate", inputs, outputs, threads=2, baselines=[])
    started = time.perf_counter()
    with ThreadPoolExecutor(2) as pool:
        peaks = sorted(peak for _, peak in pool.map(lambda one: measured(one, folder), jobs))
    seconds, peak = measured(last, folder)
    total = time.perf_counter() - started
    print(f"{len(models)} models: audited and scored in {total - seconds:.0f} s, aggregated in {seconds:.0f} s")
    return total, max(peak, sum(peaks[-2:]))


def report(folder: Path, models: list[str]) -> None:
    from playwright.sync_api import sync_playwright

    suites = {"s": {"config": {"kind": "ontology"}, "sources": [], "items": ITEMS}}
    inputs = {name: [name] for name in ("scores", "metrics", "comparisons", "shortcuts")}
    inputs |= {"audit": ["audit.parquet"], "replies": [f"replies/{model}/s/0.parquet" for model in models]}
    outputs = {name: name for name in ("summary", "findings", "record", "tables", "figures")} | {"page": "report.html"}
    command = job("report.report", inputs, outputs, suites=suites, models={}, baselines=[], seed=0)
    seconds, peak = measured(command, folder)
    (folder / "empty.html").write_text("<div id='replies'><details><summary>Nothing</summary></details></div>")
    opening = {}
    with sync_playwright() as driver, driver.chromium.launch(executable_path=shutil.which("chromium")) as browser:
        for name in ("empty.html", "report.html"):
            page = browser.new_page(offline=True)
            started = time.perf_counter()
            page.goto((folder / name).as_uri())
            page.wait_for_selector("#replies details")
            opening[name] = time.perf_counter() - started
        print(
            f"  The report: {(folder / name).stat().st_size / 1e6:.1f} MB, written in {seconds:.0f} s and {peak:.0f} MB"
        )
        print(f"  It opens in {opening[name]:.2f} s, and an empty page in {opening['empty.html']:.2f} s")
        print(f"  The explorer shows {page.inner_text('#count')}; says it samples: {page.locator('#sampled').count()}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--items", type=int, default=100_000)
    parser.add_argument("--models", type=int, default=10)
    given, rng = parser.parse_args(), random.Random(0)
    with tempfile.TemporaryDirectory() as name:
        folder, models, items = Path(name), [f"m{n}" for n in range(given.models)], make_items(given.items, rng)
        part = folder / "suites/s/all"
        tables.write(part / "items.parquet", item_layout(Item), items)
        tables.write(part / "prompts.parquet", PROMPTS, map(prompt, items))
        tables.write(part / "names.parquet", NAMES, [])
        tables.write(part / "funnel.parquet", FUNNEL, [])
        for model in models:
            tables.write(
                folder / f"replies/{model}/s/0.parquet",
                schemas.REPLIES,
                (reply(i, rng) | {"model": model} for i in items),
            )
        del items
        ours, peer = score_and_aggregate(folder, models), measured([sys.executable, "-c", PEER], folder)
        print(f"  entailbench, {tables.row_count(folder / 'metrics'):,} metrics: {ours[0]:.0f} s, {ours[1]:.0f} MB")
        print(f"  pandas, one regular expression and 24 means a model: {peer[0]:.1f} s, {peer[1]:.0f} MB")
        print(f"  Ratios: {ours[0] / peer[0]:.1f} of the time, {ours[1] / peer[1]:.1f} of the memory")
        report(folder, models)
        score_and_aggregate(folder, models[:1])
        report(folder, models[:1])


if __name__ == "__main__":
    main()
