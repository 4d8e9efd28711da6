"""The stage that reads a rules suite's files, and yields their problems."""

from entailbench.kinds.rules import build
from entailbench.kinds.rules.config import Settings
from entailbench.kinds.rules.policy import build as decisions
from entailbench.kinds.rules.read import read_source
from entailbench.kinds.stages.job import Job
from entailbench.kinds.stages.problems import Problems
from entailbench.logic.policy.policy import Policy


def build_questions(job: Job) -> Problems:
    suite = job.suite(Settings)
    source, text = read_source(job.sources(), suite)
    if isinstance(source, Policy):
        return decisions.draw_problems(source, text, job["suite"], suite, job["seed"])
    return build.draw_problems(source, job["suite"], suite, job["seed"])
