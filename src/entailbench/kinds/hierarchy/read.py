"""Reads a hierarchy suite's source: its files, a stored snapshot or a SPARQL endpoint."""

import re
import shutil
from collections.abc import Sequence

from entailbench.core.errors import UserError
from entailbench.core.files import replacing
from entailbench.core.funnel import Funnel
from entailbench.core.progress import log
from entailbench.core.text_files import decode_text
from entailbench.kinds.hierarchy.config import TABLE_FILE, TREE_FILE, Endpoint, Settings
from entailbench.kinds.hierarchy.hierarchy import Hierarchy
from entailbench.kinds.hierarchy.reading.layouts import read_layout
from entailbench.kinds.hierarchy.sparql import pull, snapshot_path
from entailbench.kinds.hierarchy.statements import Statements
from entailbench.results import tables
from entailbench.sources.files import SourceFile, SourceReader
from entailbench.sources.syntax import OBO_GRAPHS


def _is_rdf(name: str, content: bytes) -> bool:
    if TREE_FILE.search(name):
        text = decode_text(name, content)
        return bool(re.search('"@(context|id|graph)"', text) or OBO_GRAPHS.match(text))
    return not (content.startswith(b"PK") or TABLE_FILE.search(name))


def read_files(files: Sequence[SourceFile], suite: Settings) -> Statements:
    """Parses files of any layout into one set of statements."""
    statements = Statements()
    if linked := [file for file in files if _is_rdf(*file)]:
        from entailbench.kinds.hierarchy.reading.rdf import read_rdf  # Tables need neither rdflib nor Java.

        read_rdf(linked, suite, statements)
    for name, content in (file for file in files if file not in linked):
        read_layout(name, content, suite, statements)
    if suite.property and "property" not in statements.notes:
        raise UserError(
            f"`property` names {suite.property}, which the source does not use. Give its IRI or local name."
        )
    return statements


def read_source(suite: Settings, sources: SourceReader) -> Statements:
    """Reads the suite's files. For an endpoint, it reads the store's snapshot, or else queries the endpoint."""
    if not isinstance(suite.source, Endpoint):
        return read_files(sources.read(suite.source), suite)
    kept = snapshot_path(suite, sources.store)
    if kept.exists():
        log.info("Using the snapshot %s. To pull again, give `refresh` a new value.", kept)
        return Statements.from_table(tables.read_table(kept))
    pages = sources.store / "pulling" / kept.stem
    statements = pull(suite, pages if sources.may_write else None)
    if sources.may_write:
        shutil.rmtree(pages, ignore_errors=True)
    Hierarchy(statements, suite, 0, Funnel(quiet=True))  # This raises on an unusable pull, before it is stored.
    if sources.may_write:
        with replacing(kept) as draft:
            tables.write_table(draft, statements.to_table())
    return statements
