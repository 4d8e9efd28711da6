"""The step that builds a suite whose kind has no rules of its own."""

from entailbench.core.errors import UserError
from entailbench.kinds.registry import build_suite, kinds
from entailbench.results.parts import write_part
from entailbench.sources.files import SourceReader
from entailbench.steps.job import STORE, Job


def build_part(job: Job) -> None:
    suite = kinds()[job["config"]["kind"]].config_class.model_validate(job["config"])
    parts = build_suite(job["suite"], suite, job["seed"], SourceReader(job["source_dirs"], STORE))
    if not (part := next((part for part in parts if part.name == job["part"]), None)):
        raise UserError(f"The kind {suite.kind} did not build the part {job['part']}, which its `parts()` names.")
    write_part(job.output("item_table"), job["suite"], part)
