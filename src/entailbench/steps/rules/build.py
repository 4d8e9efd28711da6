"""The step from a rule base to its items."""

from entailbench.kinds.rules.config import Settings
from entailbench.kinds.rules.read import build_part
from entailbench.results.parts import write_part
from entailbench.steps.job import Job
from entailbench.wording.templates import Templates


def build_questions(job: Job) -> None:
    part = build_part(job.sources(), job["suite"], job.suite(Settings), job["seed"], Templates(job.input("wording")))
    write_part(job.output("item_table"), job["suite"], part)
