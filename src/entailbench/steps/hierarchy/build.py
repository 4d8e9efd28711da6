"""The steps from a hierarchy's source to its items."""

import shutil

from entailbench.core.files import file_digest
from entailbench.kinds.hierarchy.build import build_part, hierarchy_of
from entailbench.kinds.hierarchy.config import Settings
from entailbench.kinds.hierarchy.hierarchy import Hierarchy
from entailbench.kinds.hierarchy.read import read_files, read_source
from entailbench.kinds.hierarchy.sparql import snapshot_path
from entailbench.kinds.hierarchy.statements import Statements
from entailbench.results import tables
from entailbench.results.parts import SOURCES, write_part
from entailbench.sources.files import SourceReader
from entailbench.steps.job import STORE, Job
from entailbench.wording.templates import Templates


def pull(job: Job) -> None:
    """Copies the store's snapshot to the job's output, after querying the endpoint if there is no snapshot."""
    suite = job.suite(Settings)
    read_source(suite, SourceReader(store=STORE, may_write=True))
    pulled = shutil.copyfile(snapshot_path(suite, STORE), job.output("table"))
    origin = {"name": f"a snapshot of {job['keys']['source']['sparql']}", "sha256": file_digest(pulled)}
    tables.write(job.output("origin"), SOURCES, [origin])


def read_hierarchy(job: Job) -> None:
    tables.write_table(job.output("table"), read_files(job.sources(), job.suite(Settings)).to_table())


def load_statements(job: Job) -> Statements:
    return Statements.from_table(tables.read_table(job.input("statements")))


def load_hierarchy(job: Job) -> Hierarchy:
    return hierarchy_of(load_statements(job), job.suite(Settings), job["seed"])


def build_clusters(job: Job) -> None:
    templates, judged = Templates(job.input("wording")), job.rows("judged") if job.inputs("judged") else None
    part = build_part(load_statements(job), job["suite"], job.suite(Settings), job["seed"], templates, judged)
    write_part(job.output("item_table"), job["suite"], part)
