"""Reads a hierarchy suite's source: its files, a stored snapshot or a SPARQL endpoint."""

import re
import shutil
from collections.abc import Sequence

from entailbench.core.errors import UserError
from entailbench.core.files import file_digest, replacing
from entailbench.core.funnel import Funnel
from entailbench.core.progress import log
from entailbench.core.text_files import decode_text
from entailbench.kinds.hierarchy import sparql
from entailbench.kinds.hierarchy.config import TABLE_FILE, TREE_FILE, Settings
from entailbench.kinds.hierarchy.hierarchy import Hierarchy
from entailbench.kinds.hierarchy.reading.layouts import read_layout
from entailbench.kinds.hierarchy.sparql import snapshot_path
from entailbench.kinds.hierarchy.statements import Statements
from entailbench.kinds.stages.job import Job
from entailbench.results import tables
from entailbench.results.parts import SOURCES
from entailbench.sources.files import SourceFile
from entailbench.sources.syntax import OBO_GRAPHS


def _is_rdf(name: str, content: bytes) -> bool:
    if TREE_FILE.search(name):
        text = decode_text(name, content)
        return bool(re.search('"@(context|id|graph)"', text) or OBO_GRAPHS.match(text))
    return not (content.startswith(b"PK") or TABLE_FILE.search(name))


def read_files(files: Sequence[SourceFile], suite: Settings) -> Statements:
    """Parses files of any layout into one set of statements."""
    statements = Statements()
    linked = [file for file in files if _is_rdf(*file)]
    if linked:
        from entailbench.kinds.hierarchy.reading.rdf import read_rdf  # Tables need neither rdflib nor Java.

        read_rdf(linked, suite, statements)
    for name, content in (file for file in files if file not in linked):
        read_layout(name, content, suite, statements)
    if suite.property and "property" not in statements.notes:
        raise UserError(
            f"`property` names {suite.property}, which the source does not use. Give its IRI or local name."
        )
    return statements


def read_hierarchy(job: Job) -> None:
    tables.write_table(job.output("table"), read_files(job.sources(), job.suite(Settings)).to_table())


def pull(job: Job) -> None:
    """Copies the store's snapshot of an endpoint to the job's output. If there is none, it queries the endpoint."""
    suite, reader, table = job.suite(Settings), job.reader, job.output("table")
    kept = snapshot_path(suite, reader.store)
    if kept.exists():
        log.info("Using the snapshot %s. To pull again, give `refresh` a new value.", kept)
        shutil.copyfile(kept, table)
    else:
        pages = reader.store / "pulling" / kept.stem
        statements = sparql.pull(suite, pages if reader.may_write else None)
        if reader.may_write:
            shutil.rmtree(pages, ignore_errors=True)
        Hierarchy(statements, suite, 0, Funnel(quiet=True))  # This raises on an unusable pull, before it is stored.
        tables.write_table(table, statements.to_table())
        if reader.may_write:
            with replacing(kept) as draft:
                shutil.copyfile(table, draft)
    origin = {"name": f"a snapshot of {job['keys']['source']['sparql']}", "sha256": file_digest(table)}
    tables.write(job.output("origin"), SOURCES, [origin])
