"""Times the build of a sampled suite from a large random hierarchy, and NetworkX's closure of the same graph.

python benchmarks/hierarchy.py [--concepts 100000] [--sample 10000]
"""

import argparse
import random
import sys
import tempfile
from pathlib import Path

import yaml
from measure import measured

ROOT = Path(__file__).resolve().parents[1]
PEER = """import csv, networkx
graph = networkx.DiGraph([row[:2] for row in list(csv.reader(open("big.csv")))[1:]])
print(networkx.transitive_closure_dag(graph).number_of_edges(), "edges in the closure")"""


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--concepts", type=int, default=100_000)
    parser.add_argument("--sample", type=int, default=10_000)
    given, rng = parser.parse_args(), random.Random(0)
    rows = [
        f"concept {n},concept {rng.randrange(n)},{f'task {n % 500}' if n % 50 == 7 else ''}\n"
        for n in range(1, given.concepts)
        for _ in range(2 if rng.random() < 0.2 else 1)  # One concept in five has two parents.
    ]
    suite = {
        "kind": "hierarchy",
        "source": "big.csv",
        "top": "concept 0",
        "property": "used for",
        "sample": given.sample,
    }
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "big.csv").write_text("child,parent,used for\n" + "".join(rows))
        (folder / "big.yaml").write_text(yaml.safe_dump({"suites": {"big": suite}}))
        workflow = ["snakemake", "items", "--snakefile", str(ROOT / "Snakefile"), "--configfile", "big.yaml"]
        ours = measured([sys.executable, "-m", *workflow, "--quiet", "all"], folder)
        peer = measured([sys.executable, "-c", PEER], folder)
    print(f"entailbench, file to items: {ours[0]:.1f} s, {ours[1]:.0f} MB")
    print(f"NetworkX, the closure alone: {peer[0]:.1f} s, {peer[1]:.0f} MB")
    print(f"Ratios: {ours[0] / peer[0]:.2f} of the time, {ours[1] / peer[1]:.2f} of the memory")


if __name__ == "__main__":
    main()
