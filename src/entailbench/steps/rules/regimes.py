"""The step that checks a rule base's regime labels against its equations."""

from entailbench.kinds.rules.config import Settings
from entailbench.kinds.rules.dynamics.regimes import REGIMES, check_regimes
from entailbench.kinds.rules.read import read_source
from entailbench.logic.sat.rulebase import RuleBase
from entailbench.results import tables
from entailbench.steps.job import Job


def run_equations(job: Job) -> None:
    source, _ = read_source(job.sources(), job.suite(Settings))
    tables.write(job.output("table"), REGIMES, check_regimes(source) if isinstance(source, RuleBase) else [])
