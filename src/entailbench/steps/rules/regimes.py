"""The step that checks a rule base's regime labels against its equations."""

from entailbench.kinds.rules.dynamics.regimes import REGIMES, check_regimes
from entailbench.logic.sat.rulebase import RuleBase
from entailbench.results import tables
from entailbench.steps.job import Job


def run_equations(job: Job) -> None:
    tables.write(job.output("table"), REGIMES, check_regimes(RuleBase(job.sources())))
