"""The step that builds a suite whose kind has no rules of its own."""

from collections import deque
from dataclasses import replace

from entailbench.core.errors import UserError
from entailbench.kinds.registry import build_suite, kinds
from entailbench.kinds.stages.job import Job
from entailbench.results.parts import write_part


def build_part(job: Job) -> None:
    suite = kinds()[job["config"]["kind"]].config_class.model_validate(job["config"])
    sources = replace(job.reader, may_write=False, only=suite.source_files())
    for part in build_suite(job["suite"], suite, job["seed"], sources):
        if part.name == job["part"]:
            return write_part(job.output("item_table"), job["suite"], part)
        deque(part.items, maxlen=0)  # A later part's random draws may follow this one's, as they do in `prepare`.
    raise UserError(f"The kind {suite.kind} did not build the part {job['part']}, which its `parts()` names.")
