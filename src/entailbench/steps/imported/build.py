"""The steps that read a published benchmark."""

from entailbench.kinds.imported.build import chaosbench_part, orbench_part
from entailbench.kinds.imported.config import Settings
from entailbench.kinds.imported.orbench import RECORDED
from entailbench.results import tables
from entailbench.results.parts import write_part
from entailbench.steps.job import Job


def read_chaosbench(job: Job) -> None:
    part = chaosbench_part(job.sources(), job["suite"], job.suite(Settings), job["seed"])
    write_part(job.output("item_table"), job["suite"], part)


def read_orbench(job: Job) -> None:
    files, ontology, sample = job.sources(), job.sources("ontology"), job["keys"]["sample"]
    part, recorded = orbench_part(files, ontology, job["suite"], job["part"], sample, job["seed"])
    write_part(job.output("item_table"), job["suite"], part)
    tables.write(job.output("recorded"), RECORDED, recorded)
