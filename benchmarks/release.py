"""Times this checkout beside an earlier one: two ontology builds, and the default run.

python benchmarks/release.py DATA EARLIER [family] [owl2bench] [default]

DATA is the folder of docs/development.md, and EARLIER a checkout in which `./run check` has made a .venv.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pyarrow.parquet as pq
from ontology import ROOT, build, paper_suite

SAME = ["item_id", "gold", "evidence", "proof", "depth", "tags"]
HOPS = {"family": [1, 2], "owl2bench": [1]}
ROUNDS = 2


def ontology(name: str, folder: Path, data: Path, earlier: Path) -> None:
    """A shared machine's speed drifts. So each build has a core, and the other core is busy for as long as it runs."""
    suite, (first, second, *_) = paper_suite(name) | {"hops": HOPS[name]}, sorted(os.sched_getaffinity(0))
    ours = []
    with ThreadPoolExecutor(1) as pool:
        theirs = pool.submit(build, folder / "earlier", data, suite, "items", [first], earlier)
        while not theirs.done():
            seconds = build(folder / f"now{len(ours)}", data, suite, "items", [second])[1]
            ours += [] if ours and theirs.done() else [seconds]
    for table, columns in {"items": SAME, "entailments": None}.items():
        for hops in HOPS[name]:
            paths = (folder / f"{run}/results/suites/s/{hops}hop/{table}.parquet" for run in ("earlier", "now0"))
            before, after = (pq.read_table(path, columns=columns) for path in paths)
            if not before.equals(after.select(before.column_names)):
                sys.exit(f"The {table} of {name} at {hops} hops differ.")
    now, before = sum(ours) / len(ours), theirs.result()[1]
    print(f"{name}, to the same tables: {now:.0f} s of CPU against {before:.0f} s, a ratio of {now / before:.2f}")


def default_run(project: Path, checkout: Path) -> float:
    programs = checkout / ".venv/bin"
    subprocess.run([programs / "entailbench", "init", project], check=True, capture_output=True)
    started = time.perf_counter()
    subprocess.run([programs / "snakemake", "--cores", "2"], cwd=project, check=True, capture_output=True)
    return time.perf_counter() - started


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("earlier", type=Path)
    parser.add_argument("parts", nargs="*")
    given = parser.parse_args()
    for part in given.parts or [*HOPS, "default"]:
        with tempfile.TemporaryDirectory() as name:
            if part in HOPS:
                ontology(part, Path(name), given.data.resolve(), given.earlier.resolve())
                continue
            for number in range(ROUNDS):
                before = default_run(Path(name, f"earlier{number}"), given.earlier.resolve())
                now = default_run(Path(name, f"now{number}"), ROOT)
                print(f"The default run: {now:.0f} s against {before:.0f} s, a ratio of {now / before:.2f}", flush=True)


if __name__ == "__main__":
    main()
