"""The steps that every suite starts with."""

import hashlib

from entailbench.core.text_files import as_utf8
from entailbench.results import schemas, tables
from entailbench.results.parts import SOURCES
from entailbench.sources.files import SourceReader
from entailbench.steps.job import STORE, Job
from entailbench.validation.sections import Download


def list_parts(job: Job) -> None:
    """Records each suite's parts. Those of earlier configs stay in the results folder, and must not be counted."""
    rows = ((suite, part) for suite, parts in job["parts"].items() for part in parts)
    tables.write_tuples(job.output("table"), schemas.PARTS, rows)


def retrieve(job: Job) -> None:
    """Copies a suite's source files into one table, so that later steps need nothing else."""
    entries = [entry if isinstance(entry, str) else Download(**entry) for entry in job["entries"]]
    files = SourceReader(job["source_dirs"], STORE, may_write=True).read(entries)
    rows = (
        {"name": name, "content": as_utf8(name, content, job.values.get("encoding"))}
        | {"sha256": hashlib.sha256(content).hexdigest()}
        for name, content in files
    )
    tables.write(job.output("sources"), SOURCES, rows)
