"""Times the ontology suite beside Pellet, on Family and OWL2Bench. Pellet's totals are projected from seeded samples.

python benchmarks/ontology.py DATA [family] [cores] [owl2bench] [scale] [--release FOLDER]

DATA is the folder of docs/development.md. With no part named, all are run, which takes about 20 minutes.
With --release, it only compares with another checkout, in which `./run` has made a .venv.
"""

import argparse
import json
import os
import random
import resource
import select
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import Any

import yaml

from entailbench.kinds.ontology.files import load_lemmas, load_ontology
from entailbench.kinds.ontology.reasoning.pellet import as_ntriples, pellet_facts
from entailbench.logic.datalog.engine import Engine
from entailbench.logic.datalog.justify import justify
from entailbench.logic.datalog.rules import compile_rules
from entailbench.results import tables

ROOT = Path(__file__).resolve().parents[1]
COLD_CALLS, WARM_UP, WARM_CALLS, EXPLAINED = 8, 20, 40, 60
PATIENCE = 20  # Seconds. An explanation that takes longer is stopped, and counted as taking this long.
SCALE_ROOTS = 3000


def cpu() -> float:
    """Of this process and of the children that have ended."""
    return sum(sum(resource.getrusage(who)[:2]) for who in (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN))


def paper_suite(name: str) -> dict[str, Any]:
    suite: dict[str, Any] = yaml.safe_load((ROOT / "config/papers.yaml").read_text())["suites"][name]
    suite["source"]["url"] = "http://127.0.0.1:9/never-fetched"  # The checksum finds the file.
    return suite


def build(
    folder: Path,
    data: Path,
    suite: dict[str, Any],
    target: str = "items",
    cores: Sequence[int] = (),
    checkout: Path = ROOT,
) -> tuple[float, float, float]:
    """Seconds, CPU seconds, and the largest process in GB. The run is held to the `cores`, by default two."""
    folder.mkdir(exist_ok=True)
    (folder / "run.yaml").write_text(yaml.safe_dump({"source_dirs": [str(data)], "suites": {"s": suite}}))
    cores = cores or sorted(os.sched_getaffinity(0))[:2]
    python = sys.executable if checkout == ROOT else str(checkout / ".venv/bin/python")
    command = ["taskset", "-c", ",".join(map(str, cores)), python, "-m", "snakemake", target]
    command += ["--cores", str(len(cores)), "--snakefile", str(checkout / "Snakefile"), "--configfile", "run.yaml"]
    started = time.perf_counter()
    with (folder / "run.log").open("w") as log:
        _, status, usage = os.wait4(subprocess.Popen(command, cwd=folder, stdout=log, stderr=log).pid, 0)
    if status:
        sys.exit((folder / "run.log").read_text()[-3000:])
    return time.perf_counter() - started, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 2**20


@contextmanager
def peer() -> Iterator["subprocess.Popen[str]"]:
    command = [sys.executable, str(Path(__file__).with_name("pellet_peer.py"))]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as process:
        try:
            yield process
        finally:
            process.kill()


def peer_seconds(tasks: list[dict[str, Any]]) -> list[float]:
    seconds: list[float] = []
    while len(seconds) < len(tasks):
        with peer() as process:
            assert process.stdin and process.stdout
            for task in tasks[len(seconds) :]:
                print(json.dumps(task), file=process.stdin, flush=True)
                if not select.select([process.stdout], [], [], PATIENCE)[0]:
                    seconds.append(PATIENCE)
                    break
                seconds.append(json.loads(process.stdout.readline())["seconds"])
    return seconds


def compare(work: str, ours: float, theirs: float) -> None:
    print(f"{work}: {ours:.1f} s of CPU against {theirs:,.0f} s, {theirs / ours:,.0f} times less")


@cache
def family_build(folder: Path, data: Path, cores: int) -> tuple[float, float, float]:
    return build(folder / f"family{cores}", data, paper_suite("family"), cores=sorted(os.sched_getaffinity(0))[:cores])


