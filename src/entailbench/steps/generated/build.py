"""The step that generates one level."""

from entailbench.kinds.generated.config import Settings
from entailbench.kinds.generated.ladder import Ladder
from entailbench.results.parts import write_part
from entailbench.steps.job import Job
from entailbench.wording.templates import Templates


def generate(job: Job) -> None:
    ladder = Ladder(job["suite"], job.suite(Settings), job["seed"], job.sources(), Templates(job.input("wording")))
    write_part(job.output("item_table"), job["suite"], ladder.part(int(job["level"])))
