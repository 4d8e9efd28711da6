"""Runs the workflow's own jobs in the test's process, which is much quicker than starting a Python for each."""

import json
import re
import shlex
import shutil
from contextlib import chdir
from pathlib import Path

from support.projects import Project

from entailbench.cli.job import run_job
from entailbench.config.check import check_config
from entailbench.kinds.stages.job import Job


def call(step, inputs=(), outputs=(), **values):
    """Calls one step as a rule does. An input is a path or a list of paths."""
    files = [
        {name: list(map(str, one if isinstance(one, list) else [one])) for name, one in dict(side).items()}
        for side in (inputs, outputs)
    ]
    for (path,) in files[1].values():
        Path(path).parent.mkdir(parents=True, exist_ok=True)
    step(Job(*files, values))


def tables_in(folder, *names):
    return {name: f"{folder}/{name}.parquet" for name in names}


class InProcess(Project):
    """Takes the jobs from a dry run of Snakemake. A fault is raised as UserError, also where a run would go on."""

    def run(self, target="results/metrics.parquet"):
        with chdir(self.folder):
            check_config(self.config, "run.yaml", has_models="models" in self.config)
        return self._run_jobs(target, "--forceall")

    def export(self, name):
        """Exports a suite after a run, and returns the folder."""
        self._run_jobs(f"results/export/{name}", "--forcerun", "export_suite")
        return self.folder / "results/export" / name

    def _run_jobs(self, *arguments):
        listed = super().run(*arguments, "--dry-run", "--printshellcmds")
        for command in re.findall(r"^Shell command: .*?entailbench job (.*)", listed, re.M):
            name, *_, given = shlex.split(command)
            files, values = json.loads(given)
            files["values"].pop("retry_marker", None)
            with chdir(self.folder):
                for path in (Path(path) for paths in files["output"].values() for path in paths):
                    shutil.rmtree(path, ignore_errors=True)
                    path.parent.mkdir(parents=True, exist_ok=True)
                run_job(name, files, values)
        return self
