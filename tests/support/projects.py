"""Runs the real workflow in a folder of its own."""

import os
import re
import subprocess
import sys
from collections import Counter
from contextlib import chdir
from pathlib import Path

import pandas as pd
import yaml

import entailbench
from entailbench.results import tables
from entailbench.results.checksums import changed_since_scoring
from entailbench.results.folder import item_tables, with_prompts
from entailbench.results.parts import prompts_beside

ROOT = Path(__file__).resolve().parents[2]
PAPER = {  # LLM-ORBench's method.
    "mirrors": False,
    "families": ["class_membership", "object_property", "subsumption"],
    "keep": [],
    "class_context_tokens": None,
}
KINSHIP = ROOT / "resources" / "kinship.ttl"


def baseline(strategy):
    return {"provider": "baseline", "strategy": strategy}


def kinship(**more):
    return {"kind": "ontology", "source": str(KINSHIP), "hops": [1], "sample": 40, "shards": 1, **PAPER, **more}


class Project:
    def __init__(self, folder, **config):
        self.folder, self.config = Path(folder), config
        self.folder.mkdir(exist_ok=True)

    def command(self, *arguments, cores=2):
        (self.folder / "run.yaml").write_text(yaml.safe_dump(self.config, sort_keys=False))
        start = [
            sys.executable,
            "-m",
            "snakemake",
            "--snakefile",
            ROOT / "Snakefile",
            "--configfile",
            "run.yaml",
        ]
        return [*start, *(["--cores", str(cores)] if cores else []), *arguments]

    def run(self, *arguments, cores=2, fails=False, **environment):
        done = subprocess.run(
            self.command(*arguments, cores=cores),
            cwd=self.folder,
            env=os.environ | environment,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
        )
        assert bool(done.returncode) == fails, done.stdout[-6000:]
        assert "Traceback" not in done.stdout, done.stdout[-6000:]
        if not fails and re.search(r"^Finished jobid: \d+ \(Rule: default\)", done.stdout, re.M):
            self.assert_scores_are_current()
        return done.stdout

    def assert_scores_are_current(self):
        replies = self.folder.glob("results/replies/*/*/*.parquet")
        assert changed_since_scoring(self.folder, [*with_prompts(item_tables(self.folder)), *replies]) is None

    def table(self, name):
        return pd.read_parquet(self.folder / "results" / f"{name}.parquet")

    def metric(self, model, metric="accuracy", **where):
        wanted = dict.fromkeys(["part", "setting", "answer_type", "slice"], "all") | where
        rows = self.table("metrics")
        for column, value in (wanted | {"model": model, "metric": metric}).items():
            rows = rows[rows[column] == value]
        (row,) = rows.itertuples()
        return row


def jobs_in(output):
    return Counter(re.findall(r"^(?:local)?rule (\w+):", output, re.M))


def rows_of(items, columns):
    """Returns these attributes of the Python API's items, as `tables.read` returns a table's rows."""
    return [{name: getattr(item, name) for name in columns} for item in items]


def assert_same_items(project, name):
    """`prepare` must give each stored item of the suite, with every column and both prompts, in the same order."""
    with chdir(project.folder):
        general = {key: project.config[key] for key in ("seed", "source_dirs") if key in project.config}
        items = entailbench.prepare(project.config["suites"][name], name, **general).items()
    paths = item_tables(project.folder, name)
    for tables_of_parts in (paths, map(prompts_beside, paths)):
        stored = [row for path in tables_of_parts for row in tables.read(path)]
        assert stored and rows_of(items, stored[0]) == stored
    return items
