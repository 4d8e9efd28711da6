"""The step from a rule base to its items."""

from entailbench.kinds.rules.build import build_part
from entailbench.kinds.rules.config import Settings
from entailbench.logic.sat.rulebase import RuleBase
from entailbench.results.parts import write_part
from entailbench.steps.job import Job
from entailbench.wording.templates import Templates


def build_questions(job: Job) -> None:
    base, templates = RuleBase(job.sources()), Templates(job.input("wording"))
    part = build_part(base, job["suite"], job.suite(Settings), job["seed"], templates)
    write_part(job.output("item_table"), job["suite"], part)
