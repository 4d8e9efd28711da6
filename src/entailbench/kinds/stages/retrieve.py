"""The stage that every suite starts with."""

import hashlib
from dataclasses import replace

from entailbench.core.text_files import as_utf8
from entailbench.kinds.stages.job import Job
from entailbench.results import tables
from entailbench.results.parts import SOURCES
from entailbench.validation.sections import Download


def retrieve(job: Job) -> None:
    """Copies a suite's source files into one table, so that later stages need nothing else."""
    entries = [entry if isinstance(entry, str) else Download(**entry) for entry in job["entries"]]
    rows = (
        {"name": name, "content": as_utf8(name, content, job["keys"]["encoding"])}
        | {"sha256": hashlib.sha256(content).hexdigest()}
        for name, content in replace(job.reader, encoding=None).read(entries)
    )
    tables.write(job.output("sources"), SOURCES, rows)
