"""Runs a suite's stages in this process, as `prepare` and `entailbench check` do. Their files go to a spare folder."""

import re
import tempfile
from collections import deque
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from entailbench.core import seeds
from entailbench.core.files import file_digest
from entailbench.core.part import Part
from entailbench.core.progress import log
from entailbench.kinds.config import Suite
from entailbench.kinds.stages.job import Job, stage_function
from entailbench.kinds.stages.posing import posed
from entailbench.kinds.stages.stage import Stage, part_outputs
from entailbench.logic.hermit.reasoner import Reasoners
from entailbench.sources.files import SourceReader


class Workspace(NamedTuple):
    """Builds that share one do not repeat a job whose parameters and input files are the same."""

    folder: Path
    reasoners: Reasoners


@contextmanager
def spare_workspace() -> Iterator[Workspace]:
    with tempfile.TemporaryDirectory(prefix="entailbench-") as folder, closing(Reasoners()) as reasoners:
        yield Workspace(Path(folder), reasoners)


@contextmanager
def quietly() -> Iterator[None]:
    """Logs nothing meanwhile. What a small trial build warns of says nothing of the real one."""
    was_disabled, log.disabled = log.disabled, True
    try:
        yield
    finally:
        log.disabled = was_disabled


@dataclass(frozen=True)
class Build:
    stages: Sequence[Stage]
    name: str
    suite: Suite
    seed: int
    sources: SourceReader
    workspace: Workspace
    made: dict[str, Path] = field(default_factory=dict, init=False)  # By its path in a workflow, where each file is.

    def part(self, name: str) -> Part:
        stage, job = self.job_for(part_outputs(name)["item_table"])
        return posed(stage_function(stage.function)(job), job)

    def try_part(self, name: str) -> None:
        """Builds the part quietly, only to raise any error that building it would."""
        with quietly():
            deque(self.part(name).items, maxlen=0)

    def file(self, pattern: str, **wildcards: object) -> Path:
        """Returns where one output of a stage is, after running that stage and those before it if need be."""
        path = pattern.format(suite=self.name, **wildcards)
        if path not in self.made:
            stage, job = self.job_for(path)
            outputs = {own.format_map(job.values): job.output(name) for name, own in stage.outputs.items()}
            done = outputs[path].with_name("done")
            if not (done.exists() and stage.inputs):  # A stage with no inputs reads the user's files.
                stage_function(stage.function)(job)
                done.touch()
            self.made.update(outputs)
        return self.made[path]

    def job_for(self, pattern: str) -> tuple[Stage, Job]:
        """Finds the stage that writes a path, makes its inputs, and returns its job."""
        stage, wildcards = self._writer_of(pattern.format(suite=self.name))
        paths = stage.input_files(self.suite, wildcards)
        inputs = {name: [self.file(path) for path in own] for name, own in paths.items()}
        values = wildcards | stage.parameters(self.suite, self.seed, wildcards)
        contents = [file_digest(path) for own in inputs.values() for path in own]
        folder = self.workspace.folder / seeds.digest(stage.function, values | {"suite": ""}, contents)[:24]
        folder.mkdir(exist_ok=True)
        input_files = {name: list(map(str, own)) for name, own in inputs.items()}
        output_files = {name: [str(folder / f"{name}.parquet")] for name in stage.outputs}
        return stage, Job(input_files, output_files, values, 1, self.sources, self.workspace.reasoners)

    def _writer_of(self, path: str) -> tuple[Stage, dict[str, str]]:
        for stage in self.stages:
            for pattern in stage.outputs.values():
                escaped = re.escape(pattern.replace("{suite}", self.name))
                found = re.fullmatch(re.sub(r"\\\{(\w+)\\\}", r"(?P<\1>[a-z0-9]*)", escaped), path)
                if found:
                    return stage, {"suite": self.name, **found.groupdict()}
        raise LookupError(f"No stage writes {path}")
