"""The step that lists a run's parts."""

from entailbench.kinds.stages.job import Job
from entailbench.results import schemas, tables


def list_parts(job: Job) -> None:
    """Records each suite's parts. Those of earlier configs stay in the results folder, and must not be counted."""
    rows = ((suite, part) for suite, parts in job["parts"].items() for part in parts)
    tables.write_tuples(job.output("table"), schemas.PARTS, rows)