def family(folder: Path, data: Path) -> None:
    wall, whole, _ = family_build(folder, data, 2)
    results, rng = folder / "family2/results/suites/s", random.Random(0)
    ontology = load_ontology(results / "axioms.parquet", results / "entities.parquet")
    started = time.process_time()
    engine = Engine(ontology, [*compile_rules(ontology.axioms), *load_lemmas(results / "work/lemmas.parquet")])
    subgraphs = [ontology.subgraph(root, hops) for hops in (1, 2) for root in ontology.individuals]
    closures = [engine.saturate(subgraph) for subgraph in subgraphs]
    facts = [(subgraph, fact) for subgraph, closure in zip(subgraphs, closures, strict=True) for fact in closure.facts]
    deriving = time.process_time() - started
    for closure in closures:
        justify(closure, 1, closure.facts.values())
    justifying = time.process_time() - started - deriving

    def document(subgraph: Any) -> str:
        return as_ntriples(ontology.context(subgraph)).decode()

    started = cpu()
    for subgraph in rng.sample(subgraphs, COLD_CALLS):
        pellet_facts(ontology.context(subgraph), 600)
    cold = (cpu() - started) / COLD_CALLS * len(subgraphs)
    warm = peer_seconds([{"document": document(one)} for one in rng.sample(subgraphs, WARM_UP + WARM_CALLS)])[WARM_UP:]
    asked = rng.sample(facts, WARM_UP + EXPLAINED)
    explained = peer_seconds([{"document": document(one), "fact": fact} for one, fact in asked])[WARM_UP:]
    print(f"Family: {len(subgraphs):,} subgraphs, {len(facts):,} entailments, built in {wall:.0f} s")
    compare(f"All entailments, beside owlready2's Pellet on {COLD_CALLS}", deriving, cold)
    compare(f"The same, beside a warm Pellet on {WARM_CALLS}", deriving, statistics.mean(warm) * len(subgraphs))
    each = statistics.mean(explained)
    compare(f"A justification for each, beside Pellet's explainer on {EXPLAINED}", justifying, each * len(facts))
    print(f"  The explainer's median is {statistics.median(explained):.3f} s; {explained.count(PATIENCE)} were stopped")
    compare("File to certified items, beside owlready2's Pellet reasoning alone", whole, cold)


def cores(folder: Path, data: Path) -> None:
    one, two = (family_build(folder, data, count)[0] for count in (1, 2))
    print(f"Family: {one:.0f} s on one core, {two:.0f} s on two, {one / two:.2f} times as fast")


def owl2bench(folder: Path, data: Path) -> None:
    wall, _, memory = build(folder / "owl2bench", data, paper_suite("owl2bench"))
    print(f"OWL2Bench-1, file to items: {wall / 60:.1f} minutes, largest process {memory:.1f} GB")
    for path in sorted((folder / "owl2bench/results/suites/s").glob("*/funnel.parquet")):
        rows = (row for row in tables.read(path) if row["step"].startswith(("roots", "audit", "questions")))
        print(f"  {path.parent.name}:", "; ".join(f"{row['step']}: {row['count']:,}" for row in rows))


def scale(folder: Path, data: Path) -> None:
    """The time per root is that of reasoning over a sample of roots, less that of starting with one root."""
    each = []
    for name in ("owl2bench-1.ttl", "owl2bench-10.owl.gz"):
        suite = {"kind": "ontology", "source": str(data / "orbench" / name), "hops": [1], "shards": 1}
        table = "results/suites/s/1hop/entailments.parquet"
        _, _, reading = build(folder / name, data, suite, "results/suites/s/work/lemmas.parquet")
        runs = [build(folder / name, data, suite | {"roots": count}, table) for count in (1, SCALE_ROOTS)]
        each.append((runs[1][1] - runs[0][1]) / (SCALE_ROOTS - 1))
        print(f"{name}: {1000 * each[-1]:.1f} ms of CPU a root, largest process {max(reading, runs[1][2]):.1f} GB")
    print(f"OWL2Bench-10 takes {each[1] / each[0]:.2f} times as long a root")


def release(folder: Path, data: Path, checkout: Path) -> None:
    """The two builds run at the same time, on one core each, so that a drift in the machine's speed affects both."""
    first, second = sorted(os.sched_getaffinity(0))[:2]
    for name, suite in {"family": paper_suite("family"), "owl2bench": paper_suite("owl2bench") | {"hops": [1]}}.items():
        with ThreadPoolExecutor() as threads:
            ours = threads.submit(build, folder / f"{name}-ours", data, suite, cores=[first])
            theirs = threads.submit(build, folder / f"{name}-release", data, suite, cores=[second], checkout=checkout)
        now, before = ours.result()[1], theirs.result()[1]
        print(f"{name}: {now:.0f} s of CPU against the release's {before:.0f} s, a ratio of {now / before:.2f}")


def main() -> None:
    parts = {part.__name__: part for part in (family, cores, owl2bench, scale)}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("parts", nargs="*")
    parser.add_argument("--keep", type=Path, help="a new folder in which to leave the builds")
    parser.add_argument("--release", type=Path, help="the checkout to compare with")
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        (folder := given.keep or Path(name)).mkdir(exist_ok=True)
        if given.release:
            return release(folder, given.data.resolve(), given.release.resolve())
        for part in given.parts or parts:
            parts[part](folder, given.data.resolve())


if __name__ == "__main__":
    main()
